"""The document notifications: open, change, save and close."""

import asyncio
from urllib.parse import unquote

from lsprotocol import types

from forereview_lsp.repository_state import RepositoryState
from forereview_lsp.review_scheduler import ReviewScheduler
from forereview_lsp.session import Session


def register_handlers(session: Session, scheduler: ReviewScheduler) -> None:
    debounce_tasks: dict[str, asyncio.Task[None]] = {}

    @session.feature(types.TEXT_DOCUMENT_DID_OPEN)
    def handle_open(params: types.DidOpenTextDocumentParams) -> None:
        session.start_task(_add_open_file(session, params.text_document.uri))

    @session.feature(types.TEXT_DOCUMENT_DID_CHANGE)
    def handle_change(params: types.DidChangeTextDocumentParams) -> None:
        uri = params.text_document.uri
        if uri in debounce_tasks:
            debounce_tasks[uri].cancel()
        debounce_tasks[uri] = session.start_task(_refresh_after_debounce(session, uri))

    @session.feature(types.TEXT_DOCUMENT_DID_SAVE)
    def handle_save(params: types.DidSaveTextDocumentParams) -> None:
        if session.options.review_on_save:
            session.start_task(_review_saved_file(session, scheduler, params.text_document.uri))

    @session.feature(types.TEXT_DOCUMENT_DID_CLOSE)
    def handle_close(params: types.DidCloseTextDocumentParams) -> None:
        debounce_tasks.pop(params.text_document.uri, None)
        file = session.open_files.pop(params.text_document.uri, None)
        if file is None:
            return
        if file.path in file.state.paths_with_findings:
            session.start_task(session.refresh_file(file))
        else:
            session.publish_findings(file, [])

    def handle_saved_file_tracked(state: RepositoryState) -> None:
        if session.options.review_on_save:
            scheduler.schedule_save_review(state)

    session.on_saved_file_tracked = handle_saved_file_tracked


async def _add_open_file(session: Session, uri: str) -> None:
    file = await session.resolve_file(uri)
    # The document may have been closed during that call.
    if file and unquote(uri) in session.workspace.text_documents:
        session.open_files[uri] = file
        await session.refresh_file(file)


async def _refresh_after_debounce(session: Session, uri: str) -> None:
    await asyncio.sleep(session.options.change_debounce_seconds)
    if file := session.open_files.get(uri):
        await session.refresh_file(file)


async def _review_saved_file(session: Session, scheduler: ReviewScheduler, uri: str) -> None:
    # The directory may have become a repository since the file was opened.
    if uri not in session.open_files:
        await _add_open_file(session, uri)
    if file := session.open_files.get(uri):
        scheduler.schedule_save_review(file.state)
        await file.state.record_save(file.path)
