"""The callback through which long-running work reports its progress."""

from collections.abc import Callable

type ProgressCallback = Callable[[str, int, int], None]
"""Takes the name of the activity, the number of completed items, and the total number of items."""


def ignore_progress(activity: str, completed_count: int, total_count: int) -> None:
    pass
