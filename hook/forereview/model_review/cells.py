"""Diff notebooks by the sources of their cells. Git's hunks follow the layout of the JSON instead."""

from collections.abc import Hashable, Iterator, Sequence
from difflib import SequenceMatcher
from itertools import chain
from typing import NamedTuple

from forereview.core.change import ChangedFile
from forereview.core.unit import DiffRow
from forereview.secret_scan.masker import Masker
from forereview.syntax.notebook import read_cells

MAX_MATCHED_ITEMS = 1000


class _CellLine(NamedTuple):
    text: str
    masked_text: str
    line: int
    cell_index: int


class _Block(NamedTuple):
    is_equal: bool
    old: slice
    new: slice


def iter_edited_cells(file: ChangedFile, masker: Masker) -> Iterator[list[DiffRow]]:
    """Yield the rows of each cell of `file` whose source changed."""
    old_cells = _read_masked_cells(file.before or "", file.old_path, masker)
    new_cells = _read_masked_cells(file.after or "", file.path, masker)
    old_sources = [tuple(line.text for line in cell) for cell in old_cells]
    new_sources = [tuple(line.text for line in cell) for cell in new_cells]
    for block in _iter_blocks(old_sources, new_sources):
        if block.is_equal:
            continue
        default_line = 1
        if new_cells:
            default_line = new_cells[min(block.new.start, len(new_cells) - 1)][0].line
        old_lines = list(chain.from_iterable(old_cells[block.old]))
        new_lines = list(chain.from_iterable(new_cells[block.new]))
        yield from _diff_cell_lines(old_lines, new_lines, default_line)


def _read_masked_cells(text: str, path: str, masker: Masker) -> list[list[_CellLine]]:
    cells = [cell for cell in read_cells(text) if cell]
    source = "\n".join(line.text for line in chain.from_iterable(cells))
    masked_lines = iter(masker.mask_text(source, path).split("\n"))
    masked_cells = []
    for cell_index, cell in enumerate(cells):
        masked_cells.append(
            [_CellLine(line.text, next(masked_lines), line.line, cell_index) for line in cell]
        )
    return masked_cells


def _diff_cell_lines(old: list[_CellLine], new: list[_CellLine], default_line: int) -> list[list[DiffRow]]:
    """Return the rows of each cell in `new`. If `new` is empty, the removed rows are at `default_line`."""
    if not new:
        return [[DiffRow("-", line.masked_text, default_line) for line in old]]
    rows_by_cell: dict[int, list[DiffRow]] = {}
    for block in _iter_blocks([line.text for line in old], [line.text for line in new]):
        if not block.is_equal:
            anchor = new[_find_anchor_index(block, old, len(new))]
            rows = rows_by_cell.setdefault(anchor.cell_index, [])
            rows += [DiffRow("-", line.masked_text, anchor.line) for line in old[block.old]]
        for line in new[block.new]:
            row = DiffRow(" " if block.is_equal else "+", line.masked_text, line.line)
            rows_by_cell.setdefault(line.cell_index, []).append(row)
    return list(rows_by_cell.values())


def _find_anchor_index(block: _Block, old: list[_CellLine], new_line_count: int) -> int:
    """Return the index of the new line whose cell receives the removed lines of `block`."""
    index: int = block.new.start
    is_deletion = index == block.new.stop
    if is_deletion and index > 0 and old[block.old.start - 1].cell_index == old[block.old.start].cell_index:
        # Lines that were removed from the end of a cell stay with that cell.
        index -= 1
    return min(index, new_line_count - 1)


def _iter_blocks(old: Sequence[Hashable], new: Sequence[Hashable]) -> Iterator[_Block]:
    """Yield the equal and differing blocks of `old` and `new`.

    `SequenceMatcher` takes quadratic time, so long sequences are matched in proportional segments.
    """
    if not old or not new:
        if old or new:
            yield _Block(False, slice(0, len(old)), slice(0, len(new)))
        return
    segment_count = min(len(old), len(new)) // MAX_MATCHED_ITEMS + 1
    for index in range(segment_count):
        old_offset = len(old) * index // segment_count
        new_offset = len(new) * index // segment_count
        old_segment = old[old_offset : len(old) * (index + 1) // segment_count]
        new_segment = new[new_offset : len(new) * (index + 1) // segment_count]
        matcher = SequenceMatcher(None, old_segment, new_segment)
        for tag, old_start, old_stop, new_start, new_stop in matcher.get_opcodes():
            yield _Block(
                tag == "equal",
                slice(old_offset + old_start, old_offset + old_stop),
                slice(new_offset + new_start, new_offset + new_stop),
            )
