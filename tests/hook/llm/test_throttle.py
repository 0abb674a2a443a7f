"""The adaptive concurrency limit."""

from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

from forereview.llm.throttle import SUCCESSES_PER_INCREASE, Throttle


def test_the_concurrency_recovers_after_consecutive_successes():
    throttle, barrier = Throttle(2), Barrier(2)
    assert throttle.back_off(0, delay=0)
    for _ in range(SUCCESSES_PER_INCREASE):
        throttle.record_success()

    def hold_slot(_):
        with throttle.acquire_slot():
            return barrier.wait(5)

    with ThreadPoolExecutor(2) as pool:
        assert sorted(pool.map(hold_slot, range(2))) == [0, 1]
