"""Which edits around a finding change its context. The finding is on the line that divides by `count`."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from forereview.core.context_fingerprints import compute_context, is_context_intact
from forereview.syntax.outline import parse_source

PYTHON = '''\
@requires_items
def average(items, limit):
    """Return the mean."""
    names = ["a", "b"]
    # Never empty.
    count = max(len(items) // 2, 1)
    if not items or limit < 0:
        return 0
    logger.debug("Averaging")
    check_permission()
    try:
        with lock:
            prepare()
            mean = total / count
    except ZeroDivisionError:
        pass
    notify()
    return mean
'''
JAVASCRIPT = """\
function average(items) {
  const count = items.filter((item) => item.ok).length;
  if (count === 0) return 0;
  return total / count;
}
"""
MODULE = "import os\ncount = 1\n" + "".join(f"step_{index}()\n" for index in range(20)) + "total / count\n"
GUARD = "    if not items or limit < 0:\n        return 0\n"
TEXTS = {"a.py": PYTHON, "a.js": JAVASCRIPT, "script.py": MODULE}


def survives_edit(path, edited_text):
    def get_arguments(text):
        source = parse_source(path, text)
        line = next(number for number, line in enumerate(source.lines, 1) if "total / count" in line)
        return path, source, line, line

    return is_context_intact(compute_context(*get_arguments(TEXTS[path])), *get_arguments(edited_text))


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [
        ("a.py", GUARD, ""),
        ("a.py", GUARD, GUARD.replace("    ", "    # ")),
        ("a.py", "not items or ", ""),
        ("a.py", "limit < 0:", "limit < 0 and False:"),
        ("a.py", "return 0", "pass"),
        ("a.py", "2, 1)", "2, 0)"),
        ("a.py", "// 2", "// 3"),
        ("a.py", "@requires_items\n", ""),
        ("a.py", "    check_permission()\n", ""),
        ("a.py", "ZeroDivisionError", "KeyError"),
        ("a.py", "    mean = total", "mean = total"),
        ("a.js", "  if (count === 0) return 0;\n", ""),
        ("a.js", "  if (count", "  // if (count"),
        ("a.js", "=== 0", "=== 1"),
        ("script.py", "count = 1", "count = 0"),
    ],
)
def test_a_change_to_a_possible_reason_is_detected(path, old, new):
    assert not survives_edit(path, TEXTS[path].replace(old, new))


def test_a_guard_that_moves_below_the_finding_is_detected():
    assert not survives_edit("a.py", PYTHON.replace(GUARD, "").replace("    notify()\n", GUARD))


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [
        ("a.py", '"a", "b"', "'a', 'b'"),
        ("a.py", '["a", "b"]', '[\n        "new",\n        "a",\n        "b",\n    ]'),
        ("a.py", "not items or limit < 0:", "(\n        not items\n        or limit < 0\n    ):"),
        ("a.py", "or limit", "or \\\n            limit"),
        ("a.py", "0:\n        return 0", "0: return 0"),
        ("a.py", "(items, limit):", "(\n    items,\n    limit,\n    scale=1,\n):"),
        ("a.py", "return 0", "return 0  # It's empty."),
        ("a.py", "    # Never empty.\n", ""),
        ("a.py", "Return the mean.", "Compute it.\n\n    In full.\n    "),
        ("a.py", '    logger.debug("Averaging")\n', ""),
        ("a.py", "notify()", "publish()"),
        ("a.py", "    ", "\t"),
        ("a.js", ";", ""),
        ("a.js", ") return 0;", ") {\n    return 0;\n  }"),
        ("a.js", ") return 0;", ")\n    return 0;"),
        ("a.js", "items.filter((item) => item.ok)", "items\n    .filter(item => item.ok)\n    "),
        ("a.js", "(items) {", "(items)\n{"),
        ("script.py", "import os", "import sys"),
    ],
)
def test_formatting_and_unrelated_edits_are_ignored(path, old, new):
    assert old in TEXTS[path]
    assert survives_edit(path, TEXTS[path].replace(old, new))


@given(st.lists(st.tuples(st.integers(3, 17), st.sampled_from(["added()", "# note", "pass", "count += 1"]))))
def test_added_lines_never_change_the_context(insertions):
    lines = PYTHON.splitlines()
    for index, text in sorted(insertions, reverse=True):
        indentation = lines[index].removesuffix(lines[index].lstrip())
        if not lines[index].lstrip().startswith("except"):
            lines.insert(index, indentation + text)
    assert survives_edit("a.py", "\n".join(lines))


@given(st.text("ab \n\t\"'`\\#/*(){}[]:;,.", max_size=60), st.sampled_from(["a.py", "a.js", "a.sql"]))
def test_any_text_matches_its_own_context(text, path):
    source = parse_source(path, f"{text}\nx = 1\n")
    line = len(source.lines)
    assert is_context_intact(compute_context(path, source, line, line), path, source, line, line)
