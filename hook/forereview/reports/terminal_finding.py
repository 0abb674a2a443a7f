"""One finding as terminal text: its location, the source excerpt, the explanation and the fix."""

from unicodedata import category, east_asian_width

from forereview.core.finding import Finding, is_severity_at_least
from forereview.core.text import split_lines
from forereview.reports.escaping import escape_line
from forereview.reports.terminal_style import MIN_TEXT_WIDTH, TerminalStyle

_CAVEAT_BY_EVIDENCE = {
    "uncertain": "verification was inconclusive",
    "refuted": "refuted by verification",
}
_ZERO_WIDTH_CATEGORIES = ("Mn", "Me", "Cf")
_DOUBLE_WIDTH_CLASSES = ("W", "F")


def format_finding_lines(finding: Finding, style: TerminalStyle, progress_label: str = "") -> list[str]:
    colour = "red" if is_severity_at_least(finding.severity, "high") else "yellow"
    location = style.apply_style(escape_line(f"{finding.path}:{finding.line}:{finding.column}:"), "bold")
    label = style.apply_style(f"{finding.severity}[{escape_line(finding.rule)}]", "bold", colour)
    tags = ", ".join(_get_tags(finding, progress_label))
    lines = [f"{location} {label} {escape_line(finding.title)} ({tags})"]
    lines += _format_excerpt(finding, style, colour)
    lines += style.wrap_paragraph(finding.explanation)
    if finding.trigger:
        lines += style.wrap_paragraph(finding.trigger, "Fails on:")
    if finding.objection and finding.evidence != "confirmed":
        lines += style.wrap_paragraph(finding.objection, "Verification:")
    for related in finding.related:
        lines.append("  " + escape_line(f"{related.path}:{related.line}: {related.note}"))
    return lines + format_fix_lines(finding, style)


def format_fix_lines(finding: Finding, style: TerminalStyle) -> list[str]:
    """Return the suggested fix as a diff, or nothing if `finding` has none."""
    if finding.replacement is None:
        return []
    lines = ["  Fix:"]
    for line in finding.excerpt.lines:
        lines.append(style.apply_style(f"  - {escape_line(line)}", "red"))
    for line in split_lines(finding.replacement):
        lines.append(style.apply_style(f"  + {escape_line(line)}", "green"))
    return lines


def _get_tags(finding: Finding, progress_label: str) -> list[str]:
    if finding.is_decided:
        return [finding.id, finding.status]
    tags = [finding.id]
    if finding.blocking:
        tags.append("blocks")
    if finding.evidence == "unverified":
        tags.append(f"confidence {finding.confidence:.0%}")
    if progress_label:
        tags.append(progress_label)
    if finding.evidence in _CAVEAT_BY_EVIDENCE:
        tags.append(_CAVEAT_BY_EVIDENCE[finding.evidence])
    return tags


def _format_excerpt(finding: Finding, style: TerminalStyle, colour: str) -> list[str]:
    """Return the numbered source lines of `finding`. A single line has its span underlined in `colour`."""
    excerpt = finding.excerpt
    gutter_width = len(str(finding.line + len(excerpt.lines)))

    def format_row(text: str, gutter_text: str = "") -> str:
        gutter = style.apply_style(f"{gutter_text:>{gutter_width}} |", "blue")
        return f"  {gutter} {text}".rstrip()

    if len(excerpt.lines) != 1:
        numbered_lines = enumerate(excerpt.lines, finding.line)
        return [format_row(escape_line(line), str(number)) for number, line in numbered_lines]

    (line,) = excerpt.lines
    span_offset = _get_display_width(escape_line(line[: excerpt.start]))
    span_width = _get_display_width(escape_line(line[excerpt.start : excerpt.end]))
    remaining_underline = " " * span_offset + "^" * max(span_width, 1)
    # If the terminal wrapped a long line, the underline would no longer be below its span.
    segments = _wrap_to_width(escape_line(line), max(style.width - gutter_width - 5, MIN_TEXT_WIDTH))
    rows = []
    gutter_text = str(finding.line)
    for index, segment in enumerate(segments):
        rows.append(format_row(escape_line(segment), gutter_text))
        gutter_text = ""
        underline = remaining_underline
        if index < len(segments) - 1:
            underline = underline[: _get_display_width(segment)]
        remaining_underline = remaining_underline[len(underline) :]
        if "^" in underline:
            indent = " " * underline.index("^")
            rows.append(format_row(indent + style.apply_style(underline.strip(), colour)))
    return rows


def _wrap_to_width(text: str, max_width: int) -> list[str]:
    """Split `text` into segments of at most `max_width` terminal columns."""
    if _get_display_width(text) <= max_width:
        return [text]
    segments = [""]
    segment_width = 0
    for character in text:
        character_width = _get_display_width(character)
        if segment_width + character_width > max_width:
            segments.append("")
            segment_width = 0
        segments[-1] += character
        segment_width += character_width
    return segments


def _get_display_width(text: str) -> int:
    """Return the number of terminal columns that `text` occupies."""
    if text.isascii():
        return len(text)
    width = 0
    for character in text:
        if category(character) in _ZERO_WIDTH_CATEGORIES:
            continue
        width += 2 if east_asian_width(character) in _DOUBLE_WIDTH_CLASSES else 1
    return width
