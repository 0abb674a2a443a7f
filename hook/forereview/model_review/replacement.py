"""Turning a model's replacement for its quote into whole lines."""

import re

from forereview.core.text import get_indentation, remove_whitespace
from forereview.core.unit import ReviewUnit
from forereview.model_review.anchoring import QuoteMatch, remove_diff_marks
from forereview.secret_scan.placeholders import has_placeholder

_BLOCK_OPENER = re.compile(r"[:{(\[]\s*((#|//).*)?$")


def build_replacement_lines(unit: ReviewUnit, match: QuoteMatch, quote: str, replacement: str) -> str | None:
    """Return the text that replaces the rows of `match`, or None if `replacement` cannot be applied."""
    rows = [unit.rows[index] for index in match.rows]
    is_contiguous = [row.line for row in rows] == list(range(rows[0].line, rows[-1].line + 1))
    if not is_contiguous or any(row.mark == "-" for row in rows):
        return None
    old_text = "\n".join(row.text for row in rows)
    if remove_whitespace(quote) not in remove_whitespace(old_text):
        quote = remove_diff_marks(quote)
        replacement = remove_diff_marks(replacement)
    prefix = rows[0].text[: match.start]
    suffix = rows[-1].text[match.end :]
    text = replacement.replace("\r\n", "\n").strip("\n").rstrip()
    if prefix.strip():
        new_text = prefix + text.lstrip() + suffix
    else:
        new_text = _restore_indentation(text, get_indentation(quote.strip("\n")), prefix) + suffix
    if has_placeholder(new_text) or new_text == old_text:
        return None
    return new_text


def _restore_indentation(text: str, quoted_indentation: str, indentation: str) -> str:
    """Add to `text` the `indentation` that the model left off its quote, and so off its replacement."""
    lines = text.split("\n")
    if quoted_indentation == indentation or (indentation and get_indentation(lines[0]) == indentation):
        return text
    line_count = len(lines)
    if not quoted_indentation and _is_only_first_line_unindented(lines, indentation):
        line_count = 1
    for index in range(line_count):
        if lines[index]:
            lines[index] = indentation + lines[index].removeprefix(quoted_indentation)
    return "\n".join(lines)


def _is_only_first_line_unindented(lines: list[str], indentation: str) -> bool:
    other_lines = [line for line in lines[1:] if line.strip()]
    if not other_lines or not all(line.startswith(indentation) for line in other_lines):
        return False
    # The body of a block that is itself unindented starts at `indentation` too.
    return not (_BLOCK_OPENER.search(lines[0]) and get_indentation(other_lines[0]) == indentation)
