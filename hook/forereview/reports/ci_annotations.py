"""Annotations that CI services show beside the code: GitHub workflow commands and GitLab Code Quality."""

from forereview.core.finding import Finding
from forereview.core.review import Review
from forereview.core.text import compute_digest
from forereview.reports.escaping import escape_line
from forereview.reports.json_report import JsonObject
from forereview.reports.summary import format_added_records, format_summary, group_paths_by_reason

MAX_LISTED_PATHS = 20
_GITLAB_SEVERITIES = {"low": "minor", "medium": "major", "high": "critical", "critical": "blocker"}


def render_github_annotations(review: Review) -> str:
    lines = [_format_workflow_command("notice", line) for line in format_added_records(review)]
    for finding in review.displayed_findings:
        command = _format_workflow_command(
            _get_github_level(finding),
            finding.description,
            file=finding.path,
            line=finding.line,
            endLine=finding.end_line,
            title=f"{finding.title} ({finding.id})",
        )
        lines.append(command)
    for reason, paths in group_paths_by_reason(review.gaps).items():
        message = f"{', '.join(paths[:MAX_LISTED_PATHS])}: {reason}"
        lines.append(_format_workflow_command("warning", message, title="Not reviewed"))
    lines.append(f"forereview: {review.verdict}. {format_summary(review)}")
    return "\n".join(lines) + "\n"


def serialize_gitlab_report(review: Review) -> list[JsonObject]:
    issues = []
    for finding in review.open_findings:
        issue = {
            "description": f"{finding.title}. {finding.description}",
            "check_name": finding.rule,
            "fingerprint": finding.id,
            "severity": _GITLAB_SEVERITIES[finding.severity],
            "location": _serialize_gitlab_location(finding.path, finding.line),
        }
        issues.append(issue)
    # The format has no field for gaps, so each is an issue. Otherwise an incomplete review would look clean.
    for gap in review.gaps:
        issue = {
            "description": f"Not reviewed: {gap.reason}",
            "check_name": "not-reviewed",
            "fingerprint": compute_digest((gap.path, gap.reason)),
            "severity": "info",
            "location": _serialize_gitlab_location(gap.path, 1),
        }
        issues.append(issue)
    return issues


def _serialize_gitlab_location(path: str, line: int) -> JsonObject:
    return {"path": path, "lines": {"begin": line}}


def _get_github_level(finding: Finding) -> str:
    if finding.blocking:
        return "error"
    if finding.severity == "low":
        return "notice"
    return "warning"


def _format_workflow_command(level: str, message: str, **properties: object) -> str:
    command = f"::{level}"
    if properties:
        command += " " + ",".join(f"{name}={_escape_property(value)}" for name, value in properties.items())
    return f"{command}::{_escape_message(message)}"


def _escape_message(text: str) -> str:
    return "%0A".join(escape_line(line).replace("%", "%25") for line in text.split("\n"))


def _escape_property(value: object) -> str:
    return _escape_message(str(value)).replace(":", "%3A").replace(",", "%2C")
