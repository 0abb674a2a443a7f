"""Finding a model's quote in diff rows, and finding the quoted lines again after an edit."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate, islice
from typing import NamedTuple

from forereview.core.text import compute_digest, has_alphanumeric, remove_whitespace
from forereview.core.unit import DiffRow

MAX_OCCURRENCES = 200
# The row marks of the new code, of the old code, and of the diff as the request showed it.
_VIEWS = (" +", " -", " +-")
_FORMATTING_CHARACTERS = re.compile(r"""[\s'"`,;()\\]""")
_COMMENT_STARTS = ("#", "//", "/*")


class QuoteMatch(NamedTuple):
    rows: tuple[int, ...]
    """Indexes into the rows that were searched."""
    start: int
    """The offset in the first row. `end` is in the last row."""
    end: int
    is_changed: bool
    is_whole_lines: bool


class QuoteFingerprint(NamedTuple):
    """Identifies quoted lines whatever their formatting. It holds no source text, which may be a secret."""

    view: str
    length: int
    digest: str
    exact_digest: str
    """Also covers the formatting. Column offsets and a replacement apply only while it is unchanged."""


def find_quote_matches(rows: Sequence[DiffRow], quote: str) -> list[QuoteMatch]:
    """Return the occurrences of `quote` in `rows`, ignoring whitespace."""
    for text in (quote, remove_diff_marks(quote)):
        matches: list[QuoteMatch] = []
        for view in _VIEWS:
            matches += islice(_find_occurrences(rows, view, remove_whitespace(text)), MAX_OCCURRENCES)
        if matches:
            return matches
    return []


def remove_diff_marks(text: str) -> str:
    """Models sometimes copy the request's first column along with the code."""
    lines = text.split("\n")
    if all(line[:1] in "+- " for line in lines):
        return "\n".join(line[1:] for line in lines)
    return text


def compute_quote_fingerprint(rows: Sequence[DiffRow], indexes: Sequence[int]) -> QuoteFingerprint:
    marks = {rows[index].mark for index in indexes}
    view = next((view for view in _VIEWS if marks <= set(view)), _VIEWS[-1])
    lines = "\n".join(rows[index].text for index in indexes)
    text = _FORMATTING_CHARACTERS.sub("", lines)
    return QuoteFingerprint(view, len(text), compute_digest(text)[:16], compute_digest(lines)[:16])


def find_fingerprint_matches(
    rows: Sequence[DiffRow], fingerprint: QuoteFingerprint, is_rewrapped: bool
) -> list[tuple[int, ...]]:
    """Return the row indexes of each occurrence of the quoted lines. They may have gained a comment.

    With `is_rewrapped`, the occurrence may also start or end inside a row.
    """
    # Lines that have only formatting characters, such as `);`, would match everywhere.
    if not fingerprint.length:
        return []
    indexes = [index for index, row in enumerate(rows) if row.mark in fingerprint.view]
    row_texts = [_FORMATTING_CHARACTERS.sub("", rows[index].text) for index in indexes]
    offsets = [0, *accumulate(map(len, row_texts))]
    text = "".join(row_texts)
    starts = range(len(text)) if is_rewrapped else dict.fromkeys(offsets)
    matches = []
    for start in starts:
        stop = start + fingerprint.length
        if compute_digest(text[start:stop])[:16] != fingerprint.digest:
            continue
        first = bisect_right(offsets, start) - 1
        last = bisect_right(offsets, stop - 1) - 1
        remainder = text[stop : offsets[last + 1]]
        if is_rewrapped or not remainder or remainder.startswith(_COMMENT_STARTS):
            matches.append(tuple(indexes[first : last + 1]))
    return matches


def _find_occurrences(rows: Sequence[DiffRow], view: str, quote: str) -> Iterator[QuoteMatch]:
    if not has_alphanumeric(quote):
        return
    indexes = [index for index, row in enumerate(rows) if row.mark in view]
    row_texts = [remove_whitespace(rows[index].text) for index in indexes]
    offsets = [0, *accumulate(map(len, row_texts))]
    text = "".join(row_texts)
    start = text.find(quote)
    while start >= 0:
        stop = start + len(quote)
        first = bisect_right(offsets, start) - 1
        last = bisect_right(offsets, stop - 1) - 1
        yield QuoteMatch(
            rows=tuple(indexes[first : last + 1]),
            start=_get_column(rows[indexes[first]].text, start - offsets[first]),
            end=_get_column(rows[indexes[last]].text, stop - 1 - offsets[last]) + 1,
            is_changed=_touches_change(rows, indexes[first], indexes[last]),
            is_whole_lines=start == offsets[first] and stop == offsets[last + 1],
        )
        start = text.find(quote, start + 1)


def _get_column(line: str, offset: int) -> int:
    """Return the index in `line` of the character at `offset` of `line` without its whitespace."""
    columns = (column for column, character in enumerate(line) if not character.isspace())
    return next(islice(columns, offset, None))


def _touches_change(rows: Sequence[DiffRow], first: int, last: int) -> bool:
    """Return whether rows `first` to `last` are changed, or adjoin removed lines that nothing replaces."""
    if any(row.is_change for row in rows[first : last + 1]):
        return True
    marks_above = (rows[index].mark for index in range(first - 1, -1, -1) if rows[index].text.strip())
    if next(marks_above, "") == "-":
        return True
    marks_below = (rows[index].mark for index in range(last + 1, len(rows)) if rows[index].text.strip())
    if next(marks_below, "") != "-":
        return False
    return next((mark for mark in marks_below if mark != "-"), "") != "+"
