"""The worker process, which runs one review: `python -m forereview_lsp.worker ROOT SCOPE_KIND [PATH...]`.

A separate process keeps the server small and responsive, and can finish after the editor has quit. It writes
one JSON object for each line of stdout, which `worker_client.py` reads.
"""

import gc
import json
import os
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

from forereview.core.errors import UserError
from forereview.core.scope import Scope
from forereview.engine.request import prepare_request
from forereview.engine.runner import run_review
from forereview.git.repository import find_repository
from forereview.reports.summary import format_summary
from forereview.settings.environment import unset_unexpanded_variables


def _run_worker(root: str, scope_kind: Any, *paths: str) -> None:
    unset_unexpanded_variables(os.environ)
    try:
        repository = find_repository(Path(root), os.environ, inherit_location=False)
        request = prepare_request(repository, Scope(scope_kind, paths=paths), {}, "editor", os.environ)
        review = run_review(request._replace(report_progress=_write_progress))
    except UserError as error:
        _write_message(warning=str(error), has_gaps=False, summary="")
        return
    warning = ""
    if review.gaps:
        warning = f"not reviewed: {review.gaps[0].reason}"
    summary = f"{review.verdict}. {format_summary(review)}"
    _write_message(warning=warning, has_gaps=bool(review.gaps), summary=summary)


def _write_progress(activity: str, completed_count: int, total_count: int) -> None:
    _write_message(progress=f"{activity} {completed_count}/{total_count}")


def _write_message(**fields: object) -> None:
    # The pipe is closed if the server has exited.
    with suppress(OSError):
        os.write(sys.stdout.fileno(), json.dumps(fields).encode() + b"\n")


if __name__ == "__main__":
    # The process is short-lived, so it skips garbage collection and interpreter teardown.
    gc.disable()
    _run_worker(*sys.argv[1:])
    os._exit(0)
