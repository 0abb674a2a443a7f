"""Finds the literals that look random, whatever their name or position."""

import re
from collections.abc import Iterator
from functools import lru_cache

from forereview.secret_scan.candidate import Span
from forereview.secret_scan.detectors.symbol_passwords import QUOTES, find_symbol_passwords
from forereview.secret_scan.heuristics.randomness import MAX_SAMPLE_LENGTH, is_patterned, score_randomness

MIN_LENGTH = 12
MIN_HEX_LENGTH = 16
MIN_DECIMAL_LENGTH = 21
"""A 64-bit integer has up to 20 digits."""

# The minimum scores. A whole string or value is a literal; other text can also be an identifier.
_LITERAL_SCORE = 4
_EMBEDDED_SCORE = 8
_IDENTIFIER_SCORE = 19
_MAX_WORD_SCORE = -3
_MIN_TRIMMED_LENGTH = 16

# The alphabets of hexadecimal, base32 and both kinds of base64. An escape such as \n is not part of a run.
_RUN = re.compile(r"\\[nrt]|%[0-9A-F]{2}|((?:[A-Za-z0-9+/_-]|\\/){12,}+(?:={1,6}(?![\w\"'=]\w))?)")
_UUID = re.compile(r"(?i)[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_TIMESTAMP = re.compile(r"\d{4}-?\d\d-?\d\dT\d+Z?")
_SEGMENT = re.compile(r"[A-Za-z0-9]+")
_HEX = re.compile(r"(?:0x)?(?:[0-9a-f]+|[0-9A-F]+)")
_CAMEL_CASE_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+")
_PRONOUNCEABLE_WORD = re.compile(r"[A-Z]{2,4}|(?=.*[a-z])(?i:(?=.*[aeiouy])(?!.*[^aeiouy]{4}).{2,12})")
_NUMBERED_TERM = re.compile(r"(?i)utf-?(?:8|16)|base64|sha(?:256|512)|int(?:32|64)|i18n|a11y|oauth2|x509")
_FILE_SUFFIX = re.compile(
    r"\.(?:py|rb|[cm]?js|tsx?|go|s?css|html|md|sql|json|png|jpe?g|gif|svg|woff2?|map)\b"
)


def find_random_literals(text: str, is_code: bool) -> Iterator[Span]:
    """Yield the spans of `text` to mask, which may overlap. If `is_code`, unquoted values are expressions."""
    for match in _RUN.finditer(text):
        start, end = match.span(1)
        if start < 0 or _FILE_SUFFIX.match(text, end):
            continue
        is_literal = _is_entire_value(text, start, end, is_code)
        for span_start, span_end in _find_random_spans(match[1], is_literal):
            yield start + span_start, start + span_end

    yield from find_symbol_passwords(text, is_code)


def _is_entire_value(text: str, start: int, end: int, is_code: bool) -> bool:
    """Return whether `text[start:end]` is an entire string or, outside code, an entire unquoted value."""
    before = text[max(start - 2, 0) : start]
    after = text[end : end + 1]
    if before.endswith(QUOTES) and after in (*QUOTES, "\\"):
        return True
    return not is_code and before.endswith(("=", "= ", ": ", ">")) and not after.strip("<").strip()


@lru_cache(maxsize=2**14)
def _find_random_spans(run: str, is_literal: bool) -> tuple[Span, ...]:
    """Return the random parts of `run`, so that the words of a path or a prefix stay readable."""
    spans = [match.span() for match in _UUID.finditer(run) if not is_patterned(match[0])]
    if spans:
        run = _UUID.sub(lambda match: "." * len(match[0]), run)
    for start, end in _split_at_words(run):
        if _is_random(run[start:end], is_literal):
            if not run[end:].strip("="):
                end = len(run)
            spans.append((start, end))
    return tuple(spans)


def _split_at_words(run: str) -> Iterator[Span]:
    """Yield the span of each group of segments in `run` that lies between segments that are words."""
    segment_spans: list[Span] = []
    for segment in _SEGMENT.finditer(run):
        is_word = segment[0].isalpha() and score_randomness(segment[0]) <= _MAX_WORD_SCORE
        if segment_spans and (is_word or run[segment.start() - 1] == "."):
            yield _trim_segments(run, segment_spans)
            segment_spans = []
        if not is_word:
            segment_spans.append(segment.span())
    if segment_spans:
        yield _trim_segments(run, segment_spans)


def _trim_segments(run: str, segments: list[Span]) -> Span:
    """Return the span of `segments` without parts such as `v1/`, so that a value has one placeholder."""
    first = 0
    last = len(segments) - 1
    while first < last and segments[last][1] - segments[first + 1][0] >= _MIN_TRIMMED_LENGTH:
        prefix = run[slice(*segments[first])]
        is_abbreviation = len(prefix) <= 3 and prefix == prefix.lower()
        if not (is_abbreviation or _could_be_word(prefix)):
            break
        first += 1
    while first < last and segments[last - 1][1] - segments[first][0] >= _MIN_TRIMMED_LENGTH:
        if not _could_be_word(run[slice(*segments[last])]):
            break
        last -= 1
    return segments[first][0], segments[last][1]


def _could_be_word(segment: str) -> bool:
    return (
        3 <= len(segment) <= 8 and segment.isalpha() and segment.islower() and score_randomness(segment) < 3
    )


def _is_random(value: str, is_literal: bool) -> bool:
    if len(value) < MIN_LENGTH:
        return False
    # No word is this long, and a sample of its start could miss the random part.
    if len(value) > MAX_SAMPLE_LENGTH:
        return True
    if value.isdecimal():
        is_long = len(value) >= MIN_DECIMAL_LENGTH or (is_literal and len(value) >= MIN_HEX_LENGTH)
        return is_long and not is_patterned(value)
    if len(value) >= MIN_HEX_LENGTH and _HEX.fullmatch(value):
        return not is_patterned(value)

    value = _NUMBERED_TERM.sub("Term", value)
    if _TIMESTAMP.fullmatch(value) or _is_camel_case_phrase(value):
        return False

    is_identifier = _is_shaped_like_identifier(value)
    if is_identifier and not is_literal:
        min_score = _IDENTIFIER_SCORE
    elif is_identifier or not is_literal:
        min_score = _EMBEDDED_SCORE
    else:
        min_score = _LITERAL_SCORE
    return score_randomness(value) >= min_score and not is_patterned(value)


def _is_camel_case_phrase(value: str) -> bool:
    """Return whether `value` is three or more pronounceable words or acronyms, such as `SkipOrgRoleSync`."""
    words = _CAMEL_CASE_WORD.findall(value)
    if not value.isalpha() or len(words) < 3 or len(value) < 3.4 * len(words):
        return False
    acronym_count = sum(word.isupper() for word in words)
    return acronym_count <= 1 and all(_PRONOUNCEABLE_WORD.fullmatch(word) for word in words)


def _is_shaped_like_identifier(value: str) -> bool:
    """Return whether `value` is several words whose mean length is that of words in camel or snake case."""
    words = _CAMEL_CASE_WORD.findall(value)
    alphabetic_words = [word for word in words if not word.isdecimal()]
    digit_group_count = len(words) - len(alphabetic_words)
    return len(words) > 1 and digit_group_count <= 1 and len(value) >= 3 * len(alphabetic_words)
