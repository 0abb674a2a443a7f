"""The history as one HTML page, with no scripts and no external resources."""

from base64 import b64encode
from collections.abc import Mapping
from hashlib import sha256
from pathlib import Path, PurePath

from forereview.reports.history.charts import (
    build_date_buckets,
    choose_interval,
    convert_day_to_date,
    render_bar_chart,
)
from forereview.reports.history.html_elements import SafeHtml, render_element, render_note
from forereview.reports.history.tables import (
    render_contributors_section,
    render_findings_section,
    render_reviews_section,
    render_rules_section,
)
from forereview.reports.history.terminal import EMPTY_PERIOD_MESSAGE
from forereview.reports.summary import format_dollars
from forereview_cache.ledger.queries import ReviewHistory, ReviewTotals


def render_history_page(history: ReviewHistory) -> str:
    stylesheet = Path(__file__).with_suffix(".css").read_text("utf-8")
    # Collapsed to one line, so that the hash is valid whichever line endings the page is saved with.
    stylesheet = " ".join(stylesheet.split())
    style_hash = b64encode(sha256(stylesheet.encode()).digest()).decode()
    policy = f"default-src 'none'; style-src 'sha256-{style_hash}'; base-uri 'none'; form-action 'none'"
    title = f"Reviews of {PurePath(history.period.repository).name or 'all repositories'}"
    content = render_element("main", render_element("h1", title), *_render_sections(history))
    return (
        '<!doctype html>\n<html lang="en"><head><meta charset="utf-8">\n'
        f'<meta http-equiv="Content-Security-Policy" content="{policy}">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f"{render_element('title', title)}\n<style>{stylesheet}</style></head>\n"
        f"<body>{content}</body></html>\n"
    )


def _render_sections(history: ReviewHistory) -> list[SafeHtml]:
    totals = history.get_totals()
    if not totals.review_count:
        hint = f"{EMPTY_PERIOD_MESSAGE} To include older reviews, add "
        return [render_element("p", hint, render_element("code", "--since all"), ".")]

    first_day, last_day = history.get_day_range()
    last_day = max(last_day, history.period.last_day)
    date_range = convert_day_to_date(first_day).isoformat()
    if last_day != first_day:
        date_range += f" to {convert_day_to_date(last_day).isoformat()}"
    counts_by_rule = history.get_status_counts()
    return [
        render_note(f"{date_range}, from forereview's ledger on one machine"),
        _render_summary(totals, counts_by_rule),
        render_element("div", *_render_charts(history, totals, first_day, last_day), css_class="charts"),
        render_rules_section(counts_by_rule),
        render_contributors_section(history),
        render_reviews_section(history),
        render_findings_section(history),
    ]


def _render_summary(totals: ReviewTotals, counts_by_rule: Mapping[str, Mapping[str, int]]) -> SafeHtml:
    fixed_count = sum(counts["fixed"] for counts in counts_by_rule.values())
    dismissed_count = sum(counts["dismissed"] for counts in counts_by_rule.values())
    values_by_label = {
        "Reviews": f"{totals.review_count:,}",
        "Blocked": f"{totals.verdict_counts['blocked']:,}",
        "Findings fixed": f"{fixed_count:,}",
        "Dismissed": f"{dismissed_count:,}",
        "Spent": _format_cost(totals.cost_usd),
        "Saved, about": _format_cost(totals.saved_usd),
    }
    items = [
        render_element("div", render_element("dt", label), render_element("dd", value))
        for label, value in values_by_label.items()
    ]
    return render_element("dl", *items)


def _render_charts(
    history: ReviewHistory, totals: ReviewTotals, first_day: int, last_day: int
) -> list[SafeHtml]:
    interval = choose_interval(first_day, last_day)
    buckets = build_date_buckets(first_day, last_day, interval)
    labels = [bucket.label for bucket in buckets]
    bucket_totals = [history.get_totals(bucket.first_day, bucket.last_day) for bucket in buckets]

    verdict_series = {}
    for verdict in totals.verdict_counts:
        verdict_series[verdict] = [bucket.verdict_counts[verdict] for bucket in bucket_totals]
    verdict_note = f"Reviews per {interval}. Each commit attempt counts."

    grade_series = {}
    for grade in totals.grade_counts:
        grade_series[grade] = [bucket.grade_counts[grade] for bucket in bucket_totals]
    grade_note = f"Reviews per {interval}, with A at the bottom."
    if ungraded_count := totals.review_count - sum(totals.grade_counts.values()):
        grade_note += f" Reviews omitted, with no grade: {ungraded_count:,}."

    cost_series = {"spent": [bucket.cost_usd for bucket in bucket_totals]}
    cost_note = f"US dollars per {interval}. {totals.input_tokens:,} tokens in, {totals.output_tokens:,} out."
    if totals.unpriced_count:
        cost_note += f" Reviews omitted, with no known price: {totals.unpriced_count:,}."

    cache_series = {
        "cached": [bucket.cached_units for bucket in bucket_totals],
        "sent": [bucket.sent_units for bucket in bucket_totals],
    }
    cache_note = f"Units of code per {interval}. The cache saved about {_format_cost(totals.saved_usd)}."

    return [
        render_bar_chart("Verdicts", verdict_note, labels, verdict_series, _format_integer, min_tick_step=1),
        render_bar_chart("Grades", grade_note, labels, grade_series, _format_integer, min_tick_step=1),
        render_bar_chart("Spend", cost_note, labels, cost_series, _format_cost, min_tick_step=0.001),
        render_bar_chart("Cache savings", cache_note, labels, cache_series, _format_integer, min_tick_step=1),
    ]


def _format_integer(value: float) -> str:
    return f"{value:,.0f}"


def _format_cost(cost_usd: float) -> str:
    if not cost_usd:
        return "$0"
    return format_dollars(cost_usd)
