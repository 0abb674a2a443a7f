"""The `command` provider, with small scripts for programs."""

import json
import os
import shlex
import subprocess
import sys

import psutil
import pytest

from forereview.core.messages import ModelRequest, ModelSpec, ProviderError
from forereview.llm.providers.command import CommandProvider
from tests.support.processes import wait_until
from tests.support.repo import CLI_COMMAND

REQUEST = ModelRequest("Be exact.", "naïve → code", {"type": "object"})
SPAWN_CHILD_SCRIPT = """
import os, subprocess, sys, time
child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(60)"])
with open(sys.argv[1] + ".new", "w") as file:
    file.write(f"{os.getpid()} {child.pid}")
os.rename(sys.argv[1] + ".new", sys.argv[1])
"""
posix_only = pytest.mark.skipif(os.name == "nt", reason="needs process groups or executable scripts")


def send_request(script, *args, request=REQUEST, timeout=30):
    provider = CommandProvider((sys.executable, "-c", script, *args), os.environ)
    return provider.send(request, ModelSpec("large", "high"), 1000, timeout)


def have_processes_exited(file):
    def has_process_exited(pid):
        try:
            return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    return all(has_process_exited(int(pid)) for pid in file.read_text().split())


def set_command_provider(monkeypatch, *args):
    monkeypatch.setenv("FOREREVIEW_PROVIDER", "command")
    monkeypatch.setenv("FOREREVIEW_COMMAND", shlex.join([sys.executable, "-c", *args]))


def test_a_large_prompt_arrives_complete_and_in_order():
    request = REQUEST._replace(user=REQUEST.user * 20_000)
    reply = send_request(
        "import shutil, sys; shutil.copyfileobj(sys.stdin.buffer, sys.stdout.buffer)", request=request
    )
    assert reply.text.startswith(f"Be exact.\n\n{request.user}\n\n")
    assert reply.text.endswith('{"type": "object"}')
    assert reply.tokens.uncached_input > 50_000 < reply.tokens.output


def test_the_program_gets_the_model_name_and_no_repository_path(repo, monkeypatch):
    monkeypatch.chdir(repo.root)
    monkeypatch.setenv("PWD", str(repo.root))
    monkeypatch.setenv("GIT_INDEX_FILE", str(repo.root / ".git/index"))
    script = (
        "import json, os, sys; print(json.dumps([dict(os.environ), os.getcwd(), os.listdir(), sys.argv]))"
    )
    env, directory, files, argv = json.loads(send_request(script, "$HOME; *").text)
    assert (env["FOREREVIEW_MODEL"], env["FOREREVIEW_EFFORT"]) == ("large", "high")
    assert not any(name.startswith("GIT_") or value == str(repo.root) for name, value in env.items())
    assert files == [] and not os.path.exists(directory) and argv[1:] == ["$HOME; *"]


@pytest.mark.parametrize(
    "printed",
    [
        {"findings": []},
        {"type": "result", "is_error": False, "result": '{"findings": []}'},
        {"result": "Done.", "structured_output": {"findings": []}},
        {"response": '{"findings": []}', "stats": {}},
    ],
)
def test_a_json_envelope_is_unwrapped(printed):
    assert send_request(f"print({json.dumps(printed)!r})").text == '{"findings": []}'


@pytest.mark.parametrize(
    ("script", "reason"),
    [
        ("print('{}'); raise SystemExit('not logged in')", r"exited with 1 \(not logged in\)"),
        ("print()", "printed nothing"),
        ("while True: print('x' * 9999)", "printed too much"),
        ("""print('{"is_error": true, "result": "limit reached"}')""", "limit reached"),
    ],
)
def test_a_program_without_a_valid_reply_raises(script, reason):
    with pytest.raises(ProviderError, match=reason):
        send_request(script, request=REQUEST._replace(user="never read " * 50_000))


def test_large_stderr_output_does_not_block_the_reply():
    assert send_request("import sys; sys.stderr.write('x' * 5_000_000); print('{}')").text == "{}"


def test_the_timeout_terminates_the_program_and_its_children(tmp_path):
    with pytest.raises(ProviderError, match="deadline"):
        send_request(SPAWN_CHILD_SCRIPT + "time.sleep(60)", str(tmp_path / "pids"), timeout=2)
    wait_until(lambda: have_processes_exited(tmp_path / "pids"))


@posix_only
def test_an_orphaned_child_does_not_delay_the_reply(tmp_path):
    assert send_request(SPAWN_CHILD_SCRIPT + "print('{}')", str(tmp_path / "pids")).text == "{}"
    wait_until(lambda: have_processes_exited(tmp_path / "pids"))


def test_killing_the_review_terminates_the_program_and_its_children(repo, tmp_path, monkeypatch):
    repo.stage({"a.py": "def half(n):\n    return n / 2\n"})
    set_command_provider(monkeypatch, SPAWN_CHILD_SCRIPT + "time.sleep(60)", str(tmp_path / "pids"))
    with subprocess.Popen(CLI_COMMAND, cwd=repo.root) as review:
        try:
            wait_until((tmp_path / "pids").exists)
        finally:
            review.kill()
    wait_until(lambda: have_processes_exited(tmp_path / "pids"))


@posix_only
def test_a_program_in_the_repository_is_never_found(repo, monkeypatch):
    repo.write({"reviewer": "#!/bin/sh\necho {}\n"})
    (repo.root / "reviewer").chmod(0o755)
    monkeypatch.chdir(repo.root)
    monkeypatch.setenv("PATH", ".:")
    with pytest.raises(ProviderError, match="was not found"):
        CommandProvider(("reviewer",), os.environ)


def test_a_review_needs_no_key_and_is_cached_for_that_command(repo, monkeypatch):
    repo.stage({"a.py": "def half(n):\n    return n / 2\n"})
    for flag, requests in (("--one", 1), ("--one", 0), ("--other", 1)):
        set_command_provider(monkeypatch, """print('{"findings": []}')""", flag)
        report = repo.review()
        assert (report["verdict"], report["usage"]["requests"]) == ("pass", requests)
