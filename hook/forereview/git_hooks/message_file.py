"""The prepare-commit-msg hook: it fills an empty commit message file."""

import re
from collections.abc import Callable
from pathlib import Path

from forereview.git.repository import Repository
from forereview.git.worktree import write_file_atomically

# `git commit --verbose` puts the diff below this line.
_SCISSORS_LINE = re.compile(r"^.* -+ >8 -+", re.MULTILINE)


def fill_empty_message(
    repository: Repository, file: Path, source: str, generate_message: Callable[[], str]
) -> None:
    """Insert the result of `generate_message` at the top of `file`, unless the user has given a message.

    `source` is the hook's second argument, such as "message", "merge" or "template".
    """
    if source not in ("", "template"):
        return
    content = file.read_bytes()
    if not _is_empty_message(content.decode("utf-8-sig", "replace"), _read_comment_prefix(repository)):
        return
    if message := generate_message():
        write_file_atomically(file, message.encode(errors="replace") + content, durable=False)


def _is_empty_message(text: str, comment_prefix: str) -> bool:
    """Return whether `text` has only blank lines, comments and sign-offs above the scissors line."""
    lines = _SCISSORS_LINE.split(text)[0].split("\n")
    return all(line.startswith((comment_prefix, "Signed-off-by:")) or not line.strip() for line in lines)


def _read_comment_prefix(repository: Repository) -> str:
    prefix = repository.read_config("core.commentString") or repository.read_config("core.commentChar")
    if not prefix or prefix == "auto":
        return "#"
    return prefix
