"""Resolve a Python import to a file."""

import re
import sys
from collections.abc import Iterator
from functools import cached_property, reduce
from posixpath import dirname, join

from forereview.index.file_tree import UNKNOWN_MODULE, FileTree, ResolvedModule, list_ancestors

_MANIFEST_NAMES = ("pyproject.toml", "setup.py", "setup.cfg")
_SOURCE_DIRECTORY_NAMES = ("src", "lib", "python")
# A file with such an extension is a compiled module, or the source that one is built from.
_BUILT_MODULE_EXTENSION = re.compile(
    r"(.*\.)?(pyx|pxd|pyw|ipynb|coco|zig|nim|go|cu|proto|jinja2?|template|mako|c|cc|cpp|cxx|rs|f|f90|i|so|pyd|pyc|in|tpl|tmpl|j2|ui|qrc|hy|thrift)"
)
# A package with such code also has submodules outside its directory.
_PATH_EXTENSION_CODE = re.compile(r"__path__|declare_namespace|sys\.modules\[|sys\.meta_path")
_IMPORT_LINE = re.compile(r"\s*(?:lazy\s+)?(?:from\s+([\w.]+)\s+)?import\s+\(?([\w., ]*)")


def is_package_path(path: str) -> bool:
    """Return whether `path`, of a `ResolvedModule`, is a regular or namespace package."""
    return path.endswith(("/", "__init__.py", "__init__.pyi"))


class PythonResolver:
    suffixes = (".py", ".pyi")

    def __init__(self, file_tree: FileTree) -> None:
        self._file_tree = file_tree
        self._candidate_cache: dict[tuple[str, str], list[ResolvedModule]] = {}
        self._registers_submodules: dict[str, bool] = {}

    def resolve_module(self, importer: str, module: str) -> ResolvedModule:
        absolute_name = module.lstrip(".")
        parts = []
        if absolute_name:
            parts = absolute_name.split(".")
        relative_level = len(module) - len(absolute_name)
        if relative_level:
            packages = [self._resolve_parent_package(importer, relative_level)]
        else:
            packages = self._resolve_top_level(importer, parts.pop(0))

        results = [reduce(self.resolve_submodule, parts, package) for package in packages]
        matches = [result for result in results if result.status != "missing"]
        if not matches:
            return max(results, key=lambda result: result.is_first_party)
        if len(matches) > 1:
            return UNKNOWN_MODULE
        return matches[0]

    def resolve_submodule(self, package: ResolvedModule, name: str) -> ResolvedModule:
        """Return the module `name` inside `package`, which may itself be missing."""
        if package.status != "found":
            return _extend_expected_paths(package, name)
        if not is_package_path(package.path):
            # A plain module has a submodule only if it registers one, as `os` does for `os.path`.
            if self._may_register_submodules(package.path):
                return UNKNOWN_MODULE
            return ResolvedModule("missing", is_first_party=False)
        submodule = self._resolve_stem(join(dirname(package.path).lstrip("/"), name))
        if submodule.status == "missing" and not package.path.endswith("/"):
            package_text = self._file_tree.snapshot.read_text(package.path) or ""
            return submodule._replace(is_first_party=not _PATH_EXTENSION_CODE.search(package_text))
        return submodule._replace(is_first_party=package.is_first_party)

    def get_search_word(self, path: str) -> str:
        return path.rpartition(".")[0].removesuffix("/__init__").rpartition("/")[2]

    def find_imported_modules(self, line: str) -> Iterator[str]:
        match = _IMPORT_LINE.match(line)
        if not match:
            return
        package, imported_names = match.groups("")
        prefix = package
        if package:
            yield package
            prefix = package.removesuffix(".") + "."
        for imported_name in imported_names.split(","):
            if tokens := imported_name.split():
                yield prefix + tokens[0]

    def _may_register_submodules(self, path: str) -> bool:
        if path not in self._registers_submodules:
            text = self._file_tree.snapshot.read_text(path) or ""
            # A pattern that starts with a literal is many times faster than one that starts with \b.
            has_modules = re.search(r"modules\b(?<!\wmodules)", text) is not None
            self._registers_submodules[path] = has_modules or "__path__" in text or "meta_path" in text
        return self._registers_submodules[path]

    def _resolve_parent_package(self, importer: str, level: int) -> ResolvedModule:
        """Return the package that `level` leading dots refer to in the file `importer`."""
        ancestors = list_ancestors(importer)
        if level > len(ancestors):
            return UNKNOWN_MODULE
        directory = ancestors[level - 1]
        init_paths = [join(directory, "__init__.py"), join(directory, "__init__.pyi")]
        return ResolvedModule("found", self._file_tree.find_first(init_paths) or f"{directory}/")

    def _resolve_stem(self, stem: str) -> ResolvedModule:
        """Resolve `stem`, a repository path without a suffix, to a package or a module."""
        module_path = f"{stem}.py"
        init_path = join(stem, "__init__.py")
        if path := self._file_tree.find_first([init_path, module_path, f"{module_path}i", f"{init_path}i"]):
            return ResolvedModule("found", path)
        if any(map(_BUILT_MODULE_EXTENSION.fullmatch, self._file_tree.list_extensions(stem))):
            return UNKNOWN_MODULE
        if stem in self._file_tree.directories:
            return ResolvedModule("found", f"{stem}/")
        return self._file_tree.classify_missing([module_path, init_path])

    def _resolve_top_level(self, importer: str, name: str) -> list[ResolvedModule]:
        """Return the top-level module `name`. Only a namespace package gives more than one result."""
        if name in sys.stdlib_module_names:
            return [UNKNOWN_MODULE]
        cache_key = dirname(importer), name
        if cache_key not in self._candidate_cache:
            self._candidate_cache[cache_key] = self._list_candidates(importer, name)
        candidates = self._candidate_cache[cache_key]

        matches = [candidate for candidate in candidates if candidate.status == "found"]
        if matches:
            return _choose_top_level(importer, matches)
        if UNKNOWN_MODULE in candidates:
            return [UNKNOWN_MODULE]
        expected_paths: list[str] = []
        for candidate in candidates:
            if candidate.status == "miscased":
                return [candidate._replace(is_first_party=False)]
            expected_paths += candidate.expected_paths
        return [ResolvedModule("missing", "", tuple(expected_paths), is_first_party=False)]

    def _list_candidates(self, importer: str, name: str) -> list[ResolvedModule]:
        """Look up the top-level `name` in each directory that may be on `sys.path` for `importer`."""
        enclosing_roots = [
            directory
            for directory in list_ancestors(importer)
            if not directory or not self._is_regular_package(directory)
        ]
        roots = dict.fromkeys([*enclosing_roots, *self._source_roots])
        results = [self._resolve_stem(join(root, name)) for root in roots]
        sibling = self._resolve_stem(join(dirname(importer), name))
        if sibling.status == "found" and sibling not in results and not importer.startswith(f"{name}/"):
            # Python 2 would import the sibling, and Python 3 would not.
            return [UNKNOWN_MODULE]

        candidates = []
        for result in results:
            if result.status == "found":
                # A single file or a namespace package may share its name with an installed package.
                result = result._replace(is_first_party="/__init__." in result.path)
            candidates.append(result)
        return candidates

    def _is_regular_package(self, directory: str) -> bool:
        return join(directory, "__init__.py") in self._file_tree.files

    @cached_property
    def _source_roots(self) -> list[str]:
        """The repository root, each directory with a manifest, and their source directories."""
        directories = self._file_tree.directories
        project_directories = [""]
        for directory, file_names in directories.items():
            has_manifest = any(name in file_names for name in _MANIFEST_NAMES)
            if has_manifest and not re.search("test|example|fixture", directory):
                project_directories.append(directory)
        roots = []
        for directory in project_directories:
            roots.append(directory)
            roots += [join(directory, name) for name in _SOURCE_DIRECTORY_NAMES]
        return [root for root in roots if root in directories and not self._is_regular_package(root)]


def _choose_top_level(importer: str, matches: list[ResolvedModule]) -> list[ResolvedModule]:
    """Return the one of `matches` that `importer` gets, or all of them if they form a namespace package."""
    regular_matches = [match for match in matches if not match.path.endswith("/")]
    preferred_matches = regular_matches or matches
    enclosing_packages = [
        match
        for match in preferred_matches
        if match.is_first_party and importer.startswith(f"{dirname(match.path)}/")
    ]
    preferred_matches = enclosing_packages or preferred_matches
    if len(preferred_matches) == 1 and preferred_matches[0].path != importer:
        return preferred_matches
    if not regular_matches:
        return matches
    return [UNKNOWN_MODULE]


def _extend_expected_paths(package: ResolvedModule, name: str) -> ResolvedModule:
    """Return the unresolved `package`, with the expected paths of its submodule `name`."""
    expected_paths = []
    for path in package.expected_paths:
        if path.endswith("/__init__.py"):
            stem = join(dirname(path), name)
            expected_paths += [f"{stem}.py", join(stem, "__init__.py"), path]
    return package._replace(expected_paths=tuple(expected_paths) or package.expected_paths)
