"""File locks."""

import errno

import pytest

from forereview_cache.file_lock import LockTimeoutError, acquire_file_lock


def acquire_and_release(path):
    with acquire_file_lock(path, timeout=0):
        pass


def test_lock_times_out_only_while_it_is_held(tmp_path):
    with acquire_file_lock(tmp_path / "lock", timeout=0), pytest.raises(LockTimeoutError):
        acquire_and_release(tmp_path / "lock")
    acquire_and_release(tmp_path / "lock")


def test_path_that_cannot_be_opened_raises_os_error(tmp_path):
    with pytest.raises(OSError):
        acquire_and_release(tmp_path)


def test_file_system_without_locks_raises_os_error(tmp_path, monkeypatch):
    """The fallback of `filelock`, a marker file, would outlive a killed holder."""
    fcntl = pytest.importorskip("fcntl")

    def reject_lock(descriptor, operation):
        raise OSError(errno.ENOSYS, "Function not implemented")

    monkeypatch.setattr(fcntl, "flock", reject_lock)
    with pytest.raises(OSError, match="not implemented"):
        acquire_and_release(tmp_path / "lock")
