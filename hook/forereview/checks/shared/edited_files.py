"""Iterate over the edited files of a change, and separate new findings from pre-existing ones."""

from collections import Counter
from collections.abc import Callable, Iterator

from forereview.checks.base import CheckContext
from forereview.core.change import ChangedFile
from forereview.core.finding import Finding
from forereview.core.text import remove_whitespace, split_lines


def iter_edited_files(context: CheckContext) -> Iterator[tuple[ChangedFile, str]]:
    """Yield each file whose text is new or changed, and is not empty, with that text."""
    for file in context.change.files:
        if file.after and file.after != file.before:
            yield file, file.after


def find_new_findings(file: ChangedFile, scan_text: Callable[[str, str], list[Finding]]) -> list[Finding]:
    """Return the findings of `scan_text(path, text)` that the change adds to `file`.

    The old and new texts are compared by how often each flagged snippet occurs, so a moved line is not new.
    """
    findings = scan_text(file.path, file.after or "")
    if not findings:
        return []
    added_counts = Counter(_get_snippet(file.lines, finding) for finding in findings)
    if file.before:
        old_findings = scan_text(file.path, file.before)
        added_counts.subtract(_get_snippet(file.old_lines, finding) for finding in old_findings)

    # Among findings with equal snippets, prefer those on a line that the old text does not contain.
    old_lines = set(file.old_lines)
    new_findings = []
    for finding in sorted(findings, key=lambda finding: file.lines[finding.line - 1] in old_lines):
        snippet = _get_snippet(file.lines, finding)
        line_numbers = range(finding.line, finding.end_line + 1)
        if added_counts[snippet] > 0 and any(map(file.is_line_added, line_numbers)):
            added_counts[snippet] -= 1
            new_findings.append(finding)
    return sorted(new_findings, key=lambda finding: (finding.line, finding.column))


def _get_snippet(lines: list[str], finding: Finding) -> str:
    """Return the text that `finding` marks on its first line, without whitespace."""
    line = lines[finding.line - 1]
    if finding.end_column:
        line = line[: finding.end_column - 1]
    return remove_whitespace(line[finding.column - 1 :])


def get_line_and_column(text: str, offset: int) -> tuple[int, int]:
    """Return the 1-based line and column of `offset`. Trailing newlines count as part of the last line."""
    offset = min(offset, len(text.rstrip("\n")))
    return text.count("\n", 0, offset) + 1, offset - text.rfind("\n", 0, offset)


def get_line_text(text: str, line: int) -> str:
    """Return the 1-based `line` of `text`, or "" if it is out of range."""
    lines = split_lines(text)
    if 1 <= line <= len(lines):
        return lines[line - 1]
    return ""


def clamp_column(column: int, line_text: str) -> int:
    """Return the 1-based `column`, or the last column of `line_text` if it is past the end."""
    return min(column, max(len(line_text), 1))
