"""The progress line and the notices that a long review prints on stderr."""

import shutil
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

from forereview.core.progress import ProgressCallback, ignore_progress
from forereview.core.review import Review
from forereview.engine.request import ReviewRequest


def run_review_with_progress(request: ReviewRequest) -> Review:
    from forereview.engine.runner import run_review

    request = request._replace(arguments=tuple(sys.argv[1:]), report_notice=_print_notice)
    with show_progress() as report_progress:
        return run_review(request._replace(report_progress=report_progress))


@contextmanager
def show_progress() -> Iterator[ProgressCallback]:
    """Yield a callback that redraws one line if stderr is a terminal, and erase that line on exit."""
    if not sys.stderr.isatty():
        yield ignore_progress
        return
    line = _ProgressLine()
    try:
        yield line.report_progress
    finally:
        line.set_text("")


class _ProgressLine:
    def __init__(self) -> None:
        self._start_time = time.monotonic()
        self._text = ""

    def report_progress(self, activity: str, completed_count: int, total_count: int) -> None:
        elapsed_seconds = time.monotonic() - self._start_time
        self.set_text(f"forereview: {activity} {completed_count:,}/{total_count:,}, {elapsed_seconds:.0f} s")

    def set_text(self, text: str) -> None:
        # A carriage return cannot overwrite a line that has wrapped.
        text = text[: shutil.get_terminal_size().columns - 1]
        if text != self._text:
            print(f"\r{text.ljust(len(self._text))}\r", end="", file=sys.stderr, flush=True)
            self._text = text


def _print_notice(message: str) -> None:
    print(f"forereview: {message}", file=sys.stderr, flush=True)
