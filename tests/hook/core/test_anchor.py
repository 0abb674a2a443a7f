"""Locating anchored lines after an edit. In `CASES`, each word is a line, and `*` marks anchored ones."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from forereview.core.anchor import build_anchor, locate_anchor
from forereview.core.source import Region, SourceOutline
from forereview.syntax.outline import parse_source

DISTANT_LINES = " ".join(f"far{number}" for number in range(15))


def build_source(lines):
    return SourceOutline(lines, [Region("f", range(len(lines)), True)])


def parse_marked_lines(text):
    """Return the source with one line for each word of `text`, and the numbers of the marked lines."""
    lines = text.split()
    marked_numbers = [number for number, line in enumerate(lines, 1) if "*" in line]
    return build_source([line.strip("*") for line in lines]), marked_numbers


CASES = {
    "moved down": ("a *x b", "n n a *x b"),
    "moved past its neighbours": ("a *x b c", "a b c *x"),
    "neighbours edited": ("a *x b", "n *x m"),
    "a line inserted": ("a *x *y b", "a *x n *y b"),
    "a line inserted, and a neighbour edited": ("a *x *y b", "a *x n *y m"),
    "a block inserted": ("a *x *y }", "a *x n } *y }"),
    "copied below": ("a *x b", "a *x b c x"),
    "copied above": ("a *x b", "x c a *x b"),
    "the second of duplicates": ("a x b *x c", "n a x b *x c"),
    "its duplicate removed": ("x a b c *x d", "a b c *x d"),
    "edited": ("a *x b", "a n b"),
    "removed": ("a *x b", "a b"),
    "its last line edited": ("a *x *y b", "a x n b"),
    "its lines swapped": ("a *x *y b", "a y x b"),
    "edited, with a duplicate": ("a *x b c x d", "a n b c x d"),
    "removed, with a duplicate": ("a *x b c x d", "a b c x d"),
    "removed, with a duplicate that has similar neighbours": (
        "p a b *x c d q a b x c d",
        "p a b c d q a b x c d",
    ),
    "removed, with a duplicate that has the same neighbours": ("a b c *x a b c x a b c", "a b c x a b c"),
    "removed, with an adjacent duplicate": ("a b c *x x d", "a b c x d"),
    "removed, with a duplicate and a new copy": ("a *x b c d e x f g h i", "a b c d e x f g h i x"),
    "its last line edited, with a duplicate of that line below": ("a *x *y b y c", "a x n b y c"),
    "its last line edited, with a duplicate of that line next": ("a *x *y y c", "a x n y c"),
    "its last line edited, with a duplicate of all its lines": (
        f"a *x *y {DISTANT_LINES} x y b",
        f"a x n {DISTANT_LINES} x y b",
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_an_anchor_follows_its_lines_until_they_change(case):
    old_text, new_text = CASES[case]
    before, lines = parse_marked_lines(old_text)
    after, expected = parse_marked_lines(new_text)
    assert locate_anchor(build_anchor(before, lines[0], lines[-1]), after) == expected


def test_an_anchor_stays_in_its_definition():
    anchored_function = "def f():\n    risky()\n"
    other_function = "def g():\n    risky()\n"
    anchor = build_anchor(parse_source("a.py", anchored_function), 2, 2)
    assert locate_anchor(anchor, parse_source("a.py", other_function + anchored_function)) == [4]
    assert locate_anchor(anchor, parse_source("a.py", other_function)) == []


def test_an_anchor_starts_after_punctuation_and_contains_no_text():
    code = build_source(["}", "", "secret()"])
    anchor = build_anchor(code, 1, 3)
    assert locate_anchor(anchor, code) == [3]
    assert "secret" not in repr(anchor)


@pytest.mark.parametrize(("lines", "line"), [([], 1), (["a"], 5), (["a", "", "b"], 2)])
def test_an_anchor_of_blank_or_missing_lines_matches_nothing(lines, line):
    assert locate_anchor(build_anchor(build_source(lines), line, line), build_source(lines)) == []


@st.composite
def generate_spans(draw, unique=False):
    """Generate lines, and a range of their indexes."""
    letters = "abc"
    if unique:
        letters = "abcdefghijklmnop"
    statements = st.sampled_from([f"{letter} = 1" for letter in letters])
    lines = draw(st.lists(statements, min_size=1, max_size=14, unique=unique))
    start = draw(st.integers(0, len(lines) - 1))
    return lines, range(start, draw(st.integers(start + 1, min(start + 4, len(lines)))))


def relocate_span(lines, span, after):
    return [
        line - 1
        for line in locate_anchor(
            build_anchor(build_source(lines), span.start + 1, span.stop), build_source(after)
        )
    ]


@given(generate_spans(), st.sampled_from(["", "\t", "    "]), st.integers(0, 5))
def test_whitespace_is_ignored(case, indent, blank_count):
    lines, span = case
    after = [""] * blank_count + [indent + line.replace(" ", "") for line in lines]
    assert relocate_span(lines, span, after) == [index + blank_count for index in span]


@given(generate_spans(unique=True), st.lists(st.sampled_from("xyz")), st.lists(st.sampled_from("xyz")))
def test_lines_without_duplicates_survive_any_edit_around_them(case, above, below):
    lines, span = case
    after = [*above, *lines[span.start : span.stop], *below]
    assert relocate_span(lines, span, after) == [*range(len(above), len(above) + len(span))]


@given(generate_spans(), st.integers(1, 5))
def test_lines_with_duplicates_survive_insertions_above(case, count):
    lines, span = case
    assert relocate_span(lines, span, ["new"] * count + lines) == [index + count for index in span]


@given(generate_spans(unique=True), st.booleans(), st.data())
def test_an_edit_of_any_anchored_line_invalidates_the_anchor(case, has_duplicate, data):
    lines, span = case
    lines = [*lines, "then", "some", "more"]
    if has_duplicate:
        lines += lines[span.start : span.stop]
    lines.append("end")
    index = data.draw(st.sampled_from(span))
    assert relocate_span(lines, span, [*lines[:index], "edited", *lines[index + 1 :]]) == []


@given(generate_spans(unique=True), st.booleans())
def test_a_later_copy_is_not_covered(case, is_above):
    lines, span = case
    lines = [*lines, "end"]
    copy = ["new", *lines[span.start : span.stop], "new"]
    if is_above:
        after = copy + lines
        shift = len(copy)
    else:
        after = lines + copy
        shift = 0
    assert relocate_span(lines, span, after) == [index + shift for index in span]


@given(generate_spans(), st.data())
def test_an_anchor_never_transfers_to_a_duplicate_when_its_block_is_removed(case, data):
    lines, span = case
    start = data.draw(st.integers(0, span.start))
    stop = data.draw(st.integers(span.start + 1, len(lines)))
    assert relocate_span(lines, span[:1], lines[:start] + lines[stop:]) == []


def test_an_anchor_without_duplicate_neighbours_requires_equal_neighbours_if_a_copy_is_removed():
    before, lines = parse_marked_lines("p a b *x c d q a b x c d")
    anchor = build_anchor(before, lines[0], lines[0])._replace(duplicate_neighbours=())
    assert locate_anchor(anchor, parse_marked_lines("p a b c d q a b x c d")[0]) == []
    assert locate_anchor(anchor, parse_marked_lines("p a b x c d q a b c d")[0]) == lines
