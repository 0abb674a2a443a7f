"""The entry point of `forereview-lsp`."""

import argparse
import gc
import os
import signal
import sys
from typing import NoReturn

from forereview import __version__
from forereview.cli.process_setup import disable_current_directory_search, ensure_utf8_mode
from forereview_lsp.handlers import code_actions, commands, documents, hover, lifecycle
from forereview_lsp.review_scheduler import ReviewScheduler
from forereview_lsp.session import Session


def run_console_script() -> NoReturn:
    _parse_arguments()
    ensure_utf8_mode()
    disable_current_directory_search()
    session = Session()
    scheduler = ReviewScheduler(session)
    _register_handlers(session, scheduler)
    if sys.platform != "win32":
        # An editor may send SIGHUP as it quits. Its last didSave is still in stdin, and EOF follows it.
        signal.signal(signal.SIGHUP, lambda *_: None)
    # lsprotocol's classes live until exit, so the garbage collector need not traverse them.
    gc.freeze()
    # The event loop then waits at most 1 ms for the engine thread to release the GIL.
    sys.setswitchinterval(0.001)
    session.start_io()
    scheduler.start_pending_reviews()
    os._exit(0)


def _parse_arguments() -> None:
    """Handle `--help` and `--version`. Other arguments are ignored, because clients add their own."""
    parser = argparse.ArgumentParser("forereview-lsp", description="forereview's language server, on stdio.")
    parser.add_argument("--version", action="version", version=f"forereview {__version__}")
    parser.add_argument("--stdio", action="store_true", help="the default; some clients pass it")
    parser.parse_known_args()


def _register_handlers(session: Session, scheduler: ReviewScheduler) -> None:
    lifecycle.register_handlers(session, scheduler)
    documents.register_handlers(session, scheduler)
    hover.register_handlers(session)
    code_actions.register_handlers(session)
    commands.register_handlers(session, scheduler)
