"""The project's ast-grep rules: matching, fixes and validation."""

from contextlib import suppress
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from forereview.checks.project_rules.check import CHECK, RULE
from forereview.checks.project_rules.loader import parse_rule_files
from forereview.core.change import Change, ChangedFile
from forereview.core.errors import UserError
from forereview.settings.schema import Settings
from tests.hook.checks.staging import list_finding_locations

RULE_PATH = ".forereview/rules/r.yml"
RULE_HEADER = "id: r\nlanguage: python\n"
PRINT_RULE = RULE_HEADER + "rule:\n  pattern: print($$$A)\n"


class FakeSnapshot:
    """A snapshot with one rule file, which counts how often it is loaded."""

    def __init__(self, text):
        self.files = {RULE_PATH: text}
        self.load_count = 0
        self.read_text = self.files.get

    def preload_files(self, paths):
        self.load_count += 1


def run_check(policy, before, after, path="a.py"):
    """Run the check as an editor does, with a single hunk that spans all edits."""
    change = Change((ChangedFile(path, before, after),), (), (), {})
    return list(
        CHECK.run(SimpleNamespace(change=change, policy=policy, snapshot=policy, settings=Settings()))
    )


def test_the_documented_example_is_reported(repo):
    assert list_finding_locations(repo, *RULE.example, only="project") == [("project/no-print", "app.py", 1)]


def test_a_file_with_a_bom_and_crlf_can_define_two_rules(repo):
    second_rule = (
        "id: s\nlanguage: JS\nseverity: Error\nrule: {kind: number, inside: {kind: program, stopBy: END}}\n"
    )
    rules = {
        RULE_PATH: ("\ufeff" + PRINT_RULE + "---\n" + second_rule + "---\n").replace("\n", "\r\n").encode()
    }
    after = {"a.py": "print(1)\n", "b.js": "f(1)\n"}
    assert list_finding_locations(repo, rules, after, only="project") == [
        ("project/r", "a.py", 1),
        ("project/s", "b.js", 1),
    ]


@pytest.mark.parametrize(
    ("rule", "before", "after", "lines"),
    [
        (PRINT_RULE, "print(1)\n", "x = 1\nprint(1)\nprint(2)\ny = 2\n", [3]),
        (PRINT_RULE, "print(1)\n", "print(1)\nprint(1)\n", [2]),
        (PRINT_RULE, "a = print(1)\n", "b = print(1)\na = print(1)\nc = 1\n", [1]),
        (PRINT_RULE, "print('a')\n", 'if x:\n    print(\n        "a",\n    )\n', []),
        (PRINT_RULE, None, "# print(1)\n'print(1)'\n", []),
        (PRINT_RULE, None, "# ast-grep-ignore: r\nprint(1)\nprint(2)  # ast-grep-ignore\nprint(3)\n", [4]),
        (PRINT_RULE + "severity: off\n", None, "print(1)\n", []),
        (PRINT_RULE + "files: [src/**]\n", None, "print(1)\n", []),
        (PRINT_RULE + "files: '*.py'\nignores: [./a.py]\n", None, "print(1)\n", []),
        (RULE_HEADER + "rule: {kind: function_definition}", "def f():\n  a\n", "def f():\n  b\n", []),
        (RULE_HEADER + "rule: {pattern: f($A)}\nconstraints: {A: {regex: 1}}", None, "f(2)\nf(1)\n", [2]),
        (
            RULE_HEADER + "rule: {matches: u}\nutils: {u: {kind: integer, nthChild: 2}}",
            None,
            "f(1,\n2)\n",
            [2],
        ),
    ],
)
def test_only_new_matches_are_reported(rule, before, after, lines):
    assert [finding.line for finding in run_check(FakeSnapshot(rule), before, after)] == lines


@pytest.mark.parametrize(
    ("fix", "code", "fixed"),
    [
        ("log($$$A)", "é = print('é',  2)  # c\n", "é = log('é',  2)  # c"),
        ("log($$$A)", "print()\n", "log()"),
        ("log($$$A)", "print(1,\n  2)\n", "log(1,\n  2)"),
        ("|\n  a()\n  b($$$A)\n", "if x:\n    print(1)\n", "    a()\n    b(1)"),
        ("''", "x = 1\nprint(1)\n", ""),
        ("{template: a, expandEnd: {regex: ','}}", "print(1)\n", None),
    ],
)
def test_a_fix_template_replaces_entire_lines(fix, code, fixed):
    assert run_check(FakeSnapshot(f"{PRINT_RULE}fix: {fix}"), None, code)[0].replacement == fixed


def test_the_rule_supplies_the_finding_text_and_is_loaded_once():
    policy = FakeSnapshot(PRINT_RULE + "message: Log $$$A, not to $HOME\nnote: Why.\nseverity: error\n")
    for _ in range(2):
        (finding,) = run_check(policy, None, "print(1, 2)\n")
        assert (finding.title, finding.explanation, finding.severity) == (
            "Log 1, 2, not to $HOME",
            "Why.",
            "high",
        )
    assert policy.load_count == 1


@pytest.mark.parametrize(
    ("text", "line", "expected_message"),
    [
        (RULE_HEADER + "rule:\n\tpattern: a\n", 4, "Indent with spaces"),
        ("- a\n", 1, "Write a rule as"),
        (RULE_HEADER, 1, "no `rule`"),
        (PRINT_RULE.replace("python", "Pyton"), 2, "`python`"),
        (PRINT_RULE + "severity: eror\n", 5, "`error`"),
        (PRINT_RULE + "mesage: a\n", 5, "`message`"),
        (PRINT_RULE + "---\n" + PRINT_RULE, 6, "Rename"),
        (PRINT_RULE + "fix: f($B)\n", 5, "no pattern captures"),
        (PRINT_RULE + "files: [{a: b}]\n", 5, "list of globs"),
        (PRINT_RULE + "constraints: {B: {regex: a}}\n", 5, "Undefined meta var"),
        (PRINT_RULE + "utils: {u: {has: {inside: {matches: u}}}}\n", 5, "one direction"),
        (RULE_HEADER + "rule: {kind: nope}\n", 3, "`nope` is invalid"),
        (RULE_HEADER + "rule: print(1)\n", 3, "mapping"),
        (RULE_HEADER + "rule: &a {not: *a}\n", 1, "contains itself"),
        (RULE_HEADER + "rule: !!python/object/apply:os.getcwd []\n", 3, "no `rule`"),
    ],
)
def test_an_invalid_rule_reports_its_line_and_a_hint(capfd, text, line, expected_message):
    with pytest.raises(UserError, match=f"^{RULE_PATH}:{line}: .*{expected_message}") as error:
        run_check(FakeSnapshot(text), None, "x = 1\n")
    assert "backtrace" not in str(error.value)
    assert not capfd.readouterr().err


def test_an_invalid_rule_in_the_base_is_a_gap(repo):
    repo.commit({RULE_PATH: RULE_HEADER})
    assert repo.run_cli("--offline", "--all-files").returncode == 2
    repo.commit({RULE_PATH: PRINT_RULE, "a.py": "x = 1\n"})
    review = repo.review("--offline", "--base", "HEAD~")
    assert review["verdict"] == "incomplete"
    assert [gap["path"] for gap in review["gaps"]] == [RULE_PATH]


@settings(max_examples=150, deadline=None)
@given(st.integers(0, 110), st.text(":-[]{}&*!$'\"\n a1\\\0", max_size=4))
def test_a_corrupted_rule_file_raises_nothing_but_user_error(offset, noise):
    text = PRINT_RULE + "fix: log($$$A)\nfiles: [a]\nutils: {u: {kind: call}}\n"
    with suppress(UserError):
        parse_rule_files({RULE_PATH: text[:offset] + noise + text[offset:]})
