"""The scope of a Go file: its package, and the project's packages that it imports."""

import re
from collections.abc import Iterator
from functools import cached_property
from posixpath import basename, dirname, join

from forereview.index.resolver import NameResolver
from forereview.model_review.context.scopes.base import FileScope, SymbolId
from forereview.model_review.context.snippets import SnippetReader

_MODULE_PATH = re.compile(r'^module +"?([^\s"]+)', re.M)
_IMPORT_DECLARATION = re.compile(r"\nimport *(\([^()]*\)|[^\n]*)")
_IMPORT_SPEC = re.compile(r'^[ \t(]*(?:(\w+) +)?"([^"\n]+)"', re.M)
_DECLARATION = re.compile(r"\n(?:func \((?:\w+ )?\*?(\w+)[^)\n]*\)|func|type|var|const) (\w+)")


class GoScope(FileScope):
    def __init__(self, resolver: NameResolver, snippets: SnippetReader) -> None:
        super().__init__(resolver, snippets)
        self._declarations: dict[str, dict[str, list[str]]] = {}
        self._imports: dict[str, dict[str, str | None]] = {}

    def list_candidates(self, path: str, dotted_name: str) -> Iterator[SymbolId]:
        package_name, _, member = dotted_name.partition(".")
        imports = self._get_imports(path)
        if not member or package_name not in imports:
            yield SymbolId(path, dotted_name)
        elif (directory := imports[package_name]) is not None:
            yield SymbolId(join(directory, ""), member)

    def find_definition(self, candidate: SymbolId) -> SymbolId | None:
        paths = self._get_declarations(dirname(candidate.path)).get(candidate.name, [])
        if candidate.path in paths:
            return candidate
        if not candidate.path.endswith("_test.go"):
            paths = [path for path in paths if not path.endswith("_test.go")]
        # With several declarations, build constraints select one.
        if len(paths) != 1:
            return None
        return SymbolId(paths[0], candidate.name)

    def is_same_symbol(self, candidate: SymbolId, symbol: SymbolId) -> bool:
        return candidate.name == symbol.name and dirname(candidate.path) == dirname(symbol.path)

    def list_visible_paths(self, symbol: SymbolId) -> list[str] | None:
        if all(part[:1].isupper() for part in symbol.name.split(".")):
            return None
        return self._list_package_paths(dirname(symbol.path))

    def find_imported_paths(self, path: str) -> Iterator[str]:
        for directory in self._get_imports(path).values():
            if directory is not None:
                yield from (
                    path for path in self._list_package_paths(directory) if not path.endswith("_test.go")
                )

    def _list_package_paths(self, directory: str) -> list[str]:
        file_names = self._resolver.file_tree.directories.get(directory, ())
        return [join(directory, name) for name in file_names if name.endswith(".go")]

    def _get_declarations(self, directory: str) -> dict[str, list[str]]:
        """Map each name that the package in `directory` declares to the files that declare it."""
        if directory not in self._declarations:
            paths_by_name: dict[str, list[str]] = {}
            paths = self._list_package_paths(directory)
            self._snapshot.preload_files(paths)
            for path in paths:
                for receiver_type, name in _DECLARATION.findall(self._snapshot.read_text(path) or ""):
                    paths_by_name.setdefault(f"{receiver_type}.{name}".lstrip("."), []).append(path)
            self._declarations[directory] = paths_by_name
        return self._declarations[directory]

    def _get_imports(self, path: str) -> dict[str, str | None]:
        """Map each package name that `path` imports to its directory, or to None if it is external."""
        if path not in self._imports:
            self._imports[path] = {}
            for declaration in _IMPORT_DECLARATION.findall(self._snapshot.read_text(path) or ""):
                for alias, import_path in _IMPORT_SPEC.findall(declaration):
                    self._imports[path][alias or basename(import_path)] = self._find_directory(import_path)
        return self._imports[path]

    def _find_directory(self, import_path: str) -> str | None:
        for module_path, module_directory in self._modules:
            if f"{import_path}/".startswith(f"{module_path}/"):
                return (module_directory + import_path.removeprefix(module_path)).lstrip("/")
        return None

    @cached_property
    def _modules(self) -> list[tuple[str, str]]:
        """The path and directory of each module. A nested module precedes the module that contains it."""
        paths = [path for path in self._snapshot.files if f"/{path}".endswith("/go.mod")]
        self._snapshot.preload_files(paths)
        modules = []
        for path in paths:
            if match := _MODULE_PATH.search(self._snapshot.read_text(path) or ""):
                modules.append((match[1], dirname(path)))
        return sorted(modules, reverse=True)
