"""Reads and atomically writes work-tree files, without following symbolic links out of the repository."""

import errno
import os
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path

from forereview.core.errors import UserError
from forereview.git import blobs
from forereview.git.repository import Repository


def resolve_worktree_path(root: Path, path: str) -> Path:
    """Return `root / path`. Raise `UserError` if a component of `path` is a symbolic link."""
    file = root / path
    directories = file.parents[: path.count("/")]
    if any(component.is_symlink() for component in (file, *directories)):
        raise UserError(
            "unreadable", f"{path} is, or is behind, a symbolic link. Replace it with a regular file."
        )
    return file


def read_worktree_file(root: Path, path: str) -> bytes | None:
    """Return the content of `path` in the work tree at `root`, or None if it does not exist."""
    if not (root / path).exists():
        return None
    try:
        return resolve_worktree_path(root, path).read_bytes()
    except OSError as error:
        raise UserError("unreadable", f"{path} cannot be read: {error.strerror}. Fix or remove it.") from None


def write_file_atomically(file: Path, data: bytes, durable: bool = True) -> None:
    """Replace `file` with `data`, keeping its permissions. With `durable`, fsync the data first."""
    with _replace_file_on_success(file, data, file.parent, durable):
        pass


def write_and_stage_files(
    repository: Repository,
    worktree_contents: Mapping[str, bytes],
    index_contents: Mapping[str, bytes],
    mode: str = "100644",
) -> None:
    """Write `worktree_contents` to the work tree and `index_contents` to the index, by path.

    A full disk or a locked index changes nothing, and a killed process leaves no temporary file in the work
    tree. A kill between the two writes leaves both intact, and rerunning the command updates the work tree.
    """
    with ExitStack() as pending_writes:
        for path, data in worktree_contents.items():
            file = resolve_worktree_path(repository.root, path)
            pending_writes.enter_context(_replace_file_on_success(file, data, repository.state_directory))
        if index_contents:
            blobs.stage_contents(repository.git, index_contents, mode)


@contextmanager
def _replace_file_on_success(
    file: Path, data: bytes, temporary_directory: Path, durable: bool = True
) -> Iterator[None]:
    """Write `data` in `temporary_directory` on entry, and rename it to `file` unless the block raises."""
    try:
        temporary_directory.mkdir(parents=True, exist_ok=True)
        file.parent.mkdir(parents=True, exist_ok=True)
        # A rename is atomic only within one file system.
        if temporary_directory.stat().st_dev != file.parent.stat().st_dev:
            temporary_directory = file.parent
        with _write_temporary_file(temporary_directory, file, data, durable) as temporary_file:
            yield
            try:
                temporary_file.replace(file)
            except OSError as error:
                # EXDEV also occurs between two mounts of one device.
                if error.errno != errno.EXDEV:
                    raise
                write_file_atomically(file, data, durable)
    except OSError as error:
        raise UserError(
            "unwritable", f"{file} cannot be written: {error.strerror}. It is unchanged."
        ) from None


@contextmanager
def _write_temporary_file(directory: Path, target_file: Path, data: bytes, durable: bool) -> Iterator[Path]:
    """Yield a new file in `directory` with `data` and the permissions of `target_file`. Delete it on exit."""
    temporary_file = directory / f".{os.urandom(4).hex()}.tmp"
    try:
        with temporary_file.open("xb") as stream:
            if target_file.exists():
                temporary_file.chmod(target_file.stat().st_mode)
            stream.write(data)
            if durable:
                stream.flush()
                os.fsync(stream.fileno())
        yield temporary_file
    finally:
        temporary_file.unlink(missing_ok=True)
