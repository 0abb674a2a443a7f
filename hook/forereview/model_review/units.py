"""Split a changed file into units: one for each function, or for each edit between functions.

Baseline records hash the text of a unit, so a change to the limits or rules here invalidates them.
"""

import re
from collections.abc import Iterator, Sequence

from forereview.core.change import ChangedFile
from forereview.core.unit import DiffRow, ReviewUnit
from forereview.model_review.cells import iter_edited_cells
from forereview.model_review.edits import RegionEdit, list_region_edits
from forereview.secret_scan.masker import Masker
from forereview.syntax.notebook import CELL_REGION_NAME, is_notebook, read_cells

MAX_FULL_FUNCTION_CHARACTERS = 5000
FUNCTION_CONTEXT_LINES = 20
TOP_LEVEL_CONTEXT_LINES = 8
MAX_SIGNATURE_LINES = 30
CHUNK_CHARACTERS = 8000
MAX_LINE_CHARACTERS = 4000
TRUNCATION_MARKER = " [line cut]"
OMISSION_ROW = DiffRow("~", "", 0)

# A model may read these as the end of a line, and what follows as a line of the prompt.
_LINE_BREAKS = re.compile("[\r\v\f\x1c-\x1e\x85\u2028\u2029]")


def cut_units(file: ChangedFile, masker: Masker) -> list[ReviewUnit]:
    """Return the units of `file` in line order, with secrets masked by `masker`."""
    if is_notebook(file.path) and (read_cells(file.after or "") or read_cells(file.before or "")):
        return _cut_cell_units(file, masker)
    old_lines = masker.mask_lines(file.before, file.old_path)
    new_lines = masker.mask_lines(file.after, file.path)
    units = []
    for edit in list_region_edits(file):
        rows = _build_rows(file, edit, old_lines, new_lines)
        if edit.region.is_function:
            parts = _split_function_rows(_fill_unchanged_rows(rows, new_lines))
        else:
            parts = _split_top_level_rows(rows, new_lines)
        units += [ReviewUnit(file.path, edit.region.name, tuple(part)) for part in parts]
    return units


def sanitize_line(line: str) -> str:
    """Truncate `line` to `MAX_LINE_CHARACTERS`, and replace the characters that resemble line breaks."""
    if len(line) > MAX_LINE_CHARACTERS:
        line = line[:MAX_LINE_CHARACTERS] + TRUNCATION_MARKER
    return _LINE_BREAKS.sub(" ", line)


def _cut_cell_units(file: ChangedFile, masker: Masker) -> list[ReviewUnit]:
    units = []
    for cell_rows in iter_edited_cells(file, masker):
        rows = [row._replace(text=sanitize_line(row.text)) for row in cell_rows]
        units += [ReviewUnit(file.path, CELL_REGION_NAME, tuple(part)) for part in _split_function_rows(rows)]
    return units


def _build_rows(
    file: ChangedFile, edit: RegionEdit, old_lines: Sequence[str], new_lines: Sequence[str]
) -> list[DiffRow]:
    """Return a row for each line of the region of `edit`, and for each line that it lost.

    Unchanged rows have no text yet: masking is slow, and most of a long region is not sent.
    """
    line_indexes = edit.region.line_indexes
    rows = []
    for index in range(line_indexes.start, line_indexes.stop + 1):
        line = index + 1
        for old_index in edit.removed_indexes.get(index, ()):
            rows.append(DiffRow("-", sanitize_line(old_lines[old_index]), line))
        if index == line_indexes.stop:
            break
        if file.is_line_added(line):
            rows.append(DiffRow("+", sanitize_line(new_lines[index]), line))
        else:
            rows.append(DiffRow(" ", "", line))
    return rows


def _fill_unchanged_rows(rows: list[DiffRow], new_lines: Sequence[str]) -> list[DiffRow]:
    filled_rows = list(rows)
    for index, row in enumerate(rows):
        if row.mark == " ":
            filled_rows[index] = DiffRow(" ", sanitize_line(new_lines[row.line - 1]), row.line)
    return filled_rows


def _split_top_level_rows(rows: list[DiffRow], new_lines: Sequence[str]) -> Iterator[list[DiffRow]]:
    for window in _iter_edit_windows(rows, TOP_LEVEL_CONTEXT_LINES):
        window_rows = _fill_unchanged_rows(rows[window.start : window.stop], new_lines)
        yield from _split_chunks(_strip_blank_rows(window_rows), header=[])


def _split_function_rows(rows: list[DiffRow]) -> Iterator[list[DiffRow]]:
    """Yield a short function whole, and a long one as its signature and the context of its edits."""
    if not any(map(_is_edit, rows)):
        return
    if sum(map(measure_row, rows)) <= MAX_FULL_FUNCTION_CHARACTERS:
        yield rows
        return
    next_index = _count_signature_rows(rows)
    included_rows = rows[:next_index]
    signature = [row._replace(mark=" ") for row in included_rows if row.mark != "-"]
    for window in _iter_edit_windows(rows, FUNCTION_CONTEXT_LINES):
        if window.start > next_index:
            included_rows.append(OMISSION_ROW)
        included_rows += rows[max(window.start, next_index) : window.stop]
        next_index = max(next_index, window.stop)
    if next_index < len(rows):
        included_rows.append(OMISSION_ROW)
    yield from _split_chunks(included_rows, header=[*signature, OMISSION_ROW])


def _count_signature_rows(rows: list[DiffRow]) -> int:
    for row_count, row in enumerate(rows[:MAX_SIGNATURE_LINES], 1):
        if row.text.endswith((":", "{")):
            return row_count
    return 1


def _iter_edit_windows(rows: list[DiffRow], context_lines: int) -> Iterator[range]:
    """Yield the index range of each group of nearby edits in `rows`, with `context_lines` on each side."""
    groups: list[range] = []
    for index, row in enumerate(rows):
        if not _is_edit(row):
            continue
        if groups and index - groups[-1][-1] <= 2 * context_lines:
            groups[-1] = range(groups[-1].start, index + 1)
        else:
            groups.append(range(index, index + 1))
    for group in groups:
        yield range(max(group.start - context_lines, 0), min(group.stop + context_lines, len(rows)))


def _strip_blank_rows(rows: list[DiffRow]) -> list[DiffRow]:
    """Remove leading and trailing blank rows, which depend on adjacent code and would change the hash."""
    indexes = [index for index, row in enumerate(rows) if row.text.strip()]
    return rows[indexes[0] : indexes[-1] + 1]


def _split_chunks(rows: list[DiffRow], header: list[DiffRow]) -> Iterator[list[DiffRow]]:
    """Yield the chunks of `rows` that contain an edit. All but the first chunk start with `header`."""
    start = 0
    size = 0
    for stop, row in enumerate(rows, 1):
        size += measure_row(row)
        # A chunk ends at a blank line if possible, so that an edit seldom moves the later boundaries.
        max_size = 2 * CHUNK_CHARACTERS if row.text.strip() else CHUNK_CHARACTERS
        if size <= max_size and stop < len(rows):
            continue
        chunk = rows[start:stop]
        if any(map(_is_edit, chunk)):
            yield chunk if start == 0 else header + chunk
        start = stop
        size = 0


def _is_edit(row: DiffRow) -> bool:
    return row.mark in "+-" and bool(row.text.strip())


def measure_row(row: DiffRow) -> int:
    """Return the length of `row` with its mark and its line break."""
    return len(row.text) + 2
