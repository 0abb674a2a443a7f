"""Running a pass's tasks on the configured model, and what it leaves unanswered on the fallback model."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from typing import NamedTuple

from forereview.core.messages import ModelSpec
from forereview.core.progress import ProgressCallback
from forereview.core.text import format_count
from forereview.llm.batch_executor import BatchExecutor
from forereview.llm.client import ModelClient
from forereview.llm.passes import JsonObject, PlannedRequest, ReviewPass, TaskResult
from forereview_cache.store import CacheStore

FALLBACK_TIME_FRACTION = 0.4


class RunningPass[Task](NamedTuple):
    primary: BatchExecutor[Task]
    fallback: BatchExecutor[Task] | None


class FallbackExecutor:
    """All passes of a review share one executor, and so one timeout and one budget."""

    def __init__(
        self,
        client: ModelClient,
        store: CacheStore,
        report_progress: ProgressCallback,
        report_notice: Callable[[str], None],
    ) -> None:
        self.client = client
        self.has_failed = False
        self.used_fallback = False
        self._store = store
        self._report_progress = report_progress
        self._report_notice = report_notice
        self._exit_stack = ExitStack()
        self._exit_stack.callback(client.close)

    def load_cached_values[Task](
        self, review_pass: ReviewPass[Task], tasks: Sequence[Task]
    ) -> dict[Task, JsonObject]:
        """Return the configured model's cached value, valid or not, for each of `tasks` that has one."""
        return BatchExecutor(self.client, self._store, review_pass, tasks).read_cached_values(tasks)

    def build_requests[Task](
        self, review_pass: ReviewPass[Task], tasks: Sequence[Task]
    ) -> list[PlannedRequest]:
        """Return the requests that `run_tasks` would start with."""
        return self._create_executors(review_pass, tasks).primary.build_requests()

    def run_tasks[Task](self, review_pass: ReviewPass[Task], tasks: Sequence[Task]) -> dict[Task, TaskResult]:
        return self.wait_for_results(self.start_tasks(review_pass, tasks))

    def start_tasks[Task](
        self, review_pass: ReviewPass[Task], tasks: Sequence[Task], all_or_none: bool = False
    ) -> RunningPass[Task]:
        """With `all_or_none`, send nothing unless the budget is likely to cover all of `tasks`."""
        running_pass = self._create_executors(review_pass, tasks)
        primary, fallback = running_pass
        if all_or_none and (refusal_reason := self._check_estimate(primary.build_requests())):
            primary.fail_missing_tasks(refusal_reason)
            if fallback:
                fallback.fail_missing_tasks(refusal_reason)
        if primary.missing_tasks:
            # The SDK loads faster before this thread has other work to compete with it.
            self.client.open_connection()
        reserved_seconds = self.client.seconds_left * FALLBACK_TIME_FRACTION if fallback else 0
        self._exit_stack.callback(primary.close)
        primary.start_requests(reserved_seconds)
        return running_pass

    def wait_for_results[Task](self, running_pass: RunningPass[Task]) -> dict[Task, TaskResult]:
        primary, fallback = running_pass
        primary.wait_for_results(self._report_progress)
        results = dict(primary.results)
        if fallback:
            # A partial result is kept, because replacing it would lose what the first model did find.
            answered_tasks = {task for task, result in results.items() if result.value}
            fallback.results.update(dict.fromkeys(answered_tasks, TaskResult({})))
            self._exit_stack.callback(fallback.close)
            fallback.start_requests(reserved_seconds=0)
            fallback.wait_for_results(self._report_progress)
            for task, result in fallback.results.items():
                if result.value:
                    results[task] = result
                    self.used_fallback = True
        if any(result.error_message for result in results.values()):
            self.has_failed = True
        return results

    def close(self) -> None:
        self._exit_stack.close()

    def _check_estimate(self, requests: list[PlannedRequest]) -> str:
        """Return why the budget refuses `requests`. If it does not, announce their estimated cost."""
        refusal_reason = self.client.budget.find_refusal_reason(requests)
        if requests and not refusal_reason:
            request_count = format_count(len(requests), "request")
            cost = self.client.budget.estimate_cost(requests)
            self._report_notice(f"sending {request_count}, at an estimated cost of ${cost:,.2f}")
        return refusal_reason

    def _create_executors[Task](
        self, review_pass: ReviewPass[Task], tasks: Sequence[Task]
    ) -> RunningPass[Task]:
        primary = BatchExecutor(self.client, self._store, review_pass, tasks)
        primary.load_cached_results(tasks)
        fallback_model = self.client.config.fallback_model
        missing_tasks = primary.missing_tasks
        if not fallback_model or not missing_tasks:
            return RunningPass(primary, None)
        fallback = BatchExecutor(
            self.client, self._store, review_pass, missing_tasks, ModelSpec(fallback_model)
        )
        fallback.load_cached_results(missing_tasks)
        # A result that the fallback model has cached is not paid for again.
        primary.results.update(dict.fromkeys(fallback.results, TaskResult({})))
        return RunningPass(primary, fallback)
