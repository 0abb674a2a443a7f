"""A record stops covering a blocking finding when code that could have been its reason changes."""

import json

import pytest

from tests.support.editor import start_editor
from tests.support.model import build_raw_finding
from tests.support.sample_bug import get_finding_statuses

STATE_FILE = ".forereview/state.jsonl"
GUARD = '    if mode == "empty" or not values:\n        return 0\n'
STEPS = "".join(f"    mode.step_{index}(1)\n" for index in range(5))
DIVISION = "    return sum(values) / len(values)\n"
NEAR_GUARD = f"def average(values, mode):\n{STEPS}{GUARD}{DIVISION}"
FAR_GUARD = f"def average(values, mode):\n{GUARD}{STEPS}{DIVISION}"
BUG = build_raw_finding("a.py", DIVISION.strip())


@pytest.fixture
def commit_dismissal(repo, model):
    """Return a function that commits `text` with a dismissal of its division, and returns the base."""

    def commit_source_and_dismissal(text, is_legacy=False):
        base = repo.commit()
        model.findings, model.same_concern = [BUG], True
        repo.stage({"a.py": text})
        repo.run_cli("dismiss", repo.review()["findings"][0]["id"], "--reason", "Guarded above")
        if is_legacy:
            record = json.loads(repo.read(STATE_FILE))
            record.pop("context", None)
            repo.stage({STATE_FILE: json.dumps(record) + "\n"})
        repo.commit()
        return base

    return commit_source_and_dismissal


@pytest.mark.parametrize("is_legacy", [False, True], ids=["current", "legacy"])
@pytest.mark.parametrize("title", [BUG["title"], "Division by zero"])
def test_deleting_the_guard_blocks_until_it_is_dismissed_again(
    repo, model, commit_dismissal, title, is_legacy
):
    base = commit_dismissal(NEAR_GUARD, is_legacy)
    repo.stage({"a.py": NEAR_GUARD.replace(GUARD, "")})
    model.findings = [{**BUG, "title": title}]
    report = repo.review()
    assert report["verdict"] == "blocked"
    assert "has changed" in report["notes"][0]
    repo.commit()
    assert repo.review("--base", base)["verdict"] == "blocked"
    assert repo.review("--all-files")["verdict"] == "blocked"

    repo.run_cli("dismiss", report["findings"][0]["id"])
    repo.commit()
    assert get_finding_statuses(repo.review("--base", base)) == ["dismissed"]


@pytest.mark.parametrize("is_legacy", [False, True], ids=["current", "legacy"])
def test_deleting_a_distant_guard_blocks(repo, model, commit_dismissal, is_legacy):
    commit_dismissal(FAR_GUARD, is_legacy)
    repo.stage({"a.py": FAR_GUARD.replace(GUARD, "")})
    # A finding must touch the change, so it quotes from the line below the guard.
    model.findings = [{**BUG, "quote": STEPS + DIVISION}]
    assert repo.review()["verdict"] == "blocked"


def test_a_range_with_the_dismissal_and_the_deletion_of_a_distant_guard_blocks(repo, commit_dismissal):
    base = commit_dismissal(FAR_GUARD)
    repo.commit({"a.py": FAR_GUARD.replace(GUARD, "")})
    assert repo.review("--base", base)["verdict"] == "blocked"


@pytest.mark.parametrize("is_legacy", [False, True], ids=["current", "legacy"])
def test_formatting_additions_and_a_rename_keep_the_dismissal(repo, model, commit_dismissal, is_legacy):
    base = commit_dismissal(NEAR_GUARD, is_legacy)
    text = NEAR_GUARD.replace('"', "'").replace("step_4(1)", "step_4(\n        1,\n    )\n    mode.add()")
    repo.commit({"a.py": None, "b.py": f"import math\n\n\n{text}"})
    model.findings = [{**BUG, "path": "b.py", "title": "Division by zero"}]
    assert get_finding_statuses(repo.review("--base", base)) == ["dismissed"]


def test_an_advisory_finding_stays_dismissed(repo, model, commit_dismissal):
    commit_dismissal(NEAR_GUARD)
    repo.stage({"a.py": NEAR_GUARD.replace(GUARD, "")})
    model.findings = [{**BUG, "severity": "low"}]
    assert get_finding_statuses(repo.review()) == ["dismissed"]


async def test_the_editor_reopens_the_finding_and_can_dismiss_it_again(repo, commit_dismissal):
    commit_dismissal(FAR_GUARD)
    assert get_finding_statuses(repo.review("--all-files")) == ["dismissed"]
    file = repo.root / "a.py"
    async with start_editor(repo.root) as editor:
        assert await editor.open_file(file) == []
        [diagnostic] = await editor.set_text(file, FAR_GUARD.replace(GUARD, ""))
        await editor.run_code_action(file, diagnostic.range.start.line, "Dismiss as false positive")
        await editor.wait_for_diagnostics(file, 0)
    repo.stage({"a.py": FAR_GUARD.replace(GUARD, "")})
    assert get_finding_statuses(repo.review("--all-files")) == ["dismissed"]
