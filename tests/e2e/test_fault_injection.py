"""SIGKILL, a full disk and concurrent runs corrupt nothing, and never turn unreviewed code into a pass.

For more kills: `FAULT_ROUNDS=200 pytest tests/e2e/test_fault_injection.py`.
"""

import asyncio
import os
import random
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, suppress

import pytest

from forereview.state.records import STATE_FILE_PATH, parse_state_file
from forereview_cache.ledger.writer import get_ledger_path
from tests.support.editor import start_editor
from tests.support.processes import wait_until
from tests.support.repo import CLI_COMMAND, Repo
from tests.support.sample_bug import BUGGY_LINE, BUGGY_SOURCE, FIXED_LINE, get_finding_statuses

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs process groups and resource limits")

ROUND_COUNT = int(os.environ.get("FAULT_ROUNDS", "2"))
FIXED_SOURCE = BUGGY_SOURCE.replace(BUGGY_LINE, FIXED_LINE)
STATE_PATHS = {".forereview/.gitattributes", STATE_FILE_PATH}
# Most of a command's time is start-up, so a timer rarely fires between two writes. This counts I/O calls.
KILL_AT_STEP_PROGRAM = """
import os, signal, sys
from forereview_launcher import run_cli
remaining_steps = int(sys.argv.pop(1))
def count_step(event, args):
    global remaining_steps
    if event in ("os.rename", "os.chmod", "subprocess.Popen", "sqlite3.connect"):
        remaining_steps -= 1
        if remaining_steps < 0:
            os.killpg(os.getpid(), signal.SIGKILL)
sys.addaudithook(count_step)
run_cli()
"""
FILE_SIZE_LIMIT_PROGRAM = """
import resource, sys
from forereview_launcher import run_cli
size = int(sys.argv.pop(1))
resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))
run_cli()
"""


def start_process_group(repo, *command):
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
    return subprocess.Popen(command, cwd=repo.root, start_new_session=True, **streams)


def kill_after(repo, seconds, *args):
    """Run the command, and after `seconds` kill its process group, as closing a terminal does."""
    with (
        start_process_group(repo, *CLI_COMMAND, *args) as process,
        suppress(ProcessLookupError, PermissionError),
    ):
        time.sleep(seconds)
        os.killpg(process.pid, signal.SIGKILL)


def is_killed_at(repo, step, *args):
    return (
        start_process_group(repo, sys.executable, "-P", "-c", KILL_AT_STEP_PROGRAM, str(step), *args).wait(60)
        == -signal.SIGKILL
    )


def assert_consistent(repo):
    # The git process that writes the index survives the kill, and exits soon after.
    index_lock = repo.root / repo.run_git("rev-parse", "--git-path", "index.lock")
    wait_until(lambda: not index_lock.exists(), timeout=5)
    assert set(repo.run_git("ls-files", "--others").split()) <= STATE_PATHS
    assert set(repo.run_git("ls-files", ".forereview").split()) in (set(), STATE_PATHS)
    assert {repo.read("stats.py"), repo.run_git("show", ":stats.py") + "\n"} <= {BUGGY_SOURCE, FIXED_SOURCE}
    parse_state_file(repo.run("git", "show", f":{STATE_FILE_PATH}").stdout.encode())
    if (repo.root / STATE_FILE_PATH).exists():
        parse_state_file(repo.read(STATE_FILE_PATH).encode())
    if get_ledger_path().exists():
        with closing(sqlite3.connect(get_ledger_path())) as ledger:
            assert ledger.execute("PRAGMA integrity_check").fetchall() == [("ok",)]


def assert_command_applied(repo, command):
    assert repo.run_git("diff", "--name-only") == ""
    if command == "fix":
        assert repo.read("stats.py") == FIXED_SOURCE
    else:
        assert len(parse_state_file(repo.read(STATE_FILE_PATH).encode())) == 1


def get_arguments(command, finding_id):
    if command == "fix":
        return [command, finding_id, "--yes"]
    return [command, finding_id]


def revert_command(repo):
    repo.run_git("rm", "-rfq", "--ignore-unmatch", ".forereview")
    repo.stage({"stats.py": BUGGY_SOURCE})


def test_a_killed_review_is_never_cached_as_complete(repo_with_bug, command_provider):
    generator = random.Random(0)
    started = time.monotonic()
    assert repo_with_bug.run(*CLI_COMMAND).returncode == 1
    seconds = time.monotonic() - started
    for number in range(ROUND_COUNT):
        repo_with_bug.run_cli("cache", "clear")
        index = (repo_with_bug.root / ".git/index").read_bytes()
        if number % 2:
            is_killed_at(repo_with_bug, generator.randrange(10, 30))
        else:
            kill_after(repo_with_bug, generator.uniform(0.3, 1) * seconds)
        assert (repo_with_bug.root / ".git/index").read_bytes() == index
        assert_consistent(repo_with_bug)
        report = repo_with_bug.review()
        assert (report["exit"], get_finding_statuses(report), report["gaps"]) == (1, ["open"], [])


@pytest.mark.parametrize("command", ["dismiss", "fix"])
def test_a_killed_command_leaves_a_consistent_state_and_can_be_run_again(repo_with_bug, finding_id, command):
    def assert_recovery():
        assert_consistent(repo_with_bug)
        if repo_with_bug.read("stats.py") != FIXED_SOURCE:
            assert repo_with_bug.run_cli(*get_arguments(command, finding_id)).returncode == 0
        assert_command_applied(repo_with_bug, command)
        revert_command(repo_with_bug)

    # The steps before these only read.
    step = 0 if ROUND_COUNT > 2 else 6
    while is_killed_at(repo_with_bug, step, *get_arguments(command, finding_id)):
        assert_recovery()
        step += 1
    assert step > 6
    revert_command(repo_with_bug)
    generator = random.Random(0)
    for _ in range(ROUND_COUNT // 2):
        kill_after(repo_with_bug, generator.uniform(0.03, 0.2), *get_arguments(command, finding_id))
        assert_recovery()


@pytest.mark.parametrize("command", ["dismiss", "fix"])
def test_a_command_without_disk_space_changes_nothing(repo_with_bug, finding_id, command):
    # Enough for a compressed blob and the index, and not for the file.
    repo_with_bug.stage(
        {STATE_FILE_PATH: "", ".forereview/.gitattributes": "#" * 9000, "stats.py": BUGGY_SOURCE + "#" * 9000}
    )
    before = repo_with_bug.run_git("write-tree"), repo_with_bug.run_git("status", "--porcelain")
    for size in (0, 8192):
        result = repo_with_bug.run(
            sys.executable,
            "-P",
            "-c",
            FILE_SIZE_LIMIT_PROGRAM,
            str(size),
            *get_arguments(command, finding_id),
        )
        assert result.returncode == 2, result.stderr
        assert (repo_with_bug.run_git("write-tree"), repo_with_bug.run_git("status", "--porcelain")) == before


def test_a_review_without_disk_space_blocks_or_reports_an_error(repo_with_bug):
    for size, scope, exit_code in ((0, [], 1), (8192, [], 1), (0, ["--working-tree"], 2)):
        result = repo_with_bug.run(sys.executable, "-P", "-c", FILE_SIZE_LIMIT_PROGRAM, str(size), *scope)
        assert result.returncode == exit_code, result.stderr
    assert_consistent(repo_with_bug)
    assert repo_with_bug.review()["exit"] == 1


async def test_concurrent_commits_in_linked_worktrees_with_a_language_server(
    repo_with_bug, command_provider, tmp_path
):
    trees = [Repo(tmp_path / f"tree{number}") for number in range(10)]
    for number, tree in enumerate(trees):
        repo_with_bug.run_git("worktree", "add", "-q", str(tree.root))
        tree.stage(
            {"stats.py": BUGGY_SOURCE, "job.py": f"print({number})\n" + "breakpoint()\n" * (number % 2)}
        )
    repo_with_bug.run_git("config", "forereview.consent", "true")
    repo_with_bug.write(
        {".git/hooks/pre-commit": f'#!/bin/sh\nexec "{sys.executable}" -m forereview --offline\n'}
    )
    (repo_with_bug.root / ".git/hooks/pre-commit").chmod(0o755)

    def commit_or_dismiss(tree):
        exit_code = tree.run("git", "commit", "-m", "job").returncode
        if exit_code != 0:
            [finding] = tree.review("--offline")["findings"]
            assert tree.run_cli("dismiss", finding["id"]).returncode == 0
            tree.run_git("commit", "-m", "job")
        return exit_code

    async with start_editor(repo_with_bug.root) as editor:
        file = repo_with_bug.root / "stats.py"
        await editor.open_file(file)
        editor.save_file(file)
        exit_codes = await asyncio.gather(*(asyncio.to_thread(commit_or_dismiss, tree) for tree in trees))
        await editor.wait_for_diagnostics(file, 1)
    assert exit_codes == [0, 1] * 5
    for tree, exit_code in zip(trees, exit_codes, strict=True):
        assert_consistent(tree)
        assert tree.run_git("status", "--porcelain") == ""
        state_file = tree.run("git", "show", f"HEAD:{STATE_FILE_PATH}").stdout.encode()
        assert len(parse_state_file(state_file)) == int(exit_code != 0)
    repo_with_bug.run_git("fsck", "--no-dangling")
    assert repo_with_bug.review()["exit"] == 1
