from hypothesis import given
from hypothesis import strategies as st

from forereview.core.lines import PagedLines, count_common_lines
from forereview.core.text import split_lines

TEXTS = st.text("ab\n", max_size=20)


@given(TEXTS, st.integers(0, 5), st.slices(22))
def test_paged_lines_equal_the_list_of_lines(text, page_size, line_slice):
    paged_lines = PagedLines(text, page_size)
    assert list(paged_lines) == split_lines(text)
    assert paged_lines[line_slice] == split_lines(text)[line_slice]


def count_equal_prefix(first_lines, second_lines):
    count = 0
    for first_line, second_line in zip(first_lines, second_lines, strict=False):
        if first_line != second_line:
            break
        count += 1
    return count


@given(TEXTS, TEXTS)
def test_common_line_counts_equal_those_of_a_line_by_line_comparison(old_text, new_text):
    old_lines = split_lines(old_text)
    new_lines = split_lines(new_text)
    prefix = count_equal_prefix(old_lines, new_lines)
    suffix = count_equal_prefix(reversed(old_lines[prefix:]), reversed(new_lines[prefix:]))
    assert count_common_lines(old_text, new_text) == (len(old_lines), len(new_lines), prefix, suffix)
