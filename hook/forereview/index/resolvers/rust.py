"""Resolve a Rust `mod` declaration to a file."""

from posixpath import basename, dirname, join, normpath

from forereview.index.file_tree import UNKNOWN_MODULE, ResolvedModule
from forereview.index.resolver import NameResolver
from forereview.syntax.facts import BY_PATH, Import

_MOD_RS_NAMES = ("mod.rs", "lib.rs", "main.rs")
_TARGET_DIRECTORIES = ("src/bin", "tests", "examples", "benches")


class RustResolver:
    def __init__(self, resolver: NameResolver) -> None:
        self._resolver = resolver
        self._files = resolver.snapshot.files

    def resolve_declaration(self, declarer: str, declaration: Import) -> ResolvedModule:
        """Return the file that `declaration` in the file `declarer` loads."""
        if declaration.name == BY_PATH and "::" not in declaration.alias:
            directories = [dirname(declarer)]
        else:
            directories = self._list_child_directories(declarer)
        expected_paths = []
        for directory in directories:
            stem = normpath(join(directory, declaration.module))
            if declaration.name == BY_PATH:
                expected_paths.append(stem)
            else:
                expected_paths += [f"{stem}.rs", f"{stem}/mod.rs"]
        if any(path.startswith("../") for path in expected_paths):
            return UNKNOWN_MODULE
        if path := self._resolver.file_tree.find_first(expected_paths):
            return ResolvedModule("found", path)
        return self._resolver.file_tree.classify_missing(expected_paths)

    def is_compiled(self, path: str) -> bool:
        """Return whether `path` is known to be part of a crate. Cargo ignores any other file."""
        if basename(path) != "mod.rs":
            return self._owns_directory(path) or self._is_declared(path)
        # Any test, example or binary beside the directory may declare it.
        directory = dirname(path)
        is_shared = dirname(directory).endswith(_TARGET_DIRECTORIES)
        return is_shared or self._is_declared(f"{directory}.rs")

    def read_crate_file(self, path: str, name: str) -> str:
        """Return the text of file `name` beside the Cargo.toml that is nearest to `path`."""
        return self._resolver.snapshot.read_text(join(self._find_crate(path), name)) or ""

    def _list_child_directories(self, path: str) -> list[str]:
        if self._owns_directory(path):
            return [dirname(path)]
        if self._is_declared(path):
            return [path.removesuffix(".rs")]
        # A file that is loaded by `#[path]` or `include!` has its modules beside it.
        return [path.removesuffix(".rs"), dirname(path)]

    def _owns_directory(self, path: str) -> bool:
        """Return whether `path` is a crate root or a mod.rs, whose modules are in its own directory."""
        if basename(path) in _MOD_RS_NAMES:
            return True
        relative = path.removeprefix(join(self._find_crate(path), ""))
        if relative == "build.rs" or f'{relative}"' in self.read_crate_file(path, "Cargo.toml"):
            return True
        return dirname(relative) in _TARGET_DIRECTORIES and not self._is_declared(path)

    def _is_declared(self, path: str) -> bool:
        """Return whether the file of the parent module declares the module at `path`."""
        directory = dirname(path)
        module_name = basename(path).removesuffix(".rs")
        for parent_path in (f"{directory}.rs", *(join(directory, name) for name in _MOD_RS_NAMES)):
            if parent_path not in self._files:
                continue
            declarations = self._resolver.get_facts(parent_path).imports
            if any(declaration.module == module_name for declaration in declarations):
                return True
        return False

    def _find_crate(self, path: str) -> str:
        return dirname(self._resolver.file_tree.find_nearest(path, "Cargo.toml") or "")
