"""HTTP 429 and refusals: what is retried, when, and on which model."""

import json
import time
from threading import Barrier

import pytest

from forereview.llm.client import MAX_CONSECUTIVE_FAILURES
from tests.support.large_change import stage_large_files
from tests.support.model import HttpResponse, build_error_response, build_message_response
from tests.support.processes import start_review

FALLBACK = {"FOREREVIEW_FALLBACK_MODEL": "claude-haiku-5-5"}


def build_refusal(category, output_tokens=0):
    body = {
        "content": [],
        "stop_reason": "refusal",
        "stop_details": {"type": "refusal", "category": category},
        "usage": {"input_tokens": 1000, "output_tokens": output_tokens},
    }
    return HttpResponse(200, json.dumps(body).encode())


def test_a_long_retry_after_within_the_deadline_is_waited_for(repo_with_bug, model):
    model.script["findings"] = build_error_response(429, retry_after="60")
    with start_review(repo_with_bug) as process:
        first_line = process.stderr.readline()
        is_waiting = process.poll() is None
        process.kill()
    assert "retrying in 60 s" in first_line
    assert is_waiting
    assert len(model.requests) == 1


def test_rate_limits_with_retry_after_do_not_count_as_attempts(repo_with_bug, model):
    responses = iter([build_error_response(429, retry_after="0.1")] * 4)
    model.script["findings"] = lambda _: next(responses, None)
    assert repo_with_bug.review()["verdict"] == "blocked"


def test_a_permanent_rate_limit_ends_before_the_deadline(repo_with_bug, model):
    model.script["findings"] = build_error_response(429, retry_after="0.1")
    assert "429" in repo_with_bug.review()["gaps"][0]["reason"]
    assert len(model.requests) == MAX_CONSECUTIVE_FAILURES


def test_a_rate_limit_pauses_all_requests_and_halves_the_concurrency(repo, model, one_file_per_request):
    stage_large_files(repo, 8)
    barrier = Barrier(4)
    rejection_times, start_times, active_requests, active_counts = [], [], [], []

    def build_response(request):
        if not rejection_times:
            barrier.wait(30)
            rejection_times.append(time.monotonic())
            return build_error_response(429, retry_after="1")
        start_times.append(time.monotonic())
        active_requests.append(request)
        active_counts.append(len(active_requests))
        time.sleep(0.2)
        active_requests.remove(request)
        return None

    model.script["findings"] = build_response
    assert repo.review(env={"FOREREVIEW_CONCURRENCY": "4"})["verdict"] == "pass"
    assert min(start_times) - min(rejection_times) >= 1
    assert max(active_counts) == 2


def test_a_wait_past_the_first_models_share_goes_to_the_fallback_at_once(repo_with_bug, model):
    rate_limit = build_error_response(429, retry_after="70")
    model.script["findings"] = lambda request: rate_limit if "sonnet" in request.body["model"] else None
    start_time = time.monotonic()
    assert repo_with_bug.review(env=FALLBACK)["verdict"] == "blocked"
    assert time.monotonic() - start_time < 30


def test_a_refusal_is_sent_once_and_names_its_category(repo, model):
    repo.stage({f"m{index}.py": f"VALUE = {index}\n" for index in range(4)})
    model.script["findings"] = build_refusal("cyber")
    reason = repo.review()["gaps"][0]["reason"]
    assert len(model.requests) == 1
    assert "category: cyber" in reason
    assert "`fallback-model`" in reason


def test_a_refused_request_goes_to_the_fallback_model(repo_with_bug, model):
    refusal = build_refusal("cyber")
    model.script["findings"] = lambda request: refusal if "sonnet" in request.body["model"] else None
    report = repo_with_bug.review(env=FALLBACK)
    assert (report["verdict"], report["gaps"]) == ("blocked", [])
    assert [request.body["model"] for request in model.get_requests()] == [
        "claude-sonnet-5-6",
        "claude-haiku-5-5",
    ]


@pytest.mark.parametrize(
    ("response", "expected_cost"),
    [
        (build_refusal("cyber"), 0),
        (build_refusal(None), 0),
        (build_refusal("bio"), 0.002),
        (build_refusal("cyber", output_tokens=100), 0.003),
        (build_message_response("", "refusal"), 0.003),
    ],
    ids=["cyber", "null", "bio", "after output", "no details"],
)
def test_only_billed_refusals_are_charged(repo, model, response, expected_cost):
    repo.stage({"a.py": "VALUE = 1\n"})
    model.script["findings"] = response
    assert repo.review()["usage"]["cost_usd"] == pytest.approx(expected_cost)
