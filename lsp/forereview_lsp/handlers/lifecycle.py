"""The lifecycle and workspace messages: initialization, configuration, workspace folders and exit."""

import os
from pathlib import Path

from lsprotocol import types
from pygls.uris import to_fs_path

from forereview_lsp.review_scheduler import ReviewScheduler
from forereview_lsp.session import Session


def register_handlers(session: Session, scheduler: ReviewScheduler) -> None:
    @session.feature(types.INITIALIZE)
    def handle_initialize(params: types.InitializeParams) -> None:
        session.options = session.options.apply_settings(params.initialization_options)

    @session.feature(types.INITIALIZED)
    def handle_initialized(params: types.InitializedParams) -> None:
        uris = [folder.uri for folder in session.workspace.folders.values()]
        if not uris and session.workspace.root_uri:
            uris = [session.workspace.root_uri]
        for uri in uris:
            session.start_task(_add_workspace_folder(session, uri))
        session.start_task(session.poll_repositories())

    @session.feature(types.WORKSPACE_DID_CHANGE_CONFIGURATION)
    def handle_configuration_change(params: types.DidChangeConfigurationParams) -> None:
        session.options = session.options.apply_settings(params.settings)

    @session.feature(types.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS)
    def handle_workspace_folders_change(params: types.DidChangeWorkspaceFoldersParams) -> None:
        for folder in params.event.removed:
            session.remove_repository(Path(to_fs_path(folder.uri) or "").resolve())
        for folder in params.event.added:
            session.start_task(_add_workspace_folder(session, folder.uri))

    @session.feature(types.SHUTDOWN)
    def handle_shutdown(params: None) -> None:
        scheduler.start_pending_reviews()

    @session.feature(types.EXIT)
    def handle_exit(params: None) -> None:
        # A normal exit would join the threads that read from running workers.
        os._exit(0)


async def _add_workspace_folder(session: Session, uri: str) -> None:
    if directory := to_fs_path(uri):
        await session.add_repository(Path(directory))
