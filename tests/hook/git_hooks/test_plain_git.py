"""Hook files that git runs directly, and what `doctor` reports when they are broken."""

import os
import sys
import time

import pytest

from forereview.git.repository import find_repository
from forereview.git_hooks.diagnosis import diagnose_hook
from forereview.git_hooks.events import PRE_COMMIT
from forereview.git_hooks.installation import Installation
from tests.support.hook_setups import (
    NEW_GIT_PROGRAMS,
    SECRET,
    add_to_path,
    assert_commit_blocked,
    create_setup,
    get_hook_statuses,
    run_commit,
    run_doctor,
    snapshot_files,
    write_executable,
)
from tests.support.repo import Repo

COMMIT_HOOK = ".git/hooks/pre-commit"
PUSH_HOOK = ".git/hooks/pre-push"
PYTHON_HOOK = f"#!{sys.executable}\nprint('existing hook')\n"
REVIEW_COMMAND = f"{sys.executable} -m forereview review"


@pytest.fixture(autouse=True)
def first_commit(repo):
    repo.commit({"a.py": "x = 1\n"})


def prepend_command(repo, path, command):
    repo.write({path: repo.read(path).replace("\n", f"\n{command}\n", 1)})


@pytest.mark.parametrize("hooks_path", [None, "new/hooks"])
def test_uninstall_restores_a_repository_without_hooks(repo, hooks_path):
    if hooks_path:
        repo.run_git("config", "core.hooksPath", hooks_path)
    original_files = snapshot_files(repo)
    repo.run_cli("init")
    repo.run_cli("init", "--message")
    repo.run_cli("uninstall")
    assert snapshot_files(repo) == original_files


def test_uninstall_keeps_earlier_consent_and_later_edits(repo):
    repo.run_git("config", "forereview.consent", "true")
    repo.run_cli("init", "--offline")
    prepend_command(repo, COMMIT_HOOK, "echo mine")
    repo.run_cli("uninstall")
    assert repo.run_git("config", "forereview.consent") == "true"
    assert "mine" in run_commit(repo, {"a.py": SECRET})[1]
    assert repo.run_git("status", "--porcelain") == ""


def test_a_command_appended_to_a_created_hook_runs(repo):
    repo.run_cli("init", "--offline")
    repo.write({COMMIT_HOOK: repo.read(COMMIT_HOOK) + "echo appended command; exit 1\n"})
    assert run_commit(repo, {"a.py": "x = 2\n"}) == (1, "appended command\n")


def test_the_offline_option_switches_both_hooks(repo, model, command_provider, tmp_path):
    repo.run_git("remote", "add", "origin", str(Repo.create(tmp_path / "remote", "--bare").root))
    for index, options in enumerate([["--offline"], [], ["--offline"]]):
        repo.run_cli("init", *options)
        expected_count = len(model.requests) + (0 if options else 2)
        repo.commit({f"pushed{index}.py": f"y = {index}\n"})
        repo.run_git("push", "origin", "main")
        assert run_commit(repo, {f"committed{index}.py": f"z = {index}\n"})[0] == 0
        repo.run_git("push", "--no-verify", "origin", "main")
        assert len(model.requests) == expected_count
        assert repo.run_git("config", "forereview.consent") == ("false" if options else "true")


@pytest.mark.parametrize("setup", ["shell", "tracked"])
def test_the_hook_needs_only_git_on_path(repo, monkeypatch, tmp_path, setup):
    create_setup(setup, repo, monkeypatch)
    hooks_directory = find_repository(repo.root, os.environ).find_hooks_directory()
    write_executable(hooks_directory / "pre-commit", "#!/bin/sh\n")
    repo.run_cli("init", "--offline")
    assert_commit_blocked(repo, env={"PATH": repo.run_git("--exec-path")})


@pytest.mark.parametrize("python_path", [".", f"{os.pathsep}/opt/lib"])
def test_pythonpath_cannot_make_the_hook_import_the_repository(repo, python_path):
    repo.run_cli("init", "--offline")
    repo.commit(dict.fromkeys(["argparse.py", "sitecustomize.py"], "open('imported', 'w')\n"))
    non_utf8_locale = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    assert_commit_blocked(repo, env={"PYTHONPATH": python_path, **non_utf8_locale})
    assert not (repo.root / "imported").exists()


@pytest.mark.parametrize("mode", [0o755, 0o644])
def test_a_hook_in_another_language_runs_only_if_it_did_before(repo, mode):
    write_executable(repo.root / COMMIT_HOOK, PYTHON_HOOK)
    (repo.root / COMMIT_HOOK).chmod(mode)
    original_files = snapshot_files(repo)
    repo.run_cli("init", "--offline")
    exit_code, output = run_commit(repo, {"a.py": SECRET})
    assert exit_code == 1
    assert ("existing hook" in output) == (mode == 0o755)
    repo.run_git("checkout", "HEAD", "--", "a.py")
    repo.run_cli("uninstall")
    assert snapshot_files(repo) == original_files


@pytest.mark.parametrize("has_config_hooks", [False, True])
def test_a_tracked_hook_in_another_language_needs_config_hooks(repo, monkeypatch, has_config_hooks):
    if has_config_hooks:
        add_to_path(monkeypatch, NEW_GIT_PROGRAMS)
    elif repo.run_git("version").split()[2] >= "2.54":
        pytest.skip("the default git has config hooks")
    for name in ("pre-commit", "pre-push"):
        write_executable(repo.root / ".githooks" / name, PYTHON_HOOK)
    repo.run_git("config", "core.hooksPath", ".githooks")
    original_files = snapshot_files(repo)
    result = repo.run_cli("init", "--offline")
    if has_config_hooks:
        assert_commit_blocked(repo)
        assert get_hook_statuses(repo) == ["ok", "ok"]
        repo.run_cli("uninstall")
    else:
        assert result.returncode == 2
        assert "git 2.54" in result.stderr
    assert snapshot_files(repo) == original_files


def test_a_global_hooks_directory_reviews_only_the_clones_that_ran_init(repo, model, monkeypatch, tmp_path):
    create_setup("global", repo, monkeypatch)
    other_clone = repo.clone(tmp_path / "clone")
    repo.run_cli("init")
    assert run_commit(other_clone, {"b.py": SECRET})[0] == 0
    assert model.requests == []
    other_clone.run_cli("init", "--offline")
    repo.run_cli("uninstall")
    assert_commit_blocked(other_clone)


def test_a_commit_that_a_hook_makes_in_another_repository_is_reviewed(repo, tmp_path):
    other_clone = repo.clone(tmp_path / "clone")
    other_clone.run_cli("init", "--offline")
    other_clone.stage({"a.py": SECRET})
    write_executable(repo.root / COMMIT_HOOK, "#!/bin/sh\ngit -C ../clone commit -m nested\n")
    repo.write({".pre-commit-config.yaml": "repos: [{repo: URL, hooks: [{id: forereview}, {id: other}]}]\n"})
    repo.run_cli("init", "--offline")
    assert "critical[secrets]" in run_commit(repo)[1]


def test_the_skip_variable_skips_the_review(repo):
    repo.run_cli("init", "--offline")
    assert run_commit(repo, {"a.py": SECRET}, env={"SKIP": "black,forereview"})[0] == 0


def test_an_existing_call_with_its_own_options_still_runs(repo):
    write_executable(repo.root / COMMIT_HOOK, f"#!/bin/sh\n{REVIEW_COMMAND} --format json\n")
    repo.run_cli("init", "--offline")
    assert '"verdict"' in run_commit(repo, {"a.py": "x = 2\n"})[1]


@pytest.mark.parametrize(
    ("path", "command", "expected_statuses"),
    [
        (COMMIT_HOOK, "exit 0", ["PROBLEM", "ok"]),
        (COMMIT_HOOK, "exec true", ["PROBLEM", "ok"]),
        (PUSH_HOOK, "cat >/dev/null", ["ok", "PROBLEM"]),
        (PUSH_HOOK, "read first_ref", ["ok", "PROBLEM"]),
    ],
)
def test_doctor_reports_a_bypassed_hook_and_init_repairs_it(repo, path, command, expected_statuses):
    repo.run_cli("init", "--offline")
    prepend_command(repo, path, command)
    assert get_hook_statuses(repo) == expected_statuses
    repo.run_cli("init", "--offline")
    assert get_hook_statuses(repo) == ["ok", "ok"]
    assert command in repo.read(path).splitlines()


def test_doctor_reports_a_hook_that_git_ignores(repo):
    repo.run_cli("init", "--offline")
    (repo.root / COMMIT_HOOK).chmod(0o644)
    assert "not executable" in run_doctor(repo)[0]
    repo.run_cli("init", "--offline")
    assert get_hook_statuses(repo) == ["ok", "ok"]
    repo.run_git("config", "core.hooksPath", "other")
    assert get_hook_statuses(repo) == ["PROBLEM", "PROBLEM"]


@pytest.mark.parametrize("line", [f"{REVIEW_COMMAND} || true", f"# {REVIEW_COMMAND}"])
def test_doctor_reports_a_call_that_cannot_block(repo, line):
    write_executable(repo.root / COMMIT_HOOK, f"#!/bin/sh\n{line}\n")
    assert get_hook_statuses(repo)[0] == "PROBLEM"


def test_doctor_keeps_hook_commands_out_of_the_users_repository(repo):
    write_executable(repo.root / COMMIT_HOOK, f"#!/bin/sh\ngit stash -u; echo > a.py\n{REVIEW_COMMAND}\n")
    repo.write({"a.py": "x = 2\n"})
    assert get_hook_statuses(repo)[0] == "ok"
    assert repo.read("a.py") == "x = 2\n"
    assert repo.run_git("stash", "list") == ""


@pytest.mark.parametrize(
    ("line", "expected_status"),
    [("test -f a.py || exit; forereview", "warning"), ("/gone/forereview", "PROBLEM")],
)
def test_doctor_distinguishes_a_failing_command_from_a_missing_forereview(repo, line, expected_status):
    write_executable(repo.root / COMMIT_HOOK, f"#!/bin/sh\n{line}\n")
    assert get_hook_statuses(repo)[0] == expected_status


def test_doctor_stops_a_hook_that_hangs(repo, monkeypatch):
    monkeypatch.setattr("forereview.git_hooks.probe.PROBE_TIMEOUT_SECONDS", 0.3)
    write_executable(repo.root / COMMIT_HOOK, f"#!/bin/sh\nsleep 60\n{REVIEW_COMMAND}\n")
    start_time = time.monotonic()
    diagnosis = diagnose_hook(Installation(find_repository(repo.root, os.environ)), PRE_COMMIT)
    assert "did not start within" in diagnosis.message
    assert time.monotonic() - start_time < 30


def test_a_review_triggers_no_config_hook(repo, home, monkeypatch):
    add_to_path(monkeypatch, NEW_GIT_PROGRAMS)
    repo.run_git("config", "hook.log.event", "post-index-change")
    repo.run_git("config", "hook.log.command", 'echo >> "$HOME/index.log"')
    repo.write({"a.py": SECRET})
    assert repo.review("--working-tree", "--offline")["verdict"] == "blocked"
    assert not (home / "index.log").exists()
    repo.run_git("add", "a.py")
    assert (home / "index.log").exists()
