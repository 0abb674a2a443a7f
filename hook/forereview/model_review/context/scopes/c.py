"""The scope of a C or C++ file: the declarations in the project's headers that it includes."""

import re
from collections.abc import Iterator
from functools import cached_property
from posixpath import basename, dirname, join, normpath, splitext

from forereview.index.resolver import NameResolver
from forereview.model_review.context.scopes.base import FileScope, SymbolId
from forereview.model_review.context.snippets import SnippetReader
from forereview.model_review.context.source_file import C_SUFFIXES, strip_literals

MAX_INCLUDE_DEPTH = 3
_INCLUDE = re.compile(r'#[ \t]*include *(?:"([^"\n]+)"|<([^>\n]+/[^>\n]+)>)')
_DECLARED_NAME = re.compile(r"\b(?:(?:define|class|struct) +(\w++)|(\w++) ?\()")


class CScope(FileScope):
    def __init__(self, resolver: NameResolver, snippets: SnippetReader) -> None:
        super().__init__(resolver, snippets)
        self._direct_includes: dict[str, list[str]] = {}
        self._headers: dict[str, list[str]] = {}
        self._declared_names: dict[str, set[str]] = {}

    def list_candidates(self, path: str, dotted_name: str) -> Iterator[SymbolId]:
        yield SymbolId(path, dotted_name)
        name = dotted_name.rpartition(".")[2]
        headers = [header for header in self._list_headers(path) if self._is_declared(header, name)]
        macro_count = sum(f"define {name}(" in self._snippets.get_source(header).text for header in headers)
        # With several definitions of a macro, the build's configuration selects one.
        if macro_count <= 1:
            yield from (SymbolId(header, dotted_name) for header in headers)

    def find_definition(self, candidate: SymbolId) -> SymbolId | None:
        """Return the definition in the source file that is named after a header, or in the file itself."""
        stem, suffix = splitext(basename(candidate.path))
        if suffix.startswith(".h"):
            # A header often defines a stub for the builds that leave the implementation out.
            for path in self._paths_by_stem.get(stem, ()):
                if candidate.path not in self.find_imported_paths(path):
                    continue
                if definition := super().find_definition(SymbolId(path, candidate.name)):
                    return definition
        return super().find_definition(candidate)

    def is_same_symbol(self, candidate: SymbolId, symbol: SymbolId) -> bool:
        if candidate.name != symbol.name:
            return False
        return candidate.path == symbol.path or candidate.path in self._list_headers(symbol.path)

    def list_visible_paths(self, symbol: SymbolId) -> list[str] | None:
        if splitext(symbol.path)[1].startswith(".h"):
            return None
        for header in self._list_headers(symbol.path):
            if self._is_declared(header, symbol.name.rpartition(".")[2]):
                return None
        return [symbol.path]

    def find_imported_paths(self, path: str) -> list[str]:
        if path not in self._direct_includes:
            self._direct_includes[path] = []
            for quoted_name, bracketed_name in _INCLUDE.findall(self._snapshot.read_text(path) or ""):
                if header := self._resolve_include(path, quoted_name or bracketed_name):
                    self._direct_includes[path].append(header)
        return self._direct_includes[path]

    def _resolve_include(self, includer: str, name: str) -> str | None:
        """Return the file `name` relative to `includer`, or else the only file whose path ends in `name`."""
        relative_path = normpath(join(dirname(includer), name))
        if relative_path in self._snapshot.files:
            return relative_path
        same_stem_paths = self._paths_by_stem.get(splitext(basename(name))[0], ())
        paths = [path for path in same_stem_paths if f"/{path}".endswith(f"/{name}")]
        if len(paths) != 1:
            return None
        return paths[0]

    def _list_headers(self, path: str) -> list[str]:
        """Return the headers that `path` includes, directly or not, in breadth-first order."""
        if path not in self._headers:
            headers: dict[str, None] = {}
            includers = [path]
            for _ in range(MAX_INCLUDE_DEPTH):
                included = (header for includer in includers for header in self.find_imported_paths(includer))
                includers = [header for header in dict.fromkeys(included) if header not in headers]
                self._snapshot.preload_files(includers)
                headers |= dict.fromkeys(includers)
            self._headers[path] = list(headers)
        return self._headers[path]

    def _is_declared(self, header: str, name: str) -> bool:
        text = self._snippets.get_source(header).text
        if name not in text:
            return False
        if header not in self._declared_names:
            matches = _DECLARED_NAME.findall(strip_literals(header, text))
            self._declared_names[header] = {"".join(groups) for groups in matches}
        return name in self._declared_names[header]

    @cached_property
    def _paths_by_stem(self) -> dict[str, list[str]]:
        paths_by_stem: dict[str, list[str]] = {}
        for path in self._snapshot.files:
            if path.endswith(C_SUFFIXES):
                paths_by_stem.setdefault(splitext(basename(path))[0], []).append(path)
        return paths_by_stem
