"""Markers of a merge conflict."""

import pytest

from forereview.checks.conflict_markers import RULE
from tests.hook.checks.staging import list_finding_locations, review_staged_change

OPTIONS = {"only": ["conflict-marker"]}
START_MARKER = "<" * 7 + " HEAD\n"
SEPARATOR = "=" * 7 + "\n"
END_MARKER = ">" * 7 + " topic\n"
CONFLICT = f"{START_MARKER}a\n{SEPARATOR}b\n{END_MARKER}"


@pytest.mark.parametrize(
    ("path", "text", "expected"),
    [
        ("a.txt", CONFLICT + CONFLICT, [(1, None), (6, None)]),
        ("a.md", ("\ufeff" + CONFLICT).replace("\n", "\r\n"), [(1, None)]),
        ("a.rst", f"Heading\n{SEPARATOR}\n{END_MARKER}", [(4, "")]),
        ("a.js", f"/*\n{START_MARKER} * Merge the options.\n */\n", [(2, "")]),
        ("tests/test_a.py", f"conflict = 1\n{START_MARKER}", [(2, "")]),
        ("a.go", f"package a\n{SEPARATOR}", [(2, None)]),
    ],
)
def test_each_conflict_is_reported_once(repo, path, text, expected):
    findings = review_staged_change(repo, {}, {path: text}, **OPTIONS).findings
    assert [(finding.line, finding.replacement) for finding in findings] == expected


@pytest.mark.parametrize(
    "files",
    [
        {
            "a.rst": f"Heading\n{SEPARATOR}",
            "a.md": f"Heading\n{SEPARATOR}",
            "a.py": f'"""\nHeading\n{SEPARATOR}"""\n',
        },
        {"a.md": f"A conflict looks like this:\n```\n{CONFLICT}```\n"},
        {"tests/test_a.py": f'TEXT = """\n{CONFLICT}"""\n', "tests/merge.sh": f"cat <<END\n{CONFLICT}END\n"},
        {"fixtures/a.txt": CONFLICT, "a.patch": CONFLICT},
        {"a.py": 'PROMPT = """\n' + CONFLICT.replace("HEAD", "SEARCH") + '"""\n'},
        {"a.txt": "<" * 7 + " NOTICE " + ">" * 7 + "\n"},
    ],
)
def test_underlines_examples_and_banners_are_not_reported(repo, files):
    assert list_finding_locations(repo, {}, files, **OPTIONS) == []


def test_a_marker_that_moved_is_not_new(repo):
    assert (
        list_finding_locations(
            repo, {"a.txt": f"{START_MARKER}a\nb\nc\n"}, {"a.txt": f"a\nb\nc\n{START_MARKER}"}, **OPTIONS
        )
        == []
    )


def test_the_documented_example_is_reported(repo):
    assert list_finding_locations(repo, *RULE.example, **OPTIONS) == [("conflict-marker", "limits.ini", 1)]
