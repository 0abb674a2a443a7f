"""Dollars spent and reserved, counted across processes. Clearing the result cache does not reset them."""

import os
import time
from collections.abc import Callable, Iterable, Mapping
from threading import RLock
from typing import TypedDict

import msgspec

from forereview_cache.file_lock import LivenessLock
from forereview_cache.store import CacheStore, get_cache_directory

# Longer than the result cache's timeout: a lost result is requested again, but lost spending raises a cap.
LOCK_TIMEOUT = 5.0
COUNTER_TTL = 3 * 86400
MAX_BATCH_GAP_SECONDS = 10
_RESERVATIONS_KEY = "reservations"


class _BatchRun(TypedDict):
    """One pre-commit run, which may start the hook once for each batch of files."""

    counter: str
    batches: list[str]
    owner_id: str
    """The process of the latest batch."""
    update_time: float


def get_daily_counter_name(pool: str) -> str:
    return f"day:{pool}:{time.strftime('%Y-%m-%d')}"


class SpendingTracker:
    """Named counters of dollars. Spending outlives its process, but a reservation ends with it.

    If the store fails, counting continues in memory, so that the caps still apply to this process.
    """

    def __init__(self) -> None:
        self._store = CacheStore(get_cache_directory() / "spend", LOCK_TIMEOUT)
        self._liveness = LivenessLock(self._store.directory / "running")
        self._spent_by_counter: dict[str, float] = {}
        self._reserved_by_counter: dict[str, float] = {}
        self._lock = RLock()

    def get_spent(self, counter: str) -> float:
        with self._lock:
            stored_amount = self._load_value(counter, float)
            if not self._store.error_message:
                self._spent_by_counter[counter] = stored_amount or 0.0
            return self._spent_by_counter.get(counter, 0.0)

    def get_remaining_budget(self, caps: Mapping[str, float]) -> float:
        """Return the dollars that are neither spent nor reserved under the tightest of `caps`."""

        def compute_remaining() -> float:
            reservations = self._load_reservations().values()
            remaining = float("inf")
            for counter, cap in caps.items():
                reserved = sum(amounts.get(counter, 0.0) for amounts in reservations)
                remaining = min(remaining, cap - self.get_spent(counter) - reserved)
            return remaining

        return self._run_transaction(compute_remaining)

    def reserve_budget(self, caps: Mapping[str, float], max_amount: float, min_amount: float) -> float | None:
        """Reserve and return up to `max_amount` dollars, or None if `caps` allow less than `min_amount`."""

        def add_reservation() -> float | None:
            amount = min(max_amount, self.get_remaining_budget(caps))
            if amount < min_amount:
                return None
            self._change_reservation(caps, amount)
            return amount

        return self._run_transaction(add_reservation)

    def record_cost(self, counters: Iterable[str], dollars: float, released: float = 0.0) -> None:
        """Add `dollars` to `counters`, and reduce this process's reservation by `released` dollars."""
        counter_names = list(counters)

        def update_counters() -> None:
            for counter in counter_names:
                self._spent_by_counter[counter] = max(0.0, self.get_spent(counter) + dollars)
                self._store.set(counter, self._spent_by_counter[counter], COUNTER_TTL)
            if released:
                self._change_reservation(counter_names, -released)

        self._run_transaction(update_counters)

    def join_run(self, run_key: str, batch: str, start_time: float) -> str:
        """Return the counter of the pre-commit run that `batch`, a digest of file names, belongs to.

        pre-commit gives its runs no ID. Its batches never repeat, and each starts as soon as the previous one
        ends. `start_time` is when this batch's process started, as `time.time()`.
        """
        key = f"batch-run:{run_key}"

        def add_batch() -> str:
            run = self._load_value(key, _BatchRun)
            if run and self._is_same_run(run, batch, start_time):
                counter = run["counter"]
                batches = [*run["batches"], batch]
            else:
                counter = f"run:{os.urandom(8).hex()}"
                batches = [batch]
            updated_run = _BatchRun(
                counter=counter, batches=batches, owner_id=self._liveness.owner_id, update_time=time.time()
            )
            self._store.set(key, updated_run, COUNTER_TTL)
            return counter

        return self._run_transaction(add_batch)

    def leave_run(self, run_key: str) -> None:
        key = f"batch-run:{run_key}"

        def record_end_time() -> None:
            if run := self._load_value(key, _BatchRun):
                run["update_time"] = time.time()
                self._store.set(key, run, COUNTER_TTL)

        self._run_transaction(record_end_time)

    def close(self) -> None:
        self._store.close()
        self._liveness.close()

    def _run_transaction[T](self, action: Callable[[], T]) -> T:
        """Run `action` in a transaction. If the store fails, undo its effects and rerun it in memory."""
        with self._lock:
            previous_spent = dict(self._spent_by_counter)
            previous_reserved = dict(self._reserved_by_counter)
            # The list distinguishes a failure of the store from an action that returns None.
            results: list[T] = self._store.run_transaction(lambda: [action()], default=[])
            if results:
                return results[0]
            self._spent_by_counter = previous_spent
            self._reserved_by_counter = previous_reserved
            return action()

    def _load_reservations(self) -> dict[str, dict[str, float]]:
        """Return the reserved dollars of each running process, by owner ID and then by counter."""
        stored_reservations = self._load_value(_RESERVATIONS_KEY, dict[str, dict[str, float]]) or {}
        reservations = {}
        for owner_id, amounts in stored_reservations.items():
            if self._liveness.is_running(owner_id):
                reservations[owner_id] = amounts
        reservations[self._liveness.owner_id] = self._reserved_by_counter
        return reservations

    def _change_reservation(self, counters: Iterable[str], dollars: float) -> None:
        for counter in counters:
            reserved = self._reserved_by_counter.get(counter, 0.0)
            self._reserved_by_counter[counter] = max(0.0, reserved + dollars)
        self._store.set(_RESERVATIONS_KEY, self._load_reservations(), COUNTER_TTL)

    def _load_value[T](self, key: str, expected_type: type[T]) -> T | None:
        """Return the value stored under `key`, or None if it is missing or not of `expected_type`."""
        try:
            return msgspec.convert(self._store.get(key), expected_type)
        except msgspec.ValidationError:
            return None

    def _is_same_run(self, run: _BatchRun, batch: str, start_time: float) -> bool:
        if batch in run["batches"]:
            return False
        if start_time - run["update_time"] <= MAX_BATCH_GAP_SECONDS:
            return True
        return self._liveness.is_running(run["owner_id"])
