"""Repositories whose hooks are managed in each supported way, by the real tools."""

import json
import os
import shutil
import stat
from pathlib import Path

from tests.support.installation import PROJECT_ROOT, find_program
from tests.support.isolation import require_programs, skip_or_fail_in_ci
from tests.support.repo import Repo
from tests.support.tokens import generate_github_token

SECRET = f'x = "{generate_github_token()}"\n'
NPM_PROGRAMS = PROJECT_ROOT / ".venv/hook-managers/node_modules/.bin"
NEW_GIT_PROGRAMS = PROJECT_ROOT / ".venv/git/bin"
# Simulates a formatter: it replaces a staged file and stages the result. Both commands log each run.
FORMAT_SCRIPT = """\
echo format >> "$HOME/format.log"
if [ -f "$HOME/formatted.py" ]; then cp "$HOME/formatted.py" a.py && git add a.py; fi
"""
FORMAT_COMMAND = "sh format.sh"
PUSH_COMMAND = 'cat >> "$HOME/push.log"'
SHELL_HOOKS = {"pre-commit": f"exec {FORMAT_COMMAND}\n", "pre-push": f"{PUSH_COMMAND}\nexit 0\n"}
FRAMEWORK_HOOK = {"id": "format", "name": "format", "entry": FORMAT_COMMAND, "language": "system"}
LEFTHOOK_CONFIG = f"""\
pre-commit:
  parallel: true
  commands:
    format:
      run: sleep 0.3; {FORMAT_COMMAND}
      stage_fixed: true
pre-push:
  commands:
    log:
      run: '{PUSH_COMMAND}'
      use_stdin: true
"""


def add_to_path(monkeypatch, directory):
    if not directory.is_dir():
        skip_or_fail_in_ci(f"{directory} does not exist: see .ci/run")
    monkeypatch.setenv("PATH", str(directory), prepend=os.pathsep)


def write_executable(file, text):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(text.encode())
    file.chmod(0o755)


def write_shell_hooks(directory):
    for name, script in SHELL_HOOKS.items():
        write_executable(directory / name, f"#!/bin/sh\n{script}")


def run_checked(repo, *command):
    result = repo.run(*command)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def configure_shell_hooks(repo, monkeypatch):
    write_shell_hooks(repo.root / ".git/hooks")


def configure_symlinked_hooks(repo, monkeypatch):
    dispatcher = '#!/bin/sh\n. "$(dirname "$0")/$(basename "$0").body"\n'
    write_executable(repo.root / "dispatcher", dispatcher)
    for name, script in SHELL_HOOKS.items():
        repo.write({f".git/hooks/{name}.body": script})
        (repo.root / ".git/hooks" / name).symlink_to("../../dispatcher")


def configure_tracked_hooks(repo, monkeypatch):
    write_shell_hooks(repo.root / ".githooks")
    return ["git", "config", "core.hooksPath", ".githooks"]


def configure_global_hooks(repo, monkeypatch):
    write_shell_hooks(Path.home() / "hooks")
    return ["git", "config", "--global", "core.hooksPath", "~/hooks"]


def configure_config_hooks(repo, monkeypatch):
    add_to_path(monkeypatch, NEW_GIT_PROGRAMS)
    for event, command in (("pre-commit", FORMAT_COMMAND), ("pre-push", f"{PUSH_COMMAND}; true")):
        repo.run_git("config", f"hook.my-{event}.event", event)
        repo.run_git("config", f"hook.my-{event}.command", command)


def configure_pre_commit(repo, monkeypatch):
    hook = {**FRAMEWORK_HOOK, "stages": ["pre-commit"]}
    repo.write({".pre-commit-config.yaml": json.dumps({"repos": [{"repo": "local", "hooks": [hook]}]})})
    write_executable(repo.root / ".git/hooks/pre-push", f"#!/bin/sh\n{PUSH_COMMAND}\n")
    return [find_program("pre-commit"), "install", "-t", "pre-commit", "-t", "pre-push"]


def configure_prek(repo, monkeypatch):
    fields = "".join(f'{key} = "{value}"\n' for key, value in FRAMEWORK_HOOK.items())
    repo.write(
        {"prek.toml": f'[[repos]]\nrepo = "local"\n[[repos.hooks]]\n{fields}stages = ["pre-commit"]\n'}
    )
    write_executable(repo.root / ".git/hooks/pre-push", f"#!/bin/sh\n{PUSH_COMMAND}\n")
    return [find_program("prek"), "install", "-t", "pre-commit", "-t", "pre-push"]


def configure_husky(repo, monkeypatch):
    require_programs("node")
    add_to_path(monkeypatch, NPM_PROGRAMS)
    repo.write({f".husky/{name}": script for name, script in SHELL_HOOKS.items()})
    return [shutil.which("husky")]


def configure_lefthook(repo, monkeypatch):
    require_programs("node")
    add_to_path(monkeypatch, NPM_PROGRAMS)
    repo.write({"lefthook.yml": LEFTHOOK_CONFIG})
    return [shutil.which("lefthook"), "install"]


# Each returns the command that installs its manager, if there is one.
SETUPS = {
    "shell": configure_shell_hooks,
    "symlink": configure_symlinked_hooks,
    "tracked": configure_tracked_hooks,
    "global": configure_global_hooks,
    "config": configure_config_hooks,
    "pre-commit": configure_pre_commit,
    "prek": configure_prek,
    "husky": configure_husky,
    "lefthook": configure_lefthook,
}


def create_setup(name, repo, monkeypatch, install=True):
    """Commit the set-up `name`, and return the command that installs its manager."""
    repo.write({"format.sh": FORMAT_SCRIPT, "a.py": "x = 1\n"})
    install_command = SETUPS[name](repo, monkeypatch) or ["git", "version"]
    repo.run_git("add", "--all")
    repo.commit()
    remote = Repo.create(repo.root.parent / "remote", "--bare")
    repo.run_git("remote", "add", "origin", str(remote.root))
    repo.run_git("push", "--no-verify", "origin", "main")
    if install:
        run_checked(repo, *install_command)
    return install_command


def snapshot_files(repo):
    """Return the mode and content of each work tree file, hook and config file."""
    paths = [path for path in repo.root.rglob("*") if ".git" not in path.relative_to(repo.root).parts]
    for pattern in ("config", "info/exclude", "hooks*", "hooks*/*", "forereview/hooks", "forereview/hooks/*"):
        paths += (repo.root / ".git").glob(pattern)
    paths += Path.home().glob("hooks/*")
    return {
        str(path): (stat.filemode(path.lstat().st_mode), path.is_file() and path.read_bytes())
        for path in paths
    }


def run_commit(repo, files=None, **options):
    """Return the exit code and the output of a commit of `files`."""
    if files:
        repo.stage(files)
    result = repo.run("git", "commit", "--allow-empty", "-m", "change", **options)
    return result.returncode, result.stdout + result.stderr


def assert_commit_blocked(repo, **options):
    exit_code, output = run_commit(repo, {"a.py": SECRET}, **options)
    assert exit_code == 1, output
    assert output.count("critical[secrets]") == 1, output
    repo.run_git("checkout", "HEAD", "--", "a.py")


def run_doctor(repo, **options):
    """Return doctor's lines for the commit hook and the push hook."""
    return repo.run_cli("doctor", **options).stdout.splitlines()[:2]


def get_hook_statuses(repo, **options):
    return [line.split()[0] for line in run_doctor(repo, **options)]
