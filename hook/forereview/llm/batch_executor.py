"""Getting one model's results for some tasks: from the cache, from another process, or by requests."""

import time
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from functools import partial

from forereview.core.messages import ModelSpec, ProviderError
from forereview.core.progress import ProgressCallback
from forereview.core.text import compute_digest
from forereview.llm.client import ModelClient
from forereview.llm.passes import BatchGroup, JsonObject, PlannedRequest, ReviewPass, TaskResult
from forereview_cache.leases import RequestLeases
from forereview_cache.store import CacheStore

MAX_SPLIT_DEPTH = 3
LEASE_MARGIN_SECONDS = 5
LEASE_POLL_SECONDS = 0.025
# A short wait keeps Ctrl-C and the progress line responsive on every system.
PROGRESS_POLL_SECONDS = 0.2


class BatchExecutor[Task]:
    """Worker threads only send requests and return results. The calling thread alone changes this object."""

    def __init__(
        self,
        client: ModelClient,
        store: CacheStore,
        review_pass: ReviewPass[Task],
        tasks: Sequence[Task],
        model_override: ModelSpec | None = None,
    ) -> None:
        self.results: dict[Task, TaskResult] = {}
        self._client = client
        self._config = client.config
        self._store = store
        self._pass = review_pass
        self._groups: dict[Task, BatchGroup] = {}
        self._keys: dict[Task, str] = {}
        self._pool = ThreadPoolExecutor(self._config.concurrency)
        self._futures: set[Future[dict[Task, TaskResult]]] = set()
        self._leases: RequestLeases | None = None
        self._unleased_tasks: list[Task] = []
        self._reserved_seconds = 0.0

        service = (self._config.provider, self._config.endpoint, self._config.command)
        for task in tasks:
            group = review_pass.get_group(task)
            if model_override:
                group = group._replace(model=model_override)
            self._groups[task] = group
            self._keys[task] = "answer:" + compute_digest(
                service, group, review_pass.get_cache_identity(task)
            )

    @property
    def missing_tasks(self) -> list[Task]:
        return [task for task in self._keys if task not in self.results]

    def read_cached_values(self, tasks: Iterable[Task]) -> dict[Task, JsonObject]:
        """Return what the cache has for `tasks`, valid or not."""
        values = {}
        for task in tasks if self._config.use_cache else ():
            if isinstance(value := self._store.get(self._keys[task]), dict):
                values[task] = value
        return values

    def load_cached_results(self, tasks: Sequence[Task]) -> None:
        """Load the valid cached results of `tasks`. Delete other entries, which would prevent a lease."""
        for task in tasks if self._config.use_cache else ():
            value = self._store.get(self._keys[task])
            if isinstance(value, dict) and self._pass.is_cached_value_valid(task, value):
                self.results[task] = TaskResult(value)
            elif value is not None:
                self._store.delete(self._keys[task])

    def fail_missing_tasks(self, error_message: str) -> None:
        self.results.update(dict.fromkeys(self.missing_tasks, TaskResult({}, error_message)))

    def build_requests(self) -> list[PlannedRequest]:
        """Return the requests that the tasks without a result would start with."""
        requests = []
        for batch in self._plan_batches(self.missing_tasks):
            request = self._pass.mask_request(self._pass.build_request(batch))
            requests.append(PlannedRequest(request, self._groups[batch[0]].model))
        return requests

    def start_requests(self, reserved_seconds: float) -> None:
        """Start on the tasks without a result. They must leave the last `reserved_seconds` of the timeout."""
        self._reserved_seconds = reserved_seconds
        self._unleased_tasks = self.missing_tasks
        if self._unleased_tasks and self._config.use_cache:
            self._leases = RequestLeases(self._store, self._client.seconds_left + LEASE_MARGIN_SECONDS)
        self._submit_leased_tasks()

    def wait_for_results(self, report_progress: ProgressCallback) -> None:
        """Give every task a result, which is an error if the timeout passes first."""
        while self._futures or self._unleased_tasks:
            report_progress(self._pass.activity, len(self.results), len(self._keys))
            seconds_left = max(self._client.seconds_left - self._reserved_seconds, 0)
            poll_seconds = LEASE_POLL_SECONDS if self._unleased_tasks else PROGRESS_POLL_SECONDS
            if self._futures:
                self._collect_finished_batches(min(poll_seconds, seconds_left))
            else:
                time.sleep(poll_seconds)
            if not seconds_left:
                break
            self._submit_leased_tasks()
        for task in self.missing_tasks:
            self._client.abandon_model(self._groups[task].model)
        self.fail_missing_tasks(self._client.timeout_message)
        self.close()

    def close(self) -> None:
        """Cache the results that have arrived, and leave the other requests without waiting for them."""
        try:
            self._collect_finished_batches(timeout=0)
        finally:
            self._futures = set()
            self._pool.shutdown(wait=False, cancel_futures=True)
            if self._leases:
                self._leases.close()
                self._leases = None

    def _submit_leased_tasks(self) -> None:
        """Send the tasks that no other process is working on, and load what other processes have finished."""
        tasks = self._unleased_tasks
        if not tasks:
            return
        leased_keys = {self._keys[task] for task in tasks}
        if self._leases:
            leased_keys = set(self._leases.acquire_keys(list(leased_keys)))
        for batch in self._plan_batches([task for task in tasks if self._keys[task] in leased_keys]):
            self._futures.add(self._pool.submit(self._run_batch, batch, MAX_SPLIT_DEPTH))
        other_tasks = [task for task in tasks if self._keys[task] not in leased_keys]
        self.load_cached_results(other_tasks)
        self._unleased_tasks = [task for task in other_tasks if task not in self.results]

    def _collect_finished_batches(self, timeout: float) -> None:
        finished_futures, self._futures = wait(self._futures, timeout, FIRST_COMPLETED)
        for future in finished_futures:
            values = {}
            results = future.result()
            for task, result in results.items():
                if not result.error_message:
                    result = TaskResult(self._pass.finalize_value(task, result.value))
                    values[self._keys[task]] = result.value
                self.results[task] = result
            self._store.set_many(values)
            if self._leases:
                self._leases.release_keys([self._keys[task] for task in results])

    def _run_batch(self, batch: list[Task], splits_left: int) -> dict[Task, TaskResult]:
        """Send `batch` in one request, or in two halves if it is too large. Runs in a worker thread."""
        send = partial(
            self._client.send_request,
            model=self._groups[batch[0]].model,
            mask_request=self._pass.mask_request,
            reserved_seconds=self._reserved_seconds,
        )
        try:
            results = self._pass.run_batch(batch, send)
        except ProviderError as error:
            if error.recovery != "split" or splits_left == 0 or len(batch) == 1:
                return dict.fromkeys(batch, TaskResult({}, str(error)))
            middle = len(batch) // 2
            return self._run_batch(batch[:middle], splits_left - 1) | self._run_batch(
                batch[middle:], splits_left - 1
            )
        return dict(zip(batch, results, strict=True))

    def _plan_batches(self, tasks: list[Task]) -> Iterator[list[Task]]:
        tasks_by_group: dict[BatchGroup, list[Task]] = {}
        for task in tasks:
            tasks_by_group.setdefault(self._pass.get_group(task), []).append(task)
        for group_tasks in tasks_by_group.values():
            yield from self._pass.plan_batches(group_tasks)
