"""Assign the hunks of a file to the regions of its definitions."""

from bisect import bisect_right
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from forereview.core.change import ChangedFile, Hunk
from forereview.core.source import Region, SourceOutline
from forereview.syntax.outline import parse_source


class RegionEdit(NamedTuple):
    region: Region
    """A deleted definition has a region without lines."""
    removed_indexes: dict[int, list[int]]
    """The old indexes of removed lines, by the new index of the line that follows them."""


def list_region_edits(file: ChangedFile) -> list[RegionEdit]:
    """Return an edit for each region that the hunks of `file` touch, in line order."""
    collector = _EditCollector(file)
    for hunk in file.hunks:
        collector.add_hunk(hunk)
    return sorted(collector.edits.values(), key=lambda edit: edit.region.line_indexes.start)


class _EditCollector:
    def __init__(self, file: ChangedFile) -> None:
        self._file = file
        self._regions = parse_source(file.path, file.after or "").regions
        self._region_starts = [region.line_indexes.start for region in self._regions]
        # All empty ranges are equal, so the key includes the start index.
        self.edits: dict[tuple[int, Region], RegionEdit] = {}

    @cached_property
    def _old_outline(self) -> SourceOutline:
        return parse_source(self._file.old_path, self._file.before or "")

    def add_hunk(self, hunk: Hunk) -> None:
        added_regions: Sequence[Region] = ()
        if hunk.new:
            added_regions = self._find_regions(hunk.new.start, hunk.new.stop - 1)
        for region in added_regions:
            self._get_edit(region)
        if hunk.old:
            self._add_removed_lines(hunk, added_regions)

    def _add_removed_lines(self, hunk: Hunk, added_regions: Sequence[Region]) -> None:
        """Assign each old line of `hunk` to the region that continues its definition."""
        adjacent_regions = self._find_regions(hunk.new.start - 1, hunk.new.stop)
        regions_by_identity: dict[tuple[str, bool], Region] = {}
        for region in [*added_regions, *adjacent_regions]:
            regions_by_identity.setdefault((region.name, region.is_function), region)
        # The old text is parsed only for a hunk at the boundary of a region.
        is_interior = (
            len(adjacent_regions) == 1 and hunk.new.start > 0 and hunk.new.stop < len(self._file.lines)
        )
        for old_index in hunk.old:
            old_region = adjacent_regions[0] if is_interior else self._old_outline.get_region(old_index)
            if continued_region := regions_by_identity.get((old_region.name, old_region.is_function)):
                region = continued_region
            elif added_regions:
                region = added_regions[0]
            else:
                region = old_region._replace(line_indexes=range(hunk.new.start, hunk.new.start))
            new_index = min(max(hunk.new.start, region.line_indexes.start), region.line_indexes.stop)
            self._get_edit(region).removed_indexes.setdefault(new_index, []).append(old_index)

    def _find_regions(self, first_index: int, last_index: int) -> Sequence[Region]:
        """Return the regions that contain any line from `first_index` to `last_index`, inclusive."""
        start = max(bisect_right(self._region_starts, first_index) - 1, 0)
        return self._regions[start : bisect_right(self._region_starts, last_index)]

    def _get_edit(self, region: Region) -> RegionEdit:
        return self.edits.setdefault((region.line_indexes.start, region), RegionEdit(region, {}))
