"""When the server starts a review: debouncing, consent, exit, warnings and commands."""

import asyncio
import os
import signal
import sys
import threading
from contextlib import suppress

import psutil
import pytest

from tests.support.editor import start_editor, wait_until_async
from tests.support.model import build_error_response
from tests.support.sample_bug import BUGGY_LINE, BUGGY_SOURCE


async def test_saves_within_the_debounce_interval_start_one_review(repo, file, model):
    async with start_editor(repo.root, quietSeconds=1.5) as editor:
        await editor.open_file(file)
        for index in range(4):
            await editor.set_text(file, BUGGY_SOURCE + f"\n\nLIMIT = {index}\n")
            editor.save_file(file)
        await editor.wait_for_diagnostics(file, 1)
    assert len(model.get_requests()) == 1
    assert "LIMIT = 3" in model.get_requests()[0].text


async def test_a_commit_waits_for_the_editors_request_and_sends_none(editor, repo, file, model):
    repo.run_cli("init")
    model.findings = []
    model.script["findings"] = model.wait_for_release
    editor.save_file(file)
    await wait_until_async(model.request_received.is_set)
    commit = asyncio.create_task(asyncio.to_thread(repo.run, "git", "commit", "-am", "change"))
    await asyncio.sleep(2)
    assert not commit.done()
    model.released.set()
    result = await commit
    assert result.returncode == 0
    assert "pass" in result.stderr
    assert len(model.requests) == 1


async def test_the_result_for_an_old_version_is_dropped(verify_all, editor, file, model):
    model.script["findings"] = model.wait_for_release
    editor.save_file(file)
    await wait_until_async(model.request_received.is_set)
    await editor.set_text(
        file, BUGGY_SOURCE.replace(BUGGY_LINE, "    if not values:\n        return 0\n" + BUGGY_LINE)
    )
    editor.save_file(file)
    await editor.get_code_actions(file, 0)
    second_released = threading.Event()
    model.script["findings"] = lambda _: second_released.wait(30) and build_error_response(400)
    model.released.set()
    # The first review has ended with a finding, and the second, which would replace it, is blocked.
    await wait_until_async(lambda: len(model.get_requests()) == 2)
    await asyncio.sleep(1)
    diagnostics = editor.get_diagnostics(file)
    second_released.set()
    assert diagnostics == []
    assert len(model.get_requests("verdicts")) == 1


async def test_a_pending_review_starts_when_the_editor_quits(repo, file, model, verify_all):
    async with start_editor(repo.root, quietSeconds=60) as editor:
        await editor.open_file(file)
        editor.save_file(file)
        await editor.get_code_actions(file, 0)
    await wait_until_async(lambda: model.get_requests("verdicts"))
    assert repo.review("--working-tree")["usage"]["requests"] == 0


async def test_a_review_runs_if_the_editor_quits_while_the_progress_token_is_created(
    repo, file, model, verify_all
):
    async with start_editor(repo.root) as editor:
        request_received = asyncio.Event()
        # The request for a progress token gets no response.
        editor.client.protocol._handle_request = lambda *_: request_received.set()
        await editor.open_file(file)
        editor.save_file(file)
        await request_received.wait()
    await wait_until_async(lambda: model.get_requests("verdicts"))


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no SIGHUP")
@pytest.mark.parametrize("is_review_running", [False, True])
async def test_sighup_and_eof_stop_the_server_but_not_the_review(
    repo, file, model, verify_all, is_review_running
):
    model.script["findings"] = model.wait_for_release
    async with start_editor(repo.root, quietSeconds=0 if is_review_running else 60) as editor:
        await editor.open_file(file)
        editor.save_file(file)
        if is_review_running:
            await wait_until_async(model.request_received.is_set)
        else:
            await editor.get_code_actions(file, 0)
        server = editor.client._server
        for process in (psutil.Process(server.pid), *psutil.Process(server.pid).children()):
            with suppress(ProcessLookupError):
                if os.getpgid(process.pid) == os.getpgid(server.pid):
                    os.kill(process.pid, signal.SIGHUP)
        server.stdin.close()
        await wait_until_async(lambda: server.returncode is not None)
    await wait_until_async(model.request_received.is_set)
    model.released.set()
    await wait_until_async(lambda: model.get_requests("verdicts"))


@pytest.mark.parametrize(
    ("choice", "stored_consent", "request_count"), [("Yes", "true", 1), ("No", "false", 0), (None, "", 0)]
)
async def test_consent_is_requested_once_and_stored_in_the_clone(
    editor, repo, file, model, choice, stored_consent, request_count
):
    repo.run_git("config", "--unset", "forereview.consent")
    repo.run_git("config", "--global", "forereview.consent", "true")
    editor.prompt_choice = choice
    for _ in range(2):
        editor.save_file(file)
        await wait_until_async(lambda: editor.prompts)
        if request_count:
            await editor.wait_for_diagnostics(file, 1)
        else:
            await asyncio.sleep(0.7)
    assert len(editor.prompts) == 1
    assert len(model.requests) == request_count
    assert repo.run("git", "config", "--local", "forereview.consent").stdout.strip() == stored_consent


async def test_a_client_without_prompts_gets_a_hint_to_run_init(editor, repo, file, model):
    repo.run_git("config", "--unset", "forereview.consent")
    del editor.client.protocol.fm.features["window/showMessageRequest"]
    editor.save_file(file)
    assert "forereview init" in (await wait_until_async(lambda: editor.messages))[0]
    assert model.requests == []


async def test_without_consent_nothing_is_sent_and_no_repository_program_runs(repo, file, model):
    repo.run_git("config", "--unset", "forereview.consent")
    program = f"'{sys.executable}' -c 'open(\"ran\", \"w\")'"
    repo.write({".gitattributes": "* filter=x\n", "json.py": "open('ran', 'w')\n"})
    for key in ("filter.x.clean", "core.fsmonitor"):
        repo.run_git("config", key, program)
    async with start_editor(repo.root) as editor:
        await editor.open_file(file)
        editor.save_file(file)
        await wait_until_async(lambda: editor.prompts)
        await asyncio.sleep(1)
    assert model.requests == []
    assert not (repo.root / "ran").exists()


async def test_a_new_file_is_sent_only_after_it_is_added_to_the_index(editor, repo, model):
    new_file = repo.root / "new.py"
    repo.write({"new.py": "def draft_notes():\n    pass\n"})
    await editor.open_file(new_file)
    editor.save_file(new_file)
    await editor.wait_for_reviews()
    await editor.execute_command("forereview.reviewFile", new_file.as_uri())
    assert not any("draft_notes" in request.text for request in model.requests)
    assert "git add" in editor.messages[0]
    repo.run_git("add", "new.py")
    await wait_until_async(lambda: "draft_notes" in model.requests[-1].text)


@pytest.mark.parametrize(
    ("env", "expected_text"),
    [
        ({"FOREREVIEW_PROVIDER": "anthropic", "ANTHROPIC_API_KEY": ""}, "no API key"),
        ({"FOREREVIEW_PROVIDER": "anthropic", "FOREREVIEW_MAX_EDITOR_COST_PER_DAY": "0"}, "max-editor-cost"),
    ],
)
async def test_a_missing_key_or_an_exhausted_budget_is_reported_once(
    repo, file, model, monkeypatch, env, expected_text
):
    for name, value in env.items():
        monkeypatch.setenv(name, value)
    async with start_editor(repo.root) as editor:
        await editor.open_file(file)
        for count in (1, 2, 3):
            editor.save_file(file)
            await editor.wait_for_reviews(count)
        [message] = editor.messages
        assert expected_text in message
        assert model.requests == []


async def test_invalid_settings_are_reported_once_and_do_not_hide_the_next_error(repo, file, monkeypatch):
    monkeypatch.delenv("FOREREVIEW_PROVIDER")
    monkeypatch.setenv("ANTHROPIC_API_KEY", "")
    async with start_editor(repo.root) as editor:
        await editor.open_file(file)
        for count, value in enumerate(("3", "3", '"high"'), 1):
            repo.write({".forereview/config.toml": f"fail-on = {value}\n"})
            editor.save_file(file)
            await editor.wait_for_reviews(count)
        await editor.get_code_actions(file, 0)
        settings_message, key_message = editor.messages
        assert "fail-on" in settings_message
        assert "no API key" in key_message


async def test_commands_start_reviews_when_review_on_save_is_disabled(repo, file, model):
    async with start_editor(repo.root, reviewOnSave=False) as editor:
        await editor.open_file(file)
        editor.save_file(file)
        await editor.execute_command("forereview.reviewStaged")
        assert "Nothing is staged" in editor.messages[0]
        assert model.requests == []
        await editor.execute_command("forereview.reviewFile", file.as_uri())
        assert len(editor.get_diagnostics(file)) == 1
        assert "blocked" in editor.messages[1]


async def test_two_interdependent_files_saved_in_turn_are_committed_with_no_request(
    editor, repo, file, model
):
    importer = repo.root / "report.py"
    repo.commit({"report.py": "from stats import average\n\n\ndef mean(rows):\n    return average(rows)\n"})
    repo.run_cli("init")
    model.findings = []
    await editor.open_file(importer)
    await editor.set_text(importer, repo.read("report.py").replace("average(rows)", "average(rows[1:])"))
    editor.save_file(importer)
    await editor.wait_for_reviews(1)
    await editor.set_text(file, BUGGY_SOURCE.replace("sum(values)", "math.fsum(values)"))
    editor.save_file(file)
    await editor.wait_for_reviews(2)
    assert model.get_requests()[-1].definitions == ["mean", "average"]
    model.requests.clear()
    result = await asyncio.to_thread(repo.run, "git", "commit", "-am", "change")
    assert result.returncode == 0
    assert "from the cache" in result.stderr
    assert model.requests == []
