"""git-lfs does not replace a pre-push hook, so one that `init` created must upload the LFS objects."""

import os

import pytest

from tests.support.hook_setups import SECRET, write_executable
from tests.support.repo import Repo


@pytest.fixture(autouse=True)
def lfs_log(repo, monkeypatch, tmp_path):
    """Put a git-lfs on PATH that logs its arguments and stdin, and return the log file."""
    log_file = tmp_path / "lfs.log"
    script = f'#!/bin/sh\n{{ echo "$@"; cat; }} >> "{log_file}"\nexit "${{LFS_EXIT_CODE:-0}}"\n'
    write_executable(tmp_path / "programs/git-lfs", script)
    monkeypatch.setenv("PATH", str(tmp_path / "programs"), prepend=os.pathsep)
    repo.commit({"a.py": "x = 1\n"})
    repo.run_git("remote", "add", "origin", str(Repo.create(tmp_path / "remote", "--bare").root))
    return log_file


def enable_lfs(repo):
    """Set the key that git-lfs sets on its first use in a repository."""
    repo.run_git("config", "lfs.repositoryformatversion", "0")


@pytest.mark.parametrize("hooks_path", [None, ".githooks"])
def test_lfs_objects_are_uploaded_if_lfs_is_adopted_after_init(repo, lfs_log, tmp_path, hooks_path):
    if hooks_path:
        repo.run_git("config", "core.hooksPath", hooks_path)
    repo.run_cli("init", "--offline")
    repo.run_git("push", "origin", "main")
    assert not lfs_log.exists()

    enable_lfs(repo)
    repo.run_git("push", "origin", "main:first", "main:second")
    arguments, *ref_lines = lfs_log.read_text().splitlines()
    assert arguments == f"pre-push origin {tmp_path / 'remote'}"
    assert [line.split()[2] for line in ref_lines] == ["refs/heads/first", "refs/heads/second"]


def test_a_global_hook_uploads_for_a_clone_without_init(repo, lfs_log, tmp_path):
    repo.run_git("config", "--global", "core.hooksPath", "~/hooks")
    repo.run_cli("init", "--offline")
    clone = repo.clone(tmp_path / "clone")
    enable_lfs(clone)
    clone.run_git("push", "origin", "main:topic")
    assert "refs/heads/topic" in lfs_log.read_text()


def test_a_failed_upload_stops_the_push(repo):
    repo.run_cli("init", "--offline")
    enable_lfs(repo)
    assert repo.run("git", "push", "origin", "main", env={"LFS_EXIT_CODE": "2"}).returncode == 1


def test_a_blocked_push_uploads_nothing(repo, lfs_log):
    repo.run_cli("init", "--offline")
    enable_lfs(repo)
    repo.commit({"a.py": SECRET})
    assert repo.run("git", "push", "origin", "main").returncode == 1
    assert not lfs_log.exists()
