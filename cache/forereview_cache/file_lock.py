"""Inter-process locks that the operating system releases when their holder dies."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path


class LockTimeoutError(Exception):
    """Another holder did not release the lock within the timeout."""


@contextmanager
def acquire_file_lock(path: Path, timeout: float) -> Iterator[None]:
    """Hold an exclusive lock on `path`, waiting up to `timeout` seconds for it.

    Raise `LockTimeoutError` after the timeout, and `OSError` if `path` cannot be opened or locked.
    """
    # Imported late: it takes about 50 ms, and most commands that import this module acquire no lock.
    import filelock

    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    # A soft lock is the mere existence of a file, so it would outlive a killed holder.
    lock = filelock.FileLock(path, timeout=timeout, thread_local=False, fallback_to_soft=False)
    try:
        lock.acquire()
    except filelock.Timeout:
        raise LockTimeoutError(str(path)) from None
    try:
        yield
    finally:
        lock.release()


class LivenessLock:
    """A lock file in `directory`, named `owner_id`, that shows other processes that its owner is running."""

    def __init__(self, directory: Path) -> None:
        self.owner_id = os.urandom(8).hex()
        self._directory = directory
        self._exit_stack = ExitStack()
        with suppress(OSError):
            self._exit_stack.enter_context(acquire_file_lock(directory / self.owner_id, timeout=0))

    def is_running(self, owner_id: str) -> bool:
        """Return whether `owner_id` still holds its lock, and remove its lock file if it does not."""
        if not owner_id.isalnum():
            return False
        path = self._directory / owner_id
        try:
            with acquire_file_lock(path, timeout=0):
                pass
            path.unlink()
        except LockTimeoutError:
            return True
        except OSError:
            pass
        return False

    def close(self) -> None:
        with suppress(OSError):
            self._exit_stack.close()
            (self._directory / self.owner_id).unlink()
