"""The server's side of a worker process: starting it, and reading its messages."""

import asyncio
import json
import subprocess
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from forereview.core.scope import Scope

# A worker must outlive the server. asyncio's subprocess transport kills its process when it is closed, and
# `asyncio.run` waits for the threads of the default executor, so the pipes are read in this one.
_PIPE_READERS = ThreadPoolExecutor(thread_name_prefix="worker-pipe")


class WorkerResult(NamedTuple):
    warning: str
    """The error, or the reason for the review's first gap. It is empty after a complete review."""
    has_gaps: bool = False
    summary: str = ""


def start_worker(root: Path, scope: Scope, stdout: int = subprocess.PIPE) -> subprocess.Popen[bytes]:
    """Start a process that reviews `scope` in the work tree `root`."""
    command = [sys.executable, "-P", "-m", "forereview_lsp.worker", str(root), scope.kind, *scope.paths]
    # An editor that quits may signal the server's process group, so the worker gets a new session.
    return subprocess.Popen(
        command, stdin=subprocess.DEVNULL, stdout=stdout, stderr=subprocess.DEVNULL, start_new_session=True
    )


async def read_worker_result(
    process: subprocess.Popen[bytes], report_progress: Callable[[str], None]
) -> WorkerResult:
    """Wait for `process` to exit, and pass each of its progress messages to `report_progress`."""
    assert process.stdout
    loop = asyncio.get_running_loop()
    result = WorkerResult("the review ended in an internal error. Run `forereview` to see it.")
    while line := await loop.run_in_executor(_PIPE_READERS, process.stdout.readline):
        message = json.loads(line)
        if "progress" in message:
            report_progress(message["progress"])
        else:
            result = WorkerResult(message["warning"], message["has_gaps"], message["summary"])
    await loop.run_in_executor(_PIPE_READERS, process.communicate)
    return result
