"""The history as text: a table of reviews, or a digest by contributor."""

import time
from pathlib import PurePath

from forereview.core.text import format_count
from forereview.reports.escaping import escape_line
from forereview.reports.summary import format_dollars
from forereview_cache.ledger.queries import ContributorStats, ReviewHistory, ReviewTotals
from forereview_cache.ledger.rows import ReviewRow

MAX_CELL_WIDTH = 24
MIN_RISK_CHANGE = 0.3
EMPTY_PERIOD_MESSAGE = "There are no reviews in this period."


def render_history_table(history: ReviewHistory, limit: int) -> str:
    rows: list[list[str]] = []
    for review in history.get_latest_reviews(limit):
        cells = format_review_cells(review)
        if history.period.repository:
            del cells["Repository"]
        if not rows:
            rows.append(list(cells))
        rows.append(list(cells.values()))
    lines = [*_align_columns(rows), _format_totals(history.get_totals())]
    return "\n".join(lines) + "\n"


def render_history_digest(history: ReviewHistory, limit: int) -> str:
    lines = []
    for stats in history.get_contributors(limit):
        lines += _format_contributor(stats)
        lines.append("")
    return "\n".join(lines or [EMPTY_PERIOD_MESSAGE]) + "\n"


def format_review_cells(review: ReviewRow) -> dict[str, str]:
    """Return the table cells of `review`, by column heading."""
    return {
        "Repository": PurePath(review.repository).name,
        "When": time.strftime("%Y-%m-%d %H:%M", time.localtime(review.time)),
        "Commit": review.commit_id[:8],
        "Branch": review.branch,
        "Author": " + ".join([review.author, *review.co_authors.splitlines()]),
        "Trigger": review.entry_point,
        "Verdict": review.verdict,
        "Grade": review.grade,
        "Findings": f"{review.finding_count:,}",
        "Cost": _format_review_cost(review.cost_usd),
        "Time": f"{review.duration_seconds:.1f} s",
    }


def format_risk_trend(stats: ContributorStats) -> str:
    earlier_risk = stats.earlier_risk
    later_risk = stats.later_risk
    if earlier_risk is None or later_risk is None:
        if stats.mean_risk is None:
            return "not measured"
        return f"{stats.mean_risk:g} on average; too few days for a trend"
    if abs(later_risk - earlier_risk) < MIN_RISK_CHANGE:
        return f"steady, near {later_risk:g}"
    if later_risk > earlier_risk:
        return f"rising, from {earlier_risk:g} to {later_risk:g}"
    return f"falling, from {earlier_risk:g} to {later_risk:g}"


def _format_contributor(stats: ContributorStats) -> list[str]:
    name = escape_line(stats.name)
    if stats.is_co_author:
        name += " (co-author)"
    categories = ", ".join(f"{category} ({count:,})" for category, count in stats.category_counts.items())
    rows = []
    for review in stats.latest_reviews:
        cells = format_review_cells(review)
        del cells["Repository"]
        rows.append(list(cells.values()))
    return [
        f"{name}: {format_count(stats.review_count, 'review')}, {stats.blocked_count:,} blocked",
        f"  Risk: {format_risk_trend(stats)}",
        f"  Recurring: {escape_line(categories) or 'nothing'}",
        *(f"  {line}" for line in _align_columns(rows)),
    ]


def _format_review_cost(cost_usd: float | None) -> str:
    if cost_usd is None:
        return "unknown"
    if not cost_usd:
        return ""
    return format_dollars(cost_usd)


def _align_columns(rows: list[list[str]]) -> list[str]:
    """Return one line for each of `rows`, with each cell padded to the width of its column."""
    formatted_rows = [list(map(_format_cell, row)) for row in rows]
    widths = [max(map(len, column)) for column in zip(*formatted_rows, strict=True)]
    return ["  ".join(map(str.ljust, row, widths, strict=True)).rstrip() for row in formatted_rows]


def _format_cell(text: str) -> str:
    cell = escape_line(text) or "-"
    if len(cell) > MAX_CELL_WIDTH:
        return f"{cell[: MAX_CELL_WIDTH - 3]}..."
    return cell


def _format_totals(totals: ReviewTotals) -> str:
    if not totals.review_count:
        return EMPTY_PERIOD_MESSAGE
    verdicts = ", ".join(f"{count:,} {verdict}" for verdict, count in totals.verdict_counts.items() if count)
    text = (
        f"{format_count(totals.review_count, 'review')}: {verdicts}. Spent {format_dollars(totals.cost_usd)}"
    )
    if totals.unpriced_count:
        text += f", and {totals.unpriced_count:,} at an unknown price"
    text += "."
    if totals.saved_usd:
        text += f" The cache saved about {format_dollars(totals.saved_usd)}."
    return text
