"""Select the changed files that the model reviews. The checks read all of them.

A change cannot exempt its own source code from review: only the base can mark source as generated.
"""

from collections.abc import Callable
from posixpath import splitext
from typing import NamedTuple

from forereview.core.change import MAX_DIFFED_BYTES, ChangedFile
from forereview.git.attributes import GitAttributes
from forereview.model_review.file_kinds import (
    GENERATED,
    KEY_FILE,
    LFS_POINTER,
    MINIFIED,
    get_artifact_kind,
    get_content_kind,
    is_source,
)
from forereview.secret_scan.heuristics.paths import is_credential_file
from forereview.syntax.fingerprint import is_formatting_only
from forereview.syntax.notebook import is_notebook, read_cells

MAX_UNCONFIRMED_GENERATED_CHARACTERS = 100_000
OVERSIZED = "over 1 MiB"
MARKING_HINT = "or list it in `exclude` or as `linguist-generated` in .gitattributes, in an earlier change"
_GAP_REASONS = {
    KEY_FILE: "source that has or had a key file's name is never sent: "
    "add it under another name in a change of its own, or list it in `exclude`",
    OVERSIZED: f"source over 1 MiB is not sent: split it, {MARKING_HINT}",
    GENERATED: f"only this change marks this large file as generated: remove the marker, {MARKING_HINT}",
    MINIFIED: f"newly minified source is not sent: format it, {MARKING_HINT}",
    LFS_POINTER: f"source behind a Git LFS pointer is not sent: commit its text, {MARKING_HINT}",
}


class Exclusion(NamedTuple):
    """Why a file is not sent."""

    reason: str
    is_gap: bool = False


class FileSelector:
    def __init__(
        self, attributes: GitAttributes, read_base_text: Callable[[ChangedFile], str | None]
    ) -> None:
        """`attributes` are those of the base. `read_base_text` returns a file's text in the base."""
        self._attributes = attributes
        self._read_base_text = read_base_text

    def find_exclusion(self, file: ChangedFile) -> Exclusion | None:
        """Return why `file` is not sent, or None if it is."""
        if file.after is None:
            return Exclusion("deleted")
        if is_credential_file(file.path) or is_credential_file(file.old_path):
            if has_source(file) and not _is_unchanged_key_file(file):
                return Exclusion(_GAP_REASONS[KEY_FILE], is_gap=True)
            return Exclusion(KEY_FILE)
        if (artifact_kind := get_artifact_kind(file.path)) and not has_source(file):
            return Exclusion(artifact_kind)
        if self._get_generated_attribute(file.path):
            return Exclusion(GENERATED)
        content_kind = get_content_kind(file.path, file.after)
        if content_kind and self._is_confirmed_by_base(file, content_kind):
            return Exclusion(content_kind)
        if not file.after.strip():
            return Exclusion("empty")
        if file.after == file.before:
            if file.path != file.old_path:
                return Exclusion("renamed only")
            return Exclusion("no change to its text")
        if reason := self._find_unsendable_reason(file, content_kind):
            if has_source(file):
                return Exclusion(_GAP_REASONS[reason], is_gap=True)
            return Exclusion(reason)
        # A file that becomes minified is exempt from later reviews, so that change is reviewed.
        if not content_kind and _has_only_formatting_changes(file):
            return Exclusion("formatting only")
        return None

    def is_exempt_path(self, path: str) -> bool:
        """Return whether `path` alone exempts a file from review."""
        return bool(get_artifact_kind(path) or self._get_generated_attribute(path))

    def _find_unsendable_reason(self, file: ChangedFile, content_kind: str | None) -> str | None:
        text = file.after or ""
        if file.size > MAX_DIFFED_BYTES and not _has_sendable_cells(file.path, text):
            return OVERSIZED
        if content_kind and len(text) > MAX_UNCONFIRMED_GENERATED_CHARACTERS:
            return content_kind
        # One long line that is added to a hand-written file does not keep its other edits from review.
        if content_kind == LFS_POINTER or (content_kind == MINIFIED and not self._read_base_text(file)):
            return content_kind
        return None

    def _is_confirmed_by_base(self, file: ChangedFile, content_kind: str) -> bool:
        if content_kind == LFS_POINTER:
            if self._attributes.get_value(file.path, "filter") == "lfs":
                return True
        elif self._get_generated_attribute(file.path) is False:
            return False
        base_text = self._read_base_text(file)
        return base_text is not None and get_content_kind(file.old_path, base_text) is not None

    def _get_generated_attribute(self, path: str) -> bool | None:
        value = self._attributes.get_value(path, "linguist-generated")
        return {"set": True, "true": True, "unset": False, "false": False}.get(value)


def has_source(file: ChangedFile) -> bool:
    """Return whether either version of `file` is source code."""
    return is_source(file.path, file.after or "") or is_source(file.old_path, file.before or "")


def _has_only_formatting_changes(file: ChangedFile) -> bool:
    if file.before is None or file.after is None:
        return False
    if splitext(file.path)[1] != splitext(file.old_path)[1]:
        return False
    return is_formatting_only(file.path, file.before, file.after)


def _is_unchanged_key_file(file: ChangedFile) -> bool:
    return file.after == file.before and is_credential_file(file.old_path) and is_credential_file(file.path)


def _has_sendable_cells(path: str, text: str) -> bool:
    """Return whether `text` is a notebook that exceeds the size limit only by its outputs."""
    if not is_notebook(path):
        return False
    source_size = sum(len(line.text) for cell in read_cells(text) for line in cell)
    return 0 < source_size <= MAX_DIFFED_BYTES
