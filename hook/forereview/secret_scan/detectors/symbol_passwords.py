"""Finds generated passwords with symbols. They occur in strings, comments and data, not in expressions."""

import re
from collections.abc import Iterator
from functools import lru_cache

from forereview.secret_scan.candidate import Span
from forereview.secret_scan.heuristics.randomness import is_patterned, score_randomness
from forereview.secret_scan.placeholders import split_at_placeholders

_MIN_LENGTH = 12
_MIN_SCORE = 6

QUOTES = ("'", '"', "`")
_QUOTED_VALUES = [re.compile(rf"(?<={quote})(?:(?!{quote})[!-~]){{12,256}}(?={quote})") for quote in QUOTES]
_ELEMENT_VALUE = re.compile(r"(?<=>)[!-;=?-~]{12,256}(?=</)")
_UNQUOTED_VALUE = re.compile(
    r"""(?<!\S)(?:[A-Z_][A-Z0-9_]{2,64}=|[a-z_.-]{3,64}=)?+((?!["'])[!-~]{12,256})(?!\S)"""
)
_COMMENT = re.compile(r"(?m)(?:^|\s)(?:#|//|/\*|--)\s.*|^[ \t]*+\* .*")
_LABELLED_RUN = re.compile(r"(?:[a-z]{3}[a-z0-9_]{0,12}[:=])?[\w+/-]+=*")
_PACKAGE = re.compile(r"(?:@[a-z][a-z0-9-]*|[a-z0-9]+\.[a-z]{2,3})/[a-z][\w./-]*")
_NOTATION = re.compile(
    r"\\[uUx][0-9A-Fa-f]+|\\[\\.bdnstwDSW]|\(\?[:=!<]|\[\^|a-[fz]|A-[FZ]|0-9|[.\])][*+?]|%[YmdHMSsv]|[#$]\{\w+\}"
    r"|\d{4}-\d\d-\d\d|\d\d:\d\d(?::\d\d)?|</?[a-z]+\d?>|\{\{\w+\}\}|^v?\d+\.\d+\.\d+[-+][\w.-]+$"
)


def find_symbol_passwords(text: str, is_code: bool) -> Iterator[Span]:
    """Yield the spans of `text` to mask. If `is_code`, unquoted text counts only in comments."""
    for start, end in _find_values(text, is_code):
        # A detector may have masked only the start of the value, up to a symbol that it takes for its end.
        for part in split_at_placeholders(text[start:end]):
            if len(part) >= _MIN_LENGTH and _is_random_with_symbols(part):
                part_start = text.index(part, start)
                yield part_start, part_start + len(part)


def _find_values(text: str, is_code: bool) -> Iterator[Span]:
    for pattern in _QUOTED_VALUES:
        yield from (match.span() for match in pattern.finditer(text))
    if is_code:
        regions = [match.span() for match in _COMMENT.finditer(text)]
    else:
        regions = [(0, len(text))]
        yield from (match.span() for match in _ELEMENT_VALUE.finditer(text))
    for start, end in regions:
        yield from (match.span(1) for match in _UNQUOTED_VALUE.finditer(text, start, end))


@lru_cache(maxsize=2**14)
def _is_random_with_symbols(value: str) -> bool:
    # In these, the random part is masked alone.
    if _LABELLED_RUN.fullmatch(value) or "://" in value:
        return False
    is_mixed_case = not value.islower() and not value.isupper()
    if not (is_mixed_case or re.search(r"\d", value)) or _is_notation(value) or _PACKAGE.fullmatch(value):
        return False
    if score_randomness(value) < _MIN_SCORE:
        return False
    # Words make up little of a generated password.
    words = re.findall(r"[A-Z]?[a-z]{4,}|[A-Z]{4,}", value)
    word_length = sum(len(word) for word in words if score_randomness(word) <= -1)
    return word_length * 4 < len(value) and not is_patterned(value)


def _is_notation(value: str) -> bool:
    """Return whether `value` is a regular expression, a format string or a timestamp."""
    notation_length = sum(map(len, _NOTATION.findall(value)))
    return notation_length * 3 >= len(value)
