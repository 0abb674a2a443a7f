"""The thread on which the server runs blocking calls: git, the parsers and the checks."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

# With one thread, the engine's caches need no locks, and results arrive in submission order.
_EXECUTOR = ThreadPoolExecutor(max_workers=1, thread_name_prefix="engine")


async def run_in_engine_thread[**P, T](function: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
    """Return the result of `function`, which must not read or write the server's mutable state.

    That state belongs to the event loop's thread: pass values in, and store the result after the `await`.
    """
    return await asyncio.wrap_future(_EXECUTOR.submit(function, *args, **kwargs))
