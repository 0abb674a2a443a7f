"""HTML elements for the history page. Text is escaped unless it is `SafeHtml`."""

from collections.abc import Iterable, Sequence
from html import escape
from typing import Literal, NamedTuple

from forereview.reports.escaping import escape_line

type ColumnClass = Literal["text", "name", "wrap", "number", "share", "bar"]


class SafeHtml(str):
    """Markup that is already escaped."""


class TableColumn(NamedTuple):
    heading: str
    css_class: ColumnClass


def render_element(name: str, *children: str, **attributes: object) -> SafeHtml:
    """Return the element `name`, omitting empty `attributes`.

    Underscores in attribute names become hyphens, and `css_class` becomes `class`.
    """
    start_tag = name
    for key, value in attributes.items():
        if value != "":
            attribute = key.replace("css_class", "class").replace("_", "-")
            start_tag += f' {attribute}="{escape(str(value))}"'
    content = "".join(map(_escape_child, children))
    return SafeHtml(f"<{start_tag}>{content}</{name}>")


def render_table(label: str, columns: Sequence[TableColumn], rows: Iterable[Sequence[str]]) -> SafeHtml:
    """Return a table inside a scrollable region whose accessible name is `label`."""
    header_cells = [
        render_element("th", column.heading, scope="col", css_class=column.css_class) for column in columns
    ]
    header = render_element("thead", render_element("tr", *header_cells))
    body = render_element("tbody", *(_render_row(columns, row) for row in rows))
    table = render_element("table", header, body)
    return render_element("div", table, css_class="scroll", tabindex=0, role="region", aria_label=label)


def render_legend_item(series_name: str, text: str) -> SafeHtml:
    """Return `text` after a swatch in the colour of `series_name`."""
    return render_element("span", render_element("i", css_class=series_name), text, css_class="legend-item")


def render_note(text: str) -> SafeHtml:
    return render_element("p", text, css_class="note")


def _render_row(columns: Sequence[TableColumn], row: Sequence[str]) -> SafeHtml:
    cells = [
        render_element("td", cell, css_class=column.css_class)
        for cell, column in zip(row, columns, strict=True)
    ]
    return render_element("tr", *cells)


def _escape_child(child: str) -> str:
    if isinstance(child, SafeHtml):
        return child
    return escape(escape_line(child))
