"""Finds the bodies of private keys, however their lines are quoted, indented or joined."""

from collections.abc import Iterator
from itertools import pairwise

from forereview.secret_scan.candidate import WELL_FORMED, Candidate, Span
from forereview.secret_scan.heuristics.values import compute_word_score, is_sequential
from forereview.secret_scan.regex import compile_regex

HEADER = r"BEGIN [A-Z0-9 ]*PRIVATE KEY(?: BLOCK)? ?---+|Private-Lines: \d+"

_FOOTER = r"---+ ?(?:END|BEGIN) |Private-MAC:"
# The group is a run of base64. The other alternatives skip escapes and armour headers.
_BASE64_RUN = r"\\+[nrt]|(?:DEK-Info|Comment|Version): [^\n\\]*|((?:[A-Za-z0-9+/=]|\\/)+)"
_MIN_LINE_LENGTH = 32
# The distance between lines allows for quotes, indentation and a call such as `.append(`.
_MAX_LINE_DISTANCE = 120
# The distance to the first line also allows for armour headers.
_MAX_HEADER_DISTANCE = 300


def find_private_keys(text: str, data: bytes) -> Iterator[Candidate]:
    header_spans = [match.span() for match in compile_regex(HEADER).finditer(data)]
    header_spans.append((len(data), len(data)))
    for (header_start, body_start), (next_header_start, _) in pairwise(header_spans):
        footer = compile_regex(_FOOTER).search(data, body_start, next_header_start)
        body_end = next_header_start
        if footer:
            body_end = footer.start()
        line_spans = _find_full_lines(text, data, body_start, body_end)
        if not line_spans:
            continue
        is_closed = footer is not None and body_end - line_spans[-1][1] < 2 * _MAX_LINE_DISTANCE
        line_spans += _find_short_lines(data, body_start, line_spans, body_end, is_closed)
        if _is_added_diff_line(data, header_start):
            line_spans = _remove_diff_markers(data, line_spans)
        yield Candidate("Private key", WELL_FORMED, line_spans)


def _is_added_diff_line(data: bytes, header_start: int) -> bool:
    """Return whether the line of the header at `header_start` starts with "+", as in a diff."""
    return b"\n+-----" in b"\n" + data[max(0, header_start - 7) : header_start]


def _remove_diff_markers(data: bytes, line_spans: list[Span]) -> list[Span]:
    """Return `line_spans` without the leading "+" of each line, which is not part of the base64."""
    trimmed_spans = []
    for start, end in line_spans:
        if data[start - 1 : start + 1] == b"\n+":
            start += 1
        if start < end:
            trimmed_spans.append((start, end))
    return trimmed_spans


def _find_base64_runs(data: bytes, start: int, end: int) -> Iterator[Span]:
    for match in compile_regex(_BASE64_RUN).finditer(data, start, end):
        if match.start(1) >= 0:
            yield match.span(1)


def _find_full_lines(text: str, data: bytes, body_start: int, body_end: int) -> list[Span]:
    line_spans: list[Span] = []
    max_start = body_start + _MAX_HEADER_DISTANCE
    for start, end in _find_base64_runs(data, body_start, body_end):
        if start > max_start:
            break
        if end - start >= _MIN_LINE_LENGTH and _is_key_material(
            text[start:end], is_first_line=not line_spans
        ):
            line_spans.append((start, end))
            max_start = end + _MAX_LINE_DISTANCE
    return line_spans


def _is_key_material(run: str, *, is_first_line: bool) -> bool:
    if is_first_line:
        if run.isalnum() and run.islower():
            return False
        # An OpenSSH key starts with long runs of "A", so only a nearly uniform line is a placeholder.
        if is_sequential(run) and len(set(run)) < 8:
            return False
    return compute_word_score(run) < 0.7


def _find_short_lines(
    data: bytes, body_start: int, line_spans: list[Span], body_end: int, is_closed: bool
) -> list[Span]:
    """Return the last line and a PGP checksum, which follow the same delimiter as the last full line.

    `is_closed` is whether a footer follows closely. Without one, a short line must end in padding.
    """
    last_start, last_end = line_spans[-1]
    previous_end = body_start
    if len(line_spans) > 1:
        previous_end = line_spans[-2][1]
    delimiter = data[previous_end:last_start][-1:]

    short_spans: list[Span] = []
    for start, end in _find_base64_runs(data, last_end, min(body_end, last_end + 2 * _MAX_LINE_DISTANCE)):
        run = data[start:end]
        ends_line = data[end : end + 1] in b"\r\n\\\"'`<-" or (delimiter == b" " and end + 1 == body_end)
        if not ends_line or data[start - 1 : start] != delimiter or run == b"+":
            continue
        if run.endswith(b"=") or (is_closed and len(run) > 1):
            short_spans.append((start, end))
    return short_spans
