"""SVG bar charts. The axis labels are HTML, so that they stay legible at any width."""

import math
from collections.abc import Callable, Mapping, Sequence
from datetime import date, timedelta
from itertools import groupby
from typing import NamedTuple

from forereview.reports.history.html_elements import (
    SafeHtml,
    TableColumn,
    render_element,
    render_legend_item,
    render_note,
    render_table,
)

MAX_BARS = 62
BAR_FILL_RATIO = 0.86
"""The width of a bar, as a fraction of the space for it."""
MAX_BAR_WIDTH = 0.16
"""As a fraction of the chart's width."""
_DAYS_PER_INTERVAL = {"day": 1, "week": 7, "month": 30}


class DateBucket(NamedTuple):
    """The days that one bar covers."""

    label: str
    first_day: int
    last_day: int


def convert_day_to_date(day: int) -> date:
    """Return the date of `day`, which counts days since the Unix epoch."""
    return date(1970, 1, 1) + timedelta(day)


def choose_interval(first_day: int, last_day: int) -> str:
    """Return the shortest of `day`, `week`, `month` and `year` that gives about `MAX_BARS` bars at most."""
    for interval, day_count in _DAYS_PER_INTERVAL.items():
        if last_day - first_day < MAX_BARS * day_count:
            return interval
    return "year"


def build_date_buckets(first_day: int, last_day: int, interval: str) -> list[DateBucket]:
    buckets = []
    for label, group in groupby(range(first_day, last_day + 1), lambda day: _format_label(day, interval)):
        days = list(group)
        buckets.append(DateBucket(label, days[0], days[-1]))
    return buckets


def render_bar_chart(
    title: str,
    note: str,
    labels: Sequence[str],
    series: Mapping[str, Sequence[float]],
    format_value: Callable[[float], str],
    min_tick_step: float,
) -> SafeHtml:
    """Return a section with one stacked bar for each of `labels`, and the same data as a table.

    `series` maps each name to one value per label. The first series is at the bottom of a bar.
    """
    bars = [dict(zip(series, values, strict=True)) for values in zip(*series.values(), strict=True)]
    max_total = max(sum(bar.values()) for bar in bars)
    axis_max = 2 * _round_up_to_tick(max(max_total / 2, min_tick_step))

    shapes = [render_element("line", x1=0, x2="100%", y1=f"{y}%", y2=f"{y}%") for y in (0, 50, 100)]
    rows = []
    for index, (label, bar) in enumerate(zip(labels, bars, strict=True)):
        rows.append([label, *map(format_value, bar.values())])
        if any(bar.values()):
            values_text = ", ".join(f"{name} {format_value(value)}" for name, value in bar.items())
            tooltip = render_element("title", f"{label}: {values_text}")
            shapes.append(render_element("g", tooltip, *_render_segments(bar, index, len(bars), axis_max)))

    plot = render_element(
        "div",
        _render_axis([format_value(axis_max), format_value(axis_max / 2), format_value(0)], "y-axis"),
        render_element("svg", *shapes, role="img", aria_label=f"{title}. The figures follow."),
        _render_axis(_select_axis_labels(labels), "x-axis"),
        css_class="plot",
    )
    legend = [
        render_legend_item(name, f"{name} {format_value(sum(values))}") for name, values in series.items()
    ]
    columns = [TableColumn("From", "text"), *(TableColumn(name, "number") for name in series)]
    return render_element(
        "section",
        render_element("h2", title),
        render_note(note),
        render_element("p", *legend),
        plot,
        render_element("details", render_element("summary", "Figures"), render_table(title, columns, rows)),
    )


def render_share_bar(counts: Mapping[str, int]) -> SafeHtml:
    """Return a horizontal bar that is divided in proportion to `counts`."""
    total = sum(counts.values())
    offset = 0
    segments = []
    for name, count in counts.items():
        if count:
            tooltip = render_element("title", f"{name} {count:,}")
            geometry = {"x": f"{offset / total:.2%}", "width": f"{count / total:.2%}", "height": "100%"}
            segments.append(render_element("rect", tooltip, css_class=name, **geometry))
        offset += count
    return render_element("svg", *segments, aria_hidden="true")


def _format_label(day: int, interval: str) -> str:
    """Return the label of the `interval` that contains `day`."""
    day_date = convert_day_to_date(day)
    if interval == "day":
        return day_date.isoformat()
    if interval == "week":
        return (day_date - timedelta(day_date.weekday())).isoformat()
    if interval == "month":
        return day_date.strftime("%Y-%m")
    return str(day_date.year)


def _select_axis_labels(labels: Sequence[str]) -> list[str]:
    """Return the first and last of `labels`, and the middle one if a bar is exactly in the centre."""
    selected = [labels[0], labels[-1]]
    if len(labels) % 2:
        selected.insert(1, labels[len(labels) // 2])
    return list(dict.fromkeys(selected))


def _render_axis(labels: Sequence[str], css_class: str) -> SafeHtml:
    return render_element("div", *(render_element("span", label) for label in labels), css_class=css_class)


def _render_segments(bar: Mapping[str, float], index: int, bar_count: int, axis_max: float) -> list[SafeHtml]:
    width = min(BAR_FILL_RATIO / bar_count, MAX_BAR_WIDTH)
    left = (index + 0.5) / bar_count - width / 2
    cumulative_value = 0.0
    segments = []
    for name, value in bar.items():
        cumulative_value += value
        if value:
            geometry = {
                "y": f"{1 - cumulative_value / axis_max:.2%}",
                "height": f"{value / axis_max:.2%}",
                "x": f"{left:.2%}",
                "width": f"{width:.2%}",
            }
            segments.append(render_element("rect", css_class=name, **geometry))
    return segments


def _round_up_to_tick(value: float) -> float:
    """Return the smallest round number, such as 20 or 150, that is at least `value`."""
    magnitude = 10.0 ** math.floor(math.log10(value))
    multipliers = [1, 1.5, 2, 3, 4, 5, 6, 8, 10]
    if magnitude <= 1:
        # An axis of counts needs integer ticks.
        multipliers.remove(1.5)
    return next(multiplier * magnitude for multiplier in multipliers if multiplier * magnitude >= value)
