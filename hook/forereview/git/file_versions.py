"""The file versions that a list of commits introduces."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from forereview.git.command import Git, decode_nul_separated, encode_lines
from forereview.git.comparison import REGULAR_FILE_MODE_PREFIX, RENAME_OPTIONS

# `-c` lists only the files of a merge that differ from every parent.
_DIFF_TREE_COMMAND = (
    "diff-tree",
    "--stdin",
    "-r",
    "-c",
    "--root",
    "--raw",
    "-z",
    "--no-abbrev",
    *RENAME_OPTIONS,
)


class FileVersion(NamedTuple):
    path: str
    blob: str
    parent_blobs: tuple[str, ...]
    commit: str = ""
    """Empty for a version in the snapshot under review."""


def list_file_versions(git: Git, commits: Sequence[str]) -> Iterator[FileVersion]:
    """Yield each regular file that one of `commits` adds or modifies, in the order of `commits`."""
    output = git.run_checked(*_DIFF_TREE_COMMAND, stdin=encode_lines(commits))
    fields = iter(decode_nul_separated(output))
    commit = ""
    for field in fields:
        if not field.startswith(":"):
            commit = field
            continue
        # The header has a mode and then a blob for each parent and for the result, and a status.
        *columns, status = field.lstrip(":").split()
        version_count = len(columns) // 2
        modes = columns[:version_count]
        blobs = columns[version_count:]
        path = next(fields)
        if version_count == 2 and status.startswith("R"):
            path = next(fields)
        file_blobs = [
            blob for mode, blob in zip(modes, blobs, strict=True) if mode.startswith(REGULAR_FILE_MODE_PREFIX)
        ]
        if modes[-1].startswith(REGULAR_FILE_MODE_PREFIX):
            yield FileVersion(path, blobs[-1], tuple(file_blobs[:-1]), commit)
