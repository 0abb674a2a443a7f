"""The review unit: the part of a change, usually one function, that is reviewed and cached separately."""

from functools import cached_property
from typing import Literal, NamedTuple

from forereview.core.text import compute_digest


class DiffRow(NamedTuple):
    mark: Literal[" ", "+", "-", "~", "@"]
    """Unchanged, added, removed, a marker for omitted lines, or the header of a unit in a request."""
    text: str
    """The line, with secrets masked."""
    line: int
    """From 1. A removed row has the number of the line that follows it now."""

    @property
    def is_change(self) -> bool:
        """Whether it is added or removed, and not blank."""
        return self.mark in "+-" and bool(self.text.strip())


class ReviewUnit:
    def __init__(self, path: str, name: str, rows: tuple[DiffRow, ...]) -> None:
        self.path = path
        self.name = name
        self.rows = rows

    @cached_property
    def text(self) -> str:
        """The text that is sent. It has no line numbers, so code that only moved is not sent again."""
        return "\n".join(row.mark + row.text for row in self.rows)

    @cached_property
    def content_hash(self) -> str:
        return compute_digest(self.text)[:16]
