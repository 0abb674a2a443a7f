"""Any error of the store is a cache miss, without a long wait."""

import os
import pickle
import sqlite3
import sys
import time
from contextlib import closing

import diskcache
import pytest

from forereview_cache import store as store_module
from forereview_cache.store import CacheStore, get_cache_directory, open_result_cache


@pytest.fixture
def store_directory(tmp_path, monkeypatch):
    monkeypatch.setattr(store_module, "LOCK_TIMEOUT", 0.05)
    store_directory = tmp_path / "store"
    with closing(CacheStore(store_directory)) as store:
        store.set("key", "value")
    return store_directory


def connect_to_database(store_directory):
    return closing(sqlite3.connect(store_directory / "cache.db", isolation_level=None))


@pytest.mark.parametrize("value", [0, "", [], {"a": [1.5, None, "é\udce9"]}, "x" * 100_000], ids=type)
def test_value_persists_and_is_stored_inline(store_directory, value):
    with closing(CacheStore(store_directory)) as store:
        store.set("key", value)
    with closing(CacheStore(store_directory)) as store:
        assert store.get("key") == value
    assert all(file.name.startswith("cache.db") for file in store_directory.iterdir())


def test_values_expire_and_can_be_cleared(store_directory):
    with closing(CacheStore(store_directory)) as store:
        store.set("old", 1, -1)
        assert (store.get("old"), store.count_entries(), store.get_size() > 0) == (None, 1, True)
        assert (store.clear(), store.get("key")) == (1, None)


class PickleProbe:
    """Creates the directory `path` when it is unpickled."""

    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return os.mkdir, (str(self.path),)


@pytest.mark.parametrize("location", ["value", "file", "key"])
def test_pickle_is_never_loaded(store_directory, tmp_path, location):
    probe = PickleProbe(tmp_path / "probe")
    entries = {"value": ("key", probe), "file": ("key", [probe, "x" * 99_999]), "key": (probe, 1)}
    with diskcache.Cache(store_directory) as default_cache:
        default_cache.set(*entries[location])
    with closing(CacheStore(store_directory)) as store:
        assert store.get("key") == ("value" if location == "key" else None)
        store.set("key", 1)
        store.delete("key")
        store.clear()
    assert not probe.path.exists()
    pickle.loads(pickle.dumps(probe))
    assert probe.path.exists()


def test_row_cannot_make_the_store_read_or_delete_another_file(store_directory, tmp_path):
    other_file = tmp_path / "other_file"
    other_file.write_text('"private"')
    with connect_to_database(store_directory) as database:
        database.execute("UPDATE Cache SET mode = 2, filename = ?", (str(other_file),))
    with closing(CacheStore(store_directory)) as store:
        assert store.get("key") is None
        store.clear()
    assert other_file.exists()


@pytest.mark.parametrize(
    "value", [b"{", b"\xff", b"[" * 100_000, 7], ids=["truncated", "bytes", "deep", "number"]
)
def test_invalid_json_is_a_miss(store_directory, value):
    with connect_to_database(store_directory) as database:
        database.execute("UPDATE Cache SET value = ?", (value,))
    with closing(CacheStore(store_directory)) as store:
        assert store.get("key") is None


@pytest.mark.parametrize(
    "corrupt_data",
    [
        lambda data: b"not a database" * 99,
        lambda data: data[:5000],
        lambda data: data[:4096] + b"\xff" * (len(data) - 4096),
    ],
    ids=["replaced", "truncated", "overwritten"],
)
def test_corrupt_database_is_a_miss_and_is_recreated(store_directory, corrupt_data):
    file = store_directory / "cache.db"
    file.write_bytes(corrupt_data(file.read_bytes()))
    with closing(CacheStore(store_directory)) as store:
        assert store.get("key") is None
        store.set("key", "again")
        assert store.get("key") == "again"


@pytest.mark.parametrize("when", ["before opening", "after opening"])
def test_locked_database_times_out_once_and_stays_intact(store_directory, when):
    with connect_to_database(store_directory) as lock_holder:
        store = CacheStore(store_directory) if when == "after opening" else None
        lock_holder.execute("BEGIN EXCLUSIVE")
        start_time = time.monotonic()
        store = store or CacheStore(store_directory)
        for index in range(200):
            store.set(str(index), index)
        assert time.monotonic() - start_time < 5
        assert (store.get("key"), store.error_message) == (None, "database is locked")
    with closing(CacheStore(store_directory)) as store:
        assert store.get("key") == "value"


@pytest.mark.parametrize("blocking_path", ["store", "store/inner/answers", "store/cache.db/file"])
def test_unusable_directory_is_a_miss(tmp_path, blocking_path):
    file = tmp_path / blocking_path.removesuffix("/inner/answers")
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text("a file, not a directory")
    store = CacheStore(tmp_path / blocking_path.removesuffix("/cache.db/file"))
    store.set("key", 1)
    assert (store.get("key"), store.count_entries(), bool(store.error_message)) == (None, 0, True)
    assert file.read_text() == "a file, not a directory"


def test_unserializable_value_raises_and_preserves_the_store(store_directory):
    with closing(CacheStore(store_directory)) as store:
        with pytest.raises(TypeError):
            store.set("other", object())
        assert store.get("key") == "value"


def test_key_can_contain_a_non_utf8_file_name(store_directory):
    with closing(CacheStore(store_directory)) as store:
        store.set("caf\udce9", 1)
        assert (store.get("caf\udce9"), store.error_message) == (1, "")


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no mode bits")
@pytest.mark.parametrize("exists", [False, True])
def test_only_the_owner_can_access_the_directory(exists):
    if exists:
        (get_cache_directory() / "answers").mkdir(parents=True)
        (get_cache_directory() / "answers").chmod(0o755)
    with closing(open_result_cache()) as store:
        assert store.directory.stat().st_mode & 0o777 == 0o700
    assert exists or get_cache_directory().stat().st_mode & 0o777 == 0o700


def test_close_without_checkpoint_keeps_values_and_bounds_the_write_ahead_log(tmp_path):
    directory = tmp_path / "store"
    for index in range(200):
        store = CacheStore(directory)
        store.set(str(index), index)
        store.close_without_checkpoint()
        assert 0 < (directory / "cache.db-wal").stat().st_size < 5 * 2**20
    with closing(CacheStore(directory)) as store:
        assert [store.get(str(index)) for index in range(200)] == list(range(200))
    assert not (directory / "cache.db-wal").exists()
