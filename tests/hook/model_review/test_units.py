"""Cutting a change into units."""

import difflib
import json
import time
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from forereview.core.change import Change, ChangedFile, Hunk
from forereview.core.text import split_lines
from forereview.model_review.units import cut_units
from forereview.secret_scan.masker import Masker


def cut_change(before, after, path="a.py"):
    edits = difflib.SequenceMatcher(
        None, split_lines(before), split_lines(after), autojunk=False
    ).get_opcodes()
    hunks = tuple(Hunk(range(a, b), range(c, d)) for kind, a, b, c, d in edits if kind != "equal")
    file = ChangedFile(path, before, after, hunks)
    return cut_units(file, Masker(Change((file,), (), (), {}), lambda: b"key"))


TWO_FUNCTIONS = "def a():\n    one()\n    close()\n\n\ndef b():\n    two()\n"


@pytest.mark.parametrize(
    ("after", "expected"),
    [
        (TWO_FUNCTIONS.replace("two", "three"), {"b": " def b():\n-    two()\n+    three()"}),
        (TWO_FUNCTIONS.replace("    close()\n", ""), {"a": " def a():\n     one()\n-    close()"}),
        (TWO_FUNCTIONS[: TWO_FUNCTIONS.index("\n\ndef b")], {"b": "-def b():\n-    two()"}),
        (TWO_FUNCTIONS.replace("def b", "def c"), {"c": "-def b():\n+def c():\n     two()"}),
        ("import os\n\n" + TWO_FUNCTIONS, {"": "+import os"}),
        (TWO_FUNCTIONS.replace("\n\n\n", "\n\n"), {}),
    ],
    ids=["edit", "last line removed", "function removed", "renamed", "top level", "blank lines"],
)
def test_each_edit_belongs_to_its_function(after, expected):
    assert {unit.name: unit.text for unit in cut_change(TWO_FUNCTIONS, after)} == expected


def test_a_long_function_is_cut_to_its_signature_and_the_edit():
    before = "def long(\n    a,\n):\n" + "".join(f"    step_{n}(a, 'padding')\n" for n in range(400))
    [unit] = cut_change(before, before.replace("step_200(", "leap("))
    assert unit.text.startswith(" def long(\n     a,\n ):\n~\n     step_180(") and unit.text.endswith("\n~")
    assert len(unit.rows) == 47


def test_a_file_with_no_grammar_falls_back_to_hunks():
    before = "".join(f"line {n}\n" for n in range(100))
    units = cut_change(before, before.replace("line 10\n", "ten\n").replace("line 80\n", "eighty\n"), "a.sql")
    assert [len(unit.rows) for unit in units] == [18, 18]


LINES = [
    "def a():",
    "def b():",
    "class C:",
    "    def m(self):",
    "        y = 2",
    "    x = 1",
    "z = 3",
    "",
    "@d",
]
TEXTS = st.lists(st.sampled_from([*LINES, "    w = " + "1 + " * 700]), min_size=1, max_size=40).map("\n".join)


@given(TEXTS, TEXTS.filter(str.strip))
def test_every_changed_line_is_in_exactly_one_unit(before, after):
    rows = [row for unit in cut_change(before, after) for row in unit.rows if row.text.strip()]
    old, new = split_lines(before), split_lines(after)
    edits = [
        edit for edit in difflib.SequenceMatcher(None, old, new, False).get_opcodes() if edit[0] != "equal"
    ]
    added = [(index + 1, new[index]) for *_, c, d in edits for index in range(c, d) if new[index]]
    removed = [line for _, a, b, *_ in edits for line in old[a:b] if line]
    assert sorted((row.line, row.text) for row in rows if row.mark == "+") == added
    assert sorted(row.text for row in rows if row.mark == "-") == sorted(removed)


def cut_single_line_edits(path, before, after, line_indexes):
    hunks = tuple(Hunk(range(index, index + 1), range(index, index + 1)) for index in line_indexes)
    file = ChangedFile(path, before, after, hunks)
    return cut_units(file, Masker(Change((file,), (), (), {}), lambda: b"key"))


def build_notebook(*cells):
    return json.dumps({"cells": [{"cell_type": "code", "source": cell} for cell in cells]}, indent=1)


def test_many_changed_functions_take_linear_time():
    before = "".join(f"def f{index}(x):\n    return x + {index}\n\n" for index in range(3000))
    start = time.process_time()
    units = cut_single_line_edits("a.py", before, before.replace("+", "-"), range(1, 9000, 3))
    assert time.process_time() - start < 5
    assert len(units) == 3000


def test_many_changed_notebook_lines_take_linear_time():
    before = build_notebook([f"a{index}\n" for index in range(10_000)])
    after = build_notebook([f"{'ab'[index % 2]}{index}\n" for index in range(10_000)])
    start = time.process_time()
    units = cut_single_line_edits("a.ipynb", before, after, [])
    assert time.process_time() - start < 5
    assert sum(row.mark == "+" for unit in units for row in unit.rows) == 5000


def test_a_line_removed_from_the_end_of_a_cell_stays_with_that_cell():
    before = build_notebook(["a\n", "b\n"], ["c\n", "d\n"])
    after = build_notebook(["a\n"], ["c\n", "e\n"])
    units = cut_single_line_edits("a.ipynb", before, after, [])
    assert [unit.text for unit in units] == [" a\n-b", " c\n-d\n+e"]


LONG_BODY = "".join(f"    step_{index}(a, 'padding')\n" + "\n" * (index % 90 == 0) for index in range(900))
BASELINE_FILES = {
    "short.py": f"import os\n\n\n{TWO_FUNCTIONS}\n\n"
    "class C:\n    x = 1\n\n    # Note.\n    def m(self): ...\n",
    "long.py": f"def long(\n    a,\n):\n{LONG_BODY}",
    "a.ts": "export const a = 1;\r\n\r\nexport function f() {\r\n  return a;\r\n}\r\n",
    "a.sql": "".join(f"insert into t values ({index});\n" for index in range(900)),
    "a.md": "a\fb\n" + "line\n" * 60 + "word " * 900 + "\n",
    "a.ipynb": build_notebook(["a = 1\n", "b = 2"], ["print(a)"]),
}


def test_a_released_baseline_covers_every_kind_of_unit(repo, model):
    """`released_baseline.jsonl` has the baseline records that commit e588909 wrote for these files."""
    state = Path(__file__).with_name("released_baseline.jsonl").read_text("utf-8")
    repo.commit({**BASELINE_FILES, ".forereview/state.jsonl": state})
    skipped = repo.review("--all-files")["skipped"]
    covered_paths = {item["path"] for item in skipped if item["reason"] == "unchanged since the baseline"}
    assert covered_paths == set(BASELINE_FILES)
    assert model.requests == []
