"""Fixtures: a clone that has consent, with a bug that is saved but not staged."""

import pytest

from tests.support.editor import start_editor
from tests.support.sample_bug import BUG_FINDING, BUGGY_SOURCE, ORIGINAL_SOURCE


@pytest.fixture
def file(repo, model, command_provider):
    repo.commit({"stats.py": ORIGINAL_SOURCE})
    repo.write({"stats.py": BUGGY_SOURCE})
    repo.run_git("config", "forereview.consent", "true")
    model.findings = [BUG_FINDING]
    return repo.root / "stats.py"


@pytest.fixture
async def editor(repo, file):
    async with start_editor(repo.root, askReason=True) as editor:
        await editor.open_file(file)
        yield editor


@pytest.fixture
async def editor_with_finding(editor, file):
    """Return the editor after a save has published the bug's diagnostic."""
    editor.save_file(file)
    await editor.wait_for_diagnostics(file, 1)
    return editor
