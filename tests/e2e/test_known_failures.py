"""Failure modes known from other reviewers and hooks, which no feature test covers."""

import asyncio
import os

import pytest

from tests.support.editor import start_editor
from tests.support.sample_bug import BUG_FINDING, BUGGY_SOURCE, ORIGINAL_SOURCE
from tests.support.tokens import generate_github_token

UNCHANGED_LINES = "".join(f"LIMIT_{number} = {number}\n" for number in range(20))


def list_locations(report):
    return [(finding["path"], finding["line"], finding["blocking"]) for finding in report["findings"]]


def test_a_renamed_and_edited_file_is_reviewed_for_its_edit(repo, model):
    repo.commit({"old.py": ORIGINAL_SOURCE + UNCHANGED_LINES})
    repo.stage({"old.py": None, "stats.py": BUGGY_SOURCE + UNCHANGED_LINES})
    model.findings = [BUG_FINDING]
    assert list_locations(repo.review()) == [("stats.py", 6, True)]
    assert model.get_requests()[0].definitions == ["average", "spread"]


def test_a_byte_that_is_not_utf8_does_not_stop_the_review_of_its_file(repo_with_bug):
    repo_with_bug.stage(
        {"stats.py": BUGGY_SOURCE.replace("sum(values)", "sum(values)  # é").encode("latin-1")}
    )
    report = repo_with_bug.review()
    assert ("stats.py", 6, True) in list_locations(report) and not report["gaps"]


def test_no_token_from_outside_the_diff_is_sent_and_the_prompt_explains_masking(repo, model):
    tokens = [generate_github_token(seed) for seed in range(3)]
    repo.commit(
        {"AGENTS.md": f"Deploy with {tokens[0]}\n", "keys.py": f'def key():\n    return "{tokens[1]}"\n'}
    )
    repo.write({"local.py": f'def other():\n    return "{tokens[2]}"\n'})
    repo.stage({"a.py": "from keys import key\n\n\ndef f(other):\n    return key(), other()\n"})
    repo.review("--working-tree")
    [request] = model.requests
    assert not [text for text in (*tokens, "local.py") if text.encode() in request.raw]
    assert 'return "[MASKED:' in request.text and "Deploy with [MASKED:" in request.system + request.text
    assert "`[MASKED:label]` stands for" in request.system


def test_a_locked_keyring_times_out(repo_with_bug, tmp_path):
    (tmp_path / "locked.py").write_text(
        "import time\nfrom keyring.backends.null import Keyring as Null\n\n"
        "class Keyring(Null):\n    def get_password(self, *_):\n        time.sleep(20)\n"
    )
    env = {"PYTHONPATH": str(tmp_path), "PYTHON_KEYRING_BACKEND": "locked.Keyring", "ANTHROPIC_API_KEY": ""}
    [gap] = repo_with_bug.review(env=env)["gaps"]
    assert "the keyring did not answer" in gap["reason"] and "set ANTHROPIC_API_KEY" in gap["reason"]


@pytest.mark.skipif(os.name == "nt", reason="GIT_TRACE takes no Windows path")
async def test_an_idle_server_runs_no_git(repo, tmp_path, monkeypatch):
    repo.commit({"a.py": f'x = "{generate_github_token()}"\n'})
    trace = tmp_path / "trace"
    monkeypatch.setenv("GIT_TRACE", str(trace))
    async with start_editor(repo.root) as editor:
        await editor.open_file(repo.root / "a.py")
        await asyncio.sleep(1)
        calls = trace.read_text()
        await asyncio.sleep(2.5)
        assert calls and trace.read_text() == calls
