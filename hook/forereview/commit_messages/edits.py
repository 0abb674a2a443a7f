"""The definitions and files that a change adds, updates, renames or removes."""

from collections.abc import Sequence
from posixpath import basename
from typing import NamedTuple

from forereview.core.change import MAX_DIFFED_BYTES, ChangedFile
from forereview.git.comparison import DiffEntry
from forereview.model_review.edits import list_region_edits
from forereview.syntax.outline import parse_source

_VERBS_BY_STATUS = {"A": "add", "D": "remove", "R": "rename"}


class NamedEdit(NamedTuple):
    path: str
    verb: str
    """One of "add", "update", "rename" and "remove"."""
    name: str
    """The qualified name of a definition, or "" for the file itself."""

    @property
    def is_public_addition(self) -> bool:
        short_name = self.name.rpartition(".")[2] or basename(self.path)
        return self.verb == "add" and not short_name.startswith("_")


def list_edits(
    entry: DiffEntry, file: ChangedFile | None, public_name_edits: Sequence[NamedEdit]
) -> list[NamedEdit]:
    """Return an edit for each changed definition in `file`, or else one edit for the file of `entry`.

    `public_name_edits` supplies the added and removed constants, which are not definitions.
    """
    file_edit = NamedEdit(entry.path, _VERBS_BY_STATUS.get(entry.status, "update"), "")
    if entry.status != "M" or file is None or file.before is None or file.after is None:
        return [file_edit]
    if max(len(file.before), len(file.after)) > MAX_DIFFED_BYTES:
        return [file_edit]

    old_definitions = parse_source(file.path, file.before).definitions
    new_definitions = parse_source(file.path, file.after).definitions
    removed_names = [name for name in old_definitions if name not in new_definitions]
    verbs_by_name = {}
    for name in filter(None, [*_list_edited_regions(file), *removed_names]):
        if name not in old_definitions:
            verbs_by_name[name] = "add"
        elif name not in new_definitions:
            verbs_by_name[name] = "remove"
        else:
            verbs_by_name[name] = "update"

    edits = []
    for name, verb in verbs_by_name.items():
        # Adding or removing a class implies the same for its methods.
        parent_name = name.rpartition(".")[0]
        if verb == "update" or verbs_by_name.get(parent_name) != verb:
            edits.append(NamedEdit(entry.path, verb, name))

    defined_names = {*old_definitions, *new_definitions}
    defined_names |= {name.rpartition("exports.")[2] for name in defined_names}
    edits += [
        edit for edit in public_name_edits if edit.path == entry.path and edit.name not in defined_names
    ]
    return edits or [file_edit]


def _list_edited_regions(file: ChangedFile) -> list[str]:
    """Return the names of the regions of `file` that lose a line or gain a non-blank one."""
    names = []
    for region, removed_lines in list_region_edits(file):
        if removed_lines or _has_added_text(file, region.line_indexes):
            names.append(region.name)
    return names


def _has_added_text(file: ChangedFile, line_indexes: range) -> bool:
    return any(file.is_line_added(index + 1) and file.lines[index].strip() for index in line_indexes)
