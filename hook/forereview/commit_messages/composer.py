"""The text of a commit message: a subject for the most significant edits, and a line for each file."""

from collections.abc import Mapping, Sequence
from posixpath import basename, dirname

from forereview.commit_messages.convention import (
    SubjectConvention,
    classify_path,
    detect_convention,
    infer_scope,
)
from forereview.commit_messages.edits import NamedEdit, list_edits
from forereview.core.change import ChangedFile
from forereview.core.review import HealthIndicator
from forereview.core.text import format_count
from forereview.git.comparison import DiffEntry
from forereview.reports.escaping import escape_line

SUBJECT_WIDTH = 72
MAX_FILE_LINES = 20
MAX_PARSED_FILES = 200
MAX_NAMES_PER_LIST = 3
_PATH_TYPE_PRIORITY = ("source", "build", "test", "ci", "docs", "chore")
_VERB_PRIORITY = ("update", "rename", "remove", "add")
_REPORTED_INDICATORS = ("public-surface", "tests-lost", "dependencies")
_PREPOSITIONS = {"add": "to", "remove": "from"}


def compose_commit_message(
    entries: Sequence[DiffEntry],
    files: Mapping[str, ChangedFile],
    health: Sequence[HealthIndicator],
    public_name_edits: Sequence[NamedEdit],
    recent_subjects: Sequence[str],
    prefix: str,
) -> str:
    """Return a message for `entries` in the style of `recent_subjects`, with `prefix` in its subject.

    `files` has the contents by path, and `public_name_edits` the public names that are added or removed.
    """
    entries = sorted(entries, key=_rank_entry)
    edits = []
    for entry in entries[:MAX_PARSED_FILES]:
        edits += list_edits(entry, files.get(entry.path), public_name_edits)
    for entry in entries[MAX_PARSED_FILES:]:
        edits += list_edits(entry, None, public_name_edits)

    paragraphs = [[_format_subject(entries, edits, detect_convention(recent_subjects), prefix.strip())]]
    if len(edits) > 1:
        paragraphs.append(_format_file_lines(entries, edits))
    sentences = [item.sentence for item in health if item.amount and item.name in _REPORTED_INDICATORS]
    if sentences:
        paragraphs.append(sentences)
    return "\n\n".join("\n".join(map(escape_line, lines)) for lines in paragraphs) + "\n"


def _rank_entry(entry: DiffEntry) -> tuple[int, str]:
    return _PATH_TYPE_PRIORITY.index(classify_path(entry.path)), entry.path


def _format_subject(
    entries: Sequence[DiffEntry], edits: Sequence[NamedEdit], convention: SubjectConvention, prefix: str
) -> str:
    """Return the subject, which describes the `edits` to files of the same type as the first of `entries`."""
    path_type = classify_path(entries[0].path)
    primary_edits = [edit for edit in edits if classify_path(edit.path) == path_type]
    if prefix:
        prefix += " "
    if convention.is_conventional:
        label = _choose_commit_type(path_type, primary_edits, edits)
        scope = infer_scope([edit.path for edit in primary_edits])
        if convention.has_scopes and scope:
            label += f"({scope})"
        # Tools read the type from the very start of the subject.
        prefix = f"{label}: {prefix}"
    old_paths = {entry.path: entry.old_path for entry in entries}
    description = _describe_edits(
        _select_subject_edits(primary_edits), old_paths, SUBJECT_WIDTH - len(prefix)
    )
    if convention.is_capitalised:
        description = description[0].upper() + description[1:]
    return prefix + description


def _choose_commit_type(
    path_type: str, primary_edits: Sequence[NamedEdit], all_edits: Sequence[NamedEdit]
) -> str:
    if path_type != "source":
        return path_type
    if any(edit.is_public_addition for edit in primary_edits):
        return "feat"
    if all(edit.verb != "update" for edit in primary_edits):
        return "refactor"
    if any(edit.verb == "add" and classify_path(edit.path) == "test" for edit in all_edits):
        return "fix"
    return "chore"


def _select_subject_edits(edits: Sequence[NamedEdit]) -> list[NamedEdit]:
    """Return the public additions in `edits`, or else the edits whose verb has the highest priority."""
    public_additions = [edit for edit in edits if edit.is_public_addition]
    if public_additions:
        return public_additions
    verb = min((edit.verb for edit in edits), key=_VERB_PRIORITY.index)
    return [edit for edit in edits if edit.verb == verb]


def _describe_edits(edits: Sequence[NamedEdit], old_paths: Mapping[str, str], max_length: int) -> str:
    """Return the most detailed description within `max_length` of `edits`, which all have the same verb."""
    verb = edits[0].verb
    paths = list(dict.fromkeys(edit.path for edit in edits))
    candidates = []
    if verb == "rename" and len(paths) == 1:
        candidates.append(_describe_rename(old_paths[paths[0]], paths[0]))
    else:
        names = list(dict.fromkeys(edit.name or basename(edit.path) for edit in edits))
        for max_count in range(MAX_NAMES_PER_LIST, 0, -1):
            description = f"{verb} {_join_names(names, max_count)}"
            if len(paths) == 1 and edits[0].name:
                candidates.append(f"{description} {_PREPOSITIONS.get(verb, 'in')} {basename(paths[0])}")
            candidates.append(description)
    for candidate in candidates:
        if len(candidate) <= max_length:
            return candidate
    return f"{verb} {format_count(len(paths), 'file')}"


def _describe_rename(old_path: str, new_path: str) -> str:
    if basename(old_path) != basename(new_path):
        return f"rename {basename(old_path)} to {basename(new_path)}"
    return f"move {basename(old_path)} to {dirname(new_path) or 'the root'}"


def _format_file_lines(entries: Sequence[DiffEntry], edits: Sequence[NamedEdit]) -> list[str]:
    lines = []
    for entry in entries[:MAX_FILE_LINES]:
        file_edits = [edit for edit in edits if edit.path == entry.path]
        lines.append(f"- {_describe_file(entry, file_edits)}")
    if len(entries) > MAX_FILE_LINES:
        lines.append(f"- and {format_count(len(entries) - MAX_FILE_LINES, 'more file')}")
    return lines


def _describe_file(entry: DiffEntry, file_edits: Sequence[NamedEdit]) -> str:
    if entry.status == "R":
        return f"rename {entry.old_path} to {entry.path}"
    if not file_edits[0].name:
        return f"{file_edits[0].verb} {entry.path}"
    clauses = []
    for verb in ("add", "update", "remove"):
        names = [edit.name for edit in file_edits if edit.verb == verb]
        if names:
            clauses.append(f"{verb} {_join_names(names, MAX_NAMES_PER_LIST)}")
    return f"{entry.path}: {'; '.join(clauses)}"


def _join_names(names: Sequence[str], max_count: int) -> str:
    """Return "a, b and c", or "a, b and 5 more" if there are more than `max_count` of `names`."""
    items = list(names[:max_count])
    if len(names) > max_count:
        items.append(f"{len(names) - max_count:,} more")
    if len(items) == 1:
        return items[0]
    return f"{', '.join(items[:-1])} and {items[-1]}"
