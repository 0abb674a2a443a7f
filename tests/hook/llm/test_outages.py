"""A failed review is reported as incomplete, is not cached, and sends a bounded number of requests."""

import time

import pytest

from tests.support.large_change import stage_large_files
from tests.support.model import API_KEY, HttpResponse, build_error_response, build_message_response
from tests.support.tokens import generate_github_token

FAILURES = {
    "401": (build_error_response(401, f"bad key {API_KEY}"), 1, "401"),
    "429": (build_error_response(429, retry_after="300"), 1, "300 s"),
    "500": (build_error_response(500), 3, "500"),
    "hang": ("hang", 1, "deadline"),
    "refusal": (build_message_response("", "refusal"), 1, "refused"),
    "truncated": (build_message_response('{"findings": []}', "max_tokens"), 3, "cut off"),
    "prose": (build_message_response("Looks good to me!"), 1, "not the JSON"),
    "empty body": (HttpResponse(), 3, "empty"),
    "unknown body": (HttpResponse(200, b'{"ok": true}'), 3, "unreadable"),
    "finding without a quote": (
        build_message_response({"findings": [{"title": "Something"}]}),
        1,
        "no quote",
    ),
}


@pytest.mark.parametrize("name", FAILURES)
def test_a_failure_is_incomplete_bounded_and_not_cached(repo_with_bug, model, name):
    response, expected_request_count, expected_reason = FAILURES[name]
    deadline = "60"
    if response == "hang":
        response = model.wait_for_release
        deadline = "6"
    model.script["findings"] = response
    start_time = time.monotonic()
    report = repo_with_bug.review("--deadline", deadline)
    assert time.monotonic() - start_time < 30
    assert (report["verdict"], report["exit"]) == ("incomplete", 0)
    assert len(model.requests) == expected_request_count
    [gap] = report["gaps"]
    assert gap["path"] == "stats.py"
    assert expected_reason in gap["reason"]
    assert API_KEY not in gap["reason"]
    model.script.clear()
    assert repo_with_bug.review()["verdict"] == "blocked"


@pytest.mark.parametrize(
    ("options", "env", "expected_exit_code"),
    [
        ([], {}, 0),
        ([], {"CI": "true"}, 3),
        (["--on-incomplete", "fail"], {}, 3),
        (["--on-incomplete", "warn"], {"CI": "true"}, 0),
    ],
)
def test_a_missing_key_is_incomplete_and_names_the_login_command(repo, options, env, expected_exit_code):
    repo.stage({"a.py": "x = 1\n"})
    process = repo.run_cli(*options, env=env)
    assert process.returncode == expected_exit_code
    assert "warning: not reviewed: a.py" in process.stdout
    assert "auth login" in process.stdout
    assert repo.review("--offline", env=env)["verdict"] == "pass"


def test_a_blocking_finding_takes_precedence_over_a_gap(repo):
    repo.stage({"a.py": f'token = "{generate_github_token()}"\n'})
    report = repo.review(env={"CI": "true"})
    assert (report["exit"], len(report["gaps"])) == (1, 1)


def test_one_failed_request_of_several_names_its_files_and_is_retried_alone(
    repo, model, one_file_per_request
):
    stage_large_files(repo, 3)
    model.script["findings"] = lambda request: (
        build_error_response(400) if "m1.py" in dict(request.units) else None
    )
    assert [gap["path"] for gap in repo.review()["gaps"]] == ["m1.py"]
    model.script.clear()
    model.requests.clear()
    assert repo.review()["verdict"] == "pass"
    assert [path for request in model.requests for path, _ in request.units] == ["m1.py"]


def test_a_truncated_reply_is_split_and_then_succeeds(repo_with_bug, model):
    model.script["findings"] = lambda request: (
        build_message_response("{", "max_tokens") if len(request.units) > 1 else None
    )
    report = repo_with_bug.review()
    assert (report["verdict"], report["gaps"]) == ("blocked", [])


def test_a_brief_rate_limit_is_retried(repo_with_bug, model):
    replies = iter([build_error_response(429, retry_after="1")])
    model.script["findings"] = lambda _: next(replies, None)
    assert repo_with_bug.review()["verdict"] == "blocked"


def test_an_outage_ends_a_large_review_early(repo, model, one_file_per_request):
    stage_large_files(repo, 40)
    model.script["findings"] = build_error_response(500)
    assert len(repo.review()["gaps"]) == 40
    assert len(model.requests) <= 17


def test_no_more_requests_are_in_flight_than_allowed(repo, model, one_file_per_request):
    stage_large_files(repo, 8)
    model.script["findings"] = model.wait_for_release
    repo.review("--deadline", "5", env={"FOREREVIEW_CONCURRENCY": "2"})
    assert len(model.requests) == 2


@pytest.mark.parametrize("cap", ["max-cost", "max-cost-per-day"])
def test_spending_stops_at_the_cap(repo, model, one_file_per_request, cap):
    stage_large_files(repo, 12)
    model.script["findings"] = lambda request: build_message_response(
        {"findings": []}, "end_turn", 4000, request.body["max_tokens"]
    )
    report = repo.review(env={f"FOREREVIEW_{cap.upper().replace('-', '_')}": "0.5"})
    assert 0.3 < report["usage"]["cost_usd"] <= 0.5
    assert report["verdict"] == "incomplete"
    assert f"`{cap}`" in report["gaps"][0]["reason"]


def test_a_model_with_no_price_is_still_capped(repo, model, one_file_per_request):
    stage_large_files(repo, 12)
    model.script["findings"] = lambda request: build_message_response(
        {"findings": []}, "end_turn", 4000, request.body["max_tokens"]
    )
    report = repo.review(env={"FOREREVIEW_MODEL": "unheard-of"})
    assert (report["usage"]["cost_usd"], report["verdict"]) == (None, "incomplete")


def test_all_files_over_the_cap_spends_nothing_and_suggests_a_baseline(repo, model):
    stage_large_files(repo, 12)
    report = repo.review("--all-files", "--max-cost", "0.1")
    assert (report["verdict"], model.requests) == ("incomplete", [])
    assert "baseline" in report["gaps"][0]["reason"]


def test_one_cap_covers_all_of_pre_commits_batches(repo, model):
    stage_large_files(repo, 2)
    repo.commit()
    model.script["findings"] = build_message_response({"findings": []}, "end_turn", 4000, 9000)
    reports = [
        repo.review("--max-cost", "0.11", name, env={"PRE_COMMIT": "1"}) for name in ("m0.py", "m1.py")
    ]
    assert [report["verdict"] for report in reports] == ["pass", "incomplete"]


def test_a_higher_effort_raises_the_output_token_limit(repo_with_bug, model):
    for effort in ("medium", "max"):
        repo_with_bug.review(env={"FOREREVIEW_EFFORT": effort})
    assert [request.body["max_tokens"] for request in model.get_requests()] == [16_000, 64_000]
