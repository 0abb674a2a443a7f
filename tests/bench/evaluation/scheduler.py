"""The limit on concurrent computation, and polling that a signal can cancel."""

from contextlib import contextmanager
from threading import Event, Semaphore

POLL_INTERVAL = 0.25


class CancelledError(Exception):
    """The benchmark was interrupted."""


class Scheduler:
    """Every case has a thread. A thread holds one of `job_count` slots except while it awaits a reply."""

    def __init__(self, job_count, should_wait):
        self.should_wait = should_wait
        self.cancelled = Event()
        self._slots = Semaphore(job_count)

    @contextmanager
    def acquire_slot(self):
        with self._slots:
            self.sleep(0)
            yield

    def sleep(self, seconds=POLL_INTERVAL):
        if self.cancelled.wait(seconds):
            raise CancelledError

    def wait_until(self, predicate):
        """Release the calling thread's slot until `predicate()` is true."""
        self._slots.release()
        try:
            while not predicate():
                self.sleep(4 * POLL_INTERVAL)
        finally:
            self._slots.acquire()
