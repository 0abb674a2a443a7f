"""JSON values in diskcache. Any error of the store is a cache miss, and nothing is ever unpickled."""

import json
import os
import sqlite3
from collections.abc import Callable, Mapping
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

import diskcache
import platformdirs

LOCK_TIMEOUT = 1.0
SIZE_LIMIT = 256 * 2**20
STORE_ERRORS = (sqlite3.Error, diskcache.Timeout, OSError, ValueError, TypeError, KeyError)


def get_cache_directory() -> Path:
    if override := os.environ.get("FOREREVIEW_CACHE_DIR"):
        return Path(override).expanduser().absolute()
    return platformdirs.user_cache_path("forereview", appauthor=False)


def open_result_cache() -> CacheStore:
    return CacheStore(get_cache_directory() / "answers")


class _InlineDisk(diskcache.Disk):  # type: ignore[misc]
    """Stores every value inline in its database row, and ignores rows that refer to a pickle or a file."""

    def store(self, value: bytes, read: bool, key: object = None) -> tuple[int, int, None, bytes]:
        return 0, diskcache.core.MODE_RAW, None, value

    def fetch(self, mode: int, filename: str | None, value: object, read: bool) -> object:
        if mode != diskcache.core.MODE_RAW:
            return None
        return value

    def put(self, key: str) -> tuple[str, bool]:
        # SQLite rejects the lone surrogates that represent the bytes of a non-UTF-8 file name.
        return key.encode(errors="backslashreplace").decode(), True

    def get(self, key: object, raw: bool) -> object:
        return key

    def remove(self, file_path: str) -> None:
        pass


class CacheStore:
    """One diskcache directory. An error disables the store, and `error_message` then describes it."""

    def __init__(self, directory: Path, timeout: float | None = None) -> None:
        self.directory = directory
        self.error_message = ""
        self._timeout = LOCK_TIMEOUT if timeout is None else timeout
        self._cache: Any = None
        try:
            self._open_cache()
        except STORE_ERRORS as error:
            self._disable_cache(error)
            if _is_corruption(error):
                with suppress(*STORE_ERRORS):
                    self._open_cache()

    def get(self, key: str) -> Any:
        """Return the value stored under `key`, or None if it is missing, expired or not valid JSON."""
        data = self._call_cache(lambda cache: cache.get(key), default=None)
        if not isinstance(data, bytes):
            return None
        try:
            return json.loads(data)
        except ValueError, RecursionError:
            return None

    def set(self, key: str, value: object, ttl: float | None = None) -> None:
        """Store `value` under `key` for `ttl` seconds, or until it is evicted if `ttl` is None."""
        data = json.dumps(value).encode()
        self._call_cache(lambda cache: cache.set(key, data, ttl), default=None)

    def set_many(self, values: Mapping[str, object], ttl: float | None = None) -> None:
        def write_values() -> None:
            for key, value in values.items():
                self.set(key, value, ttl)

        self.run_transaction(write_values, default=None)

    def delete(self, key: str) -> None:
        self._call_cache(lambda cache: cache.delete(key), default=None)

    def run_transaction[T](self, action: Callable[[], T], default: T) -> T:
        """Run `action` while no other process or thread can write. Return `default` if the store fails."""

        def run_action(cache: Any) -> T:
            with cache.transact():
                return action()

        return self._call_cache(run_action, default)

    def count_entries(self) -> int:
        return self._call_cache(len, default=0)

    def get_size(self) -> int:
        """Return the size of the store in bytes."""
        return self._call_cache(lambda cache: int(cache.volume()), default=0)

    def clear(self) -> int:
        """Delete all entries, and return how many there were."""
        return self._call_cache(lambda cache: int(cache.clear()), default=0)

    def close(self) -> None:
        cache = self._cache
        self._cache = None
        if cache is not None:
            cache.close()

    def close_without_checkpoint(self) -> None:
        """Close the store, and leave SQLite's write-ahead log for a later checkpoint.

        diskcache rewrites its settings on every open, so `close` waits for fsync even if no value was set.
        """
        if self._cache is None:
            return
        database_path = self.directory / diskcache.core.DBNAME
        # Only the last connection to close runs a checkpoint. A connection counts after its first read.
        with suppress(sqlite3.Error), closing(sqlite3.connect(database_path, timeout=0)) as last_connection:
            last_connection.setconfig(sqlite3.SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE)
            last_connection.execute("PRAGMA schema_version").fetchall()
            self.close()
        self.close()

    def _open_cache(self) -> None:
        self.directory.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.directory.mkdir(mode=0o700, exist_ok=True)
        with suppress(OSError):  # Some file systems have no permission bits.
            self.directory.chmod(0o700)
        # diskcache waits 60 seconds for a locked database regardless of its timeout, so probe the lock first.
        # While the probe is open, diskcache's own open-and-close also skips a checkpoint and its fsync.
        database_path = self.directory / diskcache.core.DBNAME
        with closing(sqlite3.connect(database_path, timeout=self._timeout, isolation_level=None)) as probe:
            probe.execute("BEGIN IMMEDIATE")
            probe.execute("ROLLBACK")
            self._cache = diskcache.Cache(self.directory, self._timeout, _InlineDisk, size_limit=SIZE_LIMIT)
        self.error_message = ""

    def _call_cache[T](self, action: Callable[[Any], T], default: T) -> T:
        """Return `action(cache)`, or `default` if the store is disabled or fails."""
        cache = self._cache
        if cache is None:
            return default
        try:
            return action(cache)
        except STORE_ERRORS as error:
            self._disable_cache(error)
            return default

    def _disable_cache(self, error: Exception) -> None:
        """Stop using the store, which would otherwise time out once per key, and delete it if corrupt."""
        self.error_message = str(error) or "database is locked"
        self.close()
        if _is_corruption(error):
            for file in self.directory.glob(diskcache.core.DBNAME + "*"):
                with suppress(OSError):
                    file.unlink()


def _is_corruption(error: Exception) -> bool:
    # SQLite raises subclasses of DatabaseError for a locked, full or read-only database, which is intact.
    return type(error) is sqlite3.DatabaseError or isinstance(error, TypeError | KeyError)
