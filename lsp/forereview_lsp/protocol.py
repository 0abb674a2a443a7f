"""A workaround for a memory leak in pygls."""

from collections.abc import Iterator
from typing import Any

from lsprotocol import types
from pygls.protocol import LanguageServerProtocol, lsp_method


class SynchronousDocumentProtocol(LanguageServerProtocol):
    """Handle the document notifications with plain functions.

    pygls's built-in handlers are generators. It stores a future for each call of a generator, and removes
    the future only when it sends a response. A notification has none, so each keystroke would leak one.
    """

    @lsp_method(types.TEXT_DOCUMENT_DID_OPEN)
    def lsp_text_document__did_open(self, params: types.DidOpenTextDocumentParams) -> None:
        _run_builtin_handler(super().lsp_text_document__did_open(params))

    @lsp_method(types.TEXT_DOCUMENT_DID_CHANGE)
    def lsp_text_document__did_change(self, params: types.DidChangeTextDocumentParams) -> None:
        _run_builtin_handler(super().lsp_text_document__did_change(params))

    @lsp_method(types.TEXT_DOCUMENT_DID_CLOSE)
    def lsp_text_document__did_close(self, params: types.DidCloseTextDocumentParams) -> None:
        _run_builtin_handler(super().lsp_text_document__did_close(params))


def _run_builtin_handler(generator: Iterator[Any]) -> None:
    """Exhaust `generator`, and call each handler that it yields. The handlers must be synchronous."""
    for handler, args, kwargs in generator:
        handler(*args, **(kwargs or {}))
