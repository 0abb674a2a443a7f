"""Reads the changed line ranges of a whole comparison from one patch."""

import os
import re
from collections.abc import Iterable, Iterator

from forereview.core.change import Hunk
from forereview.git.command import Git
from forereview.git.comparison import DIFF_INDEX_COMMAND, RENAME_OPTIONS

_PATCH_OPTIONS = (
    *("-p", "-U0", "--inter-hunk-context=0", "--text", "--full-index", "--ignore-cr-at-eol", "--no-ext-diff"),
    *("--no-textconv", "--no-color", "--diff-algorithm=myers", "--indent-heuristic", "--diff-filter=MR"),
)
# Content lines start with a sign, so no text in a file can match a header. Paths are never read here.
_HEADER = re.compile(rb"\n(?:index (\w+)\.\.(\w+)|@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@)")
# A Windows command line is limited to 32,767 characters.
_MAX_ARGUMENT_BYTES = 24_000

type HunksByBlobPair = dict[tuple[str, str], tuple[Hunk, ...]]
"""The hunks between an old and a new blob, by their IDs."""


def read_hunks(git: Git, base: str, excluded_paths: Iterable[str]) -> HunksByBlobPair:
    """Return the hunks between the tree `base` and the index. Those of `excluded_paths` may be omitted."""
    pathspecs = [":/", *_build_exclude_pathspecs(excluded_paths)]
    patch = git.run_checked(*DIFF_INDEX_COMMAND, *RENAME_OPTIONS, *_PATCH_OPTIONS, base, "--", *pathspecs)
    hunks_by_blob_pair: dict[tuple[str, str], list[Hunk]] = {}
    file_hunks: list[Hunk] = []
    for old_blob, new_blob, old_start, old_count, new_start, new_count in _HEADER.findall(patch):
        if old_blob:
            file_hunks = []
            hunks_by_blob_pair[old_blob.decode(), new_blob.decode()] = file_hunks
        else:
            file_hunks.append(Hunk(_parse_range(old_start, old_count), _parse_range(new_start, new_count)))
    return {blob_pair: tuple(hunks) for blob_pair, hunks in hunks_by_blob_pair.items()}


def _build_exclude_pathspecs(paths: Iterable[str]) -> Iterator[str]:
    """Yield a pathspec for as many of `paths` as fit on a command line. An exclusion only saves time."""
    total_bytes = 0
    for path in paths:
        pathspec = f":(top,exclude,literal){path}"
        # Two quotes and a space.
        total_bytes += len(os.fsencode(pathspec)) + 3
        if total_bytes >= _MAX_ARGUMENT_BYTES:
            return
        yield pathspec


def _parse_range(start: bytes, count: bytes) -> range:
    """Convert one side of a hunk header to zero-based line indexes. An omitted `count` means 1."""
    length = int(count or 1)
    if length == 0:
        # `start` is then the number of the line before the hunk.
        return range(int(start), int(start))
    first_index = int(start) - 1
    return range(first_index, first_index + length)


def intersect_hunks(base_hunks: tuple[Hunk, ...], merge_head_hunks: tuple[Hunk, ...]) -> tuple[Hunk, ...]:
    """Return the parts of `base_hunks` that are also in `merge_head_hunks`: a merge's conflict resolution."""
    added_indexes: set[int] = set()
    deletion_indexes: set[int] = set()
    for hunk in merge_head_hunks:
        added_indexes.update(hunk.new)
        if hunk.old:
            deletion_indexes.update((hunk.new.start, hunk.new.stop))

    common_hunks = []
    for hunk in base_hunks:
        if not hunk.new and hunk.new.start in deletion_indexes:
            common_hunks.append(hunk)
        old_range = hunk.old
        for new_range in _group_into_ranges([index for index in hunk.new if index in added_indexes]):
            common_hunks.append(Hunk(old_range, new_range))
            # The first part takes all of the old lines.
            old_range = range(old_range.stop, old_range.stop)
    return tuple(common_hunks)


def _group_into_ranges(indexes: list[int]) -> list[range]:
    """Return the runs of consecutive numbers in the ascending `indexes`."""
    ranges: list[range] = []
    for index in indexes:
        if ranges and ranges[-1].stop == index:
            ranges[-1] = range(ranges[-1].start, index + 1)
        else:
            ranges.append(range(index, index + 1))
    return ranges
