"""What the work tree and its ignore rules show about a module that the snapshot lacks."""

from collections.abc import Collection, Iterable
from posixpath import basename, splitext

from forereview.checks.broken_imports.search import UnresolvedImport
from forereview.git.worktree_probe import WorktreeProbe
from forereview.index.file_tree import ResolvedModule
from forereview.index.resolver import INDEXED_SUFFIXES


class WorktreeModules:
    def __init__(self, work_tree: WorktreeProbe, imports: Iterable[UnresolvedImport]) -> None:
        """`imports` are those that may be queried later, so that one git call can cover all of them."""
        self._work_tree = work_tree
        self._paths_to_prefetch: set[str] = set()
        for unresolved in imports:
            if unresolved.was_resolved or unresolved.target.module.is_first_party:
                self._paths_to_prefetch.update(unresolved.target.module.expected_paths)

    def find_unstaged_file(self, module: ResolvedModule) -> str:
        """Return a file in the work tree that is `module` and that git does not ignore, if there is one."""
        if module.status == "miscased":
            return ""
        paths = self._list_existing_paths(module)
        return min(set(paths) - self._find_ignored(paths), default="")

    def is_build_output(self, importer: str, module: ResolvedModule) -> bool:
        """Return whether `module` exists only in the work tree, or git would ignore it."""
        ignored_paths = self._find_ignored(module.expected_paths)
        if self._list_existing_paths(module):
            return True
        for path in module.expected_paths:
            if path not in ignored_paths:
                continue
            is_ignored_by_name = _get_probe_path(path) not in ignored_paths
            if is_ignored_by_name or _is_plausible_output(importer, path):
                return True
        return False

    def _list_existing_paths(self, module: ResolvedModule) -> list[str]:
        return [path for path in module.expected_paths if self._work_tree.is_file(path)]

    def _find_ignored(self, paths: Collection[str]) -> set[str]:
        """Return those of `paths` and of their probe paths that git would ignore."""
        if paths and self._paths_to_prefetch:
            # One query for all candidates fills the cache of `WorktreeProbe`.
            self._work_tree.find_ignored(_add_probe_paths(self._paths_to_prefetch))
            self._paths_to_prefetch = set()
        return self._work_tree.find_ignored(_add_probe_paths(paths))


def _get_probe_path(path: str) -> str:
    """Return a sibling of `path` with the same suffix, to test whether git ignores `path` by its name."""
    directory, slash, name = path.rpartition("/")
    return f"{directory}{slash}x-{name}"


def _add_probe_paths(paths: Collection[str]) -> set[str]:
    return {*paths, *map(_get_probe_path, paths)}


def _is_plausible_output(importer: str, path: str) -> bool:
    """Return whether `path`, which is ignored for its suffix or directory, may be the module of `importer`.

    A TypeScript project ignores *.js and *.d.ts, which is no evidence about a missing .ts file.
    """
    if ".d." in basename(path):
        return False
    is_same_language = splitext(path)[1].removesuffix("x") == splitext(importer)[1].removesuffix("x")
    return is_same_language or not path.endswith((*INDEXED_SUFFIXES, ".json"))
