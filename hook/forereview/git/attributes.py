"""The .gitattributes files of a snapshot.

`git check-attr` also reads files in the work tree, which a cached review does not depend on.
"""

import glob
import re
from typing import NamedTuple

from forereview.git.snapshots import Snapshot

UNSPECIFIED = "unspecified"
_MACRO_PREFIX = "[attr]"
_LINE = re.compile(r'\s*(?:"([^"]+)"|([^\s#!]\S*))\s(.*)')


class _Rule(NamedTuple):
    pattern: str
    assignments: list[str]


class GitAttributes:
    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._rules_by_directory: dict[str, list[_Rule]] = {}
        self._regexes: dict[str, re.Pattern[str]] = {}

    def has_filter(self, path: str) -> bool:
        return self.get_value(path, "filter") not in (UNSPECIFIED, "unset")

    def get_value(self, path: str, name: str) -> str:
        """Return the attribute `name` of `path` as `git check-attr` prints it."""
        value = UNSPECIFIED
        directory = ""
        for component in path.split("/"):
            for rule in self._load_rules(directory):
                assigned_value = _find_assigned_value(rule.assignments, name)
                if assigned_value and self._matches_pattern(path.removeprefix(directory), rule.pattern):
                    value = assigned_value
            directory += f"{component}/"
        return value

    def _load_rules(self, directory: str) -> list[_Rule]:
        if directory not in self._rules_by_directory:
            # Git reads macros from the top-level file only.
            root_text = self._snapshot.read_text(".gitattributes") or ""
            text = self._snapshot.read_text(f"{directory}.gitattributes") or ""
            self._rules_by_directory[directory] = _expand_macros(_parse_rules(text), root_text)
        return self._rules_by_directory[directory]

    def _matches_pattern(self, relative_path: str, pattern: str) -> bool:
        if pattern not in self._regexes:
            self._regexes[pattern] = _compile_pattern(pattern)
        return self._regexes[pattern].match(relative_path) is not None


def _parse_rules(text: str) -> list[_Rule]:
    rules = []
    for line in text.splitlines():
        if match := _LINE.match(line):
            quoted_pattern, unquoted_pattern, assignments = match.groups()
            rules.append(_Rule(quoted_pattern or unquoted_pattern, assignments.split()))
    return rules


def _expand_macros(rules: list[_Rule], root_text: str) -> list[_Rule]:
    if not rules:
        return []
    definitions = dict(_parse_rules(root_text))
    expanded_rules = []
    for rule in rules:
        if rule.pattern.startswith(_MACRO_PREFIX):
            continue
        assignments = []
        for assignment in rule.assignments:
            assignments += [assignment, *definitions.get(_MACRO_PREFIX + assignment, [])]
        expanded_rules.append(_Rule(rule.pattern, assignments))
    return expanded_rules


def _find_assigned_value(assignments: list[str], name: str) -> str | None:
    states = {name: "set", f"-{name}": "unset", f"!{name}": UNSPECIFIED}
    for assignment in reversed(assignments):
        if assignment in states:
            return states[assignment]
        if assignment.startswith(f"{name}="):
            return assignment.partition("=")[2]
    return None


def _compile_pattern(pattern: str) -> re.Pattern[str]:
    """Compile `pattern`. Unlike in .gitignore, a directory's name does not match the files in it."""
    if "/" not in pattern:
        pattern = f"**/{pattern}"
    pattern = pattern.removeprefix("/").replace("[^", "[!").replace("[[:space:]]", " ")
    return re.compile(glob.translate(pattern, recursive=True, include_hidden=True, seps="/"))
