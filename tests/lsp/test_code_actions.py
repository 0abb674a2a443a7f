"""The code actions, and the commands that they run."""

import asyncio
from urllib.request import urlopen

import pytest

from tests.support.editor import start_editor, wait_until_async
from tests.support.model import build_raw_finding
from tests.support.sample_bug import BUGGY_LINE, BUGGY_SOURCE, FIXED_LINE, get_finding_statuses


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-32"])
async def test_a_fix_is_applied_beside_an_emoji_after_lines_were_inserted(repo, file, model, encoding):
    text = '# a\f b\u2028 c\r# d\r\ndef f(x):\r\n    return "\U0001f600\xe9", int(x), "\U0001f600"\r\n'
    repo.write({"stats.py": text})
    model.findings = [build_raw_finding("stats.py", "int(x)", replacement="int(\n        x or 0)")]
    async with start_editor(repo.root, encoding=encoding) as editor:
        await editor.open_file(file)
        editor.save_file(file)
        [diagnostic] = await editor.wait_for_diagnostics(file, 1)
        assert editor.get_range_text(file, diagnostic.range) == "int(x)"
        fix = (await editor.get_code_actions(file, diagnostic.range.start.line))["Accept suggested fix"]
        await editor.set_text(file, "import os\r\n" + text)
        await editor.execute_command(fix.command, *fix.arguments)
        assert editor.texts[file.as_uri()] == "import os\r\n" + text.replace(
            "int(x)", "int(\r\n        x or 0)"
        )


@pytest.mark.parametrize("remainder", ["\ny = 2\n", "\r\ny = 2\r\n", ""])
async def test_a_fix_that_deletes_a_line_leaves_no_blank_line(editor, file, remainder):
    await editor.set_text(file, "x = 1\nbreakpoint()" + remainder)
    await editor.run_code_action(file, 1, "Accept suggested fix")
    assert editor.texts[file.as_uri()] == "x = 1\n" + remainder.lstrip()


async def test_a_stale_fix_is_refused(editor_with_finding, file):
    fix = (await editor_with_finding.get_code_actions(file, 5))["Accept suggested fix"]
    await editor_with_finding.set_text(file, BUGGY_SOURCE.replace(BUGGY_LINE, BUGGY_LINE + " + 1"))
    await editor_with_finding.execute_command(fix.command, *fix.arguments)
    assert editor_with_finding.applied_edits == []
    assert "has changed" in editor_with_finding.messages[0]


@pytest.mark.parametrize(
    ("title", "status"), [("Dismiss as false positive", "dismissed"), ("Accept risk (won't fix)", "accepted")]
)
async def test_a_decision_records_its_reason_applies_to_the_hook_and_can_be_restored(
    editor_with_finding, repo, file, model, title, status
):
    editor_with_finding.reason = None
    await editor_with_finding.run_code_action(file, 5, title)
    assert not (repo.root / ".forereview").exists()
    editor_with_finding.reason = "Never empty"
    await editor_with_finding.run_code_action(file, 5, title)
    assert editor_with_finding.get_diagnostics(file) == []
    repo.run_git("add", "stats.py")
    report = await asyncio.to_thread(repo.review)
    assert get_finding_statuses(report) == [status]
    assert report["findings"][0]["reason"] == "Never empty"
    assert len(model.requests) == 1
    await editor_with_finding.run_code_action(file, 5, "Restore")
    await editor_with_finding.wait_for_diagnostics(file, 1)


async def test_explain_opens_a_page(editor_with_finding, file):
    await editor_with_finding.run_code_action(file, 5, "Explain")
    [document] = await wait_until_async(lambda: editor_with_finding.client.shown_documents)
    with urlopen(document.uri) as page:
        assert FIXED_LINE.encode() in page.read()
