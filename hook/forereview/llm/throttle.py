"""The limit on concurrent requests to one model, which adapts to the service's rate limit."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Condition

SUCCESSES_PER_INCREASE = 20


class Throttle:
    def __init__(self, max_concurrency: int) -> None:
        self._max_concurrency = max_concurrency
        self._limit = max_concurrency
        self._active_count = 0
        self._success_count = 0
        self._resume_time = 0.0
        self._generation = 0
        self._is_cancelled = False
        self._changed = Condition()

    @contextmanager
    def acquire_slot(self) -> Iterator[int]:
        """Wait for a free slot and for the end of any backoff. Yield the `generation` for `back_off`."""
        with self._changed:
            while not self._is_cancelled:
                delay = self._resume_time - time.monotonic()
                if delay > 0:
                    self._changed.wait(delay)
                elif self._active_count >= self._limit:
                    self._changed.wait()
                else:
                    break
            self._active_count += 1
            generation = self._generation
        try:
            yield generation
        finally:
            with self._changed:
                self._active_count -= 1
                self._changed.notify_all()

    def back_off(self, generation: int, delay: float) -> bool:
        """Hold all requests for `delay` seconds, and return whether the limit was halved.

        Requests of one `generation` were in flight together, so only the first rejection halves it.
        """
        with self._changed:
            self._resume_time = max(self._resume_time, time.monotonic() + delay)
            self._success_count = 0
            if generation != self._generation:
                return False
            self._generation += 1
            self._limit = max(1, self._limit // 2)
            return True

    def record_success(self) -> None:
        """Restore one slot after each SUCCESSES_PER_INCREASE consecutive successes."""
        with self._changed:
            self._success_count += 1
            if self._success_count >= SUCCESSES_PER_INCREASE:
                self._success_count = 0
                self._limit = min(self._limit + 1, self._max_concurrency)

    def cancel_waits(self) -> None:
        with self._changed:
            self._is_cancelled = True
            self._changed.notify_all()
