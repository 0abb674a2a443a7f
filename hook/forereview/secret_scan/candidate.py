"""What the detectors report: a part of a text that may be a secret, and the strength of the evidence."""

from bisect import bisect_right
from typing import NamedTuple

Span = tuple[int, int]

# Levels of evidence. A candidate of any level is masked.
MASK_ONLY = 0
ADVISORY = 1
GENERIC = 2  # A value in a credential's position. Advisory in tests and documentation.
WELL_FORMED = 3  # A private key, a JWT, or a token that fails its checksum. Advisory there too.
PROVIDER = 4  # A provider's token. It blocks in any file.


class Candidate(NamedTuple):
    kind: str
    level: int
    spans: list[Span]  # One for each line of the value, in order; none contains a line feed.

    @property
    def start(self) -> int:
        return self.spans[0][0]

    @property
    def end(self) -> int:
        return self.spans[-1][1]


class Binding(NamedTuple):
    """A value, and the role that the governing name, key, option or parameter gives it."""

    start: int
    end: int
    role: int  # One of the roles in `heuristics.names`.
    is_explicit: bool = True
    """False if the value could also be a variable, prose, or unrelated to the name."""


def is_within(spans: list[Span], offset: int) -> bool:
    """Return whether `offset` is in one of the ordered, disjoint `spans`."""
    index = bisect_right(spans, offset, key=lambda span: span[0])
    return index > 0 and offset < spans[index - 1][1]
