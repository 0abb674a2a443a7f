"""The caches prevent repeated requests, and never return a result for content that was not reviewed."""

import os
import signal
import subprocess
import sys
import time

import pytest

from tests.support.repo import CLI_COMMAND
from tests.support.sample_bug import BUGGY_LINE, BUGGY_SOURCE, FIXED_LINE

MODULES_UNUSED_BY_A_REPEATED_REVIEW = {
    *("anthropic", "ast_grep_py", "filelock", "httpx2", "keyring", "msgspec", "re2", "yaml"),
    *("asyncio", "concurrent.futures", "dataclasses", "difflib", "inspect", "logging"),
    *("forereview.checks", "forereview.git_hooks", "forereview.index", "forereview.llm"),
    *("forereview.model_review", "forereview.secret_scan", "forereview.syntax", "forereview.workspace"),
    *("forereview.core.messages", "forereview.git.commits"),
}


def start_cli(repo, *args):
    return subprocess.Popen(
        [*CLI_COMMAND, *args], cwd=repo.root, stdout=subprocess.PIPE, stderr=subprocess.PIPE
    )


def test_a_repeated_review_sends_no_request_and_imports_no_slow_module(repo_with_bug, model, finding_id):
    model.requests.clear()
    process = repo_with_bug.run(sys.executable, "-X", "importtime", "-m", "forereview")
    assert (process.returncode, model.requests) == (1, [])
    assert finding_id in process.stdout and "from the cache" in process.stdout
    imported_modules = {line.rpartition("|")[2].strip() for line in process.stderr.splitlines()}
    assert "forereview.engine.runner" in imported_modules
    assert imported_modules & MODULES_UNUSED_BY_A_REPEATED_REVIEW == set()


def test_fixing_one_line_resends_one_unit(
    fresh_interpreter, command_provider, repo_with_bug, model, finding_id
):
    assert len(model.get_requests()[0].units) == 2
    model.requests = []
    model.findings = []
    repo_with_bug.stage({"stats.py": BUGGY_SOURCE.replace(BUGGY_LINE, FIXED_LINE)})
    assert repo_with_bug.review()["verdict"] == "pass"
    assert [len(request.units) for request in model.requests] == [1]


def test_a_cached_finding_follows_code_that_moved_down(repo_with_bug, model, finding_id):
    repo_with_bug.stage({"stats.py": BUGGY_SOURCE.replace("import math\n", "import math\n\n\n\n")})
    model.requests.clear()
    [finding] = repo_with_bug.review()["findings"]
    assert (finding["line"], finding["id"], model.requests) == (9, finding_id, [])


@pytest.mark.parametrize(
    ("options", "env"),
    [
        ([], {"FOREREVIEW_MODEL": "claude-opus-5-6"}),
        ([], {"FOREREVIEW_EFFORT": "high"}),
        (["--no-cache"], {}),
    ],
)
def test_another_model_or_effort_is_a_cache_miss(repo_with_bug, model, finding_id, options, env):
    assert repo_with_bug.review(*options, env=env)["usage"]["requests"] == 1


def test_the_rest_of_a_partly_staged_file_is_reviewed_when_it_is_staged(repo_with_bug, model, finding_id):
    repo_with_bug.write({"stats.py": BUGGY_SOURCE + "\n\ndef later():\n    return 1 / 0\n"})
    repo_with_bug.review()
    repo_with_bug.run_git("add", "stats.py")
    repo_with_bug.review()
    assert "1 / 0" in model.get_requests()[-1].text


def test_the_cache_key_of_a_work_tree_review_depends_on_the_unstaged_content(repo_with_bug, model):
    for number in (1, 2):
        repo_with_bug.write({"stats.py": BUGGY_SOURCE + f"\n\nLIMIT = {number}\n"})
        repo_with_bug.review("--working-tree")
        assert f"LIMIT = {number}" in model.get_requests()[-1].text


@pytest.mark.parametrize("corruption", ["junk", "file"])
def test_a_corrupt_cache_is_a_miss(repo_with_bug, home, corruption):
    if corruption == "junk":
        (home / "cache" / "answers").mkdir(parents=True)
        (home / "cache" / "answers" / "cache.db").write_bytes(b"junk" * 1000)
    else:
        (home / "cache").write_text("not a directory")
    assert repo_with_bug.review()["verdict"] == "blocked"


def test_two_processes_share_each_request(repo_with_bug, model, verify_all, command_provider):
    model.script["findings"] = model.wait_for_release
    first = start_cli(repo_with_bug)
    assert model.request_received.wait(60)
    second = start_cli(repo_with_bug)
    time.sleep(1.5)
    model.released.set()
    assert [process.communicate() and process.returncode for process in (first, second)] == [1, 1]
    assert [request.kind for request in model.requests] == ["findings", "verdicts"]


def test_a_killed_process_does_not_block_the_next(repo_with_bug, model, command_provider):
    model.script["findings"] = model.wait_for_release
    first = start_cli(repo_with_bug)
    assert model.request_received.wait(60)
    first.kill()
    first.communicate()
    model.script.clear()
    assert repo_with_bug.review("--deadline", "30")["verdict"] == "blocked"


@pytest.mark.skipif(os.name == "nt", reason="Ctrl-C cannot be sent to one process")
def test_units_that_finished_before_an_interrupt_stay_cached(repo_with_bug, model, verify_all):
    model.script["verdicts"] = model.wait_for_release
    process = start_cli(repo_with_bug)
    while not model.get_requests("verdicts"):
        assert process.poll() is None
        time.sleep(0.02)
    process.send_signal(signal.SIGINT)
    assert b"interrupted" in process.communicate()[1] and process.returncode == 130
    model.script.clear()
    assert (repo_with_bug.review()["exit"], len(model.get_requests())) == (1, 1)
