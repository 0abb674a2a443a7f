"""Proving that git runs forereview, with a real commit and a dry-run push.

Both happen in a scratch repository that holds a copy of the hook set-up. So no hook command can touch the
user's work tree, index or stash, and there is no code to send.
"""

import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from forereview.git.command import Git, list_config_hooks
from forereview.git.config import has_hooks_path, set_local_config
from forereview.git.scratch_repository import (
    commit_without_hooks,
    init_repository,
    stage_all_files,
    start_commit_with_hooks,
    start_dry_run_push_with_hooks,
)
from forereview.git_hooks.events import PRE_COMMIT, PROBE_VARIABLE, HookEvent
from forereview.git_hooks.installation import Installation, read_text
from forereview.git_hooks.installer import MANAGERS
from forereview.git_hooks.managers.plain_git import get_scratch_hooks_directory
from forereview.git_hooks.scripts import LAUNCHER_PATH

PROBE_TIMEOUT_SECONDS = 20
PROBE_REF = "refs/heads/forereview-probe"


class ProbeCall(NamedTuple):
    """One start of `forereview review` by the hook."""

    arguments: list[str]
    stdin: str


class ProbeResult(NamedTuple):
    calls: list[ProbeCall]
    exit_code: int | None
    """git's exit code, or None after a timeout."""
    output: str
    ran_older_version: bool


def run_probe(installation: Installation, event: HookEvent) -> ProbeResult | None:
    """Trigger `event`. Return None, without running a hook, if no part of its set-up mentions forereview."""
    with tempfile.TemporaryDirectory(prefix="probe-", ignore_cleanup_errors=True) as name:
        directory = Path(name).resolve()
        scratch_git = _create_scratch_repository(installation, directory / "repository")
        if not _mentions_forereview(installation, scratch_git, event):
            return None
        calls_file, output_file = directory / "calls.jsonl", directory / "output.txt"
        # A version that ignores the probe variable runs a review: offline, and it creates this cache.
        cache_directory = directory / "cache"
        variables = {
            PROBE_VARIABLE: str(calls_file),
            "FOREREVIEW_OFFLINE": "true",
            "FOREREVIEW_CACHE_DIR": str(cache_directory),
            # The scratch repository has no node_modules, so `npx` would download the package.
            "npm_config_offline": "true",
        }
        exit_code = _trigger_hook(scratch_git.add_variables(**variables), event, output_file)
        calls = [ProbeCall(**json.loads(line)) for line in read_text(calls_file).splitlines()]
        output = output_file.read_text("utf-8", "replace")
        return ProbeResult(calls, exit_code, output, cache_directory.exists())


def _create_scratch_repository(installation: Installation, root: Path) -> Git:
    root.mkdir()
    git = init_repository(root, installation.git.env, use_template=False)
    # A global core.hooksPath must not apply where the user's repository overrides it.
    if has_hooks_path(git):
        set_local_config(git, "core.hooksPath", str(root / ".git/hooks"))
    if installation.launcher_directory.exists():
        shutil.copytree(installation.launcher_directory, root / ".git" / LAUNCHER_PATH)
    for manager in MANAGERS:
        manager.prepare_probe(installation, git)
    # One commit to push, and one staged file to commit: a manager skips its hooks when no file changed.
    file = root / "probe.txt"
    file.write_text("committed\n")
    stage_all_files(git)
    commit_without_hooks(git, "probe")
    file.write_text("staged\n")
    stage_all_files(git)
    return git


def _mentions_forereview(installation: Installation, scratch_git: Git, event: HookEvent) -> bool:
    hooks_directory = get_scratch_hooks_directory(installation, scratch_git)
    files = [
        *scratch_git.cwd.glob("*"),
        *hooks_directory.glob(f"{event.name}*"),
        hooks_directory.parent / event.name,
    ]
    texts = [str(list_config_hooks(scratch_git)), *map(read_text, files)]
    return any("forereview" in text for text in texts)


def _trigger_hook(git: Git, event: HookEvent, output_file: Path) -> int | None:
    # Output goes to a file: a pipe would stay open for as long as a hook's background process runs.
    with output_file.open("wb") as output:
        if event == PRE_COMMIT:
            process = start_commit_with_hooks(git, "probe", output)
        else:
            process = start_dry_run_push_with_hooks(git, PROBE_REF, output)
    try:
        return process.wait(PROBE_TIMEOUT_SECONDS)
    except subprocess.TimeoutExpired:
        return None
    finally:
        if process.poll() is None:
            _kill_process_tree(process.pid)
            process.wait()


def _kill_process_tree(process_id: int) -> None:
    if sys.platform == "win32":
        subprocess.run(["taskkill", "/F", "/T", "/PID", str(process_id)], capture_output=True)
    else:
        os.killpg(process_id, signal.SIGKILL)
