"""The outline of a file: its lines, divided into the regions of its definitions."""

from bisect import bisect_right
from collections.abc import Sequence
from functools import cached_property
from hashlib import blake2b
from typing import NamedTuple

from forereview.core.text import has_alphanumeric, remove_whitespace


class Region(NamedTuple):
    """One function, or a run of lines between functions."""

    name: str
    """Outside a function, the name of the enclosing class, or "" at the top level."""
    line_indexes: range
    """Line indexes, from 0."""
    is_function: bool = False


class DefinitionBody:
    """The non-blank lines of one definition, as hashes that ignore whitespace."""

    def __init__(self, lines: Sequence[str], regions: Sequence[Region]) -> None:
        self.line_indexes: list[int] = []
        for region in regions:
            self.line_indexes += [index for index in region.line_indexes if lines[index].strip()]
        self.hashes = [hash_line(lines[index]) for index in self.line_indexes]
        self.positions_by_hash: dict[str, list[int]] = {}
        """For each hash, its indexes in `hashes`."""
        for position, line_hash in enumerate(self.hashes):
            self.positions_by_hash.setdefault(line_hash, []).append(position)


class SourceOutline:
    """The `lines` of a file, and the `regions` that partition them, in order."""

    def __init__(self, lines: Sequence[str], regions: Sequence[Region]) -> None:
        self.lines = lines
        self.regions = regions
        self._region_starts = [region.line_indexes.start for region in regions]
        self._bodies: dict[str, DefinitionBody] = {}

    @cached_property
    def definitions(self) -> dict[str, list[Region]]:
        """The regions of each definition, by its name."""
        regions_by_name: dict[str, list[Region]] = {"": []}
        for region in self.regions:
            regions_by_name.setdefault(region.name, []).append(region)
        return regions_by_name

    def get_region(self, index: int) -> Region:
        """Return the region that contains the line at `index`, from 0."""
        if not self.regions:
            return Region("", range(0))
        return self.regions[max(bisect_right(self._region_starts, index) - 1, 0)]

    def find_first_code_index(self, line: int, end_line: int) -> int:
        """Return the index of the first of `line` to `end_line`, from 1, that is more than punctuation."""
        for index in range(line - 1, min(end_line, len(self.lines))):
            if has_alphanumeric(self.lines[index]):
                return index
        return line - 1

    def get_body(self, name: str) -> DefinitionBody:
        """Return the body of the definition `name`. It is empty if there is no such definition."""
        if name not in self._bodies:
            self._bodies[name] = DefinitionBody(self.lines, self.definitions.get(name, ()))
        return self._bodies[name]


def hash_line(line: str) -> str:
    """Return a hash of `line` that ignores whitespace."""
    return blake2b(remove_whitespace(line).encode("utf-8", "replace"), digest_size=6).hexdigest()
