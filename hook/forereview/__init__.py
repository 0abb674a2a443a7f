"""forereview reviews a change before it is committed. docs/commands.md describes the names below."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from forereview.api import commit_message, health, review
    from forereview.core.errors import UserError

__version__ = "0.2.0"
__all__ = ["UserError", "commit_message", "health", "review"]


def __getattr__(name: str) -> object:
    """Import the API on first use, because every commit imports this package."""
    if name not in __all__:
        raise AttributeError(f"module 'forereview' has no attribute {name!r}")
    return getattr(__import__("forereview.api", fromlist=[name]), name)
