"""Represents every scope as a base tree against an index, either the real one or a temporary one."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from forereview.core.errors import PathNotFoundError, UserError
from forereview.core.scope import Scope, iter_path_prefixes
from forereview.git.command import Git
from forereview.git.repository import Repository

DIFF_INDEX_COMMAND = (
    "diff-index",
    "--cached",
    "--ita-invisible-in-index",
    "--ignore-submodules=none",
    "--no-abbrev",
)
RENAME_LIMIT = 1000
RENAME_OPTIONS = ("-M", f"-l{RENAME_LIMIT}")
REGULAR_FILE_MODE_PREFIX = "100"
_REAL_INDEX_SCOPES = ("staged", "all-files")


class DiffEntry(NamedTuple):
    """One record of `git diff-index --raw`."""

    old_mode: str
    new_mode: str
    old_blob: str
    new_blob: str
    status: str
    """Git's status letter, such as "A", "D", "M", "R" or "U"."""
    old_path: str
    path: str

    @property
    def was_file(self) -> bool:
        """Whether the base has a regular file here."""
        return self.old_mode.startswith(REGULAR_FILE_MODE_PREFIX)

    @property
    def is_file(self) -> bool:
        """Whether the index has a regular file here."""
        return self.new_mode.startswith(REGULAR_FILE_MODE_PREFIX)


class Comparison(NamedTuple):
    git: Git
    """Its index is the snapshot under review."""
    base: str
    entries: tuple[DiffEntry, ...]
    merge_heads: tuple[str, ...] = ()
    """The other parents. Only what differs from `base` and from all of these is reviewed."""
    commits: tuple[str, ...] = ()
    """The commits whose content is also scanned for secrets, newest first."""
    tags: tuple[str, ...] = ()
    """The tag objects that are also scanned for secrets."""

    @property
    def is_empty(self) -> bool:
        return not (self.entries or self.commits or self.tags)


def list_diff_entries(
    git: Git, base: str, rename_options: Sequence[str] = RENAME_OPTIONS
) -> tuple[DiffEntry, ...]:
    """Return the differences between the tree `base` and the index."""
    fields = iter(git.read_fields(*DIFF_INDEX_COMMAND, *rename_options, "--raw", "-z", base, "--"))
    entries = []
    for header in fields:
        old_mode, new_mode, old_blob, new_blob, status_and_score = header.removeprefix(":").split()
        status = status_and_score[0]
        old_path = next(fields)
        path = old_path
        if status == "R":
            path = next(fields)
        entries.append(DiffEntry(old_mode, new_mode, old_blob, new_blob, status, old_path, path))
    return tuple(entries)


@contextmanager
def open_comparison(repository: Repository, scope: Scope) -> Iterator[Comparison]:
    """Yield the comparison for `scope`. Its index, if temporary, is deleted on exit."""
    with _open_index(repository, scope) as (git, base):
        entries = list_diff_entries(git, base)
        if scope.paths:
            known_files = [*git.read_fields("ls-files", "-z"), *(entry.path for entry in entries)]
            _validate_paths(repository, scope.paths, known_files)

        merge_heads = scope.bases[1:]
        commits = scope.commits
        if scope.kind in ("staged", "working-tree"):
            merge_heads = tuple(repository.read_merge_heads())
        elif scope.kind == "range":
            commits = _list_range_commits(repository, scope)
        yield Comparison(git, base, _select_entries(entries, scope), merge_heads, commits, scope.tags)


def has_index_changed(repository: Repository, scope: Scope, comparison: Comparison) -> bool:
    """Return whether `comparison` reads the real index, and the staged change is now a different one."""
    if scope.kind not in _REAL_INDEX_SCOPES:
        return False
    # Rename detection takes a second on thousands of files, and does not change what is committed.
    entries = _select_entries(list_diff_entries(repository.git, comparison.base, ["--no-renames"]), scope)
    reviewed_blobs = {(entry.path, entry.new_blob) for entry in comparison.entries if entry.status != "D"}
    staged_blobs = {(entry.path, entry.new_blob) for entry in entries if entry.status != "D"}
    if staged_blobs != reviewed_blobs:
        return True
    # Without rename detection, a file that is renamed out of `scope.paths` would count as a new removal.
    if scope.paths:
        return False
    reviewed_removals = {entry.old_path for entry in comparison.entries if entry.status in ("D", "R")}
    staged_removals = {entry.path for entry in entries if entry.status == "D"}
    return staged_removals != reviewed_removals


@contextmanager
def _open_index(repository: Repository, scope: Scope) -> Iterator[tuple[Git, str]]:
    """Yield a `Git` whose index holds the new side of `scope`, and the tree of the old side."""
    base = repository.head_tree
    if scope.is_full_file:
        base = repository.empty_tree
    if scope.kind in _REAL_INDEX_SCOPES:
        yield repository.git, base
        return

    from forereview.git.patches import apply_patch
    from forereview.git.temporary_index import open_temporary_index

    with open_temporary_index(repository) as index:
        if scope.kind == "range":
            base = repository.find_merge_base(scope.base, scope.head)
            index.load_tree(repository.resolve_commit(scope.head))
        elif scope.kind == "push":
            base = next(iter(scope.bases), repository.empty_tree)
            index.load_tree(scope.head)
        elif scope.kind == "diff":
            base = apply_patch(repository, index, scope.patch)
        else:
            index.load_worktree()
            if scope.kind == "files":
                # A named file is included even if it is untracked. A directory selects its tracked files.
                index.add_files([path for path in scope.paths if _is_file_or_link(repository.root / path)])
        yield index.git, base


def _list_range_commits(repository: Repository, scope: Scope) -> tuple[str, ...]:
    """Return the commits from `scope.base` to `scope.head`, newest first. Raise if the clone omits some."""
    head = repository.resolve_commit(scope.head)
    base = repository.resolve_commit(scope.base)
    commits = tuple(repository.git.read_output("rev-list", "--topo-order", head, f"^{base}", "--").split())
    if not repository.read_shallow_commits().isdisjoint(commits):
        raise UserError(
            "usage",
            f"This clone is shallow, and lacks part of the history since `{scope.base}`. "
            "Run `git fetch --unshallow`.",
        )
    return commits


def _is_file_or_link(file: Path) -> bool:
    return os.path.isfile(file) or os.path.islink(file)


def _validate_paths(repository: Repository, paths: Sequence[str], known_files: Sequence[str]) -> None:
    """Raise `UserError` if one of `paths` selects none of `known_files`: it must not pass as reviewed."""
    known_paths = {"."}
    for file in known_files:
        known_paths.update(iter_path_prefixes(file))
    for path in paths:
        if path in known_paths:
            continue
        if os.path.lexists(repository.root / path):
            raise UserError("usage", f"{path} matches no file that git tracks. `git add` it first.")
        raise PathNotFoundError(path)


def _select_entries(entries: tuple[DiffEntry, ...], scope: Scope) -> tuple[DiffEntry, ...]:
    is_in_scope = scope.build_path_filter()
    return tuple(entry for entry in entries if is_in_scope(entry.path))
