"""Resolving a name to its definition through scopes, imports and evident types, and never by name alone."""

import re
from collections.abc import Iterator
from functools import cache
from threading import RLock

from forereview.core.file_types import get_suffix
from forereview.core.source import Region
from forereview.index.change_index import ChangeIndex
from forereview.model_review.context.scopes.base import FileScope, SymbolId
from forereview.model_review.context.scopes.c import CScope
from forereview.model_review.context.scopes.go import GoScope
from forereview.model_review.context.scopes.modules import JavaScope, ModuleScope
from forereview.model_review.context.scopes.rust import RustScope
from forereview.model_review.context.snippets import SnippetReader
from forereview.model_review.context.source_file import C_SUFFIXES, JAVASCRIPT_SUFFIXES
from forereview.model_review.context.variables import find_variable_types

MAX_INHERITANCE_DEPTH = 6
MAX_HEADING_LINES = 10
_SELF_NAMES = ("self", "this", "cls", "Self")
# In these languages, a method refers to the members of its class without a receiver.
_IMPLICIT_THIS_SUFFIXES = (".java", ".kt", ".cs", ".rb", *C_SUFFIXES)
_BASE_CLASSES = re.compile(r"\bclass \w+(?:\[[^\]]*\]|<[^{]*?>)?(?:\(([^()]*)\):|\s+(?:extends|<) ([\w.]+))")


class SymbolLookup:
    """Caches what it resolves. Hold `lock` to use it while a worker thread may be running tools."""

    def __init__(self, index: ChangeIndex, snippets: SnippetReader) -> None:
        self.index = index
        self.snippets = snippets
        self.lock = RLock()
        resolver = index.current
        self._default_scope = FileScope(resolver, snippets)
        self._scopes_by_suffix: dict[str, FileScope] = {
            **dict.fromkeys((".py", ".pyi", *JAVASCRIPT_SUFFIXES), ModuleScope(resolver, snippets)),
            **dict.fromkeys(C_SUFFIXES, CScope(resolver, snippets)),
            ".go": GoScope(resolver, snippets),
            ".java": JavaScope(resolver, snippets),
            ".rs": RustScope(resolver, snippets),
        }
        self._get_local_types = cache(self._find_local_types)
        self._get_field_types = cache(self._find_field_types)
        self.list_ancestors = cache(self._list_ancestors)

    def get_scope(self, path: str) -> FileScope:
        return self._scopes_by_suffix.get(get_suffix(path), self._default_scope)

    def resolve_reference(
        self, path: str, region: Region, dotted_name: str, expected: SymbolId | None = None
    ) -> SymbolId | None:
        """Return the definition that `dotted_name` refers to in `region` of `path`, or None if in doubt.

        `expected` counts as defined, even if the change has removed it.
        """
        scope = self.get_scope(path)
        for candidate in self._iter_candidates(path, region, dotted_name):
            if expected and scope.is_same_symbol(candidate, expected):
                return expected
            if definition := scope.find_definition(candidate):
                return definition
        return None

    def _iter_candidates(self, path: str, region: Region, dotted_name: str) -> Iterator[SymbolId]:
        """Yield the symbols that `dotted_name` may refer to in `region` of `path`, innermost scope first."""
        first_name, *members = dotted_name.split(".")
        owner = SymbolId(path, region.name)
        local_types: dict[str, str] = {}
        if region.is_function:
            owner = SymbolId(path, region.name.rpartition(".")[0])
            local_types = self._get_local_types(path, region)

        if owner.name and first_name in _SELF_NAMES and not path.endswith(".go"):
            yield from self._iter_members(owner, members)
        elif owner.name and first_name == "super" and not path.endswith(".rs"):
            for ancestor in self.list_ancestors(owner)[1:]:
                yield SymbolId(ancestor.path, ".".join([ancestor.name, *members]))
        elif first_name in local_types and first_name != "self":
            if variable_type := self._resolve_type(owner, local_types[first_name]):
                yield from self._iter_members(variable_type, members)
        else:
            if owner.name and path.endswith(_IMPLICIT_THIS_SUFFIXES):
                yield from self._iter_members(owner, [first_name, *members])
            yield from self._iter_global_candidates(owner, dotted_name)

    def _iter_global_candidates(self, owner: SymbolId, dotted_name: str) -> Iterator[SymbolId]:
        """Yield the candidates for `dotted_name` in the namespaces around `owner`, then at the top level."""
        namespace = owner.name
        while namespace and owner.path.endswith(_IMPLICIT_THIS_SUFFIXES):
            yield SymbolId(owner.path, f"{namespace}.{dotted_name}")
            namespace = namespace.rpartition(".")[0]
        yield from self.get_scope(owner.path).list_candidates(owner.path, dotted_name)

    def _iter_members(self, owner: SymbolId, members: list[str]) -> Iterator[SymbolId]:
        """Yield the candidates for the chain of `members`, starting from an instance of the class `owner`."""
        if not members:
            return
        for field_name in members[:-1]:
            field_type = self._resolve_field_type(owner, field_name)
            if field_type is None:
                return
            owner = field_type
        # Most members are found in the class itself, without reading its base classes.
        yield SymbolId(owner.path, f"{owner.name}.{members[-1]}")
        for ancestor in self.list_ancestors(owner)[1:]:
            yield SymbolId(ancestor.path, f"{ancestor.name}.{members[-1]}")

    def _resolve_field_type(self, owner: SymbolId, field_name: str) -> SymbolId | None:
        for ancestor in self.list_ancestors(owner):
            if type_name := self._get_field_types(ancestor).get(field_name):
                return self._resolve_type(ancestor, type_name)
        return None

    def _resolve_type(self, owner: SymbolId, type_name: str) -> SymbolId | None:
        """Return the class that `type_name` refers to within `owner`."""
        if not type_name:
            return None
        scope = self.get_scope(owner.path)
        for candidate in self._iter_global_candidates(owner, type_name):
            # A constructor has the name of its class.
            if candidate.name.endswith(f"{type_name}.{type_name}"):
                continue
            if definition := scope.find_definition(candidate):
                return definition
        return None

    def _list_ancestors(self, owner: SymbolId, depth: int = 0) -> list[SymbolId]:
        """Return the class `owner` and its base classes in lookup order, up to the first unresolved one."""
        source = self.snippets.get_source(owner.path)
        regions = source.outline.definitions.get(owner.name)
        if not regions or depth == MAX_INHERITANCE_DEPTH:
            return [owner]
        class_lines = range(source.find_heading(regions[0]), regions[0].line_indexes.stop)
        heading = _BASE_CLASSES.search(source.get_code(class_lines[:MAX_HEADING_LINES]))
        if not heading:
            return [owner]
        ancestors = [owner]
        for base_name in re.findall(r"(?:^|,)\s*([\w.]++)(?!=)", heading[1] or heading[2] or ""):
            base = self._resolve_type(owner._replace(name=owner.name.rpartition(".")[0]), base_name)
            if base is None:
                break
            ancestors += self.list_ancestors(base, depth + 1)
        # A common base class comes after all the classes that derive from it.
        return list(dict.fromkeys(reversed(ancestors)))[::-1]

    def _find_local_types(self, path: str, region: Region) -> dict[str, str]:
        code = self.snippets.get_source(path).get_code(region.line_indexes)
        return find_variable_types(path, code, is_function=True)

    def _find_field_types(self, owner: SymbolId) -> dict[str, str]:
        source = self.snippets.get_source(owner.path)
        code = source.get_code(source.find_definition_lines(owner.name))
        return find_variable_types(owner.path, code, is_function=False)
