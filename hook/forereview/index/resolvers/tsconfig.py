"""The module aliases that a tsconfig.json or jsconfig.json defines."""

import json
import re
from posixpath import dirname, join, normpath
from typing import Any, NamedTuple

from forereview.git.snapshots import Snapshot

CONFIG_FILE_NAMES = ("tsconfig.json", "jsconfig.json")
MAX_EXTENDS_DEPTH = 8
# Marks a path that `${configDir}` made relative to the repository, and not to the file that contains it.
_ROOT_MARKER = "<root>"
# The closing quote or comment delimiter is optional, or each later opening one would start another search.
_STRING = r'("(?:[^"\\\n]|\\.)*+"?)'
_COMMENT = r"//[^\n]*|/\*.*?(?:\*/|\Z)"
_TRAILING_COMMA = r",(?=\s*[]}])"


class ModuleCandidates(NamedTuple):
    stems: list[str]
    """The repository paths that the module may have, possibly without a suffix."""
    is_first_party: bool
    """Whether the module must be at one of `stems`, and cannot be an installed package."""


class _PathMapping(NamedTuple):
    """An entry of the `paths` option."""

    pattern: str
    substitutions: list[str]


class PathAliases(NamedTuple):
    base_url: str | None = None
    mappings: tuple[_PathMapping, ...] = ()
    mappings_directory: str = ""
    """The directory of the file that sets `paths`."""
    has_root_dirs: bool = False
    projects: tuple[PathAliases, ...] = ()
    """For a file with `references`: its aliases, then those of each referenced project."""

    def list_candidates(self, module: str) -> ModuleCandidates:
        """Return the paths that the non-relative import name `module` may refer to."""
        if self.projects:
            return self._merge_project_candidates(module)
        # The pattern with the longest prefix takes precedence.
        for mapping in sorted(self.mappings, key=lambda mapping: -len(mapping.pattern.partition("*")[0])):
            prefix, star, suffix = mapping.pattern.partition("*")
            if module == mapping.pattern or (star and module.startswith(prefix) and module.endswith(suffix)):
                wildcard = module[len(prefix) : len(module) - len(suffix)]
                return ModuleCandidates(self._expand_mapping(mapping, wildcard), is_first_party=bool(prefix))
        if self.base_url is None:
            return ModuleCandidates([], is_first_party=False)
        return ModuleCandidates([normpath(join(self.base_url, module))], is_first_party=False)

    def _merge_project_candidates(self, module: str) -> ModuleCandidates:
        stems = []
        is_first_party = False
        for project in self.projects:
            candidates = project.list_candidates(module)
            stems += candidates.stems
            is_first_party |= candidates.is_first_party
        return ModuleCandidates(stems, is_first_party)

    def _expand_mapping(self, mapping: _PathMapping, wildcard: str) -> list[str]:
        directory = self.base_url
        if directory is None:
            directory = self.mappings_directory
        return [_join_path(directory, path.replace("*", wildcard)) for path in mapping.substitutions]


def read_aliases(snapshot: Snapshot, path: str) -> PathAliases:
    """Return the aliases that the configuration file `path` defines or inherits."""
    aliases = _apply_config(snapshot, path, PathAliases(), (path,))
    # A root file that only lists references, as in Vite's templates, takes its aliases from them.
    referenced_paths = _list_sibling_references(snapshot, path)
    if not referenced_paths:
        return aliases
    projects = [aliases]
    for referenced_path in referenced_paths:
        projects.append(_apply_config(snapshot, referenced_path, PathAliases(), (referenced_path,)))
    has_root_dirs = any(project.has_root_dirs for project in projects)
    return PathAliases(has_root_dirs=has_root_dirs, projects=tuple(projects))


def _list_sibling_references(snapshot: Snapshot, path: str) -> list[str]:
    """Return the files in the `references` of `path` that are in the same directory."""
    config = parse_jsonc(snapshot.read_text(path) or "")
    sibling_paths = []
    for reference in _ensure_list(config.get("references")):
        if not isinstance(reference, dict):
            continue
        referenced_path = normpath(join(dirname(path), str(reference.get("path"))))
        if dirname(referenced_path) == dirname(path) and referenced_path in snapshot.files:
            sibling_paths.append(referenced_path)
    return sibling_paths


def _apply_config(snapshot: Snapshot, path: str, aliases: PathAliases, chain: tuple[str, ...]) -> PathAliases:
    """Return `aliases`, overridden by the files that `path` extends and then by `path`.

    `chain` is the sequence of extending files that leads to `path`, inclusive.
    """
    directory = dirname(path)
    text = snapshot.read_text(path) or ""
    config = parse_jsonc(text.replace("${configDir}", f"{_ROOT_MARKER}./{dirname(chain[0])}"))
    for parent in _ensure_list(config.get("extends")):
        if isinstance(parent, str) and parent.startswith("."):
            parent_path = normpath(join(directory, parent)).removesuffix(".json") + ".json"
            if parent_path not in chain and len(chain) < MAX_EXTENDS_DEPTH:
                aliases = _apply_config(snapshot, parent_path, aliases, (*chain, parent_path))

    options = config.get("compilerOptions")
    if not isinstance(options, dict):
        return aliases
    if isinstance(options.get("baseUrl"), str):
        aliases = aliases._replace(base_url=_join_path(directory, options["baseUrl"]))
    if isinstance(options.get("paths"), dict):
        mappings = []
        for pattern, substitutions in options["paths"].items():
            mappings.append(_PathMapping(pattern, list(map(str, _ensure_list(substitutions)))))
        aliases = aliases._replace(mappings=tuple(mappings), mappings_directory=directory)
    if "rootDirs" in options:
        aliases = aliases._replace(has_root_dirs=True)
    return aliases


def _join_path(directory: str, path: str) -> str:
    if path.startswith(_ROOT_MARKER):
        return normpath(path.removeprefix(_ROOT_MARKER))
    return normpath(join(directory, path))


def _ensure_list(value: Any) -> list[Any]:
    if isinstance(value, list):
        return value
    return [value]


def parse_jsonc(text: str) -> dict[str, Any]:
    """Parse a JSON object that may have comments and trailing commas. Return {} if `text` is not one."""
    for pattern in (_COMMENT, _TRAILING_COMMA):
        text = re.sub(f"{_STRING}|{pattern}", lambda match: match[1] or "", text, flags=re.DOTALL)
    try:
        config = json.loads(text)
    except ValueError, RecursionError:
        return {}
    if not isinstance(config, dict):
        return {}
    return config
