"""Selects a report format by name."""

from forereview.core.review import Review
from forereview.reports.json_report import format_json, serialize_review

REPORT_FORMATS = ("text", "json", "sarif", "markdown", "github", "gitlab")


def render_report(review: Review, format_name: str) -> str:
    """Render `review` as `scorecard` or any of `REPORT_FORMATS` but `text`, which needs a `TerminalStyle`."""
    if format_name == "json":
        return format_json(serialize_review(review))

    # Imported late, because a repeated commit with text or JSON output needs none of them.
    from forereview.reports import ci_annotations, markdown, sarif, scorecard

    match format_name:
        case "scorecard":
            return scorecard.render_scorecard_text(review)
        case "sarif":
            return format_json(sarif.serialize_sarif_report(review))
        case "gitlab":
            return format_json(ci_annotations.serialize_gitlab_report(review))
        case "markdown":
            return markdown.render_markdown(review)
        case "github":
            return ci_annotations.render_github_annotations(review)
    raise ValueError(f"unknown format_name {format_name!r}")
