"""Runs calls to a host's API, and turns their failures into warnings."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from http import HTTPStatus
from typing import Any, NamedTuple

from forereview.ci.hosts.base import HostError

MAX_CONCURRENT_CALLS = 4
# Adapters index into a response without validating it, so an unexpected one raises a built-in error.
_CALL_ERRORS = (HostError, LookupError, TypeError, ValueError, AttributeError)


class HostCall[T](NamedTuple):
    action: str
    """Completes the sentence "Could not ..." in a warning."""
    future: Future[T]

    def get_result(self) -> T | None:
        """Wait for the call, and return its result, or None if it failed."""
        try:
            return self.future.result()
        except _CALL_ERRORS:
            return None


class HostCallExecutor:
    """Runs calls on worker threads. Only the thread that creates it may use it."""

    def __init__(self) -> None:
        self._pool = ThreadPoolExecutor(MAX_CONCURRENT_CALLS)
        self._calls: list[HostCall[Any]] = []

    def start_call[*Args, T](
        self, action: str, function: Callable[[*Args], T], *arguments: *Args
    ) -> HostCall[T]:
        """Start `function(*arguments)` in the background."""
        call = HostCall(action, self._pool.submit(function, *arguments))
        self._calls.append(call)
        return call

    def run_call[*Args, T](self, action: str, function: Callable[[*Args], T], *arguments: *Args) -> T | None:
        """Return the result of `function(*arguments)`, or None if it fails."""
        return self.start_call(action, function, *arguments).get_result()

    def collect_warnings(self) -> list[str]:
        """Wait for all calls, and return a warning for each one that failed."""
        warnings = []
        for call in self._calls:
            if error := call.future.exception():
                warnings.append(_format_warning(call.action, error))
        return warnings

    def close(self) -> None:
        self._pool.shutdown()


def _format_warning(action: str, error: BaseException) -> str:
    if not isinstance(error, HostError):
        return f"Could not {action}: the host's response has an unexpected format ({type(error).__name__})."
    if error.status in (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN):
        return f"Could not {action}: {error}. The token may be read-only."
    return f"Could not {action}: {error}."
