"""The top-level scope of a file, in a language whose imports are not resolved."""

from collections.abc import Iterable
from typing import NamedTuple

from forereview.index.resolver import NameResolver
from forereview.model_review.context.snippets import SnippetReader


class SymbolId(NamedTuple):
    path: str
    name: str
    """The dotted name in the outline of `path`."""


class FileScope:
    def __init__(self, resolver: NameResolver, snippets: SnippetReader) -> None:
        self._resolver = resolver
        self._snippets = snippets
        self._snapshot = resolver.snapshot

    def list_candidates(self, path: str, dotted_name: str) -> Iterable[SymbolId]:
        """Return what `dotted_name` may refer to at the top level of `path`, in order of precedence."""
        return [SymbolId(path, dotted_name)]

    def find_definition(self, candidate: SymbolId) -> SymbolId | None:
        """Return the definition of `candidate`, or None if it has none."""
        if self._snippets.get_source(candidate.path).find_definition_lines(candidate.name):
            return candidate
        return None

    def is_same_symbol(self, candidate: SymbolId, symbol: SymbolId) -> bool:
        """Return whether `candidate` denotes `symbol`, whose definition the change may have removed."""
        return candidate == symbol

    def list_visible_paths(self, symbol: SymbolId) -> list[str] | None:
        """Return the only files that can refer to `symbol`, or None if any file can."""
        return [symbol.path]

    def find_imported_paths(self, path: str) -> Iterable[str]:
        """Return the project's files that `path` imports."""
        return []
