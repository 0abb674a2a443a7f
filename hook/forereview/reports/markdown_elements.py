"""Markdown fragments in which untrusted text cannot become a link, image, tag or mention."""

import re

from forereview.core.finding import Finding
from forereview.core.text import split_lines
from forereview.reports.escaping import escape_line, escape_lines
from forereview.reports.summary import MISSING_REASON_TEXT

_MARKDOWN_SYNTAX = re.compile(r"[\\`*_\[\]<>|~&$]|^[-+=/#]|(?<=^\d)[.)]")
# Hosts turn these into links and mentions even when they are escaped, but not if a word joiner follows.
_AUTOLINK_PREFIX = re.compile(r"[@#!](?=[\w{\\])|:(?=//)|(?<=www)(?=\.)", re.IGNORECASE)
_CODE_SPAN = re.compile(r"`([^`|<]+)`")


def escape_markdown(text: str) -> str:
    """Return `text` as one line of literal prose. Simple code spans are preserved."""
    parts = _CODE_SPAN.split(escape_line(" ".join(text.split())))
    escaped_parts = []
    for index, part in enumerate(parts):
        # `split` puts the contents of the code spans at the odd indexes.
        if index % 2:
            escaped_parts.append(f"`{part}`")
        else:
            prose = _MARKDOWN_SYNTAX.sub(r"\\\g<0>", part)
            escaped_parts.append(_AUTOLINK_PREFIX.sub("\\g<0>\u2060", prose))
    return "".join(escaped_parts)


def format_code_span(text: str) -> str:
    """Return `text` as a code span, or as escaped prose if a character in it could end the span."""
    line = escape_line(text)
    if re.search("[`|<]", line):
        return escape_markdown(line)
    return f"`{line}`"


def format_code_block(text: str, language: str = "", verbatim: bool = False) -> str:
    """Return `text` in a fence that it cannot close. Control characters are escaped unless `verbatim`."""
    max_backtick_count = max(map(len, re.findall("`+", text)), default=0)
    fence = "`" * max(3, max_backtick_count + 1)
    if not verbatim:
        text = escape_lines(text)
    return f"{fence}{language}\n{text}\n{fence}"


def format_fix_blocks(finding: Finding) -> list[str]:
    """Return a code block with the diff or the command that fixes `finding`, or nothing if it has neither."""
    if finding.replacement is not None:
        lines = [f"-{line}" for line in finding.excerpt.lines]
        lines += [f"+{line}" for line in split_lines(finding.replacement)]
        return [format_code_block("\n".join(lines), "diff")]
    if finding.command:
        return [format_code_block(finding.command, "sh")]
    return []


def format_finding_paragraphs(finding: Finding) -> list[str]:
    tags = [finding.severity, escape_markdown(finding.rule)]
    if finding.is_from_model and not finding.is_decided:
        tags.append(finding.evidence)
    if finding.blocking:
        tags.append("blocks")
    tags.append(f"`{finding.id}`")
    paragraphs = [
        f"**{escape_markdown(finding.title)}** ({', '.join(tags)})",
        escape_markdown(finding.explanation),
    ]
    if finding.trigger:
        paragraphs.append(f"**Fails on:** {escape_markdown(finding.trigger)}")
    if finding.objection:
        paragraphs.append(f"**Verification:** {escape_markdown(finding.objection)}")
    if finding.is_decided:
        reason = escape_markdown(finding.reason or MISSING_REASON_TEXT)
        paragraphs.append(f"**{finding.status.capitalize()}:** {reason}")
    for related in finding.related:
        paragraphs.append(escape_markdown(f"{related.path}:{related.line}: {related.note}"))
    return paragraphs


def format_finding_markdown(finding: Finding) -> str:
    return "\n\n".join(format_finding_paragraphs(finding) + format_fix_blocks(finding))
