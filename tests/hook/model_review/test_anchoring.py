"""Finding a quote, and turning its replacement into lines."""

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from forereview.core.text import has_alphanumeric, remove_whitespace
from forereview.core.unit import DiffRow, ReviewUnit
from forereview.model_review.anchoring import (
    compute_quote_fingerprint,
    find_fingerprint_matches,
    find_quote_matches,
)
from forereview.model_review.replacement import build_replacement_lines


def parse_unit(text):
    rows, line = [], 1
    for row in text.split("\n"):
        rows.append(DiffRow(row[0], row[1:], line))
        line += row[0] != "-"
    return ReviewUnit("a.py", "f", tuple(rows))


def find_quote(unit, quote):
    matches = find_quote_matches(unit.rows, quote)
    return max(matches, key=lambda match: (match.is_changed, match.is_whole_lines), default=None)


UNIT = parse_unit(" def f(x):\n     log(x)\n-    y = g(x)\n+    y = h(x) + 1\n+    log(x)\n     return y\n }")


@pytest.mark.parametrize(
    ("quote", "rows", "is_changed"),
    [
        ("y=h( x )+1", (3,), True),
        ("+    y = h(x) + 1\n+    log(x)", (3, 4), True),
        ("-    y = g(x)\n+    y = h(x) + 1", (2, 3), True),
        ("log(x)\ny = h(x)", (1, 3), True),
        ("log(x)", (4,), True),
        ("y = g(x)", (2,), True),
        ("return y", (5,), False),
    ],
)
def test_a_quote_is_located(quote, rows, is_changed):
    match = find_quote(UNIT, quote)
    assert (match.rows, match.is_changed) == (rows, is_changed)


@pytest.mark.parametrize("quote", ["", " ", "}", "y = h(x) ... return y", "return z"])
def test_text_that_is_not_in_the_code_has_no_match(quote):
    assert find_quote(UNIT, quote) is None


@pytest.mark.parametrize(
    ("quote", "replacement", "expected"),
    [
        ("    y = h(x) + 1", "    y = h(x)", "    y = h(x)"),
        ("y = h(x) + 1", "y = h(x)", "    y = h(x)"),
        ("h(x)", "h(x or 0)", "    y = h(x or 0) + 1"),
        ("y = h(x) + 1", "if x:\n    y = 1", "    if x:\n        y = 1"),
        ("y = h(x) + 1", "if x:\n        y = 1", "    if x:\n        y = 1"),
        ("y = h(x) + 1", "z = 1\ny = z", "    z = 1\n    y = z"),
        ("+    y = h(x) + 1", "+    y = 2", "    y = 2"),
        ("y = h(x) + 1", 'y = h("[MASKED]")', None),
        ("y = g(x)", "y = 1", None),
    ],
)
def test_a_replacement_becomes_whole_lines(quote, replacement, expected):
    assert build_replacement_lines(UNIT, find_quote(UNIT, quote), quote, replacement) == expected


@given(st.lists(st.text("ab(\U0001f600 \t", max_size=6), min_size=1, max_size=6), st.data())
def test_any_substring_of_the_code_is_found_with_its_exact_span(lines, data):
    text = "\n".join(lines)
    start = data.draw(st.integers(0, len(text)))
    quote = text[start : data.draw(st.integers(start, len(text)))]
    assume(has_alphanumeric(quote))
    match = find_quote(parse_unit("\n".join("+" + line for line in lines)), quote.replace(" ", "  "))
    span = "\n".join([*(lines[row] for row in match.rows[:-1]), lines[match.rows[-1]][: match.end]])[
        match.start :
    ]
    assert remove_whitespace(span) == remove_whitespace(quote)


LINES = st.lists(st.sampled_from(["a = 1", "b = 2", "  a = 1", "}", "", "return c"]), max_size=12)


@given(LINES, LINES, LINES, st.sampled_from(["fail('x')", '  fail( "x", );', "fail('x')  # A note."]))
def test_a_fingerprint_follows_its_line_through_any_edit_around_it(above, new_above, new_below, new_line):
    def build_rows(lines):
        return [DiffRow("+", text, number) for number, text in enumerate(lines, 1)]

    fingerprint = compute_quote_fingerprint(build_rows([*above, "fail('x')"]), [len(above)])
    new_rows = build_rows([*new_above, new_line, *new_below])
    assert find_fingerprint_matches(new_rows, fingerprint, is_rewrapped=False) == [(len(new_above),)]
