"""Turning a cached finding, which is located by its unit's rows, into a finding on lines of the file."""

from itertools import chain

from forereview.core.finding import Finding, RelatedLocation
from forereview.core.source import hash_line
from forereview.core.text import has_alphanumeric, split_lines
from forereview.model_review.stored_results import Citation, UnitFinding
from forereview.model_review.tasks import ReviewTask
from forereview.workspace import Workspace


def build_finding(unit_finding: UnitFinding, task: ReviewTask, workspace: Workspace) -> Finding:
    quoted_rows = [task.unit.rows[index] for index in unit_finding.rows]
    present_rows = [row for row in quoted_rows if row.mark != "-"]
    removed_line_hashes: tuple[str, ...] = ()
    if present_rows:
        line = present_rows[0].line
        end_line = present_rows[-1].line
    else:
        line = end_line = _find_nearest_present_line(unit_finding, task)
        removed_line_hashes = tuple(hash_line(row.text) for row in quoted_rows if has_alphanumeric(row.text))

    fail_on = task.profile.reviewers[unit_finding.reviewer].fail_on
    if unit_finding.is_taste:
        fail_on = "never"
    finding = Finding(
        rule=unit_finding.reviewer,
        category=unit_finding.category,
        severity=unit_finding.severity,
        path=task.unit.path,
        line=line,
        end_line=end_line,
        title=unit_finding.title,
        explanation=unit_finding.explanation,
        trigger=unit_finding.trigger,
        confidence=unit_finding.confidence,
        evidence=unit_finding.evidence,
        objection=unit_finding.objection,
        related=_locate_citation(unit_finding.citation, workspace),
        fail_on=fail_on,
        removed_line_hashes=removed_line_hashes,
    )
    # Offsets in a line that was masked, truncated or extracted from a notebook are not offsets in the file.
    is_exact = present_rows == quoted_rows and all(
        row.text == task.file.lines[row.line - 1] for row in present_rows
    )
    if is_exact and unit_finding.end:
        return finding._replace(
            column=unit_finding.start + 1,
            end_column=unit_finding.end + 1,
            replacement=unit_finding.replacement,
        )
    return finding


def _locate_citation(citation: Citation | None, workspace: Workspace) -> tuple[RelatedLocation, ...]:
    if citation is None:
        return ()
    note = "the rule that it breaks" if citation.is_rule else "the code that it relies on"
    lines = split_lines(workspace.snapshot.read_text(citation.path) or "")
    numbers = [number for number, line in enumerate(lines, 1) if hash_line(line) == citation.line_hash]
    if not numbers:
        return ()
    return (
        RelatedLocation(citation.path, min(numbers, key=lambda number: abs(number - citation.line)), note),
    )


def _find_nearest_present_line(unit_finding: UnitFinding, task: ReviewTask) -> int:
    """For a quote of removed lines, return the unit's next line, or its previous one, or any near it."""
    rows = task.unit.rows
    for row in rows[unit_finding.rows[-1] :] + rows[: unit_finding.rows[0]][::-1]:
        if row.mark in " +" and has_alphanumeric(row.text):
            return row.line
    lines = task.file.lines
    start_line = min(rows[unit_finding.rows[0]].line, len(lines))
    for line in chain(range(start_line, len(lines) + 1), range(start_line, 0, -1)):
        if has_alphanumeric(lines[line - 1]):
            return line
    return start_line
