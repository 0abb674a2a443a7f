"""The server's state: repositories, open files, and the findings published for each file.

Only the event loop's thread reads or writes it.
"""

import asyncio
from collections.abc import Callable, Coroutine
from pathlib import Path
from typing import Any, NamedTuple

from lsprotocol import types
from pygls.lsp.server import LanguageServer
from pygls.uris import to_fs_path

from forereview import __version__
from forereview.core.errors import UserError
from forereview_lsp.diagnostics import LocatedFinding, build_diagnostic
from forereview_lsp.engine_thread import run_in_engine_thread
from forereview_lsp.notifier import Notifier
from forereview_lsp.options import ClientOptions
from forereview_lsp.positions import DocumentText
from forereview_lsp.protocol import SynchronousDocumentProtocol
from forereview_lsp.repository_state import RepositoryState, find_enclosing_repository

POLL_INTERVAL_SECONDS = 0.5


class RepositoryFile(NamedTuple):
    state: RepositoryState
    path: str


class _Publication(NamedTuple):
    uri: str
    findings: list[LocatedFinding]
    """Dismissed and accepted findings are included: they have no diagnostic, but they have code actions."""


class Session(LanguageServer):
    def __init__(self) -> None:
        super().__init__(
            "forereview",
            __version__,
            types.TextDocumentSyncKind.Full,
            protocol_cls=SynchronousDocumentProtocol,
        )
        self.options = ClientOptions()
        self.notifier = Notifier(self)
        self.repositories: dict[Path, RepositoryState] = {}
        self.open_files: dict[str, RepositoryFile] = {}
        """The open documents that are in a repository, by URI."""
        self.on_saved_file_tracked: Callable[[RepositoryState], None] = lambda state: None
        """Called when a file that was untracked at its last save has been added to the index."""
        self._publications: dict[RepositoryFile, _Publication] = {}
        self._tasks: set[asyncio.Task[None]] = set()

    def start_task(self, coroutine: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        """Run `coroutine` in the background, and show its exception, if any, as a warning."""
        task = asyncio.create_task(coroutine)
        self._tasks.add(task)
        task.add_done_callback(self._finish_task)
        return task

    def _finish_task(self, task: asyncio.Task[None]) -> None:
        self._tasks.discard(task)
        if task.cancelled():
            return
        error = task.exception()
        if isinstance(error, UserError):
            self.notifier.show_warning_once(str(error))
        elif error is not None:
            self.notifier.show_warning_once(f"internal error: {error!r}")

    async def add_repository(self, directory: Path) -> RepositoryState | None:
        """Return the state of the repository that contains `directory`, and start to load it if it is new."""
        repository = await run_in_engine_thread(find_enclosing_repository, directory)
        if repository is None:
            return None
        if repository.root not in self.repositories:
            state = RepositoryState(repository)
            self.repositories[repository.root] = state
            self.start_task(self.reload_repository(state))
        return self.repositories[repository.root]

    def remove_repository(self, root: Path) -> None:
        """Drop the repository at `root` and clear its diagnostics, unless one of its files is open."""
        state = self.repositories.get(root)
        if state is None or any(file.state is state for file in self.open_files.values()):
            return
        del self.repositories[root]
        for file in list(self._publications):
            if file.state is state:
                self.publish_findings(file, [])

    async def resolve_file(self, uri: str) -> RepositoryFile | None:
        """Return the file at `uri`, or None if it is in no repository."""
        if uri in self.open_files:
            return self.open_files[uri]
        file_name = to_fs_path(uri)
        if not file_name:
            return None
        path = Path(file_name).resolve()
        state = await self.add_repository(path.parent)
        if state is None or not path.is_relative_to(state.root):
            return None
        return RepositoryFile(state, path.relative_to(state.root).as_posix())

    def get_document_text(self, uri: str) -> DocumentText:
        return DocumentText(self.workspace.get_text_document(uri).source, self.workspace.position_codec)

    def get_document_version(self, uri: str) -> int | None:
        return self.workspace.get_text_document(uri).version

    def get_published_findings(self, uri: str) -> list[LocatedFinding]:
        """Return the findings of the open document `uri`, whatever their status."""
        file = self.open_files.get(uri)
        if file is None or file not in self._publications:
            return []
        return self._publications[file].findings

    async def poll_repositories(self) -> None:
        """Reload each repository whenever one of its watched files changes. Many clients watch no files."""
        while True:
            await asyncio.sleep(POLL_INTERVAL_SECONDS)
            reload_tasks = []
            for state in self.repositories.values():
                if state.has_changed():
                    reload_tasks.append(self.start_task(self.reload_repository(state)))
            await asyncio.gather(*reload_tasks, return_exceptions=True)

    async def reload_repository(self, state: RepositoryState) -> None:
        """Reload `state`, and refresh each of its files that is open or has findings."""
        await state.reload_view()
        if await state.pop_newly_tracked_paths():
            self.on_saved_file_tracked(state)
        files = [*self.open_files.values(), *self._publications]
        files += [RepositoryFile(state, path) for path in state.paths_with_findings]
        for file in dict.fromkeys(files):
            if file.state is state:
                await self.refresh_file(file)

    async def refresh_file(self, file: RepositoryFile) -> None:
        """Compute and publish the findings of `file`: from its buffer if it is open, or else from disk."""
        uri = self._find_open_uri(file)
        if uri:
            text = self.get_document_text(uri)
            version = self.get_document_version(uri)
        else:
            text = DocumentText(await file.state.read_saved_text(file.path), self.workspace.position_codec)
            version = None
        findings = await file.state.compute_findings(file.path, text.content, is_open=bool(uri))
        # If the document was opened, closed or edited meanwhile, that event refreshes it again.
        if uri != self._find_open_uri(file):
            return
        if uri and version != self.get_document_version(uri):
            return
        located_findings = [LocatedFinding(finding, text.get_finding_range(finding)) for finding in findings]
        self.publish_findings(file, located_findings, version)

    def publish_findings(
        self, file: RepositoryFile, findings: list[LocatedFinding], version: int | None = None
    ) -> None:
        """Replace the diagnostics of `file` with those of its open `findings`."""
        open_uri = self._find_open_uri(file)
        uri = open_uri or (file.state.root / file.path).as_uri()
        previous = self._publications.get(file)
        # Some clients treat two spellings of one file's URI as two files.
        if previous and previous.uri != uri:
            self.text_document_publish_diagnostics(types.PublishDiagnosticsParams(previous.uri, []))
        diagnostics = []
        for located in findings:
            if located.finding.status == "open":
                diagnostics.append(build_diagnostic(located, file.state.root))
        self.text_document_publish_diagnostics(types.PublishDiagnosticsParams(uri, diagnostics, version))
        if findings or open_uri:
            self._publications[file] = _Publication(uri, findings)
        else:
            self._publications.pop(file, None)

    def _find_open_uri(self, file: RepositoryFile) -> str | None:
        for uri, open_file in self.open_files.items():
            if open_file == file:
                return uri
        return None
