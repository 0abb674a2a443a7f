"""Spending and reservations, within one process and between processes."""

import sqlite3
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from threading import Timer

import pytest

from forereview_cache import store as store_module
from forereview_cache.spending import MAX_BATCH_GAP_SECONDS, SpendingTracker
from forereview_cache.store import CacheStore, get_cache_directory

SETUP = "tracker = SpendingTracker()"


def test_concurrent_processes_lose_no_cost(run_concurrently):
    run_concurrently(4, SETUP, "[tracker.record_cost(['day'], 0.25) for _ in range(50)]")
    with closing(SpendingTracker()) as tracker:
        assert tracker.get_spent("day") == 50


def test_concurrent_threads_lose_no_cost():
    with closing(SpendingTracker()) as tracker:
        with ThreadPoolExecutor(5) as executor:
            list(executor.map(lambda _: tracker.record_cost(["day"], 0.25), range(100)))
        assert tracker.get_spent("day") == 25


def test_concurrent_reservations_do_not_exceed_the_cap(run_concurrently):
    run = run_concurrently(3, SETUP, "sum(tracker.reserve_budget({'day': 10}, 1, 1) or 0 for _ in range(10))")
    assert sum(run.results) == 10


def test_reservation_ends_with_its_process(run_concurrently):
    (process,) = run_concurrently(1, SETUP, "tracker.reserve_budget({'day': 10}, 4, 4)").processes
    with closing(SpendingTracker()) as tracker:
        assert tracker.get_remaining_budget({"day": 10}) == 6
        process.kill()
        process.wait()
        assert tracker.get_remaining_budget({"day": 10}) == 10


def test_lock_timeout_is_longer_than_that_of_the_result_cache(monkeypatch):
    monkeypatch.setattr(store_module, "LOCK_TIMEOUT", 0.01)
    with closing(SpendingTracker()) as tracker:
        lock_holder = sqlite3.connect(get_cache_directory() / "spend/cache.db", check_same_thread=False)
        lock_holder.execute("BEGIN EXCLUSIVE")
        Timer(0.2, lock_holder.close).start()
        tracker.record_cost(["day"], 1)
    with closing(SpendingTracker()) as tracker:
        assert tracker.get_spent("day") == 1


@pytest.mark.parametrize("is_store_usable", [True, False])
def test_reservations_fit_every_cap(is_store_usable):
    if not is_store_usable:
        get_cache_directory().write_text("a file, not a directory")
    caps = {"day": 10, "run": 1}
    with closing(SpendingTracker()) as tracker:
        assert [tracker.reserve_budget(caps, 0.75, 0.25) for _ in range(3)] == [0.75, 0.25, None]
        tracker.record_cost(caps, 0.5, released=1)
        assert tracker.get_remaining_budget(caps) == 0.5
        assert tracker.get_spent("day") == 0.5


def test_clearing_the_result_cache_preserves_spending(store):
    with closing(SpendingTracker()) as tracker:
        tracker.record_cost(["day"], 2)
        store.clear()
        assert tracker.get_spent("day") == 2


def test_malformed_entries_are_ignored_and_do_not_reset_spending():
    with closing(CacheStore(get_cache_directory() / "spend")) as store:
        store.set_many({"day": 2, "reservations": {"owner": "text"}, "batch-run:key": {"batches": 1}})
    with closing(SpendingTracker()) as tracker:
        assert tracker.join_run("key", "a", time.time()).startswith("run:")
        assert tracker.get_remaining_budget({"day": 10}) == 8


def test_batches_share_a_run_until_one_repeats_or_starts_late():
    with closing(SpendingTracker()) as tracker:
        first, second, repeated = (tracker.join_run("key", batch, time.time()) for batch in "aba")
        tracker.leave_run("key")
    with closing(SpendingTracker()) as tracker:
        late = tracker.join_run("key", "c", time.time() + MAX_BATCH_GAP_SECONDS + 1)
    assert first == second
    assert repeated != second
    assert late != repeated


def test_concurrent_batches_share_a_run(run_concurrently):
    expression = "[tracker.join_run(key, str(os.getpid()), 0) for key in 'abcdefgh']"
    first, second, third = run_concurrently(3, f"import os; {SETUP}", expression).results
    assert first == second == third
