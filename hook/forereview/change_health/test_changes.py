"""Tests that a change removes or skips, detected with patterns in the changed files."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from forereview.core.change import Change, ChangedFile
from forereview.core.file_types import is_code_path, is_test_path

_TEST_DEFINITION = (
    r"(?m)^[ \t]*(?:(?:async )?def (test\w*)|func (Test\w+)"
    r"|(?:x?it|x?test)(?:\.\w+)?[( ]\s*[\"'`](.{1,80}?)[\"'`])"
    r"|(?:@Test\b|#\[(?:\w+::)?test\]|\[(?:Fact|Test)\])[^{]{0,300}?(?:fn|void|fun|Task) (\w+)"
)
_SKIP_MARKER = (
    r"@(pytest\.mark\.|unittest\.)?(skip|xfail)|@Disabled|@Ignore|#\[ignore|x(it|test|describe)\s*\("
    r"|(it|test|describe|context)\.skip\b"
    r"|(?P<in_body>(pytest|this)\.skip\b|self\.skipTest\(|t\.Skip(f|Now)?\()"
)


class _SkipMarker(NamedTuple):
    line_index: int
    is_in_body: bool
    """True for a call inside a test, and False for a marker that precedes the test's name."""


def is_source_path(path: str) -> bool:
    """Return whether `path` is code other than a test."""
    return is_code_path(path) and not is_test_path(path)


def adds_inline_test(file: ChangedFile) -> bool:
    """Return whether an added line of `file` marks a Rust test. Those are in the source files."""
    if "#[test]" not in (file.after or ""):
        return False
    return any("#[test]" in file.lines[index] for index in _iter_added_line_indexes(file))


def find_removed_tests(change: Change) -> list[str]:
    """Return an evidence line for each test that `change` removes and does not move to another file."""
    candidates = []
    old_names: Counter[str] = Counter()
    new_names: Counter[str] = Counter()
    for file in filter(_may_change_tests, change.files):
        old_file_names = Counter(_list_test_names(file.before))
        new_file_names = Counter(_list_test_names(file.after))
        candidates += [(file.old_path, name) for name in old_file_names - new_file_names]
        old_names.update(old_file_names)
        new_names.update(new_file_names)
    removed_names = old_names - new_names
    return [f"{path} loses {name}" for path, name in candidates if name in removed_names]


def find_newly_skipped_tests(change: Change) -> list[str]:
    """Return an evidence line for each skip marker that `change` adds to a test that existed before."""
    files = list(filter(_may_change_tests, change.files))
    old_names = set()
    for file in files:
        old_names.update(_list_test_names(file.before))
    evidence = []
    for file in files:
        markers = _find_added_skip_markers(file)
        if not markers:
            continue
        line_indexes, names = _locate_tests(file.after or "")
        for marker in markers:
            if marker.is_in_body:
                test_index = bisect_right(line_indexes, marker.line_index) - 1
            else:
                test_index = bisect_left(line_indexes, marker.line_index)
            if 0 <= test_index < len(names):
                existed_before = names[test_index] in old_names
            else:
                # A marker that belongs to no test applies to the file.
                existed_before = bool(file.before)
            if existed_before:
                evidence.append(f"{file.path}:{marker.line_index + 1} skips a test")
    return evidence


def _may_change_tests(file: ChangedFile) -> bool:
    if file.before == file.after or not is_code_path(file.path):
        return False
    return is_test_path(file.path) or file.path.endswith(".rs")


def _iter_added_line_indexes(file: ChangedFile) -> Iterator[int]:
    for hunk in file.hunks:
        yield from hunk.new


def _find_added_skip_markers(file: ChangedFile) -> list[_SkipMarker]:
    """Return the skip markers on the added lines of `file`, except those that only moved."""
    removed_lines: Counter[str] = Counter()
    for hunk in file.hunks:
        removed_lines.update(file.old_lines[index].strip() for index in hunk.old)
    markers = []
    for index in _iter_added_line_indexes(file):
        line = file.lines[index].strip()
        if match := re.match(_SKIP_MARKER, line):
            removed_lines[line] -= 1
            if removed_lines[line] < 0:
                markers.append(_SkipMarker(index, bool(match["in_body"])))
    return markers


def _locate_tests(text: str) -> tuple[list[int], list[str]]:
    """Return the line indexes of the test names in `text`, and those names."""
    line_indexes = []
    names = []
    line_index = 0
    offset = 0
    for match in re.finditer(_TEST_DEFINITION, text):
        line_index += text.count("\n", offset, match.end())
        offset = match.end()
        line_indexes.append(line_index)
        names.append("".join(match.groups("")))
    return line_indexes, names


def _list_test_names(text: str | None) -> list[str]:
    return ["".join(groups) for groups in re.findall(_TEST_DEFINITION, text or "")]
