"""Find the imports that resolved before the change, or that it adds, and that do not resolve after it."""

import re
from collections.abc import Iterator
from posixpath import dirname
from typing import NamedTuple

from forereview.checks.base import CheckContext
from forereview.checks.shared.comment_edits import changes_only_comments
from forereview.core.change import ChangedFile
from forereview.index.resolver import INDEXED_SUFFIXES, ImportTarget
from forereview.syntax.facts import FileFacts, Import


class UnresolvedImport(NamedTuple):
    importer: str
    entry: Import
    target: ImportTarget
    """The result of resolving `entry` with the change."""
    base_target: ImportTarget
    """The result of resolving `entry` without the change."""

    @property
    def was_resolved(self) -> bool:
        return self.base_target.is_found


class ImportSearch:
    """Searches the edited files, and the files that mention a name or module that the change removes."""

    def __init__(self, context: CheckContext, edited_files: dict[str, ChangedFile]) -> None:
        self._context = context
        self._edited_files = edited_files
        self._current = context.index.current
        self._base = context.index.base
        self._removed_names: set[str] = set()
        # The search words of removed modules, and of those that lose a default export or a star import.
        self._module_words = {self._current.get_search_word(path) for path in context.removed_paths}

        modified_files = [file for file in edited_files.values() if file.before not in (None, file.after)]
        self._load_facts(modified_files)
        for file in modified_files:
            self._record_removals(file)
        self._mentions = context.index.find_mentions((self._removed_names - {"default"}) | self._module_words)

    def find_unresolved_imports(self) -> dict[str, list[UnresolvedImport]]:
        """Return the unresolved imports of each file that the change may affect, in path order."""
        affected_paths = {*self._edited_files, *self._mentions, *self._list_files_near_removed_entries()}
        paths = sorted(path for path in affected_paths if path.endswith(INDEXED_SUFFIXES))
        self._current.load_facts(paths)
        return {path: list(self._iter_unresolved_imports(path)) for path in paths}

    def find_unresolved_attributes(self, path: str) -> Iterator[UnresolvedImport]:
        """Yield each `module.name` in the file `path` whose name the change removes, as an import of it."""
        text = "\n".join(line for _, line in self._mentions.get(path, ()))
        names = self._removed_names.intersection(re.findall(r"\.([\w$]+)", text))
        if not names:
            return
        for reference in self._current.find_uses(path, names):
            target = self._current.resolve_name(path, reference.dotted_name)
            if "." not in reference.dotted_name or not target.is_name_missing:
                continue
            base_target = self._base.resolve_name(self._get_old_path(path), reference.dotted_name)
            if base_target.is_found:
                entry = Import(reference.dotted_name.rpartition(".")[0], target.name, "", reference.line)
                yield UnresolvedImport(path, entry, target, base_target)

    def _load_facts(self, modified_files: list[ChangedFile]) -> None:
        """Parse the edited files, and the old text of `modified_files`, in batches."""
        files = self._edited_files.values()
        # A move can break an import in every file, and each finding needs the outline of its file.
        moved_paths = [file.path for file in files if file.path != file.old_path]
        self._current.load_facts(moved_paths, with_outlines=True)
        self._current.load_facts([file.path for file in files if file.after != file.before])
        for file in filter(changes_only_comments, modified_files):
            self._base.assume_facts(file.old_path, self._current.get_facts(file.path))
        self._base.load_facts([file.old_path for file in modified_files])

    def _record_removals(self, file: ChangedFile) -> None:
        old_facts = self._base.get_facts(file.old_path)
        new_facts = self._current.get_facts(file.path)
        removed_symbols = old_facts.symbols.keys() - new_facts.symbols.keys()
        removed_star_modules = _get_star_modules(old_facts) - _get_star_modules(new_facts)
        self._removed_names |= removed_symbols
        if removed_star_modules or "default" in removed_symbols:
            self._module_words.add(self._current.get_search_word(file.path))
        # An importer may reach `file` through an alias, so the search needs these names too.
        for module in removed_star_modules:
            self._removed_names |= self._collect_star_names(file.old_path, module, set())

    def _collect_star_names(self, importer: str, module: str, visited_paths: set[str]) -> set[str]:
        """Return the names that a star import of `module` gave `importer` before the change."""
        source = self._base.resolve_import(importer, Import(module, "*", "", 0)).module
        if source.status != "found" or source.path.endswith("/") or source.path in visited_paths:
            return set()
        visited_paths.add(source.path)
        facts = self._base.get_facts(source.path)
        names = set(facts.symbols)
        for star_module in _get_star_modules(facts):
            names |= self._collect_star_names(source.path, star_module, visited_paths)
        return names

    def _list_files_near_removed_entries(self) -> list[str]:
        """Return the files that may reach a removed entry file by `require("..")` or `from . import x`."""
        directories = {
            dirname(path) for path in self._context.removed_paths if re.search(r"\b(index|__init__)\.", path)
        }
        if not directories:
            return []
        return [
            path
            for path in self._current.snapshot.files
            if dirname(path) in directories or dirname(dirname(path)) in directories
        ]

    def _iter_unresolved_imports(self, path: str) -> Iterator[UnresolvedImport]:
        file = self._edited_files.get(path)
        old_path = self._get_old_path(path)
        old_imports = set()
        if file is None or file.before is not None:
            old_imports = {(entry.module, entry.name) for entry in self._base.get_facts(old_path).imports}

        for entry in self._current.get_facts(path).imports:
            is_new = (entry.module, entry.name) not in old_imports
            if entry.is_guarded or not (is_new or path != old_path or self._may_use_removal(entry)):
                continue
            target = self._current.resolve_import(path, entry)
            if target.is_found or target.module.status == "unknown":
                continue
            if is_new:
                base_target = self._base.resolve_import(path, entry)
            else:
                base_target = self._base.resolve_import(old_path, entry)
            if base_target.is_found or (is_new and file is not None and file.is_line_added(entry.line)):
                yield UnresolvedImport(path, entry, target, base_target)

    def _may_use_removal(self, entry: Import) -> bool:
        """Return whether `entry` may refer to a name or module that the change removes."""
        if entry.name in self._removed_names:
            return True
        # An import such as `..` does not name its module.
        if not entry.module.strip("./") and self._module_words:
            return True
        segments = entry.module.split("/")
        words = {
            entry.name,
            *re.findall(r"[^./#]+", entry.module),
            *segments,
            segments[-1].rpartition(".")[0],
        }
        return not words.isdisjoint(self._module_words)

    def _get_old_path(self, path: str) -> str:
        if path in self._edited_files:
            return self._edited_files[path].old_path
        return path


def _get_star_modules(facts: FileFacts) -> set[str]:
    return {entry.module for entry in facts.imports if entry.name == "*"}
