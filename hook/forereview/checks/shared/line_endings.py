"""Convert between git's lines and those of a language in which a lone CR ends a line."""

import re

from forereview.checks.shared.edited_files import get_line_and_column
from forereview.core.change import ChangedFile
from forereview.core.finding import Finding


def normalize_line_endings(file: ChangedFile) -> ChangedFile:
    """Return `file` with LF for each lone CR, which ends a line for Python and JavaScript but not for git."""
    before = file.before
    after = file.after or ""
    if "\r" not in after and "\r" not in (before or ""):
        return file
    if before:
        before = before.replace("\r", "\n")
    return ChangedFile(file.path, before, after.replace("\r", "\n"), old_path=file.old_path)


def restore_position(finding: Finding, text: str) -> Finding:
    """Convert the position of `finding` from the normalized lines of `text` to git's."""
    if "\r" not in text:
        return finding
    preceding_lines = re.split("[\r\n]", text)[: finding.line - 1]
    line, start_column = get_line_and_column(text, sum(len(line) + 1 for line in preceding_lines))
    column = start_column + finding.column - 1
    end_column = max(start_column + finding.end_column - 1, column + 1)
    # A replacement overwrites entire lines, and git's line also contains other statements.
    return finding._replace(line=line, end_line=line, column=column, end_column=end_column, replacement=None)
