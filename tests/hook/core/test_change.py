"""Hunks of a file that git did not diff."""

from hypothesis import given
from hypothesis import strategies as st

from forereview.core.change import ChangedFile

TEXTS = st.text("ab\n", max_size=12)


@given(st.none() | TEXTS, st.none() | TEXTS)
def test_the_hunks_turn_the_old_lines_into_the_new(before, after):
    file = ChangedFile("f", before, after)
    lines = list(file.old_lines)
    for old, new in file.hunks:
        lines[old.start : old.stop] = file.lines[new.start : new.stop]
    assert lines == file.lines
    assert bool(file.hunks) == (file.old_lines != file.lines)
