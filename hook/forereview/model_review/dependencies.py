"""The code outside a unit that its cached result relies on: its callees, and the files that findings name."""

import re
from collections.abc import Iterator
from functools import cached_property
from posixpath import basename

from forereview.core.unit import ReviewUnit
from forereview.model_review.context.related_code import RelatedSnippet, find_callees
from forereview.model_review.context.symbols import SymbolLookup
from forereview.model_review.stored_results import Dependency, UnitResult
from forereview.syntax.fingerprint import compute_syntax_fingerprint

MAX_FILES_PER_NAME = 3
MAX_SNIPPET_CHARACTERS = 2500
MAX_SNIPPET_LINES = 200
_FILE_NAME = re.compile(r"(?<![\w./-])[\w./-]{1,200}\.[A-Za-z]\w{0,9}")


class DependencyTracker:
    def __init__(self, lookup: SymbolLookup) -> None:
        self._lookup = lookup
        self._snapshot = lookup.snippets.snapshot
        self._callees: dict[ReviewUnit, tuple[Dependency, ...]] = {}
        self._dependencies: dict[tuple[str, str], Dependency] = {}

    def get_callee_dependencies(self, unit: ReviewUnit) -> tuple[Dependency, ...]:
        if unit not in self._callees:
            callees = find_callees(unit, self._lookup)
            self._callees[unit] = tuple(self._get_dependency(callee.path, callee.name) for callee in callees)
        return self._callees[unit]

    def collect_dependencies(
        self, unit: ReviewUnit, result: UnitResult, previous_result: UnitResult
    ) -> tuple[Dependency, ...]:
        """Return the callees of `unit`, and the files that `result` or `previous_result` relies on."""
        paths = [dependency.path for dependency in previous_result.dependencies if not dependency.name]
        paths += result.fixing_paths
        for finding in result.findings:
            text = " ".join([finding.title, finding.explanation, finding.trigger, finding.get_lines(unit)])
            named_paths = list(self._find_named_paths(text))
            if finding.citation and not finding.citation.is_rule:
                named_paths.append(finding.citation.path)
            paths += [path for path in named_paths if path != unit.path]
        file_dependencies = [self._get_dependency(path, "") for path in dict.fromkeys(paths)]
        return (*self.get_callee_dependencies(unit), *file_dependencies)

    def find_stale_dependencies(self, result: UnitResult) -> tuple[Dependency, ...]:
        """Return the dependencies of `result` that have changed by more than their formatting."""
        stale_dependencies = []
        for dependency in result.dependencies:
            if self._snapshot.files.get(dependency.path, "") == dependency.blob_id:
                continue
            if self._get_dependency(dependency.path, dependency.name).fingerprint != dependency.fingerprint:
                stale_dependencies.append(dependency)
        return tuple(stale_dependencies)

    def read_snippet(self, dependency: Dependency) -> RelatedSnippet | None:
        """Return the present code of `dependency`, or None if it is gone or may not be sent."""
        snippets = self._lookup.snippets
        if dependency.name:
            snippet = snippets.get_definition(dependency.path, dependency.name, MAX_SNIPPET_CHARACTERS)
        else:
            snippet = snippets.cut_snippet(
                dependency.path, "", range(MAX_SNIPPET_LINES), MAX_SNIPPET_CHARACTERS
            )
        if snippet is None:
            return None
        return RelatedSnippet("changed", snippet)

    def _get_dependency(self, path: str, name: str) -> Dependency:
        if (path, name) not in self._dependencies:
            text = self._snapshot.read_text(path) or ""
            if name:
                text = self._lookup.snippets.read_definition_text(path, name)
            fingerprint = compute_syntax_fingerprint(path, text)
            self._dependencies[path, name] = Dependency(
                path, name, self._snapshot.files.get(path, ""), fingerprint
            )
        return self._dependencies[path, name]

    def _find_named_paths(self, text: str) -> Iterator[str]:
        for name in _FILE_NAME.findall(text):
            name = name.lstrip("./")
            paths = [path for path in self._paths_by_basename.get(basename(name), ()) if path.endswith(name)]
            yield from filter(self._lookup.snippets.is_sendable, paths[:MAX_FILES_PER_NAME])

    @cached_property
    def _paths_by_basename(self) -> dict[str, list[str]]:
        paths_by_basename: dict[str, list[str]] = {}
        for path in self._snapshot.files:
            paths_by_basename.setdefault(basename(path), []).append(path)
        return paths_by_basename
