"""A change: the changed files, with their text before and after."""

from bisect import bisect_left
from collections.abc import Mapping
from functools import cached_property
from typing import NamedTuple

from forereview.core.lines import count_common_lines
from forereview.core.text import split_lines

MAX_DIFFED_BYTES = 2**20
MAX_PARSED_BYTES = 4 * 2**20
MAX_READ_BYTES = 64 * 2**20

# Values of `SkippedFile.reason` that code tests for.
MISSING_BLOB_REASON = "git lacks its content and could not fetch it: fetch it, or run `git fsck`"
BINARY_REASON = "binary"
TOO_LARGE_REASON = "text over 64 MiB is not scanned: exclude the file, or split it"
EXCLUDED_REASON = "excluded by the settings"


class Hunk(NamedTuple):
    """Old lines that were replaced by new ones, as indexes from 0."""

    old: range
    new: range


class SkippedFile(NamedTuple):
    """A file that was not reviewed in full. In a list of gaps, it makes the review incomplete."""

    path: str
    reason: str
    is_checked: bool = False
    """Whether the checks read the file, and only the model skipped it."""


class ChangedFile:
    """A text file. `before` is None if it is new, and `after` is None if it is deleted."""

    def __init__(
        self,
        path: str,
        before: str | None,
        after: str | None,
        hunks: tuple[Hunk, ...] | None = None,
        old_path: str | None = None,
        size: int = 0,
    ) -> None:
        self.path = path
        self.old_path = old_path or path
        self.before = before
        self.after = after
        self.size = size
        self._hunks = hunks

    @cached_property
    def old_lines(self) -> list[str]:
        return split_lines(self.before or "")

    @cached_property
    def lines(self) -> list[str]:
        return split_lines(self.after or "")

    @cached_property
    def hunks(self) -> tuple[Hunk, ...]:
        """Git's hunks. If git did not diff the file, one hunk from the first difference to the last."""
        if self._hunks is None:
            return _compute_enclosing_hunk(self.before or "", self.after or "")
        return self._hunks

    def is_line_added(self, line: int) -> bool:
        """Return whether the change adds or modifies `line`, from 1."""
        if self.before is None and self._hunks is None:
            return True
        hunk_index = self._count_hunks_above(line)
        return hunk_index < len(self.hunks) and line - 1 in self.hunks[hunk_index].new

    def get_old_line_number(self, line: int) -> int | None:
        """Return the old number of the unchanged `line`, or None if it is not next to a hunk.

        Only such lines are certain to be in a host's diff.
        """
        hunk_index = self._count_hunks_above(line)
        adjacent_hunks = self.hunks[max(hunk_index - 1, 0) : hunk_index + 1]
        if not any(hunk.new.start - 1 <= line <= hunk.new.stop + 2 for hunk in adjacent_hunks):
            return None
        if hunk_index == 0:
            return line
        previous_hunk = self.hunks[hunk_index - 1]
        return line + previous_hunk.old.stop - previous_hunk.new.stop

    def _count_hunks_above(self, line: int) -> int:
        return bisect_left(self.hunks, line, key=lambda hunk: hunk.new.stop)


class Change(NamedTuple):
    files: tuple[ChangedFile, ...]
    skipped: tuple[SkippedFile, ...]
    """The files that a stated rule exempts from review."""
    gaps: tuple[SkippedFile, ...]
    """The files that should be reviewed and cannot be."""
    renames: Mapping[str, str]
    """Old path to new path."""

    @property
    def removed_paths(self) -> list[str]:
        """The paths of the deleted files, and the old paths of the renamed ones."""
        return sorted({*self.renames, *(file.path for file in self.files if file.after is None)})


def _compute_enclosing_hunk(before: str, after: str) -> tuple[Hunk, ...]:
    """Return the one hunk that contains every difference, or none if the lines are equal."""
    counts = count_common_lines(before, after)
    hunk = Hunk(
        old=range(counts.common_prefix, counts.old_total - counts.common_suffix),
        new=range(counts.common_prefix, counts.new_total - counts.common_suffix),
    )
    if not hunk.old and not hunk.new:
        return ()
    return (hunk,)
