"""A simulated editor: pytest-lsp's client, connected to a real `forereview-lsp` process."""

import asyncio
import os
from contextlib import asynccontextmanager

from lsprotocol import types
from pytest_lsp import client_capabilities, make_test_lsp_client

from tests.support.installation import find_program

# For each LSP position encoding, its Python codec and the size of a code unit in bytes.
_CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}


async def wait_until_async(condition, timeout=30):
    """Return the first true result of `condition`, which is polled without blocking the event loop."""
    async with asyncio.timeout(timeout):
        while not (result := condition()):
            await asyncio.sleep(0.002)
    return result


class Editor:
    def __init__(self, encoding):
        self.client = make_test_lsp_client()
        self.encoding = encoding
        self.texts = {}
        self.versions = {}
        self.published = {}
        """The last PublishDiagnosticsParams for each URI."""
        self.prompts = []
        self.applied_edits = []
        self.prompt_choice = None
        """The start of the title to select in a prompt. None closes the prompt."""
        self.reason = ""
        """The response to `forereview/askReason`. None cancels the action."""
        # lsprotocol would deserialize any code action that has a command as a bare command.
        converter = self.client.protocol._converter
        converter.register_structure_hook(
            types.Command | types.CodeAction, lambda action, _: converter.structure(action, types.CodeAction)
        )
        handlers = self.client.protocol.fm.features
        handlers[types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS] = self._store_diagnostics
        handlers[types.WINDOW_SHOW_MESSAGE_REQUEST] = self._respond_to_prompt
        handlers[types.WORKSPACE_APPLY_EDIT] = self._apply_edit
        handlers["forereview/askReason"] = lambda params: self.reason

    @property
    def messages(self):
        return [message.message for message in self.client.messages]

    async def open_file(self, file, wait=True):
        """Open `file`. If `wait` is true, return its first diagnostics."""
        uri = file.as_uri()
        self.texts[uri] = file.read_bytes().decode()
        self.versions[uri] = 1
        item = types.TextDocumentItem(uri, "python", 1, self.texts[uri])
        self.client.text_document_did_open(types.DidOpenTextDocumentParams(item))
        if not wait:
            return None
        return await self._wait_for_current_diagnostics(file)

    async def set_text(self, file, text):
        """Replace the buffer of `file` with `text`, and return the diagnostics of that version."""
        self._send_change(file.as_uri(), text)
        return await self._wait_for_current_diagnostics(file)

    def save_file(self, file):
        file.write_bytes(self.texts[file.as_uri()].encode())
        document = types.TextDocumentIdentifier(file.as_uri())
        self.client.text_document_did_save(types.DidSaveTextDocumentParams(document))

    def close_file(self, file):
        document = types.TextDocumentIdentifier(file.as_uri())
        self.client.text_document_did_close(types.DidCloseTextDocumentParams(document))

    def get_range_text(self, file, text_range):
        text = self.texts[file.as_uri()]
        return text[self._get_offset(text, text_range.start) : self._get_offset(text, text_range.end)]

    def get_diagnostics(self, file):
        if params := self.published.get(file.as_uri()):
            return list(params.diagnostics)
        return []

    async def wait_for_diagnostics(self, file, count):
        """Wait until `file` has exactly `count` diagnostics, and return them."""
        await wait_until_async(lambda: len(self.get_diagnostics(file)) == count)
        return self.get_diagnostics(file)

    async def wait_for_reviews(self, count=1):
        """Wait until `count` reviews have ended since the server started."""
        await wait_until_async(lambda: self._count_ended_reviews() >= count)

    async def get_code_actions(self, file, line):
        """Return the command of each code action on `line`, by its title without the finding's title."""
        position = types.Position(line, 0)
        params = types.CodeActionParams(
            types.TextDocumentIdentifier(file.as_uri()),
            types.Range(position, position),
            types.CodeActionContext([]),
        )
        actions = await self.client.text_document_code_action_async(params)
        return {action.title.partition(":")[0]: action.command for action in actions}

    async def run_code_action(self, file, line, title):
        commands = await self.get_code_actions(file, line)
        await self.execute_command(commands[title].command, *commands[title].arguments)

    async def execute_command(self, name, *arguments):
        await self.client.workspace_execute_command_async(types.ExecuteCommandParams(name, list(arguments)))

    def _store_diagnostics(self, params):
        self.published[params.uri] = params

    def _respond_to_prompt(self, params):
        self.prompts.append(params.message)
        for item in params.actions:
            if self.prompt_choice and item.title.startswith(self.prompt_choice):
                return item
        return None

    def _apply_edit(self, params):
        [change] = params.edit.document_changes
        [edit] = change.edits
        uri = change.text_document.uri
        assert change.text_document.version == self.versions[uri]
        self.applied_edits.append(edit)
        text = self.texts[uri]
        start = self._get_offset(text, edit.range.start)
        end = self._get_offset(text, edit.range.end)
        self._send_change(uri, text[:start] + edit.new_text + text[end:])
        return types.ApplyWorkspaceEditResult(True)

    def _get_offset(self, text, position):
        """Return the index in `text` of the LSP `position`."""
        codec, unit_size = _CODECS[self.encoding]
        # Like LSP, and unlike `str.splitlines`, `bytes.splitlines` splits only at CR, LF and CRLF.
        preceding_lines = text.encode().splitlines(keepends=True)[: position.line]
        line_start = sum(len(line.decode()) for line in preceding_lines)
        line_prefix = text[line_start:].encode(codec)[: position.character * unit_size].decode(codec)
        return line_start + len(line_prefix)

    def _send_change(self, uri, text):
        self.texts[uri] = text
        self.versions[uri] += 1
        document = types.VersionedTextDocumentIdentifier(self.versions[uri], uri)
        change = types.TextDocumentContentChangeWholeDocument(text)
        self.client.text_document_did_change(types.DidChangeTextDocumentParams(document, [change]))

    async def _wait_for_current_diagnostics(self, file):
        uri = file.as_uri()
        await wait_until_async(
            lambda: uri in self.published and self.published[uri].version == self.versions[uri]
        )
        return self.get_diagnostics(file)

    def _count_ended_reviews(self):
        return sum(reports[-1].kind == "end" for reports in self.client.progress_reports.values() if reports)


@asynccontextmanager
async def start_editor(*directories, encoding="utf-16", **options):
    """Yield an editor whose workspace folders are `directories`. `options` are initialization options."""
    editor = Editor(encoding)
    await editor.client.start_io(find_program("forereview-lsp"), env=dict(os.environ))
    capabilities = client_capabilities("visual-studio-code")
    capabilities.general = types.GeneralClientCapabilities(position_encodings=[encoding])
    await editor.client.initialize_session(
        types.InitializeParams(
            capabilities,
            workspace_folders=[types.WorkspaceFolder(path.as_uri(), path.name) for path in directories],
            initialization_options={"quietSeconds": 0.05, "debounceSeconds": 0, **options},
        )
    )
    try:
        yield editor
    finally:
        if editor.client._server.returncode is None:
            await editor.client.shutdown_session()
        await editor.client.stop()
