"""A temporary index, through which every scope is read in the same way as the staged change."""

import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from forereview.core.errors import UserError
from forereview.git.command import Git, encode_nul_separated
from forereview.git.repository import Repository

# A split index would leave files in the git directory, and a line-ending warning must not stop a review.
_WRITE_OPTIONS = ("-c", "core.splitIndex=false", "-c", "core.safecrlf=false", "-c", "core.looseCompression=0")
_APPLY_COMMAND = (*_WRITE_OPTIONS, "apply", "--whitespace=nowarn")


class TemporaryIndex:
    """An index and an object store in `directory`. Nothing is written to `repository`."""

    def __init__(self, repository: Repository, directory: Path) -> None:
        self._repository = repository
        self._index_file = directory / "index"
        objects_directory = directory / "objects"
        alternates_file = objects_directory / "info" / "alternates"
        alternates_file.parent.mkdir(parents=True)
        alternates_file.write_bytes(os.fsencode(repository.objects_directory) + b"\n")
        self.git: Git = repository.git.add_variables(
            GIT_INDEX_FILE=str(self._index_file), GIT_OBJECT_DIRECTORY=str(objects_directory)
        )

    def load_index(self) -> None:
        """Replace the content with a copy of the repository's index."""
        self._index_file.unlink(missing_ok=True)
        if self._repository.index_file.exists():
            # Git compares the index's mtime with its entries' to detect racy edits, so keep the mtime.
            with _translate_write_errors():
                shutil.copy2(self._repository.index_file, self._index_file)

    def load_tree(self, tree: str) -> None:
        """Replace the content with that of `tree`."""
        self._index_file.unlink(missing_ok=True)
        self._run_write_command("read-tree", tree)

    def load_worktree(self) -> None:
        """Replace the content with the work tree's version of each tracked file."""
        self.load_index()
        if self._index_file.exists():
            self._run_write_command("add", "--update")

    def load_preimages(self, patch: bytes, paths: Sequence[str], options: Sequence[str]) -> None:
        """Replace `paths` with the old blobs that `patch` names. Do nothing if the repository lacks one."""
        preimage_index = self._index_file.with_name("preimages")
        command = (*_APPLY_COMMAND, f"--build-fake-ancestor={preimage_index}", *options)
        if self.git.run_unchecked(*command, stdin=patch).returncode:
            return
        self.remove_files(list(set(paths).intersection(self.git.read_fields("ls-files", "-z"))))
        preimage_git = self.git.add_variables(GIT_INDEX_FILE=str(preimage_index))
        entries = preimage_git.run_checked("ls-files", "--stage", "-z")
        self._run_write_command("update-index", "-z", "--index-info", stdin=entries)

    def add_files(self, paths: Sequence[str]) -> None:
        """Add the work tree's version of `paths`."""
        # Git would keep the old content of an entry that is marked assume-unchanged or skip-worktree.
        self.remove_files(paths)
        self._update_paths(paths, "--add", "--replace")

    def remove_files(self, paths: Sequence[str]) -> None:
        if paths:
            self._update_paths(paths, "--force-remove")

    def remove_unmerged_files(self) -> None:
        """Remove the files with an unresolved conflict, which would make `write_tree` fail."""
        self.remove_files(self.git.read_fields("diff-files", "--name-only", "--diff-filter=U", "-z"))

    def try_apply_patch(self, patch: bytes, *options: str) -> bool:
        """Apply `patch` with the `options` of `git apply`. Return whether it applied."""
        command = (*_APPLY_COMMAND, "--cached", "--ignore-whitespace", *options)
        result = self.git.run_unchecked(*command, stdin=patch)
        # Some malformed patches make git abort and leave a stale lock file.
        self._index_file.with_name("index.lock").unlink(missing_ok=True)
        return result.returncode == 0

    def write_tree(self) -> str:
        """Store the content as a tree, and return its ID."""
        return self.git.read_output(*_WRITE_OPTIONS, "write-tree")

    def _update_paths(self, paths: Sequence[str], *options: str) -> None:
        self._run_write_command("update-index", *options, "-z", "--stdin", stdin=encode_nul_separated(paths))

    def _run_write_command(self, *args: str, stdin: bytes = b"") -> None:
        self.git.run_checked(*_WRITE_OPTIONS, *args, stdin=stdin)


@contextmanager
def open_temporary_index(repository: Repository) -> Iterator[TemporaryIndex]:
    """Yield an empty index that can read the objects of `repository`. Delete it on exit."""
    with ExitStack() as stack:
        with _translate_write_errors():
            temporary_directory = TemporaryDirectory(prefix="forereview-", ignore_cleanup_errors=True)
            index = TemporaryIndex(repository, Path(stack.enter_context(temporary_directory)))
        yield index


@contextmanager
def _translate_write_errors() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise UserError(
            "unwritable",
            f"No temporary file can be written: {error.strerror}. "
            "Free disk space, or set TMPDIR to another directory.",
        ) from None
