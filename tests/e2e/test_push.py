"""The pre-push review, under a real `git push`."""

import re
import shlex
import sys
from pathlib import Path

import pytest

from tests.support.repo import Repo
from tests.support.tokens import generate_github_token

SECRET = f'x = "{generate_github_token()}"\n'
CLEAN = "x = 1\n"
OFFLINE_HOOK = 'review --push --offline -- "$@"'


def install_hook(repo, arguments=OFFLINE_HOOK, prefix=""):
    python = shlex.quote(Path(sys.executable).as_posix())
    repo.write({".git/hooks/pre-push": f"#!/bin/sh\n{prefix}{python} -P -m forereview {arguments}\n"})
    (repo.root / ".git/hooks/pre-push").chmod(0o755)


def add_remote(repo, name):
    remote = Repo.create(repo.root.with_name(name), "--bare")
    repo.run_git("remote", "add", name, str(remote.root))
    return remote


def run_push(repo, *arguments):
    process = repo.run("git", "push", *(arguments or ("origin", "main")))
    return process.returncode, process.stdout + process.stderr


@pytest.fixture
def pushed_repo(repo):
    """A repository whose first commit is on `origin`, with the offline hook."""
    add_remote(repo, "origin")
    repo.commit({"a.py": CLEAN})
    repo.run_git("push", "origin", "main")
    install_hook(repo)
    return repo


def test_a_secret_that_a_later_commit_removes_blocks_until_it_is_accepted(pushed_repo):
    leaking_commit = pushed_repo.commit({"a.py": SECRET})
    pushed_repo.commit({"a.py": CLEAN})
    exit_code, output = run_push(pushed_repo)
    assert exit_code == 1
    assert f"in commit {leaking_commit[:10]}" in output
    assert generate_github_token() not in output

    pushed_repo.run_cli("accept", *list_blocking_ids(output))
    assert run_push(pushed_repo)[0] == 0


def test_a_first_push_is_reviewed_from_git_objects(repo):
    add_remote(repo, "origin")
    install_hook(repo)
    repo.commit({"a.py": SECRET})
    assert run_push(repo)[0] == 1
    repo.write({"a.py": CLEAN})
    exit_code, output = run_push(repo)
    assert exit_code == 1
    assert "fixed" not in output


@pytest.mark.parametrize("refs", [["main", "topic"], ["--all"], ["topic:main"], ["--tags"]])
def test_every_pushed_ref_is_reviewed(pushed_repo, refs):
    pushed_repo.run_git("checkout", "-qb", "topic")
    pushed_repo.commit({"b.py": SECRET})
    pushed_repo.run_git("tag", "-am", "release", "v1")
    pushed_repo.run_git("checkout", "-q", "main")
    pushed_repo.commit({"c.py": CLEAN})
    exit_code, output = run_push(pushed_repo, "origin", *refs)
    assert exit_code == 1
    assert output.count("b.py:1:") == 1


@pytest.mark.parametrize(
    ("arguments", "prefix"),
    [("review --offline", ""), ('review --offline "$@"', ""), ("--offline", "cat >/dev/null\n")],
    ids=["no arguments", "git's arguments", "consumed input"],
)
def test_a_plain_review_in_a_pre_push_hook_reviews_the_push(pushed_repo, arguments, prefix):
    install_hook(pushed_repo, arguments, prefix)
    pushed_repo.commit({"b.py": CLEAN})
    assert run_push(pushed_repo)[0] == 0
    pushed_repo.commit({"b.py": SECRET})
    assert "b.py:1:" in run_push(pushed_repo)[1]


def merge_pushed_secrets(repo):
    """Push a secret on each of `main` and `topic` to `origin`, then merge `topic` locally."""
    repo.run_git("checkout", "-qb", "topic")
    repo.commit({"topic.py": SECRET})
    repo.run_git("checkout", "-q", "main")
    repo.commit({"main.py": f'y = "{generate_github_token(1)}"\n'})
    repo.run_git("push", "--no-verify", "origin", "main", "topic")
    repo.run_git("merge", "-q", "--no-edit", "topic")


def test_commits_that_the_remote_has_are_not_reviewed_again(pushed_repo):
    merge_pushed_secrets(pushed_repo)
    pushed_repo.commit({"b.py": CLEAN})
    exit_code, output = run_push(pushed_repo, "origin", "main", "topic:copy")
    assert exit_code == 0
    assert "1 file checked" in output
    assert run_push(pushed_repo, "origin", ":copy")[0] == 0


def test_a_second_remote_gets_no_secret_that_it_lacks(pushed_repo):
    pushed_repo.commit({"a.py": SECRET, "broken.json": "{"})
    pushed_repo.run_git("push", "--no-verify", "origin", "main")
    pushed_repo.commit({"a.py": SECRET + CLEAN})
    add_remote(pushed_repo, "public")
    exit_code, output = run_push(pushed_repo, "public", "main")
    assert exit_code == 1
    assert "a remote that does not have it" in " ".join(output.split())
    assert "broken.json" not in output


def test_a_fork_that_was_never_fetched_is_asked_what_it_has(pushed_repo):
    pushed_repo.commit({"a.py": SECRET})
    pushed_repo.run_git("push", "--no-verify", "origin", "main")
    fork = add_remote(pushed_repo, "fork")
    fork.run_git("fetch", "-q", str(pushed_repo.root), "main:main")
    pushed_repo.commit({"b.py": CLEAN})
    assert run_push(pushed_repo, "fork", "main:topic")[0] == 0


def test_a_secret_that_a_merge_adds_and_a_later_commit_removes_blocks(pushed_repo):
    pushed_repo.run_git("checkout", "-qb", "topic")
    pushed_repo.commit({"b.py": CLEAN})
    pushed_repo.run_git("checkout", "-q", "main")
    pushed_repo.run_git("merge", "-q", "--no-ff", "--no-commit", "topic")
    merge_commit = pushed_repo.commit({"a.py": SECRET})
    pushed_repo.run_git("mv", "a.py", "renamed.py")
    pushed_repo.commit()
    pushed_repo.commit({"renamed.py": None})
    output = run_push(pushed_repo)[1]
    assert re.findall(r"GitHub token, in commit (\w+)", output) == [merge_commit[:10]]


def test_a_range_scans_every_commit(pushed_repo):
    pushed_repo.commit({"a.py": SECRET})
    pushed_repo.commit({"a.py": CLEAN})
    for command in ("review", "ci"):
        assert pushed_repo.run_cli(command, "--offline", "--base", "origin/main").returncode == 1


def test_a_rewritten_history_is_not_answered_from_the_cache(pushed_repo):
    pushed_repo.commit({"b.py": CLEAN})
    assert pushed_repo.review("--offline", "--base", "origin/main")["exit"] == 0
    pushed_repo.commit({"a.py": SECRET})
    pushed_repo.commit({"a.py": CLEAN})
    assert pushed_repo.review("--offline", "--base", "origin/main")["exit"] == 1


def test_pre_commits_variables_for_a_root_commit_select_the_pushed_branch(repo):
    repo.commit({"a.py": SECRET})
    repo.write({"a.py": CLEAN})
    variables = {"PRE_COMMIT_REMOTE_NAME": "origin", "PRE_COMMIT_LOCAL_BRANCH": "refs/heads/main"}
    report = repo.review("--offline", "--", "a.py", env={"PRE_COMMIT": "1", **variables})
    assert (report["scope"], report["exit"]) == ("push", 1)


def test_malformed_push_input_is_an_error(pushed_repo):
    process = pushed_repo.run_cli("review", "--push", stdin="main\n")
    assert process.returncode == 2
    assert "Line 1" in process.stderr


def list_blocking_ids(output):
    return re.findall(r"\((\w+), blocks", output)


@pytest.mark.parametrize("url_option", [[], ["--push"]])
def test_tracking_refs_of_another_url_do_not_hide_a_secret(pushed_repo, url_option):
    public = Repo.create(pushed_repo.root.with_name("public"), "--bare")
    if url_option:
        public.run_git("fetch", "-q", str(pushed_repo.root), "main:main")
    pushed_repo.commit({"a.py": SECRET})
    pushed_repo.run_git("push", "--no-verify", "origin", "main")
    pushed_repo.run_git("remote", "set-url", *url_option, "origin", str(public.root))
    assert "a.py:1:" in run_push(pushed_repo)[1]


def test_recreating_a_branch_does_not_scan_the_published_history(pushed_repo):
    pushed_repo.commit({"a.py": SECRET})
    pushed_repo.run_git("push", "--no-verify", "origin", "main", "main:topic")
    origin = Repo(pushed_repo.root.with_name("origin"))
    origin.run_git("branch", "-D", "topic")
    origin.run_git(
        "update-ref", "refs/heads/main", origin.run_git("commit-tree", "-pmain", "-mnext", "main^{tree}")
    )
    pushed_repo.commit({"b.py": CLEAN})
    assert run_push(pushed_repo, "origin", "main:topic")[0] == 0


def test_a_push_by_url_reviews_only_what_the_destination_lacks(pushed_repo):
    pushed_repo.commit({"a.py": SECRET})
    pushed_repo.run_git("push", "--no-verify", "origin", "main")
    pushed_repo.run_git("remote", "remove", "origin")
    pushed_repo.commit({"b.py": CLEAN})
    exit_code, output = run_push(pushed_repo, str(pushed_repo.root.with_name("origin")), "main:topic")
    assert exit_code == 0
    assert "1 file checked" in output


def test_a_graft_does_not_hide_a_pushed_commit(pushed_repo):
    pushed_repo.commit({"a.py": SECRET})
    pushed_repo.commit({"a.py": CLEAN})
    pushed_repo.run_git("replace", "--graft", "HEAD", "origin/main")
    assert "a.py:1:" in run_push(pushed_repo)[1]


def test_a_second_remote_gets_no_secret_from_either_parent_of_a_merge(pushed_repo):
    add_remote(pushed_repo, "public")
    pushed_repo.run_git("push", "--no-verify", "public", "main")
    merge_pushed_secrets(pushed_repo)
    output = run_push(pushed_repo, "public", "main")[1]
    assert sorted(re.findall(r"(\w+\.py):1:", output)) == ["main.py", "topic.py"]


def test_a_secret_in_a_commit_message_blocks_until_it_is_dismissed(pushed_repo):
    pushed_repo.commit({".forereview/config.toml": 'include = ["*.py"]\n'})
    commit = pushed_repo.commit({"b.py": CLEAN}, f"Add b\n\nTested with {generate_github_token()}")
    exit_code, output = run_push(pushed_repo)
    assert exit_code == 1
    assert f"in the message of commit {commit[:10]}" in output
    assert generate_github_token() not in output
    assert pushed_repo.review("--offline", "--base", "origin/main")["exit"] == 1

    assert pushed_repo.run_cli("dismiss", *list_blocking_ids(output)).returncode == 0
    assert run_push(pushed_repo)[0] == 0
    pushed_repo.commit({"c.py": CLEAN}, f"Add c\n\nTested with {generate_github_token(1)}")
    assert run_push(pushed_repo)[0] == 1


def test_a_secret_in_the_message_of_a_tag_on_a_published_commit_blocks(pushed_repo):
    pushed_repo.run_git("tag", "-am", "Release", "v1")
    assert run_push(pushed_repo, "origin", "v1")[0] == 0
    pushed_repo.run_git("tag", "-am", f"Release\n\n{SECRET}", "v2")
    output = run_push(pushed_repo, "origin", "v2")[1]
    assert "TAG_EDITMSG:3:" in output
    assert generate_github_token() not in output
    pushed_repo.run_cli("accept", *list_blocking_ids(output))
    assert run_push(pushed_repo, "origin", "v2")[0] == 0


@pytest.mark.parametrize("target", ["HEAD:a.py", "HEAD^{tree}"])
def test_a_tagged_blob_or_tree_is_scanned(pushed_repo, target):
    pushed_repo.commit({"a.py": SECRET})
    pushed_repo.run_git("tag", "-am", "Data", "data", target)
    assert len(list_blocking_ids(run_push(pushed_repo, "origin", "data")[1])) == 1


def test_notes_are_scanned_and_not_sent(pushed_repo, model):
    install_hook(pushed_repo, 'review --push -- "$@"')
    pushed_repo.run_git("notes", "add", "-m", "Benchmarked")
    assert run_push(pushed_repo, "origin", "refs/notes/commits")[0] == 0
    pushed_repo.run_git("notes", "append", "-m", SECRET)
    assert list_blocking_ids(run_push(pushed_repo, "origin", "refs/notes/commits")[1])
    assert model.requests == []


def test_a_staged_file_does_not_replace_a_push_whose_input_was_consumed(pushed_repo):
    install_hook(pushed_repo, "--offline", "cat >/dev/null\n")
    pushed_repo.commit({"b.py": SECRET})
    pushed_repo.stage({"c.py": CLEAN})
    assert "b.py:1:" in run_push(pushed_repo)[1]


def test_a_git_alias_with_empty_input_reviews_the_staged_change(repo, model):
    repo.commit({"a.py": CLEAN})
    repo.run_git("config", "alias.check", f"!{shlex.quote(Path(sys.executable).as_posix())} -P -m forereview")
    assert "Nothing is staged" in repo.run_git("check")
    assert model.requests == []

    add_remote(repo, "origin")
    repo.run_git("push", "origin", "main")
    repo.stage({"b.py": SECRET})
    assert "b.py:1:" in repo.run("git", "check", "--offline").stdout


def test_stacked_branches_review_each_change_once(pushed_repo):
    for name in ("third", "second", "first"):
        pushed_repo.run_git("branch", name, pushed_repo.commit({f"{name}.py": CLEAN}))
    assert "pass. 3 files checked" in run_push(pushed_repo, "origin", "--all")[1]


def test_an_error_that_only_one_of_two_branches_fixes_blocks(pushed_repo):
    fork_point = pushed_repo.commit({"data.json": "{"})
    for fixed_branch, broken_branch in (("a", "b"), ("b", "a")):
        pushed_repo.run_git("checkout", "-qB", fixed_branch, fork_point)
        pushed_repo.commit({"data.json": "{}"})
        pushed_repo.run_git("checkout", "-qB", broken_branch, fork_point)
        pushed_repo.commit({"b.py": CLEAN})
        assert "data.json:1:" in run_push(pushed_repo, "origin", "a", "b")[1]


def test_a_range_that_a_shallow_clone_truncates_is_an_error(pushed_repo, tmp_path):
    pushed_repo.run_git("checkout", "-qb", "topic")
    pushed_repo.commit({"a.py": SECRET})
    pushed_repo.commit({"a.py": CLEAN})
    pushed_repo.run_git("checkout", "-q", "main")
    pushed_repo.commit({"b.py": CLEAN})
    pushed_repo.run_git("checkout", "-q", "topic")
    pushed_repo.run_git("merge", "-q", "--no-edit", "main")
    clone = pushed_repo.clone(tmp_path / "clone", "--depth=2", "--no-single-branch")
    process = clone.run_cli("review", "--offline", "--base", "origin/main")
    assert process.returncode == 2
    assert "git fetch --unshallow" in process.stderr
