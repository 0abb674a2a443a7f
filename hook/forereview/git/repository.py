"""Locates a repository, and reports its layout and the operation that is in progress."""

import hashlib
import os
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from forereview.core.errors import UserError
from forereview.git.command import Git, create_git, extract_error_message

_OPERATIONS_BY_REF = {"CHERRY_PICK_HEAD": "cherry-pick", "REVERT_HEAD": "revert"}
_REBASE_DIRECTORIES = ("rebase-merge", "rebase-apply")
# Each group prints one line. The last prints none on an unborn branch.
_LAYOUT_COMMAND = (
    *("rev-parse", "--path-format=absolute", "--show-toplevel"),
    "--git-dir",
    *("--git-path", "index"),
    *("--git-path", "objects"),
    "--show-object-format",
    *("--verify", "-q", "HEAD^{tree}"),
)
_MIN_LAYOUT_LINES = 5


class Repository(NamedTuple):
    git: Git
    root: Path
    git_directory: Path
    index_file: Path
    objects_directory: Path
    empty_tree: str
    head_tree: str
    """The empty tree on an unborn branch."""

    @property
    def state_directory(self) -> Path:
        """The subdirectory for forereview in this work tree's git directory."""
        return self.git_directory / "forereview"

    @property
    def repository_id(self) -> str:
        """The path of the main work tree, which identifies the repository in its linked work trees too."""
        common_directory = self.objects_directory.parent
        if common_directory.name == ".git":
            return str(common_directory.parent)
        return str(common_directory)

    @property
    def has_partial_index(self) -> bool:
        """Whether this is `git commit PATH`, whose temporary index omits the other staged changes."""
        return self.index_file.name.startswith("next-index-")

    @property
    def is_sparse(self) -> bool:
        return (self.git_directory / "info" / "sparse-checkout").exists()

    @property
    def ref_files(self) -> list[Path]:
        """The files of which at least one changes when HEAD moves, in either ref storage format."""
        return [
            self.git_directory / "HEAD",
            self.git_directory / "logs" / "HEAD",
            self.git_directory / "reftable" / "tables.list",
            # A linked work tree's branch is stored in the common directory.
            self.objects_directory.parent / "reftable" / "tables.list",
        ]

    def ignore_replacements(self) -> Repository:
        """Return this repository as a push reads it: without the effect of `git replace`."""
        return self._replace(git=self.git.add_variables(GIT_NO_REPLACE_OBJECTS="1"))

    def read_merge_heads(self) -> list[str]:
        """Return the commits that are being merged into HEAD."""
        try:
            return (self.git_directory / "MERGE_HEAD").read_text("ascii").split()
        except FileNotFoundError:
            return []

    def read_shallow_commits(self) -> set[str]:
        """Return the commits whose parents this clone omits."""
        file = self.objects_directory.with_name("shallow")
        if not file.exists():
            return set()
        return set(file.read_text("ascii").split())

    def find_replay_operation(self) -> str | None:
        """Return "rebase", "cherry-pick" or "revert" if that operation has staged an existing commit."""
        # Git can leave REBASE_HEAD behind when a rebase ends.
        has_rebase_directory = any((self.git_directory / name).exists() for name in _REBASE_DIRECTORIES)
        if has_rebase_directory and self._has_root_ref("REBASE_HEAD"):
            return "rebase"
        for ref, operation in _OPERATIONS_BY_REF.items():
            if self._has_root_ref(ref):
                return operation
        return None

    def _has_root_ref(self, name: str) -> bool:
        """Return whether the ref `name` exists. Only the reftable format needs a git process for that."""
        if not (self.git_directory / "reftable").is_dir():
            return (self.git_directory / name).exists()
        # `rev-parse --verify` would also accept a branch or a tag with this name.
        return self.git.run_unchecked("show-ref", "--exists", name).returncode == 0

    def get_relative_path(self, name: str | Path, working_directory: Path) -> str:
        """Return the repository path of the file `name`, which may be relative to `working_directory`.

        A symbolic link to a file is not resolved.
        """
        absolute_path = Path(os.path.abspath(working_directory / name))
        if absolute_path.is_symlink() and not absolute_path.is_dir():
            resolved_path = absolute_path.parent.resolve() / absolute_path.name
        else:
            resolved_path = absolute_path.resolve()
        for candidate in (absolute_path, resolved_path):
            if candidate.is_relative_to(self.root):
                return candidate.relative_to(self.root).as_posix()
        raise UserError("usage", f"{name} is outside the repository at {self.root}.")

    def has_revision(self, revision: str) -> bool:
        """Return whether git can resolve `revision` to an object ID."""
        result = self.git.run_unchecked("rev-parse", "-q", "--verify", "--end-of-options", revision)
        return result.returncode == 0

    def resolve_commit(self, ref: str) -> str:
        """Return the ID of the commit that `ref` names. Raise `UserError` if there is none."""
        if ref.startswith("-"):
            raise UserError("usage", f"`{ref}` is not a ref: it starts with a dash.")
        result = self.git.run_unchecked("rev-parse", "--verify", "-q", f"{ref}^{{commit}}")
        if result.returncode:
            raise UserError("usage", f"`{ref}` names no commit here. Check its spelling, or fetch it.")
        return result.stdout.decode().strip()

    def find_merge_base(self, base: str, head: str) -> str:
        """Return the best common ancestor of `base` and `head`. Raise `UserError` if there is none."""
        result = self.git.run_unchecked("merge-base", self.resolve_commit(base), self.resolve_commit(head))
        if result.returncode == 0:
            return result.stdout.decode().strip()
        if self.git.read_output("rev-parse", "--is-shallow-repository") == "true":
            hint = "This clone is shallow: run `git fetch --unshallow`."
        else:
            hint = "Specify another base."
        raise UserError("usage", f"`{base}` and `{head}` have no common ancestor. {hint}")

    def read_config(self, key: str) -> str | None:
        """Return the effective value of `key` in git's config, or None if it is unset."""
        result = self.git.run_unchecked("config", "--get", key)
        if result.returncode:
            return None
        return result.stdout.decode(errors="replace").strip()

    def has_remote(self) -> bool:
        return bool(self.git.read_output("remote"))

    def find_hooks_directory(self) -> Path:
        result = self.git.run_unchecked(
            "rev-parse", "--path-format=absolute", "--git-path", "hooks", keep_hooks_path=True
        )
        return Path(os.fsdecode(result.stdout).removesuffix("\n"))

    def find_common_directory(self) -> Path:
        """Return the git directory that all work trees of the repository share."""
        return Path(self.git.read_output("rev-parse", "--path-format=absolute", "--git-common-dir"))

    def list_worktrees(self) -> list[Path]:
        """Return the roots of the main and the linked work trees."""
        lines = self.git.read_output("worktree", "list", "--porcelain").split("\n")
        return [Path(line.removeprefix("worktree ")) for line in lines if line.startswith("worktree ")]


def find_repository(
    directory: Path, environment: Mapping[str, str], inherit_location: bool = True
) -> Repository:
    """Return the repository whose work tree contains the absolute `directory`.

    Git runs with `environment`. With `inherit_location`, variables such as GIT_DIR and GIT_INDEX_FILE apply.
    """
    if not os.path.isdir(directory):
        raise UserError("no-repository", f"{directory} is not a directory. Run this in a git work tree.")
    git = create_git(directory, environment, inherit_location)
    result = git.run_unchecked(*_LAYOUT_COMMAND)
    lines = os.fsdecode(result.stdout).split("\n")[:-1]
    if result.returncode > 1 or len(lines) < _MIN_LAYOUT_LINES:
        raise UserError(
            "no-repository",
            f"{directory} is not in a git work tree ({extract_error_message(result)}). "
            "Run this in one, or run `git init`.",
        )
    # An old `rev-parse` echoes the options that it does not know.
    if lines[0].startswith("--"):
        raise UserError("git", "This git is too old. Install git 2.31 or later.")

    root, git_directory, index_file, objects_directory = map(Path, lines[:4])
    empty_tree = hashlib.new(lines[4], b"tree 0\0").hexdigest()
    head_tree = empty_tree
    if len(lines) > _MIN_LAYOUT_LINES:
        head_tree = lines[_MIN_LAYOUT_LINES]
    return Repository(
        Git(root, git.env), root, git_directory, index_file, objects_directory, empty_tree, head_tree
    )
