"""Resolve imports and names to their definitions, within one snapshot."""

from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple, Protocol

from forereview.git.snapshots import Snapshot
from forereview.index.facts_cache import FactsCache
from forereview.index.file_tree import UNKNOWN_MODULE, FileTree, ResolvedModule
from forereview.index.resolvers.java import JavaResolver
from forereview.index.resolvers.javascript import JavaScriptResolver
from forereview.index.resolvers.python import PythonResolver, is_package_path
from forereview.syntax.facts import FileFacts, Import, NameReference

INDEXED_SUFFIXES = (*PythonResolver.suffixes, *JavaScriptResolver.suffixes, *JavaResolver.suffixes)
MAX_RESOLUTION_DEPTH = 50

type _ImportChain = tuple[tuple[str, str], ...]
"""The path and name at each step of a lookup so far, for detecting cycles."""


class ModuleResolver(Protocol):
    """The module lookup rules of one language."""

    @property
    def suffixes(self) -> tuple[str, ...]: ...

    def resolve_module(self, importer: str, module: str) -> ResolvedModule:
        """Return the file that the name `module` refers to in the file `importer`."""

    def get_search_word(self, path: str) -> str:
        """Return a word that an import of `path` contains."""

    def find_imported_modules(self, line: str) -> Iterable[str]:
        """Return the names of the modules that `line` may import, without using a parser."""


class ImportTarget(NamedTuple):
    """What an import or a name resolves to: a module, or a name in a module."""

    module: ResolvedModule
    name: str = ""
    is_name_missing: bool = False
    """Whether the module exists but does not define `name`."""

    @property
    def is_found(self) -> bool:
        return self.module.status == "found" and not self.is_name_missing


UNKNOWN_TARGET = ImportTarget(UNKNOWN_MODULE)


class NameResolver:
    def __init__(self, snapshot: Snapshot, facts_cache: FactsCache) -> None:
        self.snapshot = snapshot
        self._facts_cache = facts_cache
        self._assumed_facts: dict[str, FileFacts] = {}
        self._member_cache: dict[tuple[ResolvedModule, str], ImportTarget] = {}

    @cached_property
    def file_tree(self) -> FileTree:
        return FileTree(self.snapshot)

    @cached_property
    def _python_resolver(self) -> PythonResolver:
        return PythonResolver(self.file_tree)

    @cached_property
    def _javascript_resolver(self) -> JavaScriptResolver:
        return JavaScriptResolver(self.file_tree)

    @cached_property
    def _module_resolvers(self) -> list[ModuleResolver]:
        return [self._python_resolver, self._javascript_resolver, JavaResolver(self.file_tree)]

    def get_module_resolver(self, path: str) -> ModuleResolver | None:
        """Return the resolver for the language of `path`, or None if that language is not indexed."""
        for resolver in self._module_resolvers:
            if path.endswith(resolver.suffixes):
                return resolver
        return None

    def load_facts(self, paths: list[str], with_outlines: bool = False) -> None:
        """Load the facts of `paths`. `with_outlines` also caches their outlines, from the same trees."""
        paths_to_load = [path for path in paths if path not in self._assumed_facts]
        self._facts_cache.load_facts(self.snapshot, paths_to_load, with_outlines)

    def assume_facts(self, path: str, facts: FileFacts) -> None:
        """Use `facts` for `path` without parsing it. They must match, except in their line numbers."""
        self._assumed_facts[path] = facts

    def get_facts(self, path: str) -> FileFacts:
        return self._assumed_facts.get(path) or self._facts_cache.get_facts(self.snapshot, path)

    def get_search_word(self, path: str) -> str:
        """Return a word that an import of `path` contains."""
        # JavaScript can import a file of any type.
        resolver = self.get_module_resolver(path) or self._javascript_resolver
        return resolver.get_search_word(path)

    def find_uses(self, path: str, names: set[str]) -> Iterable[NameReference]:
        """Return the references to `names` in the file `path`."""
        from forereview.syntax.parser import parse_tree
        from forereview.syntax.registry import get_language

        language = get_language(path)
        text = self.snapshot.read_text(path) or ""
        # The grammars do not end a line at a lone CR, so the tree would be wrong.
        if "\r" in text or not language or not language.find_references:
            return ()
        mentioned_names = [name for name in names if name in text]
        if not mentioned_names:
            return ()
        return language.find_references(parse_tree(language.grammar, text), mentioned_names)

    def resolve_import(self, importer: str, entry: Import) -> ImportTarget:
        """Return the definition that `entry` of the file `importer` refers to, following re-exports."""
        return self._follow_import(importer, entry, ((importer, entry.alias),))

    def resolve_member(self, module: ResolvedModule, name: str) -> ImportTarget:
        """Return the definition or submodule that is the attribute `name` of `module`."""
        if (module, name) not in self._member_cache:
            self._member_cache[module, name] = self._find_member(module, name, ())
        return self._member_cache[module, name]

    def resolve_name(self, path: str, dotted_name: str) -> ImportTarget:
        """Return the definition that `dotted_name`, such as `orders.Cart.add`, refers to in file `path`."""
        global_name, *attributes = dotted_name.split(".")
        target = self._resolve_global(path, global_name)
        for attribute in attributes:
            if not target.is_found:
                return UNKNOWN_TARGET
            if target.name:
                target = target._replace(name=f"{target.name}.{attribute}")
            else:
                target = self.resolve_member(target.module, attribute)
        return target

    def _resolve_global(self, path: str, name: str) -> ImportTarget:
        """Return what `name` is bound to at the top level of `path`. An ambiguous binding is unknown."""
        facts = self.get_facts(path)
        this_module = ResolvedModule("found", path)
        distinct_imports = {}
        for entry in facts.imports:
            if entry.alias.partition(".")[0] == name:
                distinct_imports[entry.module, entry.name] = entry
        imports = list(distinct_imports.values())

        symbol = facts.symbols.get(name)
        if symbol and symbol.kind != "import":
            if imports:
                return UNKNOWN_TARGET
            return ImportTarget(this_module, name)
        if path.endswith(".py"):
            for entry in imports:
                # `import a.b` binds the name `a` to the package `a`.
                if entry.alias == entry.module and not entry.name:
                    return self.resolve_import(path, entry._replace(module=name))
        if len(imports) == 1:
            return self.resolve_import(path, imports[0])
        if not imports:
            star_target = self._find_member(this_module, name, ())
            if star_target.is_found and star_target.name:
                return star_target
        return UNKNOWN_TARGET

    def _follow_import(self, importer: str, entry: Import, chain: _ImportChain) -> ImportTarget:
        resolver = self.get_module_resolver(importer)
        if resolver is None:
            return UNKNOWN_TARGET
        module = resolver.resolve_module(importer, entry.module)
        if module.status != "found" or entry.name in ("", "*"):
            return ImportTarget(module)
        return self._find_member(module, entry.name, chain)

    def _find_member(self, module: ResolvedModule, name: str, chain: _ImportChain) -> ImportTarget:
        """Look for `name` among the symbols of `module`, then its star imports, then its submodules."""
        path = module.path
        if path.endswith("/"):
            facts = FileFacts([], {})
        else:
            facts = self.get_facts(path)
        symbol = facts.symbols.get(name)
        is_too_deep = len(chain) > MAX_RESOLUTION_DEPTH
        is_dunder = name.startswith("__") and name.endswith("__")
        may_be_defined = facts.has_dynamic_exports or is_too_deep or is_dunder

        if (path, name) not in chain and not is_too_deep:
            chain = (*chain, (path, name))
            if symbol and symbol.kind == "import":
                return self._follow_reexport(module, name, chain)
            if symbol:
                return ImportTarget(module, name)
            for entry in facts.imports:
                if entry.name == "*":
                    target = self._follow_import(path, entry._replace(name=name), chain)
                    if target.is_found:
                        return target
                    if target.module.status == "unknown" or not target.is_name_missing:
                        may_be_defined = True

        submodule = ResolvedModule("missing")
        if is_package_path(path):
            submodule = self._python_resolver.resolve_submodule(module, name)
        if submodule.status == "found":
            return ImportTarget(submodule)
        # A function may import from the module that defines it, which looks like a cycle.
        if symbol and symbol.kind != "import":
            return ImportTarget(module, name)
        has_stub_file = f"{path}i" in self.snapshot.files
        if may_be_defined or submodule.status == "unknown" or has_stub_file:
            return UNKNOWN_TARGET
        if submodule.status == "miscased":
            return ImportTarget(submodule)
        module = module._replace(expected_paths=submodule.expected_paths)
        return ImportTarget(module, name, is_name_missing=True)

    def _follow_reexport(self, module: ResolvedModule, name: str, chain: _ImportChain) -> ImportTarget:
        """Return the definition of `name`, which `module` imports. Fall back to the name in `module`."""
        imports = [entry for entry in self.get_facts(module.path).imports if entry.alias == name]
        if len(imports) == 1:
            target = self._follow_import(module.path, imports[0], chain)
            if target.is_found:
                return target
        return ImportTarget(module, name)
