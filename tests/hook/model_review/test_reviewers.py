"""The built-in and custom reviewers, reported secrets, and the fallback model."""

import json

import pytest

from tests.hook.engine.test_privacy import read_stored_bytes
from tests.support.model import build_error_response, build_message_response, build_raw_finding
from tests.support.sample_bug import BUG_FINDING
from tests.support.tokens import generate_github_token

CONFIG = ".forereview/config.toml"
RULE = "Never divide by a length without a guard."


def commit_settings(repo, files):
    repo.write(files)
    repo.run_git("add", *files)
    repo.run_git("commit", "-qm", "settings", "--no-verify", *files)


@pytest.mark.parametrize(
    ("cited_rule", "is_blocking"), [(RULE, True), ("A rule that nobody wrote.", False), ("", False)]
)
def test_a_quality_finding_blocks_only_on_a_documented_rule(repo_with_bug, model, cited_rule, is_blocking):
    commit_settings(repo_with_bug, {"REVIEW.md": f"# Rules\n\n- {RULE}\n"})
    model.findings = [{**BUG_FINDING, "category": "style", "because": cited_rule}]
    [finding] = repo_with_bug.review("--fail-on", "low")["findings"]
    assert (finding["rule"], finding["blocking"]) == ("quality", is_blocking)


def test_reviewers_share_a_request_for_each_model_and_have_their_own_gates(repo_with_bug, model):
    tables = '[reviewers.security]\nmodel = "claude-opus-5-6"\nfail-on = "medium"\n'
    tables += '[reviewers.money]\ninclude = ["*.js"]\n'
    commit_settings(
        repo_with_bug, {CONFIG: tables, ".forereview/reviewers/Money.md": "Amounts are integers."}
    )
    security_fields = {
        "category": "security",
        "title": "Leaks",
        "explanation": "Timing shows.",
        "trigger": "a probe",
    }
    model.findings = [BUG_FINDING, {**BUG_FINDING, **security_fields, "severity": "medium"}]
    report = repo_with_bug.review()
    request_by_model = {request.body["model"]: request for request in model.get_requests()}
    assert len(model.get_requests()) == len(request_by_model) == 2
    assert "Amounts are integers." in request_by_model["claude-sonnet-5-6"].system
    assert 'reviewers="correctness,secrets,licence,quality"' in request_by_model["claude-sonnet-5-6"].text
    assert [(finding["rule"], finding["blocking"]) for finding in report["findings"]] == [
        ("correctness", True),
        ("security", True),
    ]
    assert repo_with_bug.review("--fail-on", "never")["verdict"] == "pass"


def test_a_misspelt_reviewer_suggests_the_nearest(repo_with_bug):
    commit_settings(repo_with_bug, {CONFIG: '[reviewers.securty]\nfail-on = "low"\n'})
    assert "Did you mean `security`?" in repo_with_bug.review()["error"]["message"]


def test_the_same_concern_from_two_reviewers_is_one_finding(repo_with_bug, model):
    duplicate_fields = {
        "reviewer": "security",
        "title": "An empty list crashes the service",
        "severity": "medium",
    }
    model.findings = [{**BUG_FINDING, **duplicate_fields}, BUG_FINDING]
    [finding] = repo_with_bug.review()["findings"]
    assert (finding["severity"], duplicate_fields["title"] in finding["explanation"]) == ("high", True)


def test_only_five_findings_that_do_not_block_are_shown(repo, model):
    repo.stage({"a.py": "".join(f"A{number} = 1\n" for number in range(8))})
    model.findings = [build_raw_finding("a.py", f"A{number} = 1", severity="low") for number in range(8)]
    output = repo.run_cli().stdout
    assert (output.count("low[correctness]"), "and 3 more" in output) == (5, True)
    assert len(repo.review()["findings"]) == 8


@pytest.mark.parametrize("quote", ["blue-horse-staple", 'door = "blue-horse-staple"'])
def test_what_the_secrets_reviewer_quotes_is_masked_in_later_requests_and_outputs(
    repo, model, verify_all, home, quote
):
    repo.stage({"a.py": 'def f():\n    door = "blue-horse-staple"\n    return door\n'})
    model.findings = [
        build_raw_finding(
            "a.py", 'door = "blue', explanation="blue-horse-staple is odd", replacement='lock = "blue'
        ),
        build_raw_finding("a.py", quote, category="secrets", title="blue-horse-staple opens the door"),
    ]
    outputs = [repo.run_cli().stdout, repo.run_cli("--fail-on", "low").stdout]
    repo.stage({"a.py": repo.read("a.py").replace("return door", "return [door]")})
    report = repo.review()
    assert "secrets" in [finding["rule"] for finding in report["findings"] if finding["blocking"]]
    exposed_bytes = "".join([*outputs, json.dumps(report)]).encode()
    exposed_bytes += b"".join(request.raw for request in model.requests[1:])
    assert b"horse" not in exposed_bytes + read_stored_bytes(home, repo.root / ".git" / "forereview")


@pytest.mark.parametrize("failure", ["outage", "hang"])
def test_the_fallback_model_runs_both_passes_and_its_results_are_cached(
    repo_with_bug, model, verify_all, failure
):
    def fail_primary_model(request):
        if request.body["model"] != "claude-sonnet-5-6":
            return None
        if failure == "outage":
            return build_error_response(404)
        return model.wait_for_release(request)

    model.script = dict.fromkeys(("findings", "verdicts"), fail_primary_model)
    env = {"FOREREVIEW_FALLBACK_MODEL": "claude-haiku-5-5", "FOREREVIEW_DEADLINE": "8"}
    report = repo_with_bug.review(env=env)
    assert (report["findings"][0]["evidence"], report["gaps"], len(model.requests)) == ("confirmed", [], 3)
    assert "claude-haiku-5-5" in report["notes"][0]
    assert (repo_with_bug.review("--fail-on", "low", env=env)["verdict"], len(model.requests)) == (
        "blocked",
        3,
    )


def test_the_fallback_does_not_replace_a_partial_result(repo_with_bug, model):
    partial_response = build_message_response(
        {"findings": [BUG_FINDING, build_raw_finding("stats.py", "not there", title="Lost")]}
    )
    model.findings = []
    model.script["findings"] = lambda request: partial_response if "sonnet" in request.body["model"] else None
    report = repo_with_bug.review(env={"FOREREVIEW_FALLBACK_MODEL": "claude-haiku-5-5"})
    assert (report["verdict"], len(report["gaps"])) == ("blocked", 1)


def test_cached_fallback_findings_block_when_the_rest_exceeds_the_budget(repo_with_bug, model):
    model.script["findings"] = lambda request: (
        build_error_response(404) if "sonnet" in request.body["model"] else None
    )
    env = {"FOREREVIEW_FALLBACK_MODEL": "claude-haiku-5-5"}
    repo_with_bug.commit()
    assert repo_with_bug.review("--all-files", env=env)["verdict"] == "blocked"
    repo_with_bug.commit({"b.py": "B = 1\n"})
    assert repo_with_bug.review("--all-files", "--max-cost", "0.001", env=env)["verdict"] == "blocked"


@pytest.mark.parametrize("reviewer", ["quality", "licence"])
def test_a_crash_blocks_under_the_name_of_a_reviewer_that_could_not_block_on_it(
    repo_with_bug, model, reviewer
):
    commit_settings(repo_with_bug, {CONFIG: '[reviewers.licence]\ninclude = ["vendor/"]\n'})
    model.findings = [{**BUG_FINDING, "reviewer": reviewer}]
    assert [(finding["rule"], finding["blocking"]) for finding in repo_with_bug.review()["findings"]] == [
        ("correctness", True)
    ]


SOURCE_WITH_SECRET = 'def door():\n    return "blue-horse-staple"\n'


def build_secret_finding(path):
    return build_raw_finding(path, "blue-horse-staple", category="secrets")


def test_a_reported_secret_changes_no_cache_key_and_is_masked_in_guidance(repo, model, verify_all):
    repo.commit({"AGENTS.md": "Knock with blue-horse-staple.\n"})
    repo.stage({"a.py": SOURCE_WITH_SECRET + "\n\ndef enter():\n    return door()\n"})
    model.findings = [build_secret_finding("a.py")]
    repo.review("--working-tree")
    assert (repo.review()["verdict"], len(model.get_requests())) == ("blocked", 1)
    assert b"horse" not in model.get_requests("verdicts")[0].raw


def test_a_copy_that_the_model_saw_masked_is_reviewed_once_the_first_is_gone(repo, model):
    repo.stage({"a.py": SOURCE_WITH_SECRET})
    model.findings = [build_secret_finding("a.py"), build_secret_finding("b.py")]
    repo.review()
    repo.stage({"b.py": SOURCE_WITH_SECRET})
    repo.review()
    repo.stage({"a.py": "def door():\n    return None\n"})
    assert [(finding["path"], finding["blocking"]) for finding in repo.review()["findings"]] == [
        ("b.py", True)
    ]


def test_a_long_rubric_is_masked_before_it_is_truncated(repo_with_bug, model):
    token = generate_github_token()
    commit_settings(repo_with_bug, {".forereview/reviewers/own.md": "Words.\n" * 1140 + token})
    repo_with_bug.review()
    assert token[:16] not in model.get_requests()[0].system


@pytest.mark.parametrize(
    "fields",
    [
        {"title": "half \ud83d", "explanation": "\ud83d\0", "trigger": "\udc00", "replacement": "\ud83d"},
        {"unit": 10**30, "path": None, "reviewer": 3, "because": ["x"] * 9, "category": {}},
        {"confidence": float("nan"), "title": None, "replacement": 7},
    ],
)
def test_malformed_fields_lose_no_finding(repo_with_bug, model, fields):
    model.script["findings"] = build_message_response({"findings": [{**BUG_FINDING, **fields}]})
    assert (repo_with_bug.run_cli().returncode, repo_with_bug.review()["exit"]) == (1, 1)
