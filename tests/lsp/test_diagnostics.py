"""Diagnostics and hover: their content, their range, and when they are cleared."""

from urllib.request import urlopen

import pytest
from lsprotocol import types

from tests.support.editor import start_editor
from tests.support.repo import Repo
from tests.support.sample_bug import BUG_FINDING, BUGGY_LINE, BUGGY_SOURCE
from tests.support.tokens import generate_github_token

SECRET = f'x = "{generate_github_token()}"\n'


async def test_a_diagnostic_has_its_range_severity_rule_and_page(editor_with_finding, file):
    [diagnostic] = editor_with_finding.get_diagnostics(file)
    assert editor_with_finding.get_range_text(file, diagnostic.range) == BUGGY_LINE.strip()
    assert diagnostic.severity == types.DiagnosticSeverity.Error
    assert diagnostic.code == "correctness"
    with urlopen(diagnostic.code_description.href) as page:
        assert page.read().startswith(b"# correctness")


async def test_hover_shows_the_explanation_trigger_and_fix_with_markup_escaped(editor, file, model):
    model.findings = [{**BUG_FINDING, "title": "See ![x](http://127.0.0.1/x) <img>"}]
    editor.save_file(file)
    [diagnostic] = await editor.wait_for_diagnostics(file, 1)
    document = types.TextDocumentIdentifier(file.as_uri())
    hover = await editor.client.text_document_hover_async(types.HoverParams(document, diagnostic.range.start))
    text = hover.contents.value
    assert "division raises" in text
    assert "an empty list" in text
    assert "+    return total / len(values) if" in text
    assert "![x]" not in text
    assert "<img>" not in text

    outside_finding = types.HoverParams(document, types.Position(0, 0))
    assert await editor.client.text_document_hover_async(outside_finding) is None


async def test_a_diagnostic_moves_disappears_and_returns_with_its_code(editor_with_finding, file, model):
    [diagnostic] = await editor_with_finding.set_text(file, "\n\n" + BUGGY_SOURCE)
    assert diagnostic.range.start.line == 7
    assert await editor_with_finding.set_text(file, BUGGY_SOURCE.replace(BUGGY_LINE, "    return 0")) == []
    assert len(await editor_with_finding.set_text(file, BUGGY_SOURCE)) == 1
    assert len(model.requests) == 1


async def test_typing_runs_the_checks_and_not_the_model(editor, file, model):
    [diagnostic] = await editor.set_text(file, BUGGY_SOURCE + SECRET)
    assert diagnostic.code == "secrets"
    assert editor.get_range_text(file, diagnostic.range) == generate_github_token()
    assert model.requests == []
    editor.close_file(file)
    await editor.wait_for_diagnostics(file, 0)


async def test_findings_of_a_blocked_commit_are_published_for_a_closed_file(editor, repo, model):
    other = repo.root / "other.py"
    model.findings = [{**BUG_FINDING, "path": "other.py"}]
    repo.stage({"other.py": BUGGY_SOURCE})
    repo.run_cli()
    await editor.wait_for_diagnostics(other, 1)
    other.unlink()
    await editor.wait_for_diagnostics(other, 0)


async def test_a_commit_clears_only_the_findings_of_the_committed_files(editor_with_finding, repo, file):
    repo.commit({"notes.txt": "a\n"})
    repo.stage({"key.py": SECRET})
    repo.run_cli("--offline")
    await editor_with_finding.wait_for_diagnostics(repo.root / "key.py", 1)
    assert len(editor_with_finding.get_diagnostics(file)) == 1
    repo.commit({"stats.py": BUGGY_SOURCE})
    await editor_with_finding.wait_for_diagnostics(file, 0)


async def test_state_file_changes_are_detected_without_client_file_watching(editor_with_finding, repo, file):
    finding_id = editor_with_finding.get_diagnostics(file)[0].data["id"]
    assert repo.run_cli("dismiss", finding_id).returncode == 0
    await editor_with_finding.wait_for_diagnostics(file, 0)
    repo.run_git("rm", "-rf", ".forereview")
    await editor_with_finding.wait_for_diagnostics(file, 1)


async def test_a_secret_is_no_longer_shown_once_its_file_is_ignored(editor, repo):
    repo.write({".env": SECRET})
    assert len(await editor.open_file(repo.root / ".env")) == 1
    repo.write({".gitignore": ".env\n"})
    await editor.wait_for_diagnostics(repo.root / ".env", 0)


@pytest.mark.parametrize("kind", ["second root", "nested", "worktree"])
async def test_each_file_belongs_to_its_own_repository(repo, tmp_path, kind):
    repo.commit({"a.py": "x = 1\n"})
    other = Repo(repo.root / "inner" if kind == "nested" else tmp_path / "caf\xe9 au lait")
    if kind == "worktree":
        repo.run_git("worktree", "add", "--detach", str(other.root))
    else:
        Repo.create(other.root)
    other.write({"d\xe9 j\xe0 #1.py": SECRET})
    file = other.root / "d\xe9 j\xe0 #1.py"
    async with start_editor(repo.root, other.root) as editor:
        assert len(await editor.open_file(file)) == 1
        await editor.run_code_action(file, 0, "Dismiss as false positive")
    assert ".forereview/state.jsonl" in other.run_git("ls-files")
    assert not (repo.root / ".forereview").exists()


async def test_ignored_external_and_untitled_files_are_skipped_and_errors_do_not_stop_the_server(
    editor, repo, file, home
):
    repo.write({".gitignore": ".env\n", ".env": SECRET})
    (home / "loose.py").write_text(SECRET)
    await editor.open_file(home / "loose.py", wait=False)
    editor.save_file(home / "loose.py")
    item = types.TextDocumentItem("untitled:1", "python", 1, SECRET)
    editor.client.text_document_did_open(types.DidOpenTextDocumentParams(item))
    assert await editor.open_file(repo.root / ".env") == []
    with pytest.raises(Exception, match="TypeError"):
        await editor.execute_command("forereview.fix")
    assert len(await editor.set_text(file, SECRET)) == 1
    assert editor.messages == []
