"""The scope of a Python, JavaScript or Java file, whose imports the index resolves."""

import re
from collections.abc import Iterator
from functools import cached_property

from forereview.model_review.context.scopes.base import FileScope, SymbolId
from forereview.model_review.context.source_file import JAVASCRIPT_SUFFIXES, MAX_SCANNED_LINE_CHARACTERS

_DEFAULT_EXPORT = re.compile(
    r"(?:export default|module\.exports =) (?:async )?(?:(?:function|class)\b\*? *(\w*)|(\w+);?$)", re.M
)
_DECLARATION_KEYWORD = re.compile(r"\b(?:function|class|interface|const|let|var)\b")
_JAVA_PACKAGE = re.compile(r"^package +([\w.]+)", re.M)


class ModuleScope(FileScope):
    def list_candidates(self, path: str, dotted_name: str) -> Iterator[SymbolId]:
        global_name = dotted_name.partition(".")[0]
        imports = self._resolver.get_facts(path).imports
        is_imported = any(entry.alias.partition(".")[0] == global_name for entry in imports)
        if not is_imported and not self._is_object_method(path, dotted_name):
            yield SymbolId(path, dotted_name)
        target = self._resolver.resolve_name(path, dotted_name)
        if target.module.status != "found" or target.module.path.endswith("/"):
            return
        name = target.name
        if path.endswith(JAVASCRIPT_SUFFIXES) and name.partition(".")[0] in ("default", ""):
            text = self._snapshot.read_text(target.module.path) or ""
            if export := _DEFAULT_EXPORT.search(text):
                name = (export[1] or export[2] or "default") + name.removeprefix("default")
        yield SymbolId(target.module.path, name)
        if path.endswith(JAVASCRIPT_SUFFIXES):
            yield SymbolId(target.module.path, f"exports.{name}")
            yield SymbolId(target.module.path, f"module.exports.{name}")

    def list_visible_paths(self, symbol: SymbolId) -> list[str] | None:
        if not symbol.path.endswith(JAVASCRIPT_SUFFIXES):
            return None
        if "export" not in self._snippets.get_source(symbol.path).text:
            return [symbol.path]
        global_name = symbol.name.partition(".")[0]
        facts = self._resolver.get_facts(symbol.path)
        is_exported = facts.has_dynamic_exports or global_name in facts.symbols or "default" in facts.symbols
        # A definition that the change has removed may have been exported.
        if is_exported or not self.find_definition(symbol):
            return None
        return [symbol.path]

    def find_imported_paths(self, path: str) -> Iterator[str]:
        module_resolver = self._resolver.get_module_resolver(path)
        if module_resolver is None:
            return
        for line in self._snippets.get_source(path).text.split("\n"):
            if "import" not in line and "from" not in line and "require" not in line:
                continue
            for module_name in module_resolver.find_imported_modules(line[:MAX_SCANNED_LINE_CHARACTERS]):
                # Python's resolver would read the parent module to rule out each imported function or class.
                if path.endswith((".py", ".pyi")) and not self._may_be_python_module(module_name):
                    continue
                module = module_resolver.resolve_module(path, module_name)
                if module.status == "found" and module.path in self._snapshot.files:
                    yield module.path

    def _may_be_python_module(self, module_name: str) -> bool:
        """Return whether a module or package of the project has the last name in `module_name`."""
        return module_name.endswith(".") or module_name.rpartition(".")[2] in self._python_module_names

    @cached_property
    def _python_module_names(self) -> set[str]:
        paths = (path for path in self._snapshot.files if path.endswith((".py", ".pyi")))
        return {self._resolver.get_search_word(path) for path in paths}

    def _is_object_method(self, path: str, name: str) -> bool:
        """Return whether `name` in the outline of `path` is a method of an object literal, not a global."""
        source = self._snippets.get_source(path)
        if not path.endswith(JAVASCRIPT_SUFFIXES) or "." in name or name not in source.outline.definitions:
            return False
        headings = [source.find_heading(region) for region in source.outline.definitions[name]]
        return not _DECLARATION_KEYWORD.search(source.get_code(headings).partition(name)[0])


class JavaScope(ModuleScope):
    def list_candidates(self, path: str, dotted_name: str) -> Iterator[SymbolId]:
        yield SymbolId(path, dotted_name)
        global_name = dotted_name.partition(".")[0]
        qualified_name = ""
        if package := _JAVA_PACKAGE.search(self._snapshot.read_text(path) or ""):
            qualified_name = f"{package[1]}.{dotted_name}"
        for entry in self._resolver.get_facts(path).imports:
            if entry.alias == global_name:
                qualified_name = entry.module + dotted_name.removeprefix(global_name)
        if not qualified_name:
            # A class in the unnamed package sees the others in its directory.
            yield SymbolId(path.removesuffix(path.rpartition("/")[2]) + f"{global_name}.java", dotted_name)
            return

        module_resolver = self._resolver.get_module_resolver(path)
        class_name = re.search(r"\b[A-Z].*", qualified_name)
        if module_resolver and class_name:
            module = module_resolver.resolve_module(path, qualified_name)
            if module.status == "found":
                yield SymbolId(module.path, class_name[0])
