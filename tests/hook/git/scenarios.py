"""Helpers that set up repository states and read their changes, and the texts that the tests share."""

import os
import sys

import pytest

from forereview.core.scope import Scope
from forereview.git.changes import read_change
from forereview.git.comparison import open_comparison
from forereview.git.repository import find_repository

skip_on_windows = pytest.mark.skipif(
    sys.platform == "win32", reason="Windows does not support this file type"
)


def build_numbered_text(prefix, line_count=30):
    """Return lines of `prefix` and the line number. Line 4 is blank, which some diff settings affect."""
    lines = [f"{prefix} {line_number}\n" for line_number in range(1, line_count + 1)]
    lines[3] = "\n"
    return "".join(lines)


def edit_lines(text, *line_numbers):
    lines = text.splitlines(keepends=True)
    for line_number in line_numbers:
        lines[line_number - 1] = f"edited {line_number}\n"
    return "".join(lines)


TEXT = build_numbered_text("line")
OTHER_TEXT = build_numbered_text("another thing")


def open_repository(repo):
    return find_repository(repo.root, os.environ)


def read_scope(repo, kind="staged", cwd=".", **scope_fields):
    repository = find_repository(repo.root / cwd, os.environ)
    with open_comparison(repository, Scope(kind, **scope_fields)) as comparison:
        return read_change(comparison, lambda _: True)


def get_added_lines(change):
    """Map each path in `change` to the numbers of its added lines."""
    line_numbers = {}
    for file in change.files:
        line_numbers[file.path] = list(filter(file.is_line_added, range(1, len(file.lines) + 1)))
    return line_numbers


def get_texts(change):
    return {file.path: (file.before, file.after) for file in change.files}


def stage_entry(repo, mode, path, blob=None):
    """Stage an entry without creating the file, whose `mode` the file system may not support."""
    blob = blob or repo.run_git("hash-object", "-w", "--stdin", stdin="target")
    repo.run_git("update-index", "--add", "--cacheinfo", f"{mode},{blob},{path}")


def create_diverged_branches(repo, main_files, other_files):
    """Commit `other_files` on the branch `other`, and `main_files` on main."""
    repo.run_git("checkout", "-q", "-b", "other")
    repo.commit(other_files)
    repo.run_git("checkout", "-q", "main")
    repo.commit(main_files)


def get_skip_reasons(change):
    return {file.path: file.reason for file in change.skipped}
