"""The expected error, and spelling suggestions for its messages."""

from collections.abc import Iterable


class UserError(Exception):
    """An error that the user can fix. `message` states the cause and the fix; `code` goes into JSON."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.code = code


class PathNotFoundError(UserError):
    """A path to review is in neither the work tree nor git."""

    def __init__(self, path: str) -> None:
        super().__init__("usage", f"{path} does not exist.")
        self.path = path


def find_closest_match(word: str, choices: Iterable[str], cutoff: float = 0.6) -> str | None:
    """Return the one of `choices` that is most similar to `word`, if its similarity reaches `cutoff`."""
    from difflib import get_close_matches

    matches = get_close_matches(word, list(choices), 1, cutoff)
    if not matches:
        return None
    return matches[0]


def format_suggestion(word: str, choices: Iterable[str]) -> str:
    """Return a sentence that suggests the closest of `choices` to `word`, or lists them all."""
    sorted_choices = sorted(choices)
    if closest_match := find_closest_match(word, sorted_choices):
        return f"Did you mean `{closest_match}`?"
    return f"Use one of: {', '.join(sorted_choices)}."
