"""Report Rust `mod` declarations whose file was removed or never added."""

from collections.abc import Iterator
from posixpath import basename, dirname

from forereview.checks.base import CheckContext, Rule
from forereview.checks.broken_imports.messages import build_import_finding
from forereview.checks.broken_imports.search import UnresolvedImport
from forereview.core.change import ChangedFile
from forereview.core.file_types import is_fixture_path, is_template_path
from forereview.core.finding import Finding
from forereview.index.file_tree import ResolvedModule
from forereview.index.resolver import ImportTarget
from forereview.index.resolvers.rust import RustResolver
from forereview.syntax.facts import IN_MACRO, Import


def check_rust_modules(rule: Rule, context: CheckContext) -> Iterator[Finding]:
    edited_files = {
        file.path: file
        for file in context.change.files
        if file.after is not None and file.path.endswith(".rs")
    }
    removed_names = {_get_module_name(path) for path in context.removed_paths if path.endswith(".rs")}
    if not edited_files and not removed_names:
        return
    paths = sorted({*edited_files, *context.index.find_mentions(removed_names, (".rs",))})
    context.index.current.load_facts(paths)
    search = _DeclarationSearch(rule, context)
    for path in paths:
        for declaration in context.index.current.get_facts(path).imports:
            if finding := search.check_declaration(path, edited_files.get(path), declaration):
                yield finding


def _get_module_name(path: str) -> str:
    return basename(path.removesuffix(".rs").removesuffix("/mod"))


class _DeclarationSearch:
    def __init__(self, rule: Rule, context: CheckContext) -> None:
        self._rule = rule
        self._context = context
        self._current = RustResolver(context.index.current)
        self._base = RustResolver(context.index.base)

    def check_declaration(self, path: str, file: ChangedFile | None, declaration: Import) -> Finding | None:
        """Return the finding for `declaration` in `path`, if any. `file` is None if `path` is unchanged."""
        module = self._current.resolve_declaration(path, declaration)
        if module.status in ("found", "unknown") or is_fixture_path(path) or is_template_path(dirname(path)):
            return None
        old_path = path
        if file:
            old_path = file.old_path
        base_module = self._base.resolve_declaration(old_path, declaration)
        was_found = base_module.status == "found"
        if not was_found and not self._is_added(file, declaration):
            return None
        if self._is_generated(path, module, was_found):
            return None
        return self._build_finding(
            UnresolvedImport(path, declaration, ImportTarget(module), ImportTarget(base_module))
        )

    def _build_finding(self, unresolved: UnresolvedImport) -> Finding:
        module = unresolved.target.module
        unstaged_path = ""
        if module.status == "missing":
            unstaged_path = next(filter(self._context.work_tree.is_file, module.expected_paths), "")
        finding = build_import_finding(self._rule, self._context, unresolved, unstaged_path, trace_name=False)
        title = finding.title.replace(" imported, ", " declared, ")
        finding = finding._replace(title=title, replacement=None)
        if not self._is_proved(unresolved, unstaged_path):
            return finding._replace(severity="medium")
        return finding

    def _is_proved(self, unresolved: UnresolvedImport, unstaged_path: str) -> bool:
        """Return whether there is evidence that the compiler loads the missing module."""
        if not self._current.is_compiled(unresolved.importer):
            return False
        if unstaged_path:
            return True
        if unresolved.entry.name == IN_MACRO:
            return False
        return unresolved.was_resolved or not unresolved.entry.is_guarded

    def _is_added(self, file: ChangedFile | None, declaration: Import) -> bool:
        """Return whether the change adds `declaration` to `file`, which did not declare that module."""
        if file is None or not file.is_line_added(declaration.line):
            return False
        if file.before is None:
            return True
        old_declarations = self._context.index.base.get_facts(file.old_path).imports
        return all(old.module != declaration.module for old in old_declarations)

    def _is_generated(self, declarer: str, module: ResolvedModule, was_found: bool) -> bool:
        """Return whether git ignores the module's file, or the crate's build script names it."""
        if self._context.work_tree.find_ignored(module.expected_paths):
            return True
        build_script = self._current.read_crate_file(declarer, "build.rs")
        # Code generators such as prost write files that the script does not name.
        if ".out_dir(" in build_script and not was_found:
            return True
        name = _get_module_name(module.expected_paths[0])
        return any(text in build_script for text in (f'/{name}.rs"', f'"{name}.rs"', f'/{name}"'))
