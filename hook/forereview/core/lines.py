"""Lazy sequences of lines, for very large texts. As a list, 50 MB of short lines would take a gigabyte."""

from bisect import bisect_right
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import NamedTuple, overload

from forereview.core.text import split_lines

MAX_EAGER_LINES = 1_000_000
PAGE_CHARACTERS = 2**16


def get_line_sequence(text: str) -> Sequence[str]:
    """Return the lines of `text`: a list, or a lazy sequence if there are more than `MAX_EAGER_LINES`."""
    if len(text) > MAX_EAGER_LINES and text.count("\n") > MAX_EAGER_LINES:
        return PagedLines(text)
    return split_lines(text)


class PagedLines(Sequence[str]):
    """The lines of `text`, split on demand, about `page_size` characters at a time."""

    def __init__(self, text: str, page_size: int = PAGE_CHARACTERS) -> None:
        page_offsets = [0]
        self._page_first_lines = [0]
        """The index of the first line of each page, followed by the total number of lines."""
        while page_offsets[-1] < len(text):
            start = page_offsets[-1]
            stop = text.find("\n", start + page_size) + 1 or len(text)
            line_count = text.count("\n", start, stop)
            if text[stop - 1] != "\n":
                line_count += 1
            page_offsets.append(stop)
            self._page_first_lines.append(self._page_first_lines[-1] + line_count)

        @lru_cache(maxsize=2)
        def split_page(page_index: int) -> list[str]:
            return split_lines(text[page_offsets[page_index] : page_offsets[page_index + 1]])

        self._split_page = split_page

    def __len__(self) -> int:
        return self._page_first_lines[-1]

    @overload
    def __getitem__(self, index: int) -> str: ...

    @overload
    def __getitem__(self, index: slice) -> list[str]: ...

    def __getitem__(self, index: int | slice) -> str | list[str]:
        # Indexing a range resolves negative indexes and raises IndexError, as a list would.
        line_indexes = range(len(self))
        if isinstance(index, slice):
            return [self[line_index] for line_index in line_indexes[index]]
        line_index = line_indexes[index]
        page_index = bisect_right(self._page_first_lines, line_index) - 1
        return self._split_page(page_index)[line_index - self._page_first_lines[page_index]]


class MappedLines(Sequence[str]):
    """The results of `transform` on `lines`, each computed when it is read."""

    def __init__(self, lines: Sequence[str], transform: Callable[[str], str]) -> None:
        self._lines = lines
        self._transform = transform

    def __len__(self) -> int:
        return len(self._lines)

    @overload
    def __getitem__(self, index: int) -> str: ...

    @overload
    def __getitem__(self, index: slice) -> list[str]: ...

    def __getitem__(self, index: int | slice) -> str | list[str]:
        if isinstance(index, slice):
            return [self._transform(line) for line in self._lines[index]]
        return self._transform(self._lines[index])


class LineCounts(NamedTuple):
    old_total: int
    new_total: int
    common_prefix: int
    common_suffix: int
    """It does not overlap the prefix."""


def count_common_lines(old_text: str, new_text: str) -> LineCounts:
    """Count the lines of two texts and of their common prefix and suffix, without splitting the texts."""
    old_text = _add_final_newline(old_text)
    new_text = _add_final_newline(new_text)
    prefix_length = old_text.rfind("\n", 0, _measure_common_prefix(old_text, new_text)) + 1
    # In reverse, without the final newline, each line is terminated by the newline that preceded it.
    old_reversed = f"\n{old_text[prefix_length:]}"[-2::-1]
    new_reversed = f"\n{new_text[prefix_length:]}"[-2::-1]
    return LineCounts(
        old_total=old_text.count("\n"),
        new_total=new_text.count("\n"),
        common_prefix=old_text.count("\n", 0, prefix_length),
        common_suffix=old_reversed.count("\n", 0, _measure_common_prefix(old_reversed, new_reversed)),
    )


def _add_final_newline(text: str) -> str:
    if text and not text.endswith("\n"):
        return text + "\n"
    return text


def _measure_common_prefix(first: str, second: str) -> int:
    """Return the length of the common prefix. Chunks are compared, and halved at each mismatch."""
    length = 0
    chunk_size = PAGE_CHARACTERS
    while chunk_size:
        chunk = first[length : length + chunk_size]
        if chunk and chunk == second[length : length + chunk_size]:
            length += len(chunk)
        else:
            chunk_size //= 2
    return length
