"""The tables of the history page. Each function returns an empty section if its table has no rows."""

import time
from collections.abc import Mapping, Sequence

from forereview.reports.history.charts import render_share_bar
from forereview.reports.history.html_elements import (
    SafeHtml,
    TableColumn,
    render_element,
    render_legend_item,
    render_note,
    render_table,
)
from forereview.reports.history.terminal import format_review_cells, format_risk_trend
from forereview_cache.ledger.queries import ContributorStats, ReviewHistory

MAX_ROWS = 20
MAX_CONTRIBUTORS = 25
MIN_DISMISSALS_FOR_WARNING = 5
_RESOLVED_STATUSES = ("fixed", "accepted", "dismissed")
_COUNTED_STATUSES = (*_RESOLVED_STATUSES, "open", "refuted")

_CONTRIBUTOR_COLUMNS = (
    TableColumn("Name", "name"),
    TableColumn("Reviews", "number"),
    TableColumn("Blocked", "number"),
    TableColumn("Risk", "number"),
    TableColumn("Trend", "text"),
    TableColumn("Recurring findings", "wrap"),
)
# The most important columns come first, so that they are visible on a narrow screen.
_REVIEW_COLUMNS = (
    TableColumn("When", "text"),
    TableColumn("Verdict", "text"),
    TableColumn("Grade", "text"),
    TableColumn("Author", "wrap"),
    TableColumn("Commit", "text"),
    TableColumn("Branch", "name"),
    TableColumn("Trigger", "text"),
    TableColumn("Findings", "number"),
    TableColumn("Cost", "number"),
    TableColumn("Time", "number"),
)
_FINDING_COLUMNS = (
    TableColumn("Finding", "wrap"),
    TableColumn("Status", "text"),
    TableColumn("Rule", "text"),
    TableColumn("Severity", "text"),
    TableColumn("Author", "name"),
    TableColumn("When", "text"),
)


def render_rules_section(counts_by_rule: Mapping[str, Mapping[str, int]]) -> SafeHtml:
    """Return the table of `counts_by_rule`, which holds the number of findings in each status."""

    def get_sort_key(rule: str) -> tuple[int, int]:
        return -counts_by_rule[rule]["dismissed"], -counts_by_rule[rule]["fixed"]

    rows = [_build_rule_row(rule, counts_by_rule[rule]) for rule in sorted(counts_by_rule, key=get_sort_key)]
    legend = render_element("span", *(render_legend_item(status, status) for status in _RESOLVED_STATUSES))
    columns = [
        TableColumn("Name", "name"),
        TableColumn("% fixed", "share"),
        TableColumn(legend, "bar"),
        TableColumn("% dismissed", "share"),
        *(TableColumn(status.capitalize(), "number") for status in _COUNTED_STATUSES),
    ]
    note = (
        "Percentages are of findings that were fixed, accepted (won't fix) or dismissed (false positive). "
        "Consider disabling a rule that is mostly dismissed."
    )
    return _render_section("Rules and reviewers", columns, rows, note)


def render_contributors_section(history: ReviewHistory) -> SafeHtml:
    rows = [_build_contributor_row(stats) for stats in history.get_contributors(MAX_CONTRIBUTORS)]
    note = "A review counts for its author and each co-author. Risk is the mean, from 0 to 10."
    if len(rows) == MAX_CONTRIBUTORS:
        note = f"The {MAX_CONTRIBUTORS} with the most reviews. {note}"
    return _render_section("People and agents", _CONTRIBUTOR_COLUMNS, rows, note)


def render_reviews_section(history: ReviewHistory) -> SafeHtml:
    columns = list(_REVIEW_COLUMNS)
    if not history.period.repository:
        columns.insert(0, TableColumn("Repository", "name"))
    rows = []
    for review in history.get_latest_reviews(MAX_ROWS):
        cells = format_review_cells(review)
        cells["Verdict"] = render_legend_item(review.verdict, review.verdict)
        rows.append([cells[column.heading] or "-" for column in columns])
    return _render_section("Latest reviews", columns, rows)


def render_findings_section(history: ReviewHistory) -> SafeHtml:
    rows = []
    for timestamp, author, finding in history.get_latest_findings(MAX_ROWS):
        row = [
            render_element("span", finding.title, render_element("code", finding.path)),
            render_legend_item(finding.status, finding.status),
            finding.rule or "-",
            finding.severity or "-",
            author or "-",
            time.strftime("%Y-%m-%d", time.localtime(timestamp)),
        ]
        rows.append(row)
    return _render_section("Latest findings", _FINDING_COLUMNS, rows)


def _build_rule_row(rule: str, counts: Mapping[str, int]) -> list[str]:
    resolved_counts = {status: counts[status] for status in _RESOLVED_STATUSES}
    resolved_total = sum(resolved_counts.values())
    dismissed_count = counts["dismissed"]
    name_parts = [rule]
    if dismissed_count >= MIN_DISMISSALS_FOR_WARNING and dismissed_count * 2 > resolved_total:
        name_parts += [" ", render_element("mark", "mostly dismissed")]
    return [
        render_element("span", *name_parts),
        _format_percentage(counts["fixed"], resolved_total),
        render_share_bar(resolved_counts),
        _format_percentage(dismissed_count, resolved_total),
        *(f"{counts[status]:,}" for status in _COUNTED_STATUSES),
    ]


def _build_contributor_row(stats: ContributorStats) -> list[str]:
    name_parts = [stats.name]
    if stats.is_co_author:
        name_parts += [" ", render_element("small", "co-author")]
    risk = "-"
    if stats.mean_risk is not None:
        risk = f"{stats.mean_risk:.1f}"
    trend = "-"
    if stats.earlier_risk is not None and stats.later_risk is not None:
        trend = format_risk_trend(stats)
    return [
        render_element("span", *name_parts),
        f"{stats.review_count:,}",
        f"{stats.blocked_count:,} ({_format_percentage(stats.blocked_count, stats.review_count)})",
        risk,
        trend,
        ", ".join(f"{category} {count:,}" for category, count in stats.category_counts.items()) or "-",
    ]


def _format_percentage(count: int, total: int) -> str:
    if not total:
        return "-"
    return f"{count / total:.0%}"


def _render_section(
    title: str, columns: Sequence[TableColumn], rows: Sequence[Sequence[str]], note: str = ""
) -> SafeHtml:
    if not rows:
        return SafeHtml()
    children = [render_element("h2", title)]
    if note:
        children.append(render_note(note))
    children.append(render_table(title, columns, rows))
    return render_element("section", *children)
