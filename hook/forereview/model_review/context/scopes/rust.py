"""The scope of a Rust file: its `use` declarations, and paths within its crate."""

import re
from collections.abc import Iterator
from posixpath import basename, dirname, join

from forereview.index.resolver import NameResolver
from forereview.model_review.context.scopes.base import FileScope, SymbolId
from forereview.model_review.context.snippets import SnippetReader

MAX_REEXPORT_DEPTH = 4
_ROOT_FILE_NAMES = ("mod.rs", "lib.rs", "main.rs")
_USE_DECLARATION = re.compile(r"\buse +([\w\s:,{}*]++)")
_USE_TOKEN = re.compile(r"([\w:]++)(?: +as +(\w+))?(\{)?|\}")


class RustScope(FileScope):
    def __init__(self, resolver: NameResolver, snippets: SnippetReader) -> None:
        super().__init__(resolver, snippets)
        self._uses: dict[str, dict[str, list[str]]] = {}

    def list_candidates(self, path: str, dotted_name: str) -> Iterator[SymbolId]:
        segments = dotted_name.split(".")
        for _ in range(MAX_REEXPORT_DEPTH):
            yield SymbolId(path, ".".join(segments))
            imported_segments = self._get_uses(path).get(segments[0], segments[:1]) + segments[1:]
            module_path, segments = self._follow_modules(path, imported_segments)
            if not segments or module_path == path:
                return
            path = module_path

    def list_visible_paths(self, symbol: SymbolId) -> list[str] | None:
        return None

    def find_imported_paths(self, path: str) -> Iterator[str]:
        module_names = re.findall(r"\bmod (\w+);", self._snippets.get_source(path).text)
        for segments in [*self._get_uses(path).values(), *([name] for name in module_names)]:
            yield self._follow_modules(path, segments)[0]

    def _follow_modules(self, path: str, segments: list[str]) -> tuple[str, list[str]]:
        """Follow the leading `segments` that name modules from `path`. Return the file and the rest."""
        file_tree = self._resolver.file_tree
        for index, segment in enumerate(segments):
            directory = path.removesuffix(".rs")
            if basename(path) in _ROOT_FILE_NAMES:
                directory = dirname(path)
            if segment == "crate":
                module_path = file_tree.find_nearest(path, "lib.rs", "main.rs")
            elif segment == "self":
                module_path = path
            else:
                stem = join(directory, segment)
                if segment == "super":
                    stem = dirname(directory)
                root_paths = [join(stem, name) for name in _ROOT_FILE_NAMES]
                module_path = file_tree.find_first([f"{stem}.rs", *root_paths])
            if module_path is None:
                return path, segments[index:]
            path = module_path
        return path, []

    def _get_uses(self, path: str) -> dict[str, list[str]]:
        """Map each name that a `use` declaration of `path` binds to the segments of its full path."""
        if path not in self._uses:
            self._uses[path] = {}
            for declaration in _USE_DECLARATION.findall(
                "\n".join(self._snippets.get_source(path).code_lines)
            ):
                prefixes = [""]
                for name, alias, opening_brace in _USE_TOKEN.findall(declaration):
                    if opening_brace:
                        prefixes.append(prefixes[-1] + name)
                    elif name:
                        segments = (prefixes[-1] + name).removesuffix("::self").split("::")
                        self._uses[path][alias or segments[-1]] = segments
                    elif len(prefixes) > 1:
                        prefixes.pop()
        return self._uses[path]
