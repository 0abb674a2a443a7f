"""The packages of a JavaScript monorepo that are imported by name, directly from their source."""

from functools import cached_property
from posixpath import dirname, join, normpath
from typing import Any

from forereview.index.file_tree import FileTree
from forereview.index.resolvers.tsconfig import parse_jsonc

_DEPENDENCY_KEYS = ("dependencies", "devDependencies", "peerDependencies")
_ENTRY_KEYS = ("main", "module", "types", "browser")
# Any other version may be installed from the registry.
_WORKSPACE_VERSIONS = ("*", "workspace:*", "workspace:^", "workspace:~")


class WorkspacePackages:
    def __init__(self, file_tree: FileTree) -> None:
        self._file_tree = file_tree
        self._manifests: dict[str, dict[str, Any]] = {}

    def find_entry_file(self, importer: str, module: str) -> str | None:
        """Return the committed file that `module` refers to, if it is in a workspace dependency."""
        package_name = _get_package_name(module)
        if not self._is_workspace_dependency(importer, package_name):
            return None
        manifest_paths = self._manifest_paths_by_name.get(package_name, [])
        if len(manifest_paths) != 1:
            return None
        manifest_path = manifest_paths[0]
        subpath = "." + module.removeprefix(package_name)
        entries = _list_entries(self._read_manifest(manifest_path), subpath)
        paths = {normpath(join(dirname(manifest_path), str(entry))) for entry in entries if entry}
        # With several entries, the one that applies depends on conditions that are unknown here.
        if len(paths) != 1:
            return None
        return self._file_tree.find_first(paths)

    def _is_workspace_dependency(self, importer: str, package_name: str) -> bool:
        manifest_path = self._file_tree.find_nearest(importer, "package.json")
        if manifest_path is None:
            return False
        manifest = self._read_manifest(manifest_path)
        for key in _DEPENDENCY_KEYS:
            dependencies = manifest.get(key)
            if isinstance(dependencies, dict) and dependencies.get(package_name) in _WORKSPACE_VERSIONS:
                return True
        return False

    def _read_manifest(self, path: str) -> dict[str, Any]:
        if path not in self._manifests:
            self._manifests[path] = parse_jsonc(self._file_tree.snapshot.read_text(path) or "")
        return self._manifests[path]

    @cached_property
    def _manifest_paths_by_name(self) -> dict[str, list[str]]:
        paths = [path for path in self._file_tree.files if f"/{path}".endswith("/package.json")]
        self._file_tree.snapshot.preload_files(paths)
        paths_by_name: dict[str, list[str]] = {}
        for path in paths:
            paths_by_name.setdefault(str(self._read_manifest(path).get("name")), []).append(path)
        return paths_by_name


def _get_package_name(module: str) -> str:
    parts = module.split("/")
    if module.startswith("@"):
        return "/".join(parts[:2])
    return parts[0]


def _list_entries(manifest: dict[str, Any], subpath: str) -> list[Any]:
    """Return the values in `manifest` that may name the file for `subpath`. The package itself is `.`."""
    entries = manifest.get("exports") or [manifest.get(key) for key in _ENTRY_KEYS]
    if isinstance(entries, dict):
        return [entries.get(subpath)]
    if subpath != ".":
        return []
    if isinstance(entries, list):
        return entries
    return [entries]
