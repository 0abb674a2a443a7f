"""The interface between the executor and a kind of request. The executor treats every kind alike."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import batched
from typing import Any, NamedTuple, Protocol

from forereview.core.messages import ModelReply, ModelRequest, ModelSpec

type JsonObject = dict[str, Any]
type MaskRequest = Callable[[ModelRequest], ModelRequest]
type SendRequest = Callable[[ModelRequest], ModelReply]


class TaskResult(NamedTuple):
    value: JsonObject
    error_message: str = ""
    """Why `value` is missing or partial. Such a result is never cached."""


class BatchGroup(NamedTuple):
    """Only tasks of the same group share a request."""

    model: ModelSpec
    prompt: str
    """Identifies the instructions."""


class PlannedRequest(NamedTuple):
    request: ModelRequest
    model: ModelSpec


class ReviewPass[Task](Protocol):
    activity: str
    """The label of the progress line."""
    mask_request: MaskRequest
    """Applied by the client to every request of this pass."""

    def get_group(self, task: Task) -> BatchGroup: ...

    def get_cache_identity(self, task: Task) -> object:
        """Return all that the result of `task` depends on, apart from its group."""

    def is_cached_value_valid(self, task: Task, value: JsonObject) -> bool:
        """Return whether `value` is well formed and still applies to `task`."""

    def plan_batches(self, tasks: Sequence[Task]) -> Iterable[list[Task]]:
        """Divide `tasks`, which are of one group, into requests."""

    def build_request(self, batch: Sequence[Task]) -> ModelRequest: ...

    def run_batch(self, batch: Sequence[Task], send: SendRequest) -> list[TaskResult]:
        """Return a result for each task of `batch`. Raise `ProviderError` if there is none at all."""

    def finalize_value(self, task: Task, value: JsonObject) -> JsonObject:
        """Return the value to cache for a complete result. Unlike `run_batch`, runs in the calling thread."""


def split_by_count[Task](tasks: Sequence[Task], max_count: int) -> Iterator[list[Task]]:
    return (list(batch) for batch in batched(tasks, max_count, strict=False))
