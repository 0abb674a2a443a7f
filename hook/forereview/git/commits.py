"""Reads commits, their authors and their subjects from the history."""

import os
from collections.abc import Sequence
from typing import NamedTuple

from forereview.git.command import Git

_LOG_COMMAND = ("log", "--no-show-signature", "--no-notes", "--no-color", "--encoding=UTF-8")
# 0x01 starts a record, 0x02 ends a field, and 0x03 separates co-authors. The raw diff follows the last field.
_FORMAT = "--format=%x01%H%x02%P%x02%aN%x02%(trailers:key=Co-Authored-By,valueonly,unfold,separator=%x03)%x02"
_FIELD_COUNT = 5
_RAW_DIFF_OPTIONS = (
    "--diff-merges=first-parent",
    "--raw",
    "-z",
    "--root",
    "--no-abbrev",
    "--no-renames",
    "--no-relative",
)


class Commit(NamedTuple):
    id: str
    parents: list[str]
    author: str
    co_authors: list[str]
    blobs_by_path: dict[str, str]
    """The new blob of each path that differs from the first parent. Empty unless it was requested."""


def read_recent_commits(git: Git, max_count: int) -> list[Commit]:
    """Return the newest `max_count` commits of HEAD and of all local branches, newest first."""
    # HEAD names no commit on an unborn branch.
    return _read_log(git, ["--ignore-missing", f"--max-count={max_count}", "HEAD", "--branches"])


def read_commits(git: Git, commit_ids: Sequence[str], *, with_blobs: bool = False) -> list[Commit]:
    """Return those of `commit_ids` that exist, in the same order. `with_blobs` fills `blobs_by_path`."""
    if not commit_ids:
        return []
    options = ["--no-walk=unsorted", "--ignore-missing"]
    if with_blobs:
        options += _RAW_DIFF_OPTIONS
    return _read_log(git, [f"--max-count={len(commit_ids)}", *options, *commit_ids])


def _read_log(git: Git, arguments: Sequence[str]) -> list[Commit]:
    result = git.run_unchecked(*_LOG_COMMAND, _FORMAT, *arguments, "--")
    commits = []
    for record in os.fsdecode(result.stdout).split("\x01")[1:]:
        fields = record.split("\x02", _FIELD_COUNT - 1)
        if len(fields) != _FIELD_COUNT:
            continue
        commit_id, parents, author, trailers, raw_diff = fields
        commits.append(
            Commit(
                commit_id, parents.split(), author, _parse_co_authors(trailers), _parse_new_blobs(raw_diff)
            )
        )
    return commits


def _parse_co_authors(trailers: str) -> list[str]:
    names = [trailer.partition("<")[0].strip() for trailer in trailers.split("\x03")]
    return [name for name in names if name]


def _parse_new_blobs(raw_diff: str) -> dict[str, str]:
    """Map each path in `raw_diff`, whose fields alternate between a header and a path, to its new blob."""
    fields = raw_diff.lstrip("\0\n").split("\0")
    return {path: header.split()[3] for header, path in zip(fields[::2], fields[1::2], strict=False)}


def is_ancestor(git: Git, commit: str, descendant: str) -> bool:
    """Return whether `commit` is `descendant` or is reachable from it in this clone."""
    result = git.run_unchecked("merge-base", "--is-ancestor", "--end-of-options", commit, descendant)
    return result.returncode == 0


def read_commit_subjects(git: Git, max_count: int) -> list[str]:
    """Return the subjects of the newest `max_count` commits of HEAD, excluding merges."""
    result = git.run_unchecked(
        *_LOG_COMMAND, "--no-merges", "--format=%s", f"--max-count={max_count}", "HEAD", "--"
    )
    return result.stdout.decode(errors="replace").split("\n")[:-1]


def read_author_name(git: Git) -> str:
    """Return the author's name that a new commit would have."""
    identity = git.run_unchecked("var", "GIT_AUTHOR_IDENT").stdout.decode(errors="replace")
    return identity.partition(" <")[0]


def read_head_and_branch(git: Git) -> tuple[str, str]:
    """Return HEAD's commit ID, which is "" on an unborn branch, and its branch, which is "" if detached."""
    result = git.run_unchecked("rev-parse", "HEAD", "--abbrev-ref", "HEAD")
    if result.returncode:
        unborn_branch = git.run_unchecked("symbolic-ref", "--short", "-q", "HEAD").stdout
        return "", os.fsdecode(unborn_branch).strip()
    head, branch = map(os.fsdecode, result.stdout.split())
    if branch == "HEAD":
        return head, ""
    return head, branch
