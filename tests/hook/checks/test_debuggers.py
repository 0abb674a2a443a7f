"""Leftover debugger calls."""

import pytest

from forereview.checks.debuggers import RULE
from tests.hook.checks.staging import list_finding_locations, review_staged_change

OPTIONS = {"only": ["debugger"]}


@pytest.mark.parametrize(
    ("path", "text", "expected"),
    [
        ("a.py", "\ufeffx = 1\r\nimport pdb; pdb.set_trace()\r\n", (2, 13, "high", "")),
        ("a.py", "def f():\n    breakpoint()\n", (2, 5, "high", None)),
        ("a.py", "from ipdb import set_trace\nset_trace()\n", (2, 1, "high", "")),
        ("a.py", '__import__("pdb").set_trace()\n', (1, 1, "high", "")),
        ("a.py", "if x == 3:\n    breakpoint()\n", (2, 5, "medium", None)),
        ("debug.py", "breakpoint()\n", (1, 1, "high", "")),
        ("shop/debug_utils.py", "def dump():\n    breakpoint()\n", (2, 5, "high", None)),
        ("devtools/debug/a.ts", "debugger;\n", (1, 1, "high", "")),
        ("debug.py", "def debug_order():\n    breakpoint()\n", (2, 5, "medium", None)),
        ("a.js", "function f() {\n  debugger;\n}\n", (2, 3, "high", "")),
        ("a.ts", "while (x)\n  debugger;\ngo();\n", (2, 3, "medium", None)),
        ("a.tsx", "go(); debugger\n", (1, 7, "high", None)),
        ("theme/breakpoints.ts", "function getWidth() {\n  debugger;\n}\n", (2, 3, "high", "")),
        ("a.ts", "function useBreakpoint() {\n  debugger;\n}\n", (2, 3, "medium", "")),
        ("a.py", "# Total.\rx = 1\rbreakpoint()\r", (1, 16, "high", None)),
        ("a.js", "go();\n// Total.\rdebugger;\n", (2, 11, "high", None)),
        ("a.go", "package a\nfunc f() {\n\truntime.Breakpoint()\n}\n", (3, 2, "high", None)),
        ("a.rs", "fn f() {\n    let x = dbg!(1);\n}\n", (2, 13, "medium", None)),
        ("a.rs", "fn f() {\n    core::arch::breakpoint();\n}\n", (2, 5, "high", "")),
    ],
)
def test_a_debugger_call_is_reported(repo, path, text, expected):
    (finding,) = review_staged_change(repo, {}, {path: text}, **OPTIONS).findings
    assert (finding.line, finding.column, finding.severity, finding.replacement) == expected


@pytest.mark.parametrize(
    "files",
    [
        {"a.py": '# breakpoint()\nx = "pdb.set_trace()"\n', "a.js": '// debugger\ngo("debugger");\n'},
        {"a.py": "if options.pdb:\n    pdb.set_trace()\n", "a.js": "if (process.env.WAIT) { debugger; }\n"},
        {"a.py": "def enter_debugger():\n    breakpoint()\n", "debugger/a.py": "breakpoint()\n"},
        {"a.py": "def breakpoint(): ...\nbreakpoint()\n", "b.py": "layout.breakpoint()\n"},
        {
            "a.py": "breakpoint()  # noqa: T100\n",
            "a.js": "// eslint-disable-next-line no-debugger\ndebugger\n",
        },
        {"testdata/a.go": "package a\nfunc f() { runtime.Breakpoint() }\n"},
    ],
)
def test_intentional_quoted_and_suppressed_calls_are_not_reported(repo, files):
    assert list_finding_locations(repo, {}, files, **OPTIONS) == []


def test_only_the_added_call_is_new(repo):
    before, after = "a()\nbreakpoint()\n", "breakpoint()\nb()\na()\nbreakpoint()\n"
    assert list_finding_locations(repo, {"a.py": before}, {"a.py": after}, **OPTIONS) == [
        ("debugger", "a.py", 1)
    ]


def test_the_documented_example_is_reported(repo):
    assert list_finding_locations(repo, *RULE.example, **OPTIONS) == [("debugger", "cart.py", 2)]
