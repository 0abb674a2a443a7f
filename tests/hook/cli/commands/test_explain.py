"""`forereview explain`."""

import pytest

from tests.support.model import build_error_response, build_message_response, build_raw_finding

TEST_SOURCE = "def test_average_of_nothing():\n    assert average([]) == 0\n"
RESPONSE = {
    "account": "No \x1b[31mvalues, no mean.",
    "fix": "+    if not values:",
    "test": TEST_SOURCE,
    "test_path": "t.py",
}


@pytest.fixture
def run_explain(repo_with_bug, finding_id, model):
    model.script["account"] = build_message_response(RESPONSE)
    repo_with_bug.stage({"tests/test_stats.py": "import unittest as house_style\n"})
    return lambda *args: repo_with_bug.run_cli("explain", finding_id, *args)


def test_the_explanation_and_the_fix_are_cached(run_explain, model):
    for _ in range(2):
        output = run_explain().stdout
        assert "values, no mean." in output
        assert "+    if not values:" in output
        assert "\x1b" not in output
        assert "def test_" not in output
    assert len(model.get_requests("account")) == 1


def test_a_test_in_the_projects_style_is_printed_or_written_but_never_overwrites_a_file(
    run_explain, repo_with_bug, model
):
    assert TEST_SOURCE in run_explain("--test").stdout
    assert "house_style" in model.get_requests("account")[0].text
    assert [run_explain("--test", path).returncode for path in ("new/t.py", "stats.py")] == [0, 2]
    assert repo_with_bug.read("new/t.py") == TEST_SOURCE
    assert "def average" in repo_with_bug.read("stats.py")


def test_an_outage_still_shows_the_stored_finding(run_explain, model):
    model.script["account"] = build_error_response(401)
    result = run_explain()
    assert result.returncode == 0
    assert "Fails on: an empty list" in result.stdout
    assert "401" in result.stdout
    assert run_explain("--test").returncode == 3


def test_a_nearby_secret_that_the_model_reported_is_masked(repo, model):
    repo.stage({"a.py": 'def f(n):\n    door = "blue-horse-staple"\n    return door, 1 / n\n'})
    model.findings = [
        build_raw_finding("a.py", "blue-horse-staple", category="secrets"),
        build_raw_finding("a.py", "1 / n"),
    ]
    (bug_id,) = (finding["id"] for finding in repo.review()["findings"] if finding["rule"] == "correctness")
    model.script["account"] = build_message_response(RESPONSE)
    repo.run_cli("explain", bug_id)
    assert b"horse" not in model.get_requests("account")[0].raw


def get_offline_explanation(repo, finding_id):
    return " ".join(repo.run_cli("explain", finding_id, "--offline").stdout.split())


@pytest.mark.parametrize("review_count", [0, 1, 2])
@pytest.mark.parametrize("action", ["dismiss", "accept"])
def test_the_status_comes_from_the_current_state_file(
    verify_all, repo_with_bug, finding_id, action, review_count
):
    repo_with_bug.run_cli(action, finding_id, "--reason", "Never empty")
    for _ in range(review_count):
        repo_with_bug.review()
    explanation = get_offline_explanation(repo_with_bug, finding_id)
    assert f"({finding_id}, {action}ed)" in explanation
    assert f"It is {action}ed. Never empty" in explanation
    assert "Confirmed by verification" in explanation

    repo_with_bug.run_cli("restore", finding_id)
    explanation = get_offline_explanation(repo_with_bug, finding_id)
    assert f"({finding_id}, blocks)" in explanation
    assert "It is open." in explanation


def test_a_dismissed_finding_keeps_its_evidence_in_the_json_report(verify_all, repo_with_bug, finding_id):
    repo_with_bug.run_cli("dismiss", finding_id)
    [reported] = repo_with_bug.review()["findings"]
    assert reported["status"] == "dismissed"
    assert reported["evidence"] == "confirmed"


def test_a_record_of_another_concern_on_the_same_line_does_not_set_the_status(
    repo_with_bug, finding_id, model
):
    repo_with_bug.run_cli("dismiss", finding_id)
    model.findings = [{**model.findings[0], "title": "Denial of service", "category": "security"}]
    assert repo_with_bug.review("--no-cache")["findings"][0]["id"] == finding_id
    assert "It is open." in get_offline_explanation(repo_with_bug, finding_id)
