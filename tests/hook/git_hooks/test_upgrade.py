"""Hooks and config entries as commit e588909 wrote them."""

import sys

import pytest
from pre_commit.clientlib import load_config

from tests.support.hook_setups import (
    assert_commit_blocked,
    get_hook_statuses,
    run_checked,
    snapshot_files,
    write_executable,
)
from tests.support.installation import find_program

CONFIG = ".pre-commit-config.yaml"
HOOK = ".git/hooks/pre-commit"
VERSION_1_SCRIPT = f"""\
#!/bin/sh
# Written by `forereview init`.
python={sys.executable}
if [ ! -x "$python" ]; then
    echo "forereview is no longer at $python." >&2
    echo "Install it and run 'forereview init' again, or delete $0." >&2
    exit 2
fi
exec "$python" -P -m forereview review --offline
"""
VERSION_1_ENTRY = """\
- repo: local
  hooks:
    - id: forereview
      name: forereview
      entry: "/home/someone/.venv/bin/forereview review --"
      language: system
      stages: [pre-commit, manual]
      always_run: true
      require_serial: true
      verbose: true
"""
OTHER_ENTRY = "- repo: meta\n  hooks:\n  - id: identity\n"


@pytest.fixture
def repo_with_old_hook(repo):
    repo.commit({"a.py": "x = 1\n"})
    write_executable(repo.root / HOOK, VERSION_1_SCRIPT)
    return repo


def test_the_old_script_works_unchanged_and_doctor_accepts_it(repo_with_old_hook):
    assert_commit_blocked(repo_with_old_hook)
    assert repo_with_old_hook.run_cli("doctor").returncode == 0
    assert get_hook_statuses(repo_with_old_hook) == ["ok", "warning"]
    assert repo_with_old_hook.read(HOOK) == VERSION_1_SCRIPT


def test_doctor_accepts_a_version_that_ignores_the_probe_and_sends_nothing(repo, model):
    command = f"unset FOREREVIEW_HOOK_PROBE; exec {sys.executable} -m forereview review"
    write_executable(repo.root / HOOK, f"#!/bin/sh\n{command}\n")
    assert "git runs an older forereview" in repo.run_cli("doctor").stdout
    assert model.requests == []


def test_init_replaces_the_old_script(repo_with_old_hook):
    repo_with_old_hook.run_cli("init", "--offline")
    assert "Written by" not in repo_with_old_hook.read(HOOK)
    assert get_hook_statuses(repo_with_old_hook) == ["ok", "ok"]


@pytest.mark.parametrize("commands", [["uninstall"], ["init", "uninstall"]])
def test_uninstall_removes_the_old_script_and_its_consent(repo, commands):
    original_files = snapshot_files(repo)
    write_executable(repo.root / HOOK, VERSION_1_SCRIPT)
    repo.run_git("config", "forereview.consent", "false")
    for command in commands:
        repo.run_cli(command)
    assert snapshot_files(repo) == original_files


@pytest.mark.parametrize("line_ending", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("heading", "rest", "expected_config"),
    [
        ("repos:  # all\n", OTHER_ENTRY, f"repos:  # all\n{OTHER_ENTRY}"),
        ("repos:\n", f"\n# meta\n{OTHER_ENTRY}", f"repos:\n\n# meta\n{OTHER_ENTRY}"),
        ("repos:\n", "", "repos: []\n"),
        ("repos:\n", "fail_fast: true\n", "repos: []\nfail_fast: true\n"),
    ],
)
def test_init_removes_the_entry_that_broke_teammates(repo, heading, rest, expected_config, line_ending):
    repo.write({CONFIG: (heading + VERSION_1_ENTRY + rest).replace("\n", line_ending)})
    repo.run_cli("init", "--offline")
    assert repo.read(CONFIG) == expected_config.replace("\n", line_ending)
    assert load_config(repo.root / CONFIG)


def test_an_old_entry_that_gained_another_hook_is_kept_and_skipped(repo):
    other_hook = "    # Mine\n    - {id: other, name: other, entry: 'true', language: system}\n"
    config = f"repos:\n{VERSION_1_ENTRY}{other_hook}"
    repo.commit({CONFIG: config, "a.py": "x = 1\n"})
    run_checked(repo, find_program("pre-commit"), "install")
    repo.run_cli("init", "--offline")
    assert repo.read(CONFIG) == config
    assert_commit_blocked(repo)
