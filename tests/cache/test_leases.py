"""Request leases, within one process and between processes."""

from contextlib import closing
from itertools import chain

import pytest

from forereview_cache.leases import RequestLeases
from forereview_cache.store import get_cache_directory, open_result_cache

SETUP = "leases = RequestLeases(open_result_cache(), 600)"


def test_each_key_is_leased_to_exactly_one_process(run_concurrently):
    run = run_concurrently(3, SETUP, "[key for key in 'abcdefgh' if leases.acquire_keys([key])]")
    assert sorted(chain.from_iterable(run.results)) == list("abcdefgh")


def test_lease_of_a_killed_process_is_available(run_concurrently, store):
    (process,) = run_concurrently(1, SETUP, "leases.acquire_keys(['a'])").processes
    with closing(RequestLeases(store, 600)) as leases:
        assert leases.acquire_keys(["a", "b"]) == ["b"]
        process.kill()
        process.wait()
        assert leases.acquire_keys(["a"]) == ["a"]
    assert not list((store.directory / "running").iterdir())


@pytest.mark.parametrize(
    ("ttl", "action", "expected_keys"),
    [
        (600, lambda owner, other, store: None, []),
        (-1, lambda owner, other, store: None, ["a"]),
        (600, lambda owner, other, store: owner.release_keys(["a"]), ["a"]),
        (600, lambda owner, other, store: other.release_keys(["a"]), []),
        (600, lambda owner, other, store: owner.close(), ["a"]),
        (600, lambda owner, other, store: (store.set("a", []), owner.close()), []),
    ],
    ids=["held", "expired", "released", "released by another", "closed", "cached"],
)
def test_key_is_available_without_a_lease_or_a_cached_result(store, ttl, action, expected_keys):
    with closing(RequestLeases(store, ttl)) as owner, closing(RequestLeases(store, 600)) as other:
        assert owner.acquire_keys(["a"]) == ["a"]
        action(owner, other, store)
        assert other.acquire_keys(["a"]) == expected_keys


def test_all_keys_are_acquired_if_the_store_is_unusable():
    get_cache_directory().write_text("a file, not a directory")
    with closing(RequestLeases(open_result_cache(), 600)) as leases:
        assert leases.acquire_keys(["a", "b"]) == ["a", "b"]
