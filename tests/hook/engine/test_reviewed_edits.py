"""A push sends only the edits that no review of a commit has passed."""

import pytest

from tests.support.model import build_error_response
from tests.support.sample_bug import BUG_FINDING, BUGGY_LINE, BUGGY_SOURCE, ORIGINAL_SOURCE

FIRST_EDIT = ORIGINAL_SOURCE.replace("return 0", "return 0.0")
SECOND_EDIT = FIRST_EDIT.replace("sum(values)", "math.fsum(values)")


@pytest.fixture
def published_repo(repo, model):
    repo.run_git("update-ref", "refs/remotes/origin/main", repo.commit({"stats.py": ORIGINAL_SOURCE}))
    model.findings = [BUG_FINDING]
    return repo


def review_and_commit(repo, files):
    repo.stage(files)
    report = repo.review()
    repo.commit()
    return report


def review_push(repo):
    local_commit = repo.run_git("rev-parse", "HEAD")
    remote_commit = repo.run_git("rev-parse", "origin/main")
    update = f"main {local_commit} refs/heads/main {remote_commit}\n"
    return repo.review("--push", "origin", stdin=update)


@pytest.mark.parametrize("is_squashed", [False, True])
def test_edits_that_were_reviewed_at_commit_cost_no_request(published_repo, is_squashed):
    review_and_commit(published_repo, {"stats.py": FIRST_EDIT, "new.py": "x = 1\n"})
    review_and_commit(published_repo, {"stats.py": SECOND_EDIT, "new.py": "x = 2\n"})
    if is_squashed:
        published_repo.run_git("reset", "--soft", "origin/main")
        published_repo.commit()
    report = review_push(published_repo)
    assert report["verdict"] == "pass"
    assert (report["usage"]["requests"], report["usage"]["cached_units"]) == (0, 2)


def test_only_the_file_that_bypassed_the_hook_is_sent(published_repo, model):
    published_repo.commit({"stats.py": BUGGY_SOURCE})
    review_and_commit(published_repo, {"new.py": "x = 1\n"})
    model.requests.clear()
    assert review_push(published_repo)["exit"] == 1
    assert {path for request in model.get_requests() for path, _ in request.units} == {"stats.py"}


def test_a_commit_that_was_blocked_blocks_the_push_until_it_is_fixed(published_repo):
    assert review_and_commit(published_repo, {"stats.py": BUGGY_SOURCE})["exit"] == 1
    report = review_push(published_repo)
    assert (report["exit"], report["usage"]["requests"]) == (1, 0)
    published_repo.commit(
        {"stats.py": BUGGY_SOURCE.replace(BUGGY_LINE, "    return total / max(len(values), 1)")}
    )
    assert review_push(published_repo)["exit"] == 0


def test_a_commit_whose_review_was_incomplete_is_reviewed_at_the_push(published_repo, model):
    model.script["findings"] = build_error_response(401)
    assert review_and_commit(published_repo, {"stats.py": BUGGY_SOURCE})["verdict"] == "incomplete"
    model.script.clear()
    assert review_push(published_repo)["exit"] == 1


def test_a_restored_finding_blocks_the_push(published_repo):
    published_repo.stage({"stats.py": BUGGY_SOURCE})
    finding_id = published_repo.review()["findings"][0]["id"]
    published_repo.run_cli("dismiss", finding_id)
    assert review_and_commit(published_repo, {"stats.py": BUGGY_SOURCE})["exit"] == 0
    assert review_push(published_repo)["exit"] == 0
    published_repo.run_cli("restore", finding_id)
    assert review_push(published_repo)["exit"] == 1
