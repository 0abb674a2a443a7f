"""Leases on cache keys, so that concurrent runs send each model request only once."""

from collections.abc import Iterable, Sequence
from functools import cache

from forereview_cache.file_lock import LivenessLock
from forereview_cache.store import CacheStore


class RequestLeases:
    """The leases of one run.

    A lease is valid for `ttl` seconds, and only while its owner is running, so a killed run blocks no other.
    """

    def __init__(self, store: CacheStore, ttl: float) -> None:
        self._store = store
        self._ttl = ttl
        self._liveness = LivenessLock(store.directory / "running")

    def acquire_keys(self, keys: Sequence[str]) -> list[str]:
        """Lease and return the `keys` that have neither a cached result nor a valid lease.

        If the store is unusable, return all of `keys`.
        """
        is_running = cache(self._liveness.is_running)

        def is_available(key: str) -> bool:
            if self._store.get(key) is not None:
                return False
            owner_id = self._store.get(_get_lease_key(key))
            return owner_id is None or not is_running(str(owner_id))

        def write_leases() -> list[str]:
            available_keys = [key for key in dict.fromkeys(keys) if is_available(key)]
            for key in available_keys:
                self._store.set(_get_lease_key(key), self._liveness.owner_id, self._ttl)
            return available_keys

        return self._store.run_transaction(write_leases, default=list(keys))

    def release_keys(self, keys: Iterable[str]) -> None:
        def delete_leases() -> None:
            for key in keys:
                # Another run may have acquired a lease that expired.
                if self._store.get(_get_lease_key(key)) == self._liveness.owner_id:
                    self._store.delete(_get_lease_key(key))

        self._store.run_transaction(delete_leases, default=None)

    def close(self) -> None:
        self._liveness.close()


def _get_lease_key(key: str) -> str:
    return f"claim:{key}"
