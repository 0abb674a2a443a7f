"""Resolve a Java import to a file."""

import re
from functools import cached_property
from posixpath import basename, splitext

from forereview.index.file_tree import UNKNOWN_MODULE, FileTree, ResolvedModule

_JVM_SOURCE_SUFFIXES = (".java", ".kt", ".scala", ".groovy")
_IMPORT_LINE = re.compile(r"\s*import\s+(?:static\s+)?([\w.]+\w)")


class JavaResolver:
    suffixes = (".java",)

    def __init__(self, file_tree: FileTree) -> None:
        self._file_tree = file_tree

    def resolve_module(self, importer: str, module: str) -> ResolvedModule:
        parts = _trim_to_top_level_class(module)
        if len(parts) < 2:
            return UNKNOWN_MODULE
        stem_suffix = "/" + "/".join(parts)
        for path in self._paths_by_class_name.get(parts[-1], ()):
            if f"/{splitext(path)[0]}".endswith(stem_suffix):
                return ResolvedModule("found", path)
        # Any class may come from a library, so only one that the change removes is known to be missing.
        return ResolvedModule("missing", is_first_party=False)

    def get_search_word(self, path: str) -> str:
        return splitext(basename(path))[0]

    def find_imported_modules(self, line: str) -> list[str]:
        if match := _IMPORT_LINE.match(line):
            return [match[1]]
        return []

    @cached_property
    def _paths_by_class_name(self) -> dict[str, list[str]]:
        paths_by_name: dict[str, list[str]] = {}
        for path in self._file_tree.files:
            if path.endswith(_JVM_SOURCE_SUFFIXES):
                paths_by_name.setdefault(self.get_search_word(path), []).append(path)
        return paths_by_name


def _trim_to_top_level_class(module: str) -> list[str]:
    """Return the parts of `module` up to and including the first capitalized one, or [] if it has none."""
    parts = module.split(".")
    for index, part in enumerate(parts):
        if part[:1].isupper():
            return parts[: index + 1]
    return []
