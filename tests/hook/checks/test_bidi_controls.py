"""Bidirectional controls in code."""

import pytest

from forereview.checks.bidi_controls import RULE
from tests.hook.checks.staging import list_finding_locations, review_staged_change

OPTIONS = {"only": ["bidi-control"]}


@pytest.mark.parametrize(
    ("path", "text", "expected"),
    [
        ("a.js", '\ufeffgo();\r\nx = "😀\u202e b";\r\n', (2, 7, "high")),
        ("a.c", "/* \u2067 */ return;\n", (1, 4, "high")),
        ("run", "#!/bin/sh\n# \u202eabc\u202c\n", (2, 3, "high")),
        ("a.go", "// \u202a555 0100\u202c\n", (1, 4, "medium")),
        ("a.py", 'OVERRIDE = "\u202e"\n', (1, 13, "medium")),
    ],
)
def test_a_control_in_code_is_reported(repo, path, text, expected):
    (finding,) = review_staged_change(repo, {}, {path: text}, **OPTIONS).findings
    assert (finding.line, finding.column, finding.severity) == expected


@pytest.mark.parametrize(
    "files",
    [
        {"a.md": "a \u202e b\n", "he.po": 'msgstr "\u202b"\n', "locales/ar.js": 'x = "\u202b a"\n'},
        {"a.py": 'x = "\u202b\u05d0\u05d1\u202c"\n', "b.py": 'x = "\\u202e"\n'},
    ],
)
def test_prose_balanced_text_and_escapes_are_not_reported(repo, files):
    assert list_finding_locations(repo, {}, files, **OPTIONS) == []


def test_an_existing_control_on_an_edited_line_is_not_new(repo):
    assert list_finding_locations(repo, {"a.py": "# a\u202e\n"}, {"a.py": "# b\u202e\n"}, **OPTIONS) == []


def test_the_documented_example_is_reported(repo):
    assert list_finding_locations(repo, *RULE.example, **OPTIONS) == [("bidi-control", "access.py", 1)]
