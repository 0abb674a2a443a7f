"""The exit codes, which docs/commands.md describes."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from forereview.core.review import Review
    from forereview.engine.request import ReviewRequest

EXIT_BLOCKED = 1
EXIT_SETUP_PROBLEM = 1
EXIT_USAGE_ERROR = 2
EXIT_INCOMPLETE = 3
EXIT_INTERNAL_ERROR = 4
EXIT_INTERRUPTED = 130


def get_exit_code(review: Review, request: ReviewRequest) -> int:
    if review.verdict == "blocked":
        return EXIT_BLOCKED
    if review.verdict == "incomplete" and request.settings.on_incomplete == "fail":
        return EXIT_INCOMPLETE
    return 0
