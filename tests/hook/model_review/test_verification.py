"""Confidence decides what is shown and what blocks. Only what could change the verdict is verified."""

import pytest

from tests.support.model import build_error_response, build_message_response, build_raw_finding
from tests.support.sample_bug import BUG_FINDING, BUGGY_LINE
from tests.support.tokens import generate_github_token

DOUBTFUL_FINDING = {**BUG_FINDING, "confidence": 0.6}
OTHER_FINDING = build_raw_finding("stats.py", "return math.fabs", title="Spread")


def get_outcomes(report):
    return [(finding["evidence"], finding["blocking"]) for finding in report["findings"]]


@pytest.mark.parametrize(
    ("confidence", "verdict", "env", "expected"),
    [
        (0.9, "refuted", {}, [("unverified", True)]),
        (0.6, "confirmed", {}, [("confirmed", True)]),
        (0.6, "uncertain", {}, [("uncertain", False)]),
        (0.6, "refuted", {}, [("refuted", False)]),
        (0.45, "confirmed", {}, [("unverified", False)]),
        (0.3, "confirmed", {}, []),
        (0.3, "confirmed", {"MIN_CONFIDENCE": "0.2"}, [("unverified", False)]),
        (0.9, "confirmed", {"BLOCK_CONFIDENCE": "0.95"}, [("unverified", False)]),
        (0.9, "refuted", {"VERIFY_BELOW": "0.95"}, [("refuted", False)]),
        (0.9, "refuted", {"VERIFY": "all"}, [("refuted", False)]),
        (0.45, "confirmed", {"VERIFY": "ALL"}, [("confirmed", True)]),
        (0.9, "refuted", {"VERIFY": "true"}, [("unverified", True)]),
        (0.6, "refuted", {"VERIFY": "false"}, [("unverified", True)]),
    ],
)
def test_confidence_and_settings_decide_the_outcome(repo_with_bug, model, confidence, verdict, env, expected):
    model.findings = [{**BUG_FINDING, "confidence": confidence}]
    model.verdict = verdict
    report = repo_with_bug.review(env={f"FOREREVIEW_{name}": value for name, value in env.items()})
    assert get_outcomes(report) == expected


def test_a_confident_finding_blocks_after_one_request_and_spares_the_others_verification(
    repo_with_bug, model
):
    model.findings = [DOUBTFUL_FINDING, OTHER_FINDING]
    report = repo_with_bug.review()
    assert (report["verdict"], len(model.requests)) == ("blocked", 1)

    repo_with_bug.run_cli("dismiss", report["findings"][0]["id"])
    model.verdict = "refuted"
    assert repo_with_bug.review()["verdict"] == "pass"
    assert [request.kind for request in model.requests] == ["findings", "verdicts"]


def test_a_blocking_check_spares_verification(repo_with_bug, model):
    model.findings = [DOUBTFUL_FINDING]
    repo_with_bug.stage({"keys.py": f'TOKEN = "{generate_github_token()}"\n'})
    assert (repo_with_bug.review()["verdict"], len(model.requests)) == ("blocked", 1)


def test_a_finding_that_would_not_block_is_not_verified(repo_with_bug, model):
    model.findings = [{**DOUBTFUL_FINDING, "severity": "medium"}]
    assert (repo_with_bug.review()["verdict"], len(model.requests)) == ("pass", 1)


def test_changing_a_threshold_sends_no_detection_request(repo_with_bug, model):
    model.findings = [{**BUG_FINDING, "confidence": 0.3}]
    assert repo_with_bug.review()["findings"] == []
    assert len(repo_with_bug.review(env={"FOREREVIEW_MIN_CONFIDENCE": "0.2"})["findings"]) == 1
    assert len(model.requests) == 1


@pytest.mark.parametrize(
    "response",
    [
        build_error_response(400),
        build_message_response({"verdicts": []}),
        build_message_response("It is fine."),
    ],
)
def test_a_failed_verification_leaves_the_finding_blocking_and_is_retried_alone(
    repo_with_bug, model, response
):
    model.findings = [DOUBTFUL_FINDING]
    model.script["verdicts"] = response
    report = repo_with_bug.review()
    assert (get_outcomes(report), report["gaps"]) == ([("unverified", True)], [])
    model.script.clear()
    model.requests.clear()
    model.verdict = "refuted"
    assert repo_with_bug.review()["verdict"] == "pass"
    assert [request.kind for request in model.requests] == ["verdicts"]


def test_verification_can_have_its_own_model_and_is_offered_tools(repo_with_bug, model):
    model.findings = [DOUBTFUL_FINDING]
    repo_with_bug.review(env={"FOREREVIEW_VERIFIER_MODEL": "claude-opus-5-6"})
    assert [request.body["model"] for request in model.requests] == ["claude-sonnet-5-6", "claude-opus-5-6"]
    assert ["tools" in request.body for request in model.requests] == [False, True]
    assert BUGGY_LINE in model.requests[1].text


def test_findings_are_ordered_by_expected_harm(repo, model):
    repo.stage({"a.py": "A = 1\nB = 2\nC = 3\n"})
    model.findings = [
        build_raw_finding("a.py", "A = 1", severity="medium", confidence=0.5),
        build_raw_finding("a.py", "B = 2", severity="medium", confidence=0.9),
        build_raw_finding("a.py", "C = 3", severity="high", confidence=0.5, trigger=""),
    ]
    assert [finding["line"] for finding in repo.review()["findings"]] == [3, 2, 1]
