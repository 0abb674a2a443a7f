"""A snapshot's files by directory, and the result of looking up a module among them."""

from collections.abc import Iterable
from functools import cached_property
from posixpath import dirname, join
from typing import Literal, NamedTuple

from forereview.git.snapshots import Snapshot


class ResolvedModule(NamedTuple):
    status: Literal["found", "missing", "miscased", "unknown"]
    """It is "unknown" if the snapshot does not show whether the import works."""
    path: str = ""
    """The file that was found, or that differs only in letter case. A namespace package ends in `/`."""
    expected_paths: tuple[str, ...] = ()
    """The files that would have satisfied the import."""
    is_first_party: bool = True
    """Whether the import can only refer to this project, and not to an installed package."""


UNKNOWN_MODULE = ResolvedModule("unknown")


class FileTree:
    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        self.files = snapshot.files

    @cached_property
    def directories(self) -> dict[str, list[str]]:
        """The names of the files directly in each directory. The root is the empty string."""
        file_names: dict[str, list[str]] = {"": []}
        for path in self.files:
            directory, _, name = path.rpartition("/")
            ancestor = directory
            while ancestor not in file_names:
                file_names[ancestor] = []
                ancestor = dirname(ancestor)
            file_names[directory].append(name)
        return file_names

    @cached_property
    def _paths_by_lowercase(self) -> dict[str, str]:
        return {path.lower(): path for path in self.files}

    def find_first(self, paths: Iterable[str]) -> str | None:
        """Return the first of `paths` that is a file of the snapshot."""
        for path in paths:
            if path in self.files:
                return path
        return None

    def find_nearest(self, path: str, *file_names: str) -> str | None:
        """Return the file named one of `file_names` in the nearest directory above `path` that has one."""
        for directory in list_ancestors(path):
            if nearest_path := self.find_first([join(directory, name) for name in file_names]):
                return nearest_path
        return None

    def list_extensions(self, stem: str) -> list[str]:
        """Return the rest of each file path that starts with `stem` and a dot, such as `d.ts`."""
        directory, _, name = stem.rpartition("/")
        if not name:
            return []
        prefix = f"{name}."
        file_names = self.directories.get(directory, ())
        return [file_name[len(prefix) :] for file_name in file_names if file_name.startswith(prefix)]

    def classify_missing(self, expected_paths: list[str]) -> ResolvedModule:
        """Return the result for a module that has none of `expected_paths`: unknown, miscased or missing."""
        # The snapshot does not list what is behind a symbolic link or in a submodule.
        for opaque_path in self.snapshot.listing.opaque_paths:
            if any(path == opaque_path or path.startswith(f"{opaque_path}/") for path in expected_paths):
                return UNKNOWN_MODULE
        for path in expected_paths:
            if actual_path := self._paths_by_lowercase.get(path.lower()):
                return ResolvedModule("miscased", actual_path, tuple(expected_paths))
        return ResolvedModule("missing", "", tuple(expected_paths))


def list_ancestors(path: str) -> list[str]:
    """Return the directories that contain `path`, from its parent to the root (the empty string)."""
    directories = [dirname(path)]
    while directories[-1]:
        directories.append(dirname(directories[-1]))
    return directories
