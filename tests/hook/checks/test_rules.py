"""Behaviour that all rules share."""

from pathlib import Path

import pytest

from forereview.checks.registry import CHECK_MODULE_BY_RULE, find_rule
from forereview.engine.rule_docs import render_rules_index
from tests.hook.checks.staging import review_staged_change

CONFIG_PATH = ".forereview/config.toml"
FILES_WITH_BREAKPOINT = {"a.py": "x = 1\nbreakpoint()\ny = 2\n"}


@pytest.mark.parametrize("name", CHECK_MODULE_BY_RULE)
def test_the_example_violates_the_rule(repo, name):
    findings = review_staged_change(repo, *find_rule(name).example).findings
    assert name in {finding.rule.partition("/")[0] for finding in findings}


def test_the_generated_rules_page_is_up_to_date():
    assert (Path(__file__).parents[3] / "docs" / "rules.md").read_text("utf-8") == render_rules_index()


@pytest.mark.parametrize(
    ("setting", "options", "expected"),
    [
        ('rules = { debugger = "off" }', [], []),
        ("[rules]\r\nDebugger = false\r\n", [], []),
        ('rules.debugger = "Low"', [], ["low"]),
        ('rules.debugger = "off"', ["--only", "debugger"], ["high"]),
    ],
)
def test_a_rule_can_be_disabled_or_given_another_severity(repo, setting, options, expected):
    repo.stage({CONFIG_PATH: setting, **FILES_WITH_BREAKPOINT})
    assert [finding["severity"] for finding in repo.review("--offline", *options)["findings"]] == expected


def test_an_unknown_rule_suggests_the_closest_name(repo):
    repo.stage({CONFIG_PATH: 'rules.debuger = "off"', **FILES_WITH_BREAKPOINT})
    assert "Did you mean `debugger`?" in repo.review("--offline")["error"]["message"]


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_an_empty_fix_removes_the_line(repo, ending):
    (finding,) = review_staged_change(
        repo, {}, {"a.py": FILES_WITH_BREAKPOINT["a.py"].replace("\n", ending)}
    ).findings
    assert repo.run_cli("fix", finding.id, "--yes").returncode == 0
    assert repo.read("a.py") == f"x = 1{ending}y = 2{ending}"
