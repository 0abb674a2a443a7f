"""Building the source excerpt that a report shows for a finding."""

from collections.abc import Sequence

from forereview.core.finding import Excerpt, Finding
from forereview.core.text import get_indentation

MAX_EXCERPT_LINES = 12
MAX_EXCERPT_WIDTH = 240
LEADING_CONTEXT_WIDTH = 40
"""The number of characters to keep before a highlight that starts far to the right."""
_ELLIPSIS = "..."


def build_excerpt(finding: Finding, lines: Sequence[str], masked_lines: Sequence[str]) -> Excerpt:
    """Return the start of `masked_lines`, with the columns of `finding` in `lines` converted to offsets."""
    if not masked_lines:
        return Excerpt()
    start = _get_highlight_start(finding, lines[0], masked_lines[0])
    end = _get_highlight_end(finding, lines[-1], masked_lines[-1])

    visible_lines = list(masked_lines[:MAX_EXCERPT_LINES])
    if len(masked_lines) > MAX_EXCERPT_LINES:
        end = len(visible_lines[-1])
    if start > MAX_EXCERPT_WIDTH - LEADING_CONTEXT_WIDTH:
        omitted_width = start - LEADING_CONTEXT_WIDTH
        visible_lines[0] = _ELLIPSIS + visible_lines[0][omitted_width : omitted_width + MAX_EXCERPT_WIDTH]
        shift = omitted_width - len(_ELLIPSIS)
        start -= shift
        if len(visible_lines) == 1:
            end -= shift
    truncated_lines = tuple(map(_truncate_line, visible_lines))
    return Excerpt(truncated_lines, start, min(end, len(truncated_lines[-1])))


def _get_highlight_start(finding: Finding, line: str, masked_line: str) -> int:
    indentation_width = len(get_indentation(masked_line[:MAX_EXCERPT_WIDTH]))
    start = max(finding.column - 1, indentation_width)
    if len(masked_line) == len(line):
        return start
    # Offsets after a placeholder are shifted, so the highlight starts no later than the placeholder.
    for offset in range(min(start, MAX_EXCERPT_WIDTH, len(line), len(masked_line))):
        if line[offset] != masked_line[offset]:
            return offset
    return min(start, len(masked_line))


def _get_highlight_end(finding: Finding, line: str, masked_line: str) -> int:
    """Return the offset that is as far from the end of `masked_line` as `end_column` is in `line`."""
    if not finding.end_column:
        return len(masked_line)
    trailing_width = len(line) - (finding.end_column - 1)
    return max(len(masked_line) - trailing_width, 0)


def _truncate_line(line: str) -> str:
    if len(line) <= MAX_EXCERPT_WIDTH:
        return line
    return line[:MAX_EXCERPT_WIDTH] + _ELLIPSIS
