"""The terminal reports. A clean review prints one line."""

from forereview.core.finding import Finding
from forereview.core.review import Review, ReviewPlan
from forereview.core.text import format_count
from forereview.reports.escaping import escape_line, escape_lines
from forereview.reports.summary import (
    format_added_records,
    format_added_waivers,
    format_dollars,
    format_names,
    format_summary,
    get_recurrence_label,
    group_paths_by_reason,
)
from forereview.reports.terminal_finding import format_finding_lines
from forereview.reports.terminal_style import TerminalStyle

MAX_FINDINGS = 50
COMMAND_LABEL_WIDTH = 15
_COLOUR_BY_VERDICT = {"pass": "green", "blocked": "red", "incomplete": "yellow"}


def render_review_text(review: Review, style: TerminalStyle) -> str:
    lines = [escape_line(line) for line in format_added_records(review) + format_added_waivers(review)]

    findings = review.displayed_findings[: max(MAX_FINDINGS, review.max_advisory)]
    for finding in findings:
        lines += format_finding_lines(finding, style, get_recurrence_label(finding, review))
        lines += _format_resolution_commands(finding, style)
        lines.append("")
    hidden_count = len(review.open_findings) - len(findings)
    if hidden_count:
        lines.append(f"... and {hidden_count:,} more. `--format json` lists them all.")

    warning_label = style.apply_style("warning:", "bold", "yellow")
    for reason, paths in group_paths_by_reason(review.gaps).items():
        message = escape_line(style.substitute_command(reason))
        lines.append(f"{warning_label} not reviewed: {format_names(paths)}: {message}")
    note_label = style.apply_style("note:", "bold")
    for note in review.notes:
        lines.append(f"{note_label} {escape_line(style.substitute_command(note))}")

    verdict = style.apply_style(review.verdict, "bold", _COLOUR_BY_VERDICT[review.verdict])
    lines.append(f"forereview: {verdict}. {format_summary(review)}")
    return "\n".join(lines) + "\n"


def render_health_text(review: Review, style: TerminalStyle) -> str:
    lines = []
    for indicator in review.health:
        label = style.apply_style(f"{indicator.name}:", "bold")
        lines.append(f"{label} {escape_line(indicator.sentence)}")
        lines += [f"  {escape_line(item)}" for item in indicator.evidence]
    return "".join(f"{line}\n" for line in lines)


def render_plan_text(plan: ReviewPlan) -> str:
    lines = []
    system_prompt = None
    for number, request in enumerate(plan.requests, 1):
        if request.system != system_prompt:
            system_prompt = request.system
            lines += ["=== system prompt", escape_lines(system_prompt), ""]
        lines.append(f"=== request {number}: {request.size:,} bytes with its system prompt")
        lines += [escape_lines(request.user), ""]
    for reason, paths in group_paths_by_reason(plan.skipped).items():
        lines.append(f"not sent: {format_names(paths)}: {reason}")
    lines.append(f"forereview: dry run. A review would send {_describe_requests(plan)}.")
    return "\n".join(lines) + "\n"


def _describe_requests(plan: ReviewPlan) -> str:
    if not plan.requests:
        return "nothing"
    text = f"{format_count(len(plan.requests), 'request')} to {escape_line(plan.model)}"
    if plan.cost_usd is None:
        return f"{text}, at an unknown price"
    return f"{text}, for about {format_dollars(plan.cost_usd)}"


def _format_resolution_commands(finding: Finding, style: TerminalStyle) -> list[str]:
    """Return one labelled line for each command that resolves `finding`."""
    commands_by_label = {}
    if finding.command:
        commands_by_label["To fix it:"] = escape_line(finding.command)
    if finding.replacement is not None:
        commands_by_label["Apply the fix:"] = f"{style.command} fix {finding.id}"
    if finding.blocking:
        commands_by_label["False positive:"] = f"{style.command} dismiss {finding.id}"
        commands_by_label["Won't fix:"] = f"{style.command} accept {finding.id}"
    return [
        f"  {style.apply_style(label.ljust(COMMAND_LABEL_WIDTH), 'dim')} {command}"
        for label, command in commands_by_label.items()
    ]
