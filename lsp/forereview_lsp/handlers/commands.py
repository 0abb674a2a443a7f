"""The workspace commands: those of the code actions, and those that start a review."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial

from lsprotocol import types

from forereview.core.errors import UserError
from forereview.core.finding import Finding
from forereview.core.scope import Scope
from forereview.engine.fixes import find_replaceable_lines
from forereview.engine.rule_docs import render_rule_page
from forereview.git.worktree import write_file_atomically
from forereview.reports.markdown_elements import format_finding_markdown
from forereview.state.decisions import cancel_records, find_finding_records, record_decision
from forereview.state.state_file import read_state
from forereview_lsp.engine_thread import run_in_engine_thread
from forereview_lsp.handlers.code_actions import ACTION_TITLES
from forereview_lsp.notifier import escape_message_text
from forereview_lsp.review_scheduler import ReviewScheduler
from forereview_lsp.session import Session

ASK_REASON_METHOD = "forereview/askReason"
_STALE_MESSAGE = "the code has changed since it was reviewed, so nothing was done. Save to review it again."


def register_handlers(session: Session, scheduler: ReviewScheduler) -> None:
    handlers: dict[str, Callable[..., Awaitable[None]]] = {
        "forereview.fix": partial(_apply_fix, session),
        "forereview.accept": partial(_record_decision, session, "accept"),
        "forereview.dismiss": partial(_record_decision, session, "dismiss"),
        "forereview.restore": partial(_restore_finding, session),
        "forereview.explain": partial(_explain_finding, session),
        "forereview.reviewFile": partial(_review_file, session, scheduler),
        "forereview.reviewStaged": partial(_review_staged_change, session, scheduler),
    }
    for name, handler in handlers.items():
        _register_command(session, name, handler)


def _register_command(session: Session, name: str, handler: Callable[..., Awaitable[None]]) -> None:
    """Register `handler`, and show a `UserError` that it raises as a warning."""

    @session.command(name)
    async def handle_command(*arguments: str) -> None:
        try:
            await handler(*arguments)
        except UserError as error:
            session.notifier.show_warning(str(error))


def _get_finding(session: Session, uri: str, finding_id: str) -> Finding:
    for located in session.get_published_findings(uri):
        if located.finding.id == finding_id:
            return located.finding
    raise UserError("stale", _STALE_MESSAGE)


async def _apply_fix(session: Session, uri: str, finding_id: str) -> None:
    finding = _get_finding(session, uri, finding_id)
    text = session.get_document_text(uri)
    version = session.get_document_version(uri)
    line_indexes = await run_in_engine_thread(find_replaceable_lines, finding, text.content)
    if line_indexes is None or finding.replacement is None or session.get_document_version(uri) != version:
        raise UserError("stale", _STALE_MESSAGE)
    # An empty replacement deletes the lines.
    edit_range = text.get_lines_range(line_indexes, include_line_ending=not finding.replacement)
    text_edit = types.TextEdit(edit_range, finding.replacement.replace("\n", text.line_ending))
    edit = _build_workspace_edit(session.client_capabilities, uri, version, text_edit)
    params = types.ApplyWorkspaceEditParams(edit, ACTION_TITLES["forereview.fix"])
    result = await session.workspace_apply_edit_async(params)
    if not result.applied:
        raise UserError("stale", "the editor did not apply the fix. Try again.")


def _build_workspace_edit(
    capabilities: types.ClientCapabilities, uri: str, version: int | None, text_edit: types.TextEdit
) -> types.WorkspaceEdit:
    """Return an edit that applies only to `version` of the document, if the client supports that."""
    workspace = capabilities.workspace
    if workspace and workspace.workspace_edit and workspace.workspace_edit.document_changes:
        document = types.OptionalVersionedTextDocumentIdentifier(uri, version)
        return types.WorkspaceEdit(document_changes=[types.TextDocumentEdit(document, [text_edit])])
    return types.WorkspaceEdit({uri: [text_edit]})


async def _record_decision(
    session: Session, action: str, uri: str, finding_id: str, reason: str | None = None
) -> None:
    finding = _get_finding(session, uri, finding_id)
    state = session.open_files[uri].state
    if reason is None and session.options.ask_reason:
        prompt = f"Why {action} “{escape_message_text(finding.title)}”? (optional)"
        reason = await session.protocol.send_request_async(ASK_REASON_METHOD, {"prompt": prompt})
        if reason is None:
            # The user cancelled the prompt.
            return
    await run_in_engine_thread(record_decision, state.repository, action, [finding], str(reason or ""))
    await session.reload_repository(state)


async def _restore_finding(session: Session, uri: str, finding_id: str) -> None:
    finding = _get_finding(session, uri, finding_id)
    state = session.open_files[uri].state
    state_file = await run_in_engine_thread(read_state, state.repository)
    if records := find_finding_records(finding, state_file.records):
        await run_in_engine_thread(cancel_records, state.repository, records)
    await session.reload_repository(state)


async def _explain_finding(session: Session, uri: str, finding_id: str) -> None:
    """Open a Markdown page about the finding, or show a message if the client cannot open one."""
    finding = _get_finding(session, uri, finding_id)
    window = session.client_capabilities.window
    if not (window and window.show_document and window.show_document.support):
        session.notifier.show_info(_format_short_explanation(finding))
        return
    page = format_finding_markdown(finding) + "\n"
    if not finding.is_from_model:
        page += "\n" + render_rule_page(finding.rule)
    file = session.open_files[uri].state.repository.state_directory / "explanation.md"
    await run_in_engine_thread(write_file_atomically, file, page.encode(), durable=False)
    await session.window_show_document_async(types.ShowDocumentParams(file.as_uri(), take_focus=True))


def _format_short_explanation(finding: Finding) -> str:
    text = f"{finding.title}. {finding.explanation}"
    if finding.trigger:
        text += f" Fails on: {finding.trigger}"
    return f"{text} {finding.objection}"


async def _review_file(session: Session, scheduler: ReviewScheduler, uri: str = "") -> None:
    file = await session.resolve_file(uri)
    if file is None:
        raise UserError("usage", "that file is not in a git repository.")
    if not await file.state.is_tracked(file.path):
        raise UserError("usage", f"{file.path} is untracked, so it is not sent. `git add` it first.")
    await scheduler.run_explicit_review(file.state, Scope("files", paths=(file.path,)))


async def _review_staged_change(session: Session, scheduler: ReviewScheduler, uri: str | None = None) -> None:
    """Review the staged change of the repository that contains `uri`, or else of every open repository."""
    if file := await session.resolve_file(uri or ""):
        states = [file.state]
    else:
        states = list(session.repositories.values())
    if not states:
        raise UserError("usage", "no git repository is open.")
    await asyncio.gather(*(scheduler.run_explicit_review(state, Scope()) for state in states))
