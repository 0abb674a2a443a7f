"""Reads a comparison into a `Change`. Each entry becomes a changed file, a skipped file or a gap."""

from collections.abc import Callable
from typing import NamedTuple

from forereview.core.change import (
    BINARY_REASON,
    EXCLUDED_REASON,
    MAX_DIFFED_BYTES,
    MAX_READ_BYTES,
    MISSING_BLOB_REASON,
    TOO_LARGE_REASON,
    Change,
    ChangedFile,
    Hunk,
    SkippedFile,
)
from forereview.core.text import decode_text, detect_encoding, is_binary
from forereview.git import blobs
from forereview.git.command import Git
from forereview.git.comparison import Comparison, DiffEntry, list_diff_entries
from forereview.git.hunks import HunksByBlobPair, intersect_hunks, read_hunks

_SKIP_REASONS_BY_MODE = {"120000": "symbolic link", "160000": "submodule"}
_CONFLICT_REASON = "unresolved conflict: resolve it, then `git add` the file"
_MERGED_REASON = "taken unchanged from the merged branch"
# Git looks for a NUL byte in this much of a file.
_BINARY_PROBE_BYTES = 8000

type _MergeEntries = dict[str, dict[str, DiffEntry]]
"""For each merge head, the entries that differ from it, by path."""


def read_change(comparison: Comparison, is_included: Callable[[str], bool]) -> Change:
    """Read the texts and the hunks of the entries of `comparison` whose path satisfies `is_included`."""
    merge_entries: _MergeEntries = {}
    for head in comparison.merge_heads:
        merge_entries[head] = {entry.path: entry for entry in list_diff_entries(comparison.git, head)}

    skipped = []
    gaps = []
    entries = []
    for entry in comparison.entries:
        if not is_included(entry.path):
            skipped.append(SkippedFile(entry.path, EXCLUDED_REASON))
        elif entry.status == "U":
            gaps.append(SkippedFile(entry.path, _CONFLICT_REASON))
        elif reason := _find_skip_reason(entry, merge_entries):
            skipped.append(SkippedFile(entry.path, reason))
        else:
            entries.append(entry)

    contents = _BlobContents(comparison.git, entries)
    hunks = _ComparisonHunks(comparison, entries, contents, merge_entries)
    files = []
    for entry in entries:
        if contents.has_missing_blob(entry):
            gaps.append(SkippedFile(entry.path, MISSING_BLOB_REASON))
        elif contents.has_text(entry):
            files.append(_build_changed_file(entry, contents, hunks))
        elif entry.old_blob == entry.new_blob:
            skipped.append(SkippedFile(entry.path, "content unchanged"))
        elif not entry.is_file:
            skipped.append(SkippedFile(entry.path, "deleted"))
        elif _is_oversized_text(comparison.git, entry.new_blob, contents.get_size(entry)):
            gaps.append(SkippedFile(entry.path, TOO_LARGE_REASON))
        else:
            skipped.append(SkippedFile(entry.path, BINARY_REASON))

    renames = {entry.old_path: entry.path for entry in comparison.entries if entry.status == "R"}
    return Change(tuple(files), tuple(skipped), tuple(gaps), renames)


def _find_skip_reason(entry: DiffEntry, merge_entries: _MergeEntries) -> str | None:
    """Return why the content of `entry` need not be read, or None if it must be."""
    if any(entry.path not in entries_by_path for entries_by_path in merge_entries.values()):
        return _MERGED_REASON
    if entry.status == "D":
        return _SKIP_REASONS_BY_MODE.get(entry.old_mode)
    return _SKIP_REASONS_BY_MODE.get(entry.new_mode)


def _build_changed_file(entry: DiffEntry, contents: _BlobContents, hunks: _ComparisonHunks) -> ChangedFile:
    before = None
    if entry.was_file:
        before = contents.texts.get(entry.old_blob)
    after = contents.texts.get(entry.new_blob)
    size = contents.get_size(entry)
    file = ChangedFile(entry.path, before, after, hunks.get_base_hunks(entry), entry.old_path, size)
    if entry.is_file:
        return hunks.restrict_to_merge_resolution(file)
    return file


def _is_oversized_text(git: Git, blob_id: str, size: int) -> bool:
    return size > MAX_READ_BYTES and not is_binary(blobs.read_blob_prefix(git, blob_id, _BINARY_PROBE_BYTES))


class _BlobContents:
    """The sizes and the decoded texts of the blobs of `entries`. Binary and oversized blobs have no text."""

    def __init__(self, git: Git, entries: list[DiffEntry]) -> None:
        blob_ids = {entry.old_blob for entry in entries if entry.was_file}
        blob_ids |= {entry.new_blob for entry in entries if entry.is_file}
        self._sizes = blobs.read_blob_sizes(git, blob_ids)
        self._missing_ids = blob_ids - self._sizes.keys()
        self._diffable_ids: set[str] = set()
        self.texts: dict[str, str] = {}

        readable_ids = [blob_id for blob_id, size in self._sizes.items() if size <= MAX_READ_BYTES]
        for blob_id, data in blobs.read_blobs(git, readable_ids):
            if is_binary(data):
                continue
            self.texts[blob_id] = decode_text(data)
            # Git miscounts the lines of UTF-16.
            if len(data) <= MAX_DIFFED_BYTES and detect_encoding(data).startswith("utf-8"):
                self._diffable_ids.add(blob_id)

    def has_missing_blob(self, entry: DiffEntry) -> bool:
        return entry.old_blob in self._missing_ids or entry.new_blob in self._missing_ids

    def has_text(self, entry: DiffEntry) -> bool:
        """Return whether the new version of `entry` is text or, for a deletion, the old one."""
        if entry.new_blob in self.texts:
            return True
        return entry.was_file and not entry.is_file and entry.old_blob in self.texts

    def get_size(self, entry: DiffEntry) -> int:
        """Return the size in bytes of the new version of `entry` or, for a deletion, of the old one."""
        if entry.is_file:
            return self._sizes[entry.new_blob]
        return self._sizes[entry.old_blob]

    def can_diff(self, entry: DiffEntry) -> bool:
        """Return whether git's hunks are usable for `entry`."""
        return entry.old_blob in self._diffable_ids and entry.new_blob in self._diffable_ids


class _MergeHeadDiff(NamedTuple):
    entries_by_path: dict[str, DiffEntry]
    hunks: HunksByBlobPair


class _ComparisonHunks:
    """Git's hunks against the base and, in a merge, against each merge head."""

    def __init__(
        self,
        comparison: Comparison,
        entries: list[DiffEntry],
        contents: _BlobContents,
        merge_entries: _MergeEntries,
    ) -> None:
        self._contents = contents
        excluded_paths = _list_undiffable_paths(comparison, entries, contents)
        self._base_hunks: HunksByBlobPair = {}
        if any(_is_edited(entry) and contents.can_diff(entry) for entry in entries):
            self._base_hunks = read_hunks(comparison.git, comparison.base, excluded_paths)
        self._merge_head_diffs = [
            _MergeHeadDiff(entries_by_path, read_hunks(comparison.git, head, excluded_paths))
            for head, entries_by_path in merge_entries.items()
        ]

    def get_base_hunks(self, entry: DiffEntry) -> tuple[Hunk, ...] | None:
        """Return the hunks of `entry` against the base, or None if they must be computed from its texts."""
        if not self._contents.can_diff(entry):
            return None
        # Git prints no header for a file in which only the line endings changed; the texts are then equal.
        return self._base_hunks.get((entry.old_blob, entry.new_blob))

    def restrict_to_merge_resolution(self, file: ChangedFile) -> ChangedFile:
        """Return `file` with only the hunks that also differ from every merge head, if there is any."""
        if not self._merge_head_diffs:
            return file
        hunks = file.hunks
        for diff in self._merge_head_diffs:
            entry = diff.entries_by_path[file.path]
            blob_pair = entry.old_blob, entry.new_blob
            if entry.old_blob == entry.new_blob:
                hunks = ()
            elif blob_pair in diff.hunks:
                hunks = intersect_hunks(hunks, diff.hunks[blob_pair])
        return ChangedFile(file.path, file.before, file.after, hunks, file.old_path, file.size)


def _list_undiffable_paths(
    comparison: Comparison, entries: list[DiffEntry], contents: _BlobContents
) -> list[str]:
    """Return the paths whose diff would be unused, and may be slow to compute."""
    paths: list[str] = []
    for entry in entries:
        if _is_edited(entry) and not contents.can_diff(entry):
            paths.extend({entry.old_path, entry.path})
    # The size of a file that was not read is unknown, so it is excluded too.
    read_entries = set(entries)
    for entry in comparison.entries:
        if entry.status == "M" and entry not in read_entries:
            paths.append(entry.path)
    return paths


def _is_edited(entry: DiffEntry) -> bool:
    return entry.was_file and entry.is_file and entry.old_blob != entry.new_blob
