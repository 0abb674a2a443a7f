"""Reads and stages blobs, with one git process for many of them."""

import os
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from io import BytesIO
from threading import Thread
from typing import IO

from forereview.core.errors import UserError
from forereview.git.command import Git, encode_lines

_SIZE_COMMAND = ("cat-file", "--batch-check=%(objectname) %(objectsize)", "--buffer")


def read_blob_sizes(git: Git, blob_ids: Collection[str]) -> dict[str, int]:
    """Map each of `blob_ids` to its size in bytes, omitting blobs that git lacks and cannot fetch."""
    if not blob_ids:
        return {}
    result = git.run_unchecked(*_SIZE_COMMAND, stdin=encode_lines(blob_ids))
    output = result.stdout
    if result.returncode:
        # Git stops at the first blob that a partial clone fails to fetch. Listing all objects fetches none.
        output = git.run_checked(*_SIZE_COMMAND, "--batch-all-objects", "--unordered")
    sizes = {}
    for line in output.decode().splitlines():
        blob_id, size = line.split()
        if size.isdigit() and blob_id in blob_ids:
            sizes[blob_id] = int(size)
    return sizes


def read_blobs(git: Git, blob_ids: Iterable[str]) -> Iterator[tuple[str, bytes]]:
    """Yield the ID and the content of each of `blob_ids`. Only one blob is in memory at a time."""
    requested_ids = list(blob_ids)
    if not requested_ids:
        return
    with git.start_process("cat-file", "--batch=%(objectsize)", "--buffer") as process:
        assert process.stdin and process.stdout
        # Writing in this thread would deadlock once git has filled the output pipe.
        Thread(
            target=_write_and_close, args=(process.stdin, encode_lines(requested_ids)), daemon=True
        ).start()
        for blob_id in requested_ids:
            size = process.stdout.readline().decode().strip()
            if not size.isdigit():
                raise _build_unreadable_error(blob_id)
            data = process.stdout.read(int(size))
            if process.stdout.read(1) != b"\n":
                raise _build_unreadable_error(blob_id)
            yield blob_id, data


def _write_and_close(pipe: IO[bytes], data: bytes) -> None:
    # The pipe breaks if the caller stops reading early.
    with suppress(OSError), pipe:
        pipe.write(data)


def _build_unreadable_error(blob_id: str) -> UserError:
    return UserError("git", f"git cannot read the object {blob_id}. Run `git fsck`, or fetch it.")


def read_blob_prefix(git: Git, blob_id: str, max_size: int) -> bytes:
    """Return the first `max_size` bytes of the blob `blob_id`."""
    with git.start_process("cat-file", "blob", blob_id) as process:
        assert process.stdout
        data: bytes = process.stdout.read(max_size)
        process.kill()
    return data


def read_tree_file(git: Git, tree: str, path: str) -> bytes | None:
    """Return the file at `path` in `tree`, or in the index if `tree` is empty, or None if it is absent."""
    result = git.run_unchecked("cat-file", "blob", _format_object_name(tree, path))
    if result.returncode:
        return None
    return result.stdout


def read_tree_files(git: Git, tree: str, paths: Sequence[str]) -> dict[str, bytes]:
    """Read the existing files among `paths` from `tree`, or from the index if `tree` is empty."""
    # A query ends at a line break.
    paths = [path for path in paths if "\n" not in path]
    queries = encode_lines(_format_object_name(tree, path) for path in paths)
    output = BytesIO(git.run_checked("cat-file", "--batch=%(objecttype) %(objectsize)", stdin=queries))
    contents = {}
    for path in paths:
        object_type, _, size = output.readline().strip().rpartition(b" ")
        if size.isdigit():
            data = output.read(int(size))
            output.readline()
            if object_type == b"blob":
                contents[path] = data
    return contents


def _format_object_name(tree: str, path: str) -> str:
    if tree:
        return f"{tree}:{path}"
    return f":0:{path}"


def stage_contents(git: Git, contents: Mapping[str, bytes], mode: str = "100644") -> None:
    """Write `contents` to the index atomically, ignoring the work tree, filters and ignore patterns."""
    entries = []
    for path, data in contents.items():
        blob_id = git.read_output("hash-object", "-w", "--no-filters", "--stdin", stdin=data)
        entries.append(os.fsencode(f"{mode} {blob_id}\t{path}\0"))
    git.run_uninterruptible("update-index", "-z", "--index-info", stdin=b"".join(entries))


def read_staged_mode(git: Git, path: str) -> str:
    """Return the file mode of `path` in the index, such as "100644", or "" if it is not there."""
    return git.read_output("ls-files", "--stage", "--", f":(literal){path}")[:6]
