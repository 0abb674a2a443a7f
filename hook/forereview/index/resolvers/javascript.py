"""Resolve a JavaScript or TypeScript import to a file."""

import re
from posixpath import commonprefix, dirname, join, normpath, splitext

from forereview.index.file_tree import UNKNOWN_MODULE, FileTree, ResolvedModule
from forereview.index.resolvers.tsconfig import CONFIG_FILE_NAMES, ModuleCandidates, PathAliases, read_aliases
from forereview.index.resolvers.workspace_packages import WorkspacePackages

_TYPESCRIPT_SUFFIXES = (".ts", ".tsx", ".d.ts", ".mts", ".cts")
_JAVASCRIPT_SUFFIXES = (".js", ".jsx", ".mjs", ".cjs")
# A file with such an extension accompanies a module. A loader or compiler may build one from any other file.
_COMPANION_EXTENSION = re.compile(
    r"(.*\.)?([cm]?[jt]sx?|json|css|scss|sass|less|styl|html|md|txt|map|snap|orig|rej|bak|png|jpe?g|gif|svg|ico)"
    r"|(.*\.)?(test|spec|stories|story)\..*"
)
_PLATFORM_EXTENSION = re.compile(
    r"(ios|android|native|web|browser|node|client|server|windows|macos)\.[jt]sx?"
)
_STYLE_SOURCE_SUFFIXES = (".scss", ".sass", ".less", ".styl")
_OUTPUT_PATH = re.compile(
    r"(^|/)(dist|node_modules|\.\w+|\+types|\$types|\$houdini)(/|$)|(?i:generated)|\.gen\b"
)
# Projects also keep sources in directories with these names.
_POSSIBLE_OUTPUT_PATH = re.compile(r"(^|/)(build|out|pkg)(/|$)")
# Loader options, query strings and template placeholders.
_SPECIAL_CHARACTER = re.compile(r"[?!#{}<>%\\]")
_IMPORT_LINE = re.compile(r"""\b(?:from|import|require)\s*\(?\s*["']([^"']+)["']""")
_STATUS_PREFERENCE = ("found", "unknown", "miscased", "missing")


class JavaScriptResolver:
    suffixes = (".ts", ".tsx", ".mts", ".cts", *_JAVASCRIPT_SUFFIXES)

    def __init__(self, file_tree: FileTree) -> None:
        self._file_tree = file_tree
        self._workspace_packages = WorkspacePackages(file_tree)
        self._aliases_by_config: dict[str, PathAliases] = {}

    def resolve_module(self, importer: str, module: str) -> ResolvedModule:
        if _SPECIAL_CHARACTER.search(module.removeprefix("#")):
            return UNKNOWN_MODULE
        stems, is_first_party = self._list_candidates(importer, module)
        if not is_first_party:
            entry_file = self._workspace_packages.find_entry_file(importer, module)
            if entry_file:
                return ResolvedModule("found", entry_file)
        results = [self._resolve_stem(importer, stem) for stem in stems]
        best = min(
            results, key=lambda result: _STATUS_PREFERENCE.index(result.status), default=UNKNOWN_MODULE
        )
        return best._replace(is_first_party=is_first_party or best.status == "found")

    def get_search_word(self, path: str) -> str:
        return splitext(path)[0].removesuffix(".d").removesuffix("/index").rpartition("/")[2]

    def find_imported_modules(self, line: str) -> list[str]:
        return _IMPORT_LINE.findall(line)

    def _list_candidates(self, importer: str, module: str) -> ModuleCandidates:
        aliases = self._get_aliases(importer)
        if module.partition("/")[0] in (".", ".."):
            stem = normpath(join(dirname(importer), module))
            return ModuleCandidates([stem], is_first_party=not aliases.has_root_dirs)
        candidates = aliases.list_candidates(module)
        if aliases.projects:
            # Any of the projects may contain `importer`, so prefer the candidate that is nearest to it.
            candidates.stems.sort(key=lambda stem: -len(commonprefix([stem, importer])))
        return candidates

    def _get_aliases(self, importer: str) -> PathAliases:
        config_path = self._file_tree.find_nearest(importer, *CONFIG_FILE_NAMES)
        if config_path is None:
            return PathAliases()
        if config_path not in self._aliases_by_config:
            self._aliases_by_config[config_path] = read_aliases(self._file_tree.snapshot, config_path)
        return self._aliases_by_config[config_path]

    def _resolve_stem(self, importer: str, stem: str) -> ResolvedModule:
        """Resolve `stem`, a repository path that may omit the suffix or the index file."""
        if stem.startswith(("..", "/")):
            return UNKNOWN_MODULE
        if stem == ".":
            stem = ""
        suffixes = (*_JAVASCRIPT_SUFFIXES, *_TYPESCRIPT_SUFFIXES, ".json")
        if importer.endswith(_TYPESCRIPT_SUFFIXES):
            suffixes = (*_TYPESCRIPT_SUFFIXES, *_JAVASCRIPT_SUFFIXES, ".json")

        file_paths = _list_file_paths(stem, suffixes)
        if path := self._file_tree.find_first(file_paths):
            return ResolvedModule("found", path)
        if join(stem, "package.json") in self._file_tree.files:
            return UNKNOWN_MODULE
        index_paths = [join(stem, "index" + suffix) for suffix in suffixes]
        if path := self._file_tree.find_first(index_paths):
            return ResolvedModule("found", path)
        if self._is_build_output(stem) or self._has_other_source(stem):
            return UNKNOWN_MODULE
        return self._file_tree.classify_missing([*file_paths, *index_paths])

    def _is_build_output(self, stem: str) -> bool:
        if _OUTPUT_PATH.search(stem):
            return True
        if not _POSSIBLE_OUTPUT_PATH.search(stem):
            return False
        sibling_names = self._file_tree.directories.get(dirname(stem), ())
        return not any(name.endswith((".ts", ".tsx")) for name in sibling_names)

    def _has_other_source(self, stem: str) -> bool:
        """Return whether a loader or a compiler may build module `stem` from a file of another type."""
        bare_stem, suffix = splitext(stem)
        source_stems = [stem, join(stem, "index")]
        if suffix in (*_JAVASCRIPT_SUFFIXES, *_TYPESCRIPT_SUFFIXES, ".json", ".wasm"):
            source_stems.append(bare_stem)
        for source_stem in source_stems:
            if any(map(_may_be_module_source, self._file_tree.list_extensions(source_stem))):
                return True
        style_paths = [bare_stem + style_suffix for style_suffix in _STYLE_SOURCE_SUFFIXES]
        return suffix == ".css" and self._file_tree.find_first(style_paths) is not None


def _list_file_paths(stem: str, suffixes: tuple[str, ...]) -> list[str]:
    """Return the files that `stem` may refer to, other than index files, in lookup order."""
    paths = [stem]
    bare_stem, written_suffix = splitext(stem)
    if written_suffix in _JAVASCRIPT_SUFFIXES:
        # TypeScript imports a module by the name of the file that it is compiled to.
        paths += [bare_stem + suffix for suffix in _TYPESCRIPT_SUFFIXES]
    return paths + [stem + suffix for suffix in (*suffixes, ".d.mts", ".d.cts")]


def _may_be_module_source(extension: str) -> bool:
    return bool(_PLATFORM_EXTENSION.fullmatch(extension)) or not _COMPANION_EXTENSION.fullmatch(extension)
