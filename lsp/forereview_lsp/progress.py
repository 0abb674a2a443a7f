"""The editor's progress indicator."""

import asyncio
import os
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.lsp.server import LanguageServer

_CREATE_TIMEOUT_SECONDS = 2


@asynccontextmanager
async def show_progress(server: LanguageServer) -> AsyncIterator[Callable[[str], None]]:
    """Yield a function that sets the indicator's message. It does nothing if the client has no indicator."""
    token = await _create_token(server)
    if token is None:
        yield lambda message: None
        return
    progress = server.work_done_progress
    progress.begin(token, types.WorkDoneProgressBegin("forereview"))
    try:
        yield lambda message: progress.report(token, types.WorkDoneProgressReport(message=message))
    finally:
        progress.end(token, types.WorkDoneProgressEnd())
        progress.tokens.pop(token, None)


async def _create_token(server: LanguageServer) -> str | None:
    """Return a new progress token, or None if the client does not accept one in time."""
    window = server.client_capabilities.window
    if not (window and window.work_done_progress):
        return None
    token = os.urandom(8).hex()
    try:
        async with asyncio.timeout(_CREATE_TIMEOUT_SECONDS):
            await asyncio.shield(server.work_done_progress.create_async(token))
    except JsonRpcException, TimeoutError:
        return None
    return token
