"""A notebook is reviewed by the sources of its cells, in any JSON layout."""

import json

import pytest

from tests.hook.model_review.test_units import cut_change

# Whether a source is a list of lines, and the options for `json.dumps`.
LAYOUTS = {
    "nbformat": (True, {"indent": 1}),
    "tabs": (True, {"indent": "\t"}),
    "one line": (True, {"separators": (",", ":")}),
    "strings": (False, {"indent": 2}),
    "strings on one line": (False, {}),
}
FIRST_CELL = 'a = ["é"]\nb = 2\nclose()'
SECOND_CELL = "show(a)\n"


def build_notebook(layout, *sources, output="out"):
    is_split, options = LAYOUTS[layout]
    outputs = [{"data": {"application/json": {"source": [output]}}}]
    if is_split:
        sources = [text.splitlines(keepends=True) for text in sources]
    cells = [{"outputs": outputs, "source": source} for source in sources]
    return json.dumps({"cells": cells, "metadata": {"source": output}}, **options)


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("old_layout", ["nbformat", "strings on one line"])
@pytest.mark.parametrize(
    ("sources", "expected"),
    [
        ((FIRST_CELL, SECOND_CELL), []),
        ((FIRST_CELL.replace("2", "3"), SECOND_CELL), [' a = ["é"]\n-b = 2\n+b = 3\n close()']),
        ((FIRST_CELL, SECOND_CELL, "new()"), ["+new()"]),
        ((FIRST_CELL,), ["-show(a)"]),
        ((FIRST_CELL[:-8], "show(a)\nb"), [' a = ["é"]\n b = 2\n-close()', " show(a)\n+b"]),
    ],
    ids=["outputs only", "edit", "new cell", "cell removed", "two cells"],
)
def test_only_edited_sources_are_sent(old_layout, layout, sources, expected):
    before = build_notebook(old_layout, FIRST_CELL, SECOND_CELL)
    after = build_notebook(layout, *sources, output="other")
    assert [unit.text for unit in cut_change(before, after, "a.ipynb")] == expected


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_row_has_its_line_number_in_the_notebook_file(layout):
    after = build_notebook(layout, FIRST_CELL, "x = 1\nlast()")
    row = cut_change("", after, "a.ipynb")[-1].rows[-1]
    assert row.text in after.split("\n")[row.line - 1]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_secret_in_a_cell_is_masked(layout):
    secret = "hX9" + "qT2vLm8Zr4Kw7Bn1"
    [unit] = cut_change("", build_notebook(layout, f'x = 1\npassword = "{secret}"\ny = 2'), "a.ipynb")
    assert secret not in unit.text
    assert unit.text.endswith("+y = 2")
