"""Reading what is being pushed, from git's standard input or from pre-commit's variables."""

import argparse
import os
import stat
import sys
from queue import Empty, SimpleQueue
from threading import Thread

from forereview.core.errors import UserError
from forereview.git.push import Push, RefUpdate, parse_ref_updates
from forereview.git.repository import Repository

STDIN_TIMEOUT_SECONDS = 2


def read_push(repository: Repository, args: argparse.Namespace) -> Push | None:
    """Return the push that this run gates, or None if the run is not a pre-push hook."""
    remote, url = [*args.files, "", ""][:2]
    if args.push:
        if sys.stdin.isatty() or len(args.files) > 2:
            raise UserError(
                "usage",
                "--push takes the arguments and standard input of a pre-push hook. "
                "To review commits manually, use --base REF.",
            )
        return Push(remote, parse_ref_updates(sys.stdin.buffer.read()), url)
    if "PRE_COMMIT_REMOTE_NAME" in os.environ:
        return _read_pre_commit_variables()
    if len(args.files) not in (0, 2) or not stat.S_ISFIFO(os.fstat(0).st_mode):
        return None

    data = _read_stdin_with_timeout()
    if data == b"" and not args.files and repository.has_remote():
        # An earlier command of the hook may have consumed the input. HEAD is what is usually pushed.
        return Push("", [RefUpdate("HEAD", "HEAD", "")], is_assumed=True)
    if not data:
        return None
    try:
        return Push(remote, parse_ref_updates(data), url)
    except UserError:
        return None


def _read_pre_commit_variables() -> Push:
    # pre-commit sets no range when the push includes a root commit.
    local_revision = os.environ.get("PRE_COMMIT_TO_REF") or os.environ.get("PRE_COMMIT_LOCAL_BRANCH", "HEAD")
    update = RefUpdate(
        remote_ref=os.environ.get("PRE_COMMIT_REMOTE_BRANCH", local_revision),
        local_revision=local_revision,
        remote_revision=os.environ.get("PRE_COMMIT_FROM_REF", ""),
    )
    return Push(os.environ["PRE_COMMIT_REMOTE_NAME"], [update], os.environ.get("PRE_COMMIT_REMOTE_URL", ""))


def _read_stdin_with_timeout() -> bytes | None:
    """Return None if the pipe stays open, as one that a git alias inherits may."""
    # An executor's thread would be joined at exit, so a daemon thread does the read.
    results: SimpleQueue[bytes] = SimpleQueue()
    Thread(target=lambda: results.put(sys.stdin.buffer.read()), daemon=True).start()
    try:
        return results.get(timeout=STDIN_TIMEOUT_SECONDS)
    except Empty:
        return None
