"""The Markdown report, for a file, a job summary or a pull-request comment."""

from collections.abc import Sequence

from forereview.core.finding import Finding
from forereview.core.review import Review
from forereview.core.text import format_count
from forereview.reports.markdown_elements import escape_markdown, format_code_span, format_finding_markdown
from forereview.reports.scorecard import render_scorecard_markdown
from forereview.reports.summary import (
    MISSING_REASON_TEXT,
    format_added_records,
    format_added_waivers,
    format_names,
    get_recurrence_label,
    group_paths_by_reason,
)

VERDICT_BADGES = {"pass": "✅", "blocked": "⛔", "incomplete": "⚠️", "advisory": "💬"}
MAX_LISTED_PATHS = 20
BLOCK_SEPARATOR = "\n\n"
RESERVED_LENGTH = 200
"""For the truncation notice and the separators around the header and the footer."""
_CHECKS_ROW_NAME = "checks"


def render_markdown(review: Review, max_length: int = 1_000_000, footer_blocks: Sequence[str] = ()) -> str:
    """Return `review` followed by `footer_blocks`, in at most `max_length` characters."""
    header = _join_blocks(_format_header_blocks(review))[: max_length // 3]
    appendix = _join_blocks(_format_appendix_blocks(review))[: max_length // 6]
    fixed_length = len(header) + len(appendix) + sum(map(len, footer_blocks)) + RESERVED_LENGTH
    finding_blocks = _format_finding_blocks(review, max_length - fixed_length)
    return _join_blocks([header, *finding_blocks, appendix, *footer_blocks]) + "\n"


def _format_finding_blocks(review: Review, max_length: int) -> list[str]:
    """Return one block per open finding.

    To fit in `max_length`, findings shrink to one line, starting with the last. If that is not enough, the
    list is truncated and ends with a notice.
    """
    displayed_findings = review.displayed_findings
    other_findings = [finding for finding in review.open_findings if finding not in displayed_findings]
    findings = displayed_findings + other_findings
    blocks = [_format_list_item(finding, review) for finding in findings]
    remaining_length = max_length - sum(len(block) + len(BLOCK_SEPARATOR) for block in blocks)

    for index, finding in enumerate(displayed_findings):
        heading = f"#### {_format_location(finding)}{_format_progress_suffix(finding, review)}"
        detailed_block = heading + BLOCK_SEPARATOR + format_finding_markdown(finding)
        extra_length = len(detailed_block) - len(blocks[index])
        if extra_length > remaining_length:
            break
        blocks[index] = detailed_block
        remaining_length -= extra_length

    while remaining_length < 0 and blocks:
        remaining_length += len(blocks.pop()) + len(BLOCK_SEPARATOR)
    if len(blocks) < len(findings):
        omitted = format_count(len(findings) - len(blocks), "more finding")
        blocks.append(f"**And {omitted}**, which did not fit. The JSON report has them all.")
    return blocks


def _format_header_blocks(review: Review) -> list[str]:
    blocks = [
        f"## {VERDICT_BADGES[review.verdict]} forereview: {review.verdict}",
        _format_block_quote(format_added_records(review)),
        _format_block_quote(format_added_waivers(review)),
        *map(escape_markdown, review.notes),
        _format_reviewer_table(review),
    ]
    badge = VERDICT_BADGES["incomplete"]
    for reason, paths in group_paths_by_reason(review.gaps).items():
        blocks.append(f"{badge} **Not reviewed:** {_format_paths(paths)}: {escape_markdown(reason)}")
    blocks.append(render_scorecard_markdown(review))
    return blocks


def _format_reviewer_table(review: Review) -> str:
    rows = ["| Reviewer | Verdict | Blocking | Advisory |", "|---|---|---|---|"]
    for name in (_CHECKS_ROW_NAME, *review.reviewers):
        findings = [finding for finding in review.open_findings if _get_row_name(finding) == name]
        has_gaps = bool(review.gaps)
        if name == _CHECKS_ROW_NAME:
            has_gaps = review.has_check_gaps
        blocking_count = sum(finding.blocking for finding in findings)
        advisory_count = len(findings) - blocking_count
        verdict = _get_row_verdict(blocking_count, advisory_count, has_gaps)
        verdict_cell = f"{VERDICT_BADGES[verdict]} {verdict}"
        rows.append(f"| {escape_markdown(name)} | {verdict_cell} | {blocking_count} | {advisory_count} |")
    return "\n".join(rows)


def _get_row_name(finding: Finding) -> str:
    if finding.is_from_model:
        return finding.rule
    return _CHECKS_ROW_NAME


def _get_row_verdict(blocking_count: int, advisory_count: int, has_gaps: bool) -> str:
    if blocking_count:
        return "blocked"
    if has_gaps:
        return "incomplete"
    if advisory_count:
        return "advisory"
    return "pass"


def _format_appendix_blocks(review: Review) -> list[str]:
    fixed_items = [
        f"- {escape_markdown(finding.title)} ({format_code_span(finding.path)})"
        for finding in review.fixed_findings
    ]
    decided_items = []
    for finding in review.findings:
        if finding.is_decided:
            reason = escape_markdown(finding.reason or MISSING_REASON_TEXT)
            decided_items.append(f"{_format_list_item(finding, review)}, {finding.status}: {reason}")
    skipped_items = [
        f"- {_format_paths(paths)}: {escape_markdown(reason)}"
        for reason, paths in group_paths_by_reason(review.skipped).items()
    ]
    health_items = [
        f"- {escape_markdown(indicator.sentence)}" for indicator in review.health if indicator.amount
    ]
    return [
        _format_section("Fixed", fixed_items),
        _format_section("Decided", decided_items),
        _format_section("Skipped", skipped_items),
        _format_section("Health", health_items),
    ]


def _format_section(title: str, items: list[str]) -> str:
    if not items:
        return ""
    return f"**{title}**{BLOCK_SEPARATOR}" + "\n".join(items)


def _format_list_item(finding: Finding, review: Review) -> str:
    tags = [finding.severity]
    if finding.blocking:
        tags.append("blocks")
    tags.append(f"`{finding.id}`")
    item = f"- {_format_location(finding)} {escape_markdown(finding.title)} ({', '.join(tags)})"
    return item + _format_progress_suffix(finding, review)


def _format_progress_suffix(finding: Finding, review: Review) -> str:
    label = get_recurrence_label(finding, review)
    if finding.status != "open" or not label:
        return ""
    return f" · {label}"


def _format_location(finding: Finding) -> str:
    return format_code_span(f"{finding.path}:{finding.line}")


def _format_paths(paths: list[str]) -> str:
    return format_names(paths, MAX_LISTED_PATHS, escape=format_code_span)


def _format_block_quote(lines: list[str]) -> str:
    # Two trailing spaces are a hard line break.
    return "\n".join(f"> {escape_markdown(line)}  " for line in lines)


def _join_blocks(blocks: Sequence[str]) -> str:
    return BLOCK_SEPARATOR.join(block for block in blocks if block)
