"""Reasons why an import that the index cannot resolve may still work."""

import re
import sys
from collections.abc import Iterable
from functools import cached_property
from itertools import product
from posixpath import basename, dirname, splitext

from forereview.checks.base import CheckContext
from forereview.checks.broken_imports.generated_modules import GeneratedModules
from forereview.checks.broken_imports.search import UnresolvedImport
from forereview.checks.broken_imports.worktree_modules import WorktreeModules
from forereview.core.file_types import is_fixture_path, is_sample_in_tests, is_template_path, is_test_path
from forereview.syntax.facts import Import

_BUILD_FILE = re.compile(
    r"(.*/)?(setup\.(py|cfg)|pyproject\.toml|Pipfile|[^/]*requirements[^/]*(/[^/]*)?\.(txt|in)|environment\.ya?ml"
    r"|package\.json|pom\.xml|build\.gradle(\.kts)?|meson\.build|CMakeLists\.txt|Makefile|Cargo\.toml"
    r"|BUILD(\.bazel)?|(hatch_|pdm_)?build\.py|[\w.]+\.config\.[cm]?[jt]s)"
)
_GENERATED_PYTHON_NAME = re.compile(
    r".*(_pb2?|_grpc|generated).*|_*(version|build_?info|config)_*|ui_.*|.*_(rc|ui)"
)
_NON_EXECUTED_PATH = re.compile(
    r"(^|/)(stubs?|docs?|dist|node_modules|_?vendor(ed)?|third_?party)/|\.min\.js$"
)
_PYTHON_SUFFIXES = (".py", ".pyi")
_JVM_SOURCE_SUFFIXES = (".java", ".kt", ".scala", ".groovy", ".proto")
# `tax.d.ts` or `tax.ios.js` may be used in place of `tax.js`.
_VARIANT_NAMES = ("d", "ios", "android", "native", "web")
_VARIANT_EXTENSIONS = ("ts", "tsx", "js", "jsx")


class Exemptions:
    def __init__(
        self, context: CheckContext, worktree_modules: WorktreeModules, imports: Iterable[UnresolvedImport]
    ) -> None:
        """`imports` are those that may be queried later, so that one search can cover all of them."""
        self._context = context
        self._index = context.index
        self._snapshot = context.index.current.snapshot
        self._worktree_modules = worktree_modules
        self._generated_modules = GeneratedModules(context.index.current.file_tree)
        self._is_provided_by_paths: dict[tuple[str, ...], bool] = {}
        self._is_unresolved_in_base_by_path: dict[str, bool] = {}
        self._paths_to_search: set[str] = set()
        for unresolved in imports:
            if not unresolved.was_resolved and unresolved.target.module.is_first_party:
                self._paths_to_search.update(unresolved.target.module.expected_paths[:1])

    def is_exempt(self, unresolved: UnresolvedImport) -> bool:
        """Return whether `unresolved` is likely to work, or never to run, and so is not reported."""
        if not unresolved.was_resolved and self._is_new_import_exempt(unresolved):
            return True
        if unresolved.importer.endswith(".java"):
            return self._is_class_still_available(unresolved.base_target.module.path)
        module = unresolved.target.module
        if not module.is_first_party and self._may_be_installed(unresolved):
            return True
        if module.status == "miscased" or not module.expected_paths:
            return False
        if module.expected_paths not in self._is_provided_by_paths:
            self._is_provided_by_paths[module.expected_paths] = self._is_provided_by_build(unresolved)
        return self._is_provided_by_paths[module.expected_paths]

    def is_unproved(self, unresolved: UnresolvedImport) -> bool:
        """Return whether an import that never resolved may be generated, or broken on purpose."""
        importer = unresolved.importer
        module = unresolved.target.module
        if unresolved.was_resolved or module.status == "miscased":
            return False
        if is_sample_in_tests(importer, self._snapshot.read_text(importer) or ""):
            return True
        if not module.expected_paths:
            return False
        generated_modules = self._generated_modules
        stem = module.expected_paths[0]
        if importer.endswith(_PYTHON_SUFFIXES):
            stem = stem.removesuffix(".py")
            return generated_modules.has_source(stem) or generated_modules.is_in_output_directory(stem)
        if generated_modules.may_generate(stem):
            return True
        # The aliases may be only for editors, and a test runner may overlay the tests on the sources.
        has_other_roots = not unresolved.entry.module.startswith(".") or is_test_path(importer)
        return has_other_roots and generated_modules.exists_in_other_root(stem)

    def _is_new_import_exempt(self, unresolved: UnresolvedImport) -> bool:
        importer = unresolved.importer
        if _NON_EXECUTED_PATH.search(importer) or is_fixture_path(importer):
            return True
        if is_template_path(dirname(importer)):
            return True
        if unresolved.target.is_name_missing:
            return self._may_get_name_elsewhere(unresolved)
        return self._may_get_module_elsewhere(unresolved)

    def _may_get_name_elsewhere(self, unresolved: UnresolvedImport) -> bool:
        """Return whether a new import may get a name that the resolved module does not define."""
        module = unresolved.target.module
        if unresolved.importer.endswith(_PYTHON_SUFFIXES):
            if module.is_first_party:
                return False
            # An installed package takes precedence over a plain directory, or shares a namespace with it.
            if module.path.endswith("/"):
                return True
            return "sys.path" in (self._snapshot.read_text(unresolved.importer) or "")
        # A declaration file exposes even the names that it does not export.
        if ".d." in basename(module.path) or self._has_variant(module.path):
            return True
        entry = unresolved.entry
        return entry.allows_missing_name and not self._imports_named_export_as_default(entry, module.path)

    def _has_variant(self, path: str) -> bool:
        stem = splitext(path)[0]
        return any(
            f"{stem}.{variant}.{extension}" in self._snapshot.files
            for variant, extension in product(_VARIANT_NAMES, _VARIANT_EXTENSIONS)
        )

    def _imports_named_export_as_default(self, entry: Import, module_path: str) -> bool:
        if entry.name != "default" or entry.alias == "default":
            return False
        return entry.alias in self._index.current.get_facts(module_path).symbols

    def _may_get_module_elsewhere(self, unresolved: UnresolvedImport) -> bool:
        """Return whether a new import may get its missing module from a package or a loader."""
        module = unresolved.target.module
        if module.path:
            return False
        if not module.is_first_party:
            return True
        if unresolved.importer.endswith(_PYTHON_SUFFIXES):
            return False
        if module.expected_paths and self._generated_modules.has_source(module.expected_paths[0]):
            return True
        # A name that fits a tsconfig pattern may belong to a package, or to a narrower alias of the bundler.
        return any(
            f'"{prefix}"' in self._build_file_text or f"'{prefix}'" in self._build_file_text
            for prefix in _list_package_prefixes(unresolved.entry.module)
        )

    def _may_be_installed(self, unresolved: UnresolvedImport) -> bool:
        """Return whether a module name that the project has, or had, may also refer to another module."""
        module_name = unresolved.entry.module
        top_level_name = re.split("[./]", module_name)[0].lower()
        if unresolved.was_resolved:
            if unresolved.target.is_name_missing or module_name.startswith("."):
                return False
            # A submodule of what is now a plain module has no file that an installed package could provide.
            if not unresolved.target.module.expected_paths:
                return False
            # The module may have moved to another directory on `sys.path`.
            if "." not in module_name and top_level_name in self._python_module_names:
                return True
            # A manifest also names first-party modules, so for a removed one only a new mention counts.
            manifest_text = self._added_build_file_text
        else:
            manifest_text = self._build_file_text
        if top_level_name in sys.stdlib_module_names:
            return True
        return top_level_name.replace("_", "-") in manifest_text.replace("_", "-")

    def _is_provided_by_build(self, unresolved: UnresolvedImport) -> bool:
        module = unresolved.target.module
        if self._worktree_modules.is_build_output(unresolved.importer, module):
            return True
        if unresolved.was_resolved:
            return False
        path = module.expected_paths[0]
        return self._is_declared_as_generated(path) or self._is_unresolved_in_base(path)

    def _is_declared_as_generated(self, path: str) -> bool:
        """Return whether the name of `path`, or a build file, shows that the build creates it."""
        name = splitext(basename(path))[0].lower()
        if path.endswith(".py") and _GENERATED_PYTHON_NAME.fullmatch(name):
            return True
        directory_name = basename(dirname(path)).lower()
        spellings = [f"{directory_name}.{name}", f"{directory_name}/{name}"]
        if name.startswith("_"):
            spellings.append(name)
        return any(spelling in self._build_file_text for spelling in spellings)

    def _is_unresolved_in_base(self, path: str) -> bool:
        """Return whether the base also imports the missing `path`, so something must provide it."""
        if path not in self._is_unresolved_in_base_by_path:
            paths = {path, *self._paths_to_search}
            self._paths_to_search = set()
            missing_paths = self._find_missing_paths_in_base(paths)
            for searched_path in paths:
                self._is_unresolved_in_base_by_path[searched_path] = searched_path in missing_paths
        return self._is_unresolved_in_base_by_path[path]

    def _find_missing_paths_in_base(self, paths: set[str]) -> set[str]:
        """Return the first expected path of each failing import, in the base files that mention `paths`."""
        base = self._index.base
        mentions = self._index.find_mentions(set(map(base.get_search_word, paths)))
        importers = [path for path in mentions if path in base.snapshot.files]
        base.load_facts(importers)
        missing_paths = set()
        for importer in importers:
            for entry in base.get_facts(importer).imports:
                expected_paths = base.resolve_import(importer, entry).module.expected_paths
                if expected_paths and base.get_search_word(expected_paths[0]) in entry.module + entry.name:
                    missing_paths.add(expected_paths[0])
        return missing_paths

    def _is_class_still_available(self, old_path: str) -> bool:
        """Return whether the Java class of `old_path` may now be in another file, generated or a library."""
        if "depend" in self._added_build_file_text:
            return True
        name = splitext(basename(old_path))[0]
        package_name = basename(dirname(old_path))
        declaration = re.compile(rf"^(\w+ )*(class|interface|enum|record|object|message|trait) {name}\b")
        for path, lines in self._index.find_mentions({name}, _JVM_SOURCE_SUFFIXES).items():
            if path.endswith(".java") and basename(dirname(path)) != package_name:
                continue
            if any(declaration.match(line) for _, line in lines):
                return True
        return False

    @cached_property
    def _python_module_names(self) -> set[str]:
        paths = (path for path in self._snapshot.files if path.endswith(".py"))
        return {basename(path.removesuffix(".py").removesuffix("/__init__")) for path in paths}

    @cached_property
    def _build_file_text(self) -> str:
        """The text of all build files, in lowercase."""
        paths = [path for path in self._snapshot.files if _BUILD_FILE.fullmatch(path)]
        self._snapshot.preload_files(paths)
        return "\n".join(self._snapshot.read_text(path) or "" for path in paths).lower()

    @cached_property
    def _added_build_file_text(self) -> str:
        """The lines that the change adds to build files, in lowercase."""
        lines = []
        for file in self._context.change.files:
            if _BUILD_FILE.fullmatch(file.path):
                for hunk in file.hunks:
                    lines += [file.lines[index] for index in hunk.new]
        return "\n".join(lines).lower()


def _list_package_prefixes(module: str) -> list[str]:
    """Return the lowercase prefixes of `module` that may name a package: `a/b/c` gives `a/b` and `a/b/c`."""
    if module.startswith("."):
        return []
    segments = module.lower().split("/")
    min_length = min(2, len(segments))
    return ["/".join(segments[:length]) for length in range(min_length, len(segments) + 1)]
