"""Report imports of a Go package that the change removes from the same module."""

import re
from collections.abc import Iterator
from functools import cached_property
from posixpath import dirname, join

from forereview.checks.base import CheckContext, Rule
from forereview.core.file_types import is_fixture_path
from forereview.core.finding import Finding, RelatedLocation
from forereview.syntax.facts import Import

_MODULE_DIRECTIVE = r"""(?m)^\s*module[\s(]+["`]?([^\s"`]+)"""
_DEPENDENCY = r"""(?m)^\s*(?:require|replace)?\s*"?([^\s"]+)"?\s+(?:v\d|=>)"""
_GENERATED_HEADER = r"(?m)^// Code generated .* DO NOT EDIT\.$"
# The go command skips these directories and files.
_IGNORED_PATH = r"(?:^|/)(?:[_.]|testdata/|vendor/)"


def check_go_packages(rule: Rule, context: CheckContext) -> Iterator[Finding]:
    removed_files: dict[str, list[str]] = {}
    for path in context.removed_paths:
        if _is_package_source(path):
            removed_files.setdefault(dirname(path), []).append(path)
    if removed_files:
        yield from _PackageSearch(rule, context, removed_files).iter_findings()


def _is_package_source(path: str) -> bool:
    return path.endswith(".go") and not path.endswith("_test.go")


class _PackageSearch:
    def __init__(self, rule: Rule, context: CheckContext, removed_files: dict[str, list[str]]) -> None:
        """`removed_files` has the removed source files of each directory."""
        self._rule = rule
        self._context = context
        self._removed_files = removed_files
        self._file_tree = context.index.current.file_tree

    def iter_findings(self) -> Iterator[Finding]:
        packages = {}
        for directory, files in self._removed_files.items():
            if self._has_package(directory):
                continue
            if import_path := self._get_import_path(directory):
                packages[self._find_manifest(directory), import_path] = files
        import_paths = {import_path for _, import_path in packages}
        paths = sorted(self._context.index.find_mentions(import_paths, (".go",)))
        self._context.index.current.load_facts(paths)
        for path in paths:
            if re.search(_IGNORED_PATH, path) or is_fixture_path(path):
                continue
            manifest = self._find_manifest(dirname(path))
            for entry in self._context.index.current.get_facts(path).imports:
                removed_files = packages.get((manifest, entry.module))
                if removed_files and not entry.is_guarded:
                    yield self._build_finding(path, entry, removed_files)

    def _has_package(self, directory: str) -> bool:
        """Return whether `directory` has source under any build tags, or may get it from elsewhere."""
        if any(map(_is_package_source, self._file_tree.directories.get(directory, ()))):
            return True
        removed_files = self._removed_files[directory]
        if self._file_tree.classify_missing(removed_files).status == "unknown":
            return True
        return bool(self._context.work_tree.find_ignored(removed_files))

    def _find_manifest(self, directory: str) -> str:
        """Return the path of the go.mod in `directory` or nearest above it, or "" if there is none."""
        return self._file_tree.find_nearest(join(directory, "go.mod"), "go.mod") or ""

    def _get_import_path(self, directory: str) -> str:
        """Return the import path of `directory`, or "" if no module has it or another may provide it."""
        manifest = self._find_manifest(directory)
        match = re.search(_MODULE_DIRECTIVE, self._context.snapshot.read_text(manifest) or "")
        if not match:
            return ""
        module = match[1]
        import_path = join(module, directory.removeprefix(dirname(manifest)).lstrip("/")).rstrip("/")
        for other in self._known_modules:
            if len(other) > len(module) and f"{import_path}/".startswith(f"{other}/"):
                return ""
        return import_path

    @cached_property
    def _known_modules(self) -> set[str]:
        """The modules that any go.mod or go.work declares, requires or replaces."""
        snapshot = self._context.snapshot
        paths = [path for path in snapshot.files if f"/{path}".endswith(("/go.mod", "/go.work"))]
        snapshot.preload_files(paths)
        text = "\n".join(snapshot.read_text(path) or "" for path in paths)
        return {*re.findall(_MODULE_DIRECTIVE, text), *re.findall(_DEPENDENCY, text)}

    def _build_finding(self, path: str, entry: Import, removed_files: list[str]) -> Finding:
        old_path = removed_files[0]
        new_path = self._context.change.renames.get(old_path)
        if new_path:
            action = f"moves it to {dirname(new_path) or '.'}"
            related = RelatedLocation(new_path, 1, "its new name")
        else:
            action = "deletes it"
            related = RelatedLocation(old_path, 1, "deleted")
        title = f"Package `{entry.module}` is still imported, but this change {action}"
        finding = self._rule.build_finding(path, entry.line, title, related=(related,))
        old_texts = (self._context.base_snapshot.read_text(file) or "" for file in removed_files)
        if not new_path and all(re.search(_GENERATED_HEADER, text) for text in old_texts):
            # The build may generate the package again.
            return finding._replace(severity="medium")
        return finding
