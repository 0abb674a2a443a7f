"""The diff that a request shows: for each file, its units with as much surrounding code as fits."""

from collections.abc import Sequence
from typing import NamedTuple

from forereview.core.unit import DiffRow, ReviewUnit
from forereview.model_review.tasks import ReviewTask
from forereview.model_review.units import OMISSION_ROW, sanitize_line
from forereview.secret_scan.masker import Masker
from forereview.syntax.notebook import is_notebook

CONTEXT_LINE_COUNTS = (80, 40, 20, 12, 8, 5)
"""The lines around each edit. A request gets the largest count that fits its size."""
RECHECK_CONTEXT_LINES = 4


class RowOrigin(NamedTuple):
    task: ReviewTask
    row_index: int


class FileView(NamedTuple):
    tasks: list[ReviewTask]
    rows: list[DiffRow]
    origins: dict[int, RowOrigin]
    """The unit row behind each index of `rows`. Headers and code between units have none."""

    @property
    def diff(self) -> ReviewUnit:
        return ReviewUnit(self.tasks[0].unit.path, "", tuple(self.rows))


class DiffView(NamedTuple):
    files: list[FileView]
    unit_numbers: dict[ReviewTask, int]


def build_diff_view(tasks: Sequence[ReviewTask], masker: Masker, target_characters: int) -> DiffView:
    """Return the view of `tasks` with the most context within `target_characters`, or else the smallest."""
    tasks_by_path: dict[str, list[ReviewTask]] = {}
    for task in tasks:
        tasks_by_path.setdefault(task.unit.path, []).append(task)
    unit_numbers: dict[ReviewTask, int] = {}
    lines_by_path: dict[str, Sequence[str]] = {}
    for path, file_tasks in tasks_by_path.items():
        file_tasks.sort(key=lambda task: task.unit.rows[0].line)
        for task in file_tasks:
            unit_numbers[task] = len(unit_numbers) + 1
        # The rows of a notebook are the sources of its cells, not lines of the file.
        file = file_tasks[0].file
        lines_by_path[path] = [] if is_notebook(path) else masker.mask_lines(file.after, path)

    best_files: list[FileView] = []
    for context_lines in reversed(CONTEXT_LINE_COUNTS):
        files = []
        for path, file_tasks in tasks_by_path.items():
            files.append(_build_file_view(file_tasks, lines_by_path[path], unit_numbers, context_lines))
        if best_files and sum(len(file.diff.text) for file in files) > target_characters:
            break
        best_files = files
    return DiffView(best_files, unit_numbers)


def _build_file_view(
    tasks: list[ReviewTask], lines: Sequence[str], unit_numbers: dict[ReviewTask, int], context_lines: int
) -> FileView:
    view = FileView(tasks, [], {})
    next_line = 1
    for task, next_task in zip(tasks, [*tasks[1:], None], strict=True):
        rows = task.unit.rows
        shown_indexes = _select_rows(task, context_lines)
        lines_above, lines_below = _count_padding_lines(task, context_lines)
        first_line = max(rows[0].line - lines_above, next_line)
        view.rows.extend(_read_rows(lines, first_line, rows[0].line))
        view.rows.append(
            DiffRow("@", f" unit {unit_numbers[task]} {sanitize_line(task.unit.name)}".rstrip(), 0)
        )
        for index, row in enumerate(rows):
            if index in shown_indexes:
                view.origins[len(view.rows)] = RowOrigin(task, index)
                view.rows.append(row)
            elif view.rows[-1].mark != "~":
                view.rows.append(OMISSION_ROW)

        # A removed row has the number of the line that follows it.
        end_line = max(row.line + (row.mark != "-") for row in rows)
        next_line = end_line + lines_below
        if next_task:
            next_line = max(min(next_line, next_task.unit.rows[0].line), end_line)
        view.rows.extend(_read_rows(lines, end_line, next_line))
        if next_task:
            next_start_line = next_task.unit.rows[0].line - _count_padding_lines(next_task, context_lines)[0]
            if next_start_line > next_line and view.rows[-1].mark != "~":
                view.rows.append(OMISSION_ROW)
    return view


def _select_rows(task: ReviewTask, context_lines: int) -> set[int]:
    """Return the indexes of the unit's rows to show: its first row, and those near what needs attention."""
    rows = task.unit.rows
    focus_indexes = {index for finding in task.open_findings for index in finding.rows}
    if not (task.previous and task.previous.recheck_key):
        focus_indexes.update(index for index, row in enumerate(rows) if row.mark in "+-")
    if task.previous and not task.is_edited:
        context_lines = RECHECK_CONTEXT_LINES
        for dependency in task.previous.stale_dependencies:
            if name := dependency.name.rpartition(".")[2]:
                focus_indexes.update(index for index, row in enumerate(rows) if name in row.text)
    shown_indexes = {0}
    stop = 0
    for index in sorted(focus_indexes):
        start = max(index - context_lines, stop)
        stop = index + context_lines + 1
        shown_indexes.update(range(start, stop))
    return shown_indexes


def _count_padding_lines(task: ReviewTask, context_lines: int) -> tuple[int, int]:
    """Return how many lines above and below the unit are within `context_lines` of its edits."""
    rows = task.unit.rows
    changed_indexes = [index for index, row in enumerate(rows) if row.mark in "+-"]
    if not task.is_edited or not changed_indexes or any(row.mark == "~" for row in rows):
        return 0, 0
    rows_below = len(rows) - 1 - changed_indexes[-1]
    return max(context_lines - changed_indexes[0], 0), max(context_lines - rows_below, 0)


def _read_rows(lines: Sequence[str], start_line: int, stop_line: int) -> list[DiffRow]:
    line_numbers = range(max(start_line, 1), min(stop_line, len(lines) + 1))
    return [DiffRow(" ", sanitize_line(lines[number - 1]), number) for number in line_numbers]
