"""The spending caps across killed processes and pre-commit's batches."""

import re
import time
from contextlib import closing

import pytest

from forereview_cache.spending import SpendingTracker, get_daily_counter_name
from tests.support.large_change import stage_large_files
from tests.support.model import build_message_response
from tests.support.processes import start_review, wait_until

PRE_COMMIT_ENVIRONMENT = {"PRE_COMMIT": "1"}
# At this price, a request for one file of `stage_large_files` has an estimate of over $0.10.
EXPENSIVE_MODEL = {"FOREREVIEW_MODEL": "claude-fable-5-2"}


def test_a_killed_review_is_charged_only_for_the_input_that_it_sent(repo, model):
    stage_large_files(repo, 12)
    model.script["findings"] = model.wait_for_release
    counter = get_daily_counter_name("hook")
    with closing(SpendingTracker()) as tracker:
        with start_review(repo) as process:
            wait_until(lambda: len(model.requests) == 2)
            remaining_while_running = tracker.get_remaining_budget({counter: 1})
            process.kill()
        input_cost = sum(len(request.raw) for request in model.requests) / 3 * 2 / 1e6
        max_output_cost = sum(request.body["max_tokens"] for request in model.requests) * 10 / 1e6
        assert remaining_while_running < 1 - max_output_cost
        assert tracker.get_spent(counter) == pytest.approx(input_cost, rel=0.1)
        assert tracker.get_remaining_budget({counter: 1}) == pytest.approx(1 - tracker.get_spent(counter))


@pytest.mark.parametrize(("env", "expected_verdict"), [({}, "incomplete"), ({"CI": "true"}, "pass")])
def test_whole_files_are_capped_at_one_dollar_except_in_ci(
    repo, model, one_file_per_request, env, expected_verdict
):
    stage_large_files(repo, 12)
    report = repo.review("--all-files", env=EXPENSIVE_MODEL | env)
    assert report["verdict"] == expected_verdict
    assert bool(model.requests) == (expected_verdict == "pass")


@pytest.mark.parametrize(
    ("env", "expected_variable"),
    [
        ({"FOREREVIEW_MAX_COST": "0.1"}, "FOREREVIEW_MAX_COST"),
        ({"FOREREVIEW_MAX_COST_PER_DAY": "0.1"}, "FOREREVIEW_MAX_COST_PER_DAY"),
    ],
)
def test_the_refusal_names_a_setting_that_is_sufficient(
    repo, model, one_file_per_request, env, expected_variable
):
    stage_large_files(repo, 4)
    reason = repo.review("--all-files", env=env)["gaps"][0]["reason"]
    variable, dollars = re.search(r"(FOREREVIEW_\w+)=(\d+)", reason).groups()
    assert variable == expected_variable
    assert repo.review("--all-files", env={variable: dollars})["verdict"] == "pass"


def test_no_batch_spends_after_one_is_refused(repo, model, one_file_per_request):
    stage_large_files(repo, 12)
    repo.commit()
    paths = [f"m{index}.py" for index in range(12)]
    env = PRE_COMMIT_ENVIRONMENT | EXPENSIVE_MODEL | {"FOREREVIEW_MAX_COST": "1"}
    reports = [repo.review(*batch, env=env) for batch in (paths[:11], paths[11:])]
    assert [report["verdict"] for report in reports] == ["incomplete", "incomplete"]
    assert model.requests == []


@pytest.mark.parametrize("scope", ["staged", "range"])
def test_batches_of_a_change_share_one_cap(repo, model, scope):
    base = repo.commit()
    stage_large_files(repo, 4)
    env = PRE_COMMIT_ENVIRONMENT | {"FOREREVIEW_MAX_COST": "0.2"}
    if scope == "range":
        env |= {"PRE_COMMIT_FROM_REF": base, "PRE_COMMIT_TO_REF": repo.commit()}
    model.script["findings"] = lambda request: build_message_response(
        {"findings": []}, "end_turn", 4000, request.body["max_tokens"]
    )
    reports = [repo.review(path, env=env) for path in ("m0.py", "m1.py")]
    assert 0.1 < sum(report["usage"]["cost_usd"] for report in reports) <= 0.2


def test_consecutive_commits_under_pre_commit_each_have_the_full_cap(repo, model):
    model.script["findings"] = build_message_response({"findings": []}, "end_turn", 4000, 9000)
    for path in ("a.py", "b.py"):
        repo.stage({path: f"NAME = {path!r}\n"})
        assert repo.review("--max-cost", "0.11", path, env=PRE_COMMIT_ENVIRONMENT)["verdict"] == "pass"
        repo.commit()


def test_a_batch_with_slow_checks_stays_in_its_run(monkeypatch):
    with closing(SpendingTracker()) as tracker:
        first_counter = tracker.join_run("repository", "a", time.time())
        tracker.leave_run("repository")
    start_time = time.time()
    monkeypatch.setattr(time, "time", lambda: start_time + 60)
    with closing(SpendingTracker()) as tracker:
        assert tracker.join_run("repository", "b", start_time) == first_counter
