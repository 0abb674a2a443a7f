"""`init`, `doctor` and `uninstall` under each real hook manager."""

import json
import sys

import pytest

from tests.support.hook_setups import (
    NEW_GIT_PROGRAMS,
    SECRET,
    SETUPS,
    add_to_path,
    assert_commit_blocked,
    create_setup,
    get_hook_statuses,
    run_checked,
    run_commit,
    run_doctor,
    snapshot_files,
)
from tests.support.repo import Repo

MANAGERS = ["pre-commit", "prek", "husky", "lefthook"]


def run_init(repo, *options):
    result = repo.run_cli("init", *options)
    assert result.returncode == 0, result.stderr
    return result.stdout


def assert_formatter_output_blocked(repo, home):
    (home / "formatted.py").write_text(SECRET)
    exit_code, output = run_commit(repo, {"a.py": "x = 2\n"})
    assert exit_code == 1, output
    assert output.count("critical[secrets]") == 1, output
    (home / "formatted.py").unlink()
    repo.run_git("checkout", "HEAD", "--", "a.py")


def assert_second_ref_blocked(repo):
    repo.run_git("branch", "--force", "clean")
    repo.run_git("checkout", "-q", "-B", "leak")
    repo.commit({"key.py": SECRET})
    repo.run_git("checkout", "-q", "main")
    result = repo.run("git", "push", "origin", "clean", "leak")
    assert result.returncode == 1
    assert (result.stdout + result.stderr).count("critical[secrets]") == 1, result.stdout + result.stderr


@pytest.mark.parametrize("setup", SETUPS)
def test_commits_and_pushes_are_reviewed_and_existing_hooks_still_run(repo, home, monkeypatch, setup):
    create_setup(setup, repo, monkeypatch)
    run_init(repo, "--offline")
    assert_formatter_output_blocked(repo, home)
    exit_code, output = run_commit(repo, {"a.py": "x = 3\n"})
    assert (exit_code, "warning" in output) == (0, False), output
    assert (home / "format.log").read_text() == "format\n" * 2

    repo.run_git("push", "origin", "main", "main:other")
    pushed_refs = [line.split()[2] for line in (home / "push.log").read_text().splitlines()]
    assert pushed_refs == ["refs/heads/main", "refs/heads/other"]
    assert_second_ref_blocked(repo)


@pytest.mark.parametrize("setup", SETUPS)
def test_init_is_idempotent_and_uninstall_restores_every_byte(repo, monkeypatch, setup):
    create_setup(setup, repo, monkeypatch)
    original_files = snapshot_files(repo)
    run_init(repo)
    run_init(repo, "--message")
    assert repo.run_git("config", "forereview.consent") == "true"
    installed_files = snapshot_files(repo)
    assert "already installed" in run_init(repo)
    assert snapshot_files(repo) == installed_files
    assert repo.run_cli("uninstall").returncode == 0
    assert snapshot_files(repo) == original_files


@pytest.mark.parametrize("setup", SETUPS)
def test_doctor_reports_the_hooks_and_has_no_side_effect(repo, home, model, monkeypatch, setup):
    create_setup(setup, repo, monkeypatch)
    assert get_hook_statuses(repo) == ["PROBLEM", "warning"]
    run_init(repo)
    repo.stage({"a.py": "x = 2\n"})
    repo.write({"a.py": "x = 3\n"})
    state = (snapshot_files(repo), repo.run_git("ls-files", "--stage"), repo.run_git("for-each-ref"))
    assert get_hook_statuses(repo) == ["ok", "ok"]
    assert (snapshot_files(repo), repo.run_git("ls-files", "--stage"), repo.run_git("for-each-ref")) == state
    assert list(home.glob("*.log")) == []
    assert model.requests == []


@pytest.mark.parametrize("setup", MANAGERS)
def test_the_hooks_survive_a_reinstall(repo, home, monkeypatch, setup):
    install_command = create_setup(setup, repo, monkeypatch)
    original_files = snapshot_files(repo)
    run_init(repo, "--offline")
    installed_files = snapshot_files(repo)
    run_checked(repo, *install_command)
    assert get_hook_statuses(repo) == ["ok", "ok"]
    assert not (home / "format.log").exists()
    assert_formatter_output_blocked(repo, home)
    assert snapshot_files(repo) == installed_files
    run_checked(repo, *install_command)
    assert_second_ref_blocked(repo)
    repo.run_cli("uninstall")
    assert snapshot_files(repo) == original_files


@pytest.mark.parametrize("setup", MANAGERS)
def test_init_works_before_the_manager_is_installed(repo, home, monkeypatch, setup):
    install_command = create_setup(setup, repo, monkeypatch, install=False)
    run_init(repo, "--offline")
    assert_commit_blocked(repo)
    run_checked(repo, *install_command)
    assert_formatter_output_blocked(repo, home)
    assert_second_ref_blocked(repo)
    repo.run_cli("uninstall")
    assert run_commit(repo, {"a.py": SECRET})[0] == 0


@pytest.mark.parametrize("setup", ["tracked", *MANAGERS])
def test_a_teammate_without_init_commits_and_sends_nothing(repo, model, monkeypatch, tmp_path, setup):
    install_command = create_setup(setup, repo, monkeypatch)
    run_init(repo)
    repo.run_git("add", "--all")
    assert bool(repo.run_git("status", "--porcelain")) is (setup in ("tracked", "husky"))
    repo.commit()
    assert repo.run("git", "grep", "-F", "-e", sys.prefix, "-e", str(tmp_path)).stdout == ""
    clone = repo.clone(tmp_path / "clone")
    run_checked(clone, *install_command)
    assert run_commit(clone, {"b.py": SECRET})[0] == 0
    clone.run_git("push", "origin", "main:topic")
    assert model.requests == []

    run_init(clone, "--offline")
    assert_commit_blocked(clone)
    clone.run_cli("uninstall")
    assert clone.run_git("status", "--porcelain") == ""


@pytest.mark.parametrize(("setup", "variable"), [("husky", "HUSKY"), ("lefthook", "LEFTHOOK")])
def test_doctor_reports_a_disabled_manager(repo, monkeypatch, setup, variable):
    create_setup(setup, repo, monkeypatch)
    run_init(repo, "--offline")
    monkeypatch.setenv(variable, "0")
    assert [f"{variable}=0 is set" in line for line in run_doctor(repo)] == [True, True]
    assert run_commit(repo, {"a.py": SECRET})[0] == 0


@pytest.mark.parametrize("checkout", ["older branch", "linked work tree"])
def test_a_config_hook_reviews_where_husky_runs_no_block(repo, monkeypatch, tmp_path, checkout):
    add_to_path(monkeypatch, NEW_GIT_PROGRAMS)
    create_setup("husky", repo, monkeypatch)
    original_files = snapshot_files(repo)
    run_init(repo, "--offline")
    assert run_commit(repo, {"a.py": "x = 2\n"})[1].count("forereview: pass") == 1
    repo.run_git("reset", "--hard", "HEAD^")
    work_tree = repo
    if checkout == "linked work tree":
        repo.run_git("checkout", "--detach")
        repo.run_git("worktree", "add", str(tmp_path / "linked"), "main")
        work_tree = Repo(tmp_path / "linked")
    assert get_hook_statuses(work_tree) == ["ok", "ok"]
    assert_commit_blocked(work_tree)
    assert_second_ref_blocked(work_tree)
    assert run_commit(work_tree, {"a.py": SECRET}, env={"HUSKY": "0"})[0] == 0
    work_tree.run_git("reset", "--hard", "HEAD^")
    repo.run_cli("uninstall")
    assert snapshot_files(repo) == original_files


def test_doctor_reports_a_work_tree_without_husky(repo, monkeypatch, tmp_path):
    if repo.run_git("version").split()[2] >= "2.54":
        pytest.skip("the default git has config hooks")
    create_setup("husky", repo, monkeypatch)
    repo.run_git("worktree", "add", str(tmp_path / "linked"))
    linked = Repo(tmp_path / "linked")
    assert "npx husky" in run_init(linked, "--offline")
    assert "npx husky" in run_doctor(linked)[0]


def test_husky_init_is_followed_by_a_working_hook(repo, monkeypatch):
    [husky] = create_setup("husky", repo, monkeypatch, install=False)
    repo.write({"package.json": '{"scripts": {"test": "true"}}', ".husky/pre-push": None})
    run_checked(repo, husky, "init")
    run_init(repo, "--offline")
    assert_commit_blocked(repo)
    assert_second_ref_blocked(repo)


def test_a_failing_command_in_a_husky_script_still_stops_the_commit(repo, monkeypatch):
    create_setup("husky", repo, monkeypatch)
    repo.write({".husky/pre-commit": "false\ntrue\n"})
    run_init(repo, "--offline")
    assert run_commit(repo)[0] == 1


@pytest.mark.parametrize("setup", ["pre-commit", "prek"])
def test_doctor_reports_a_forced_reinstall(repo, monkeypatch, setup):
    install_command = create_setup(setup, repo, monkeypatch)
    run_init(repo, "--offline")
    run_checked(repo, *install_command, "-f")
    assert get_hook_statuses(repo) == ["PROBLEM", "PROBLEM"]
    run_init(repo, "--offline")
    assert get_hook_statuses(repo) == ["ok", "ok"]


@pytest.mark.parametrize("manager", ["pre-commit", "prek"])
def test_a_push_restores_the_commit_hook_after_a_forced_reinstall(repo, monkeypatch, manager):
    program, *_ = create_setup(manager, repo, monkeypatch, install=False)
    run_checked(repo, program, "install")
    run_init(repo, "--offline")
    run_checked(repo, program, "install", "-f")
    repo.run_git("push", "origin", "main:topic")
    assert_commit_blocked(repo)


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("lefthook-local.yml", "---\r\nrc: ./my.rc"),
        (".lefthook-local.toml", 'rc = "./my.rc"\n[pre-commit]\nparallel = false\n'),
        (".config/lefthook-local.json", '{\n\t"rc": "./my.rc"\n}\n'),
        ("lefthook.yml", "rc: ./my.rc\npre-commit:\n  jobs:\n    - run: 'true'\n"),
    ],
)
def test_lefthook_keeps_the_users_rc_file(repo, home, monkeypatch, path, text):
    install_command = create_setup("lefthook", repo, monkeypatch, install=False)
    repo.write({path: text, "my.rc": 'echo rc >> "$HOME/rc.log"\n'})
    run_checked(repo, *install_command)
    original_files = snapshot_files(repo)
    run_init(repo, "--offline")
    run_checked(repo, *install_command)
    assert_commit_blocked(repo)
    assert (home / "rc.log").read_text() == "rc\n"
    repo.run_cli("uninstall")
    assert snapshot_files(repo) == original_files


def test_lefthook_can_be_reinstalled_from_a_new_work_tree(repo, monkeypatch, tmp_path):
    install_command = create_setup("lefthook", repo, monkeypatch)
    run_init(repo, "--offline")
    repo.run_git("worktree", "add", str(tmp_path / "linked"))
    linked = Repo(tmp_path / "linked")
    run_checked(linked, *install_command)
    assert_commit_blocked(linked)
    assert linked.run_git("status", "--porcelain") == ""


@pytest.mark.parametrize("setup", ["shell", "config", "pre-commit", "lefthook"])
def test_an_existing_call_is_accepted_by_doctor_and_not_repeated_after_init(repo, home, monkeypatch, setup):
    install_command = create_setup(setup, repo, monkeypatch, install=False)
    command = f"{sys.prefix}/bin/forereview review --offline"
    if setup == "shell":
        repo.write({".git/hooks/pre-commit": f"#!/bin/sh\n{command} || exit $?\n"})
    elif setup == "config":
        repo.run_git("config", "hook.review.event", "pre-commit")
        repo.run_git("config", "hook.review.command", command)
    elif setup == "lefthook":
        jobs = [{"run": "echo >> $HOME/format.log"}, {"run": command}]
        repo.commit({"lefthook.yml": json.dumps({"pre-commit": {"jobs": jobs}})})
    else:
        config = json.loads(repo.read(".pre-commit-config.yaml"))
        hook = {"id": "review", "name": "review", "entry": command, "language": "system", "verbose": True}
        config["repos"][0]["hooks"].append(hook)
        repo.commit({".pre-commit-config.yaml": json.dumps(config)})
    run_checked(repo, *install_command)
    assert get_hook_statuses(repo) == ["ok", "warning"]
    assert not (home / "format.log").exists()

    run_init(repo, "--offline")
    exit_code, output = run_commit(repo, {"a.py": "x = 2\n"})
    assert exit_code == 0
    assert output.count("forereview: pass") == 1, output
