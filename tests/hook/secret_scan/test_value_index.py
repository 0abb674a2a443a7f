"""Finding known values, both by direct search and by sampling."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from forereview.secret_scan.value_index import MIN_VALUE_LENGTH, ValueIndex


@pytest.mark.parametrize("absent_value_count", [0, 100])
@given(
    text=st.text("ab", min_size=20, max_size=60),
    value_starts=st.lists(st.integers(0, 10), min_size=1, max_size=4),
)
def test_the_index_returns_exactly_the_occurrences(absent_value_count, text, value_starts):
    values = {text[start : start + MIN_VALUE_LENGTH + start % 3] for start in value_starts}
    values |= {f"other{index:04}" for index in range(absent_value_count)}
    expected_spans = set()
    for value in values:
        for start in range(len(text)):
            if text.startswith(value, start):
                expected_spans.add((start, start + len(value)))
    assert set(ValueIndex(values).find_occurrences(text)) == expected_spans
