"""Find the matches of a project rule that a change adds to a file."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from ast_grep_py import SgNode

from forereview.checks.project_rules.loader import ProjectRule
from forereview.core.change import ChangedFile
from forereview.syntax.parser import parse_tree

_IGNORE_COMMENT = re.compile(r"ast-grep-ignore(?::(?P<rule_ids>[\w\s,./:-]+))?")
_NON_WORD_CHARACTERS = re.compile(r"\W+")


class _Match(NamedTuple):
    node: SgNode
    line_text: str
    """The source line on which the match starts."""


def find_new_matches(rule: ProjectRule, file: ChangedFile) -> list[SgNode]:
    """Return the matches of `rule` in the new text of `file` that have no counterpart in its old text."""
    new_matches = _find_matches(rule, file.after, file.lines)
    if not new_matches:
        return []
    old_matches = _find_matches(rule, file.before, file.old_lines)
    # Among equal matches, those on unchanged lines are paired first, so those on added lines are reported.
    new_matches.sort(key=lambda match: file.is_line_added(match.node.range().start.line + 1))
    # Pair old and new matches by each key in turn, from the strictest to the loosest.
    for get_key in (_get_text_with_line, _get_normalized_text, _get_first_line):
        if not old_matches or not new_matches:
            break
        old_keys = [get_key(match) for match in old_matches]
        new_keys = [get_key(match) for match in new_matches]
        old_matches = _remove_paired_matches(zip(old_keys, old_matches, strict=True), new_keys)
        new_matches = _remove_paired_matches(zip(new_keys, new_matches, strict=True), old_keys)
    return sorted((match.node for match in new_matches), key=lambda node: node.range().start.index)


def _find_matches(rule: ProjectRule, text: str | None, lines: list[str]) -> list[_Match]:
    if not text or rule.required_literal not in text:
        return []
    matches = []
    for node in parse_tree(rule.grammar, text).find_all(rule.config):
        line_index = node.range().start.line
        if node.text() and not _is_suppressed(rule.id, lines, line_index):
            matches.append(_Match(node, lines[line_index]))
    return matches


def _is_suppressed(rule_id: str, lines: list[str], line_index: int) -> bool:
    """Return whether an `ast-grep-ignore` comment on or above `line_index` applies to `rule_id`."""
    for index in range(max(line_index - 1, 0), line_index + 1):
        comment = _IGNORE_COMMENT.search(lines[index])
        if not comment:
            continue
        # A comment that follows code applies only to that line.
        if index != line_index and any(map(str.isalnum, lines[index][: comment.start()])):
            continue
        if not comment["rule_ids"] or rule_id in comment["rule_ids"].replace(",", " ").split():
            return True
    return False


def _get_normalized_text(match: _Match) -> str:
    """Return the matched text without the spaces, quotes and trailing commas that a formatter changes."""
    return _NON_WORD_CHARACTERS.sub("", match.node.text())


def _get_text_with_line(match: _Match) -> str:
    return f"{_get_normalized_text(match)} {match.line_text[:200].strip()}"


def _get_first_line(match: _Match) -> str:
    """Return the first line of the matched text, which identifies a function after an edit to its body."""
    return match.node.text().partition("\n")[0]


def _remove_paired_matches(
    keyed_matches: Iterable[tuple[str, _Match]], other_keys: list[str]
) -> list[_Match]:
    """Return the matches that remain after each of `other_keys` removes the first match with that key."""
    available_counts = Counter(other_keys)
    unpaired_matches = []
    for key, match in keyed_matches:
        if available_counts[key]:
            available_counts[key] -= 1
        else:
            unpaired_matches.append(match)
    return unpaired_matches
