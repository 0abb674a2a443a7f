"""Reading the project's configuration files from the snapshot under review, and from the work tree."""

from forereview.core.scope import Scope
from forereview.git import blobs
from forereview.git.repository import Repository
from forereview.git.worktree import read_worktree_file
from forereview.settings.loader import PROJECT_CONFIG_PATH
from forereview.settings.working_copy import HOOK_CONFIG_NAMES

SETTINGS_PATHS = ("pyproject.toml", PROJECT_CONFIG_PATH)

type FileContents = dict[str, bytes]


def read_snapshot_settings(repository: Repository, scope: Scope, trusted_commit: str) -> FileContents:
    """Return the settings files that govern a review of `scope`. An untracked file never does."""
    if trusted_commit:
        return blobs.read_tree_files(repository.git, trusted_commit, SETTINGS_PATHS)
    if scope.kind == "push":
        return blobs.read_tree_files(repository.git, scope.head, SETTINGS_PATHS)
    contents = blobs.read_tree_files(repository.git, "", SETTINGS_PATHS)
    if scope.kind in ("working-tree", "files"):
        for path in list(contents):
            data = read_worktree_file(repository.root, path)
            if data is not None:
                contents[path] = data
            elif not repository.is_sparse:
                del contents[path]
    return contents


def read_working_settings(repository: Repository) -> FileContents:
    contents = {}
    for path in SETTINGS_PATHS:
        if (data := read_worktree_file(repository.root, path)) is not None:
            contents[path] = data
    return contents


def read_working_hook_configs(repository: Repository) -> FileContents:
    """Return pre-commit's and prek's configuration. Like those tools, this follows a symbolic link."""
    files = (repository.root / name for name in HOOK_CONFIG_NAMES)
    return {file.name: file.read_bytes() for file in files if file.is_file()}
