"""`forereview history`, and the linking of reviews to commits."""

import json
import os
import sqlite3
from contextlib import closing

import pytest

from forereview.core.scope import Scope
from forereview.engine.request import prepare_request
from forereview.engine.runner import run_review
from forereview.git.repository import find_repository
from forereview_cache.ledger.writer import get_ledger_path
from tests.support.model import build_error_response, build_raw_finding
from tests.support.repo import Repo
from tests.support.sample_bug import BUGGY_LINE, BUGGY_SOURCE, FIXED_LINE


def get_history(repo, *options):
    return json.loads(repo.run_cli("history", "--format", "json", *options).stdout)


def test_each_attempt_is_counted_once_and_linked_to_the_commit_that_it_became(repo_with_bug, model):
    model.findings.append(build_raw_finding("stats.py", "return math.fabs", severity="low", category="docs"))
    finding_ids = [finding["id"] for finding in repo_with_bug.review()["findings"]]
    repo_with_bug.review()
    repo_with_bug.run_cli("dismiss", finding_ids[1])
    model.findings = []
    repo_with_bug.stage({"stats.py": BUGGY_SOURCE.replace(BUGGY_LINE, FIXED_LINE)})
    repo_with_bug.review()
    commit_id = repo_with_bug.commit(message="Fix\n\nCo-authored-by: Agent <agent@example.com>")
    data = get_history(repo_with_bug)
    rows = [
        (
            review["verdict"],
            review["commit_id"],
            review["author"],
            review["agents"],
            review["branch"],
            review["door"],
        )
        for review in data["reviews"]
    ]
    assert rows == [
        (verdict, commit_id, "Tester", ["Agent"], "main", "hook") for verdict in ("pass", "blocked")
    ]
    assert {finding["id"]: finding["fate"] for finding in data["findings"]} == {
        finding_ids[0]: "fixed",
        finding_ids[1]: "dismissed",
    }
    assert data["totals"]["cost"] == pytest.approx(0.006)
    assert data["totals"]["cached_units"] == 3
    people = get_history(repo_with_bug, "--digest")["people"]
    assert [(person["name"], person["blocked"], person["categories"]) for person in people] == [
        (name, 1, {"correctness": 1}) for name in ("Agent", "Tester")
    ]
    assert "2 reviews: 1 pass, 1 blocked" in repo_with_bug.run_cli("history").stdout
    assert "Agent (co-author): 2 reviews, 1 blocked" in repo_with_bug.run_cli("history", "--digest").stdout
    assert BUGGY_LINE.strip().encode() not in get_ledger_path().read_bytes()


def test_a_retry_after_an_outage_is_the_same_review(repo_with_bug, model):
    model.script["findings"] = build_error_response(401)
    repo_with_bug.review()
    model.script = {}
    repo_with_bug.review()
    assert [review["verdict"] for review in get_history(repo_with_bug)["reviews"]] == ["blocked"]


@pytest.mark.parametrize("corruption", ["junk", "later format"])
def test_an_unreadable_ledger_fails_no_commit_and_is_not_modified(repo, corruption):
    get_ledger_path().parent.mkdir(parents=True)
    if corruption == "junk":
        get_ledger_path().write_bytes(b"junk" * 100)
    else:
        with closing(sqlite3.connect(get_ledger_path())) as connection:
            connection.execute("PRAGMA user_version = 99")
    original_content = get_ledger_path().read_bytes()
    repo.stage({"a.py": "A = 1\n"})
    report = repo.review("--offline")
    assert report["exit"] == 0
    assert "The ledger lacks" in report["notes"][0]
    assert repo.run_cli("history").returncode == 2
    assert get_ledger_path().read_bytes() == original_content


@pytest.fixture
def repo_with_hook(repo):
    assert repo.run_cli("init", "--offline").returncode == 0
    return repo


def commit_with_hook(repo, files, *options):
    if files:
        repo.stage(files)
    repo.run_git("commit", "-q", "-m", "change", *options)
    return repo.run_git("rev-parse", "HEAD")


def list_linked_commits(repo):
    return [review["commit_id"] for review in reversed(get_history(repo)["reviews"])]


def test_a_first_commit_and_commit_all_are_linked(repo_with_hook):
    first = commit_with_hook(repo_with_hook, {"a.py": "A = 1\n"})
    repo_with_hook.write({"a.py": "A = 2\n"})
    second = commit_with_hook(repo_with_hook, {}, "--all")
    assert list_linked_commits(repo_with_hook) == [first, second]


def test_an_amend_inherits_the_reviews_of_the_commit_that_it_replaced(repo_with_hook):
    repo_with_hook.commit({"a.py": "A = 0\n"})
    commit_with_hook(repo_with_hook, {"a.py": "A = 1\n"})
    repo_with_hook.stage({"b.py": "def (\n"})
    assert repo_with_hook.run("git", "commit", "--amend", "-m", "change").returncode
    amended = commit_with_hook(repo_with_hook, {"b.py": "B = 1\n"}, "--amend")
    assert list_linked_commits(repo_with_hook) == [amended] * 3


def test_a_merge_is_linked_and_the_merged_commit_is_not(repo_with_hook):
    repo_with_hook.commit({"a.py": "A = 0\n"})
    repo_with_hook.run_git("switch", "-qc", "side")
    repo_with_hook.commit({"b.py": "B = 1\n"})
    repo_with_hook.run_git("switch", "-q", "main")
    repo_with_hook.run_git("merge", "--no-ff", "--no-commit", "side")
    merge = commit_with_hook(repo_with_hook, {})
    assert list_linked_commits(repo_with_hook) == [merge]


def test_a_commit_in_a_linked_work_tree_is_seen_from_the_main_one(repo_with_hook, tmp_path):
    repo_with_hook.commit({"a.py": "A = 0\n"})
    repo_with_hook.run_git("worktree", "add", "-q", str(tmp_path / "linked"))
    commit_id = commit_with_hook(Repo(tmp_path / "linked"), {"a.py": "A = 1\n"})
    assert list_linked_commits(repo_with_hook) == [commit_id]


def test_an_abandoned_review_is_linked_to_no_older_commit_and_to_no_other_author(repo):
    repo.commit({"a.py": "A = 0\n"})
    repo.commit({"a.py": "A = 1\n"})
    repo.stage({"a.py": "A = 0\n"})
    repo.review("--offline")
    commit_with_hook(repo, {"a.py": "A = 2\n"}, "--author", "Other <other@example.com>")
    assert list_linked_commits(repo) == [""]


def test_a_fix_that_is_undone_opens_the_finding_again(repo_with_bug, model):
    repo_with_bug.review()
    model.findings = []
    for text, status in ((BUGGY_SOURCE.replace(BUGGY_LINE, FIXED_LINE), "fixed"), (BUGGY_SOURCE, "open")):
        repo_with_bug.stage({"stats.py": text})
        repo_with_bug.review()
        assert [finding["fate"] for finding in get_history(repo_with_bug)["findings"]] == [status]


def test_all_files_counts_each_finding_once_and_for_no_author(repo):
    repo.commit(
        {
            f"m{file_index}.py": "".join(f"A{index} = missing{index}\n" for index in range(20))
            for file_index in range(100)
        }
    )
    finding_counts = [len(repo.review("--offline", "--all-files")["findings"]) for _ in range(2)]
    data = get_history(repo)
    assert finding_counts == [2000] * 2
    assert data["totals"]["reviews"] == 1
    assert sum(status_counts["open"] for status_counts in data["rules"].values()) == 2000
    assert get_history(repo, "--digest")["people"] == []


@pytest.mark.parametrize(("since", "exit_code"), [("2 weeks", 0), ("1960-01-01", 0), ("12h", 2), ("5min", 2)])
def test_since_accepts_only_known_units_and_dates(repo, since, exit_code):
    assert repo.run_cli("history", "--since", since).returncode == exit_code


def test_saves_in_the_editor_are_linked_to_a_commit_of_some_of_their_files(repo):
    repo.commit({"a.py": "A = 0\n", "b.py": "B = 0\n"})
    for text in ("A = 1\n", "A = 2\n", "A = 2\n"):
        repo.write({"a.py": text, "b.py": "B = 1\n"})
        run_review(
            prepare_request(
                find_repository(repo.root, os.environ),
                Scope("working-tree"),
                {"offline": True},
                "editor",
                os.environ,
            )
        )
    commit_id = repo.commit({"a.py": "A = 2\n"})
    assert [(review["door"], review["commit_id"]) for review in get_history(repo)["reviews"]] == [
        ("editor", commit_id)
    ] * 2


def test_an_edit_that_leaves_the_bug_is_not_counted_as_a_fix(repo_with_bug, finding_id):
    repo_with_bug.stage({"stats.py": BUGGY_SOURCE.replace(BUGGY_LINE, f"{BUGGY_LINE} + 0")})
    (new_finding,) = repo_with_bug.review()["findings"]
    data = get_history(repo_with_bug)
    assert new_finding["id"] != finding_id
    assert [(finding["id"], finding["fate"]) for finding in data["findings"]] == [(new_finding["id"], "open")]
    assert list(data["rules"]["correctness"].values()) == [0, 0, 0, 1, 0]


def test_a_dash_prints_the_page(repo):
    assert "</html>" in repo.run_cli("history", "--html", "-").stdout
    assert not (repo.root / "-").exists()
