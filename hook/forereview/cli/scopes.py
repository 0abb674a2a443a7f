"""Selection of the scope to review, from the options or from the variables that git and pre-commit set."""

import argparse
import os
import sys
from pathlib import Path

from forereview.core.change import MAX_READ_BYTES
from forereview.core.errors import UserError
from forereview.core.scope import Scope, iter_path_prefixes
from forereview.core.text import decode_text
from forereview.git.comparison import list_diff_entries
from forereview.git.repository import Repository
from forereview.git.status import list_staged_paths


def add_scope_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "files", nargs="*", metavar="FILES", help="their staged change, or else all their text"
    )
    group = parser.add_argument_group("scope (default: the staged change)")
    exclusive = group.add_mutually_exclusive_group()
    exclusive.add_argument(
        "--working-tree", action="store_true", help="staged and unstaged edits to tracked files"
    )
    exclusive.add_argument("--base", metavar="REF", help="the commits since the merge base with REF")
    exclusive.add_argument(
        "--all-files", action="store_true", help="the full text of every file in the index"
    )
    exclusive.add_argument("--diff", metavar="FILE", help="a unified diff; - reads standard input")
    exclusive.add_argument(
        "--push", action="store_true", help="the refs on standard input, in a pre-push hook"
    )
    group.add_argument("--head", metavar="REF", help="where the range ends (default: HEAD)")


def resolve_scopes(repository: Repository, args: argparse.Namespace) -> list[Scope]:
    """Return the scopes to review. Only a push can have more than one."""
    if args.head is not None and args.base is None:
        raise UserError("usage", "--head needs --base.")
    if _may_be_push(args):
        push_scopes = _resolve_push_scopes(repository, args)
        if push_scopes is not None:
            return push_scopes
    return [_resolve_scope(repository, args)]


def _may_be_push(args: argparse.Namespace) -> bool:
    if args.base is not None or args.diff is not None or args.working_tree or args.all_files:
        return False
    if args.push or "PRE_COMMIT_REMOTE_NAME" in os.environ:
        return True
    # Git sets GIT_EXEC_PATH for every hook, and GIT_INDEX_FILE for the hooks of a commit.
    return "GIT_EXEC_PATH" in os.environ and os.environ.keys().isdisjoint(("GIT_INDEX_FILE", "PRE_COMMIT"))


def _resolve_push_scopes(repository: Repository, args: argparse.Namespace) -> list[Scope] | None:
    """Return the scopes of the push, or None if this run is not a pre-push hook."""
    from forereview.cli.push_input import read_push
    from forereview.git.push import build_push_scopes

    push = read_push(repository, args)
    if push is None:
        return None
    repository = repository.ignore_replacements()
    scopes = build_push_scopes(repository, push)
    if push.is_assumed and list_diff_entries(repository.git, repository.head_tree):
        # The run may not be a push after all, so the staged change is reviewed too.
        scopes = [scope for scope in scopes if scope.commits]
        scopes.append(Scope())
    return scopes


def _resolve_scope(repository: Repository, args: argparse.Namespace) -> Scope:
    paths = tuple(repository.get_relative_path(name, Path.cwd()) for name in args.files)
    if args.base is not None:
        return Scope("range", args.base, args.head or "HEAD", paths)
    if args.diff is not None:
        return Scope("diff", paths=paths, patch=_read_patch(args.diff))
    if args.working_tree:
        return Scope("working-tree", paths=paths)
    if args.all_files:
        return Scope("all-files", paths=paths)
    return _infer_scope(repository, paths)


def _infer_scope(repository: Repository, paths: tuple[str, ...]) -> Scope:
    """Return the scope of a run that has no scope option, from `paths` and the hook's variables."""
    base = os.environ.get("PRE_COMMIT_FROM_REF")
    head = os.environ.get("PRE_COMMIT_TO_REF")
    if base and head:
        return Scope("range", base, head)
    if not paths or "GIT_INDEX_FILE" in os.environ:
        return Scope()
    if not _are_all_staged(repository, paths):
        return Scope("files", paths=paths)
    if "PRE_COMMIT" in os.environ:
        # pre-commit never passes a deleted file, and may pass the others in several batches.
        return Scope()
    return Scope(paths=paths)


def _are_all_staged(repository: Repository, paths: tuple[str, ...]) -> bool:
    """Return whether each of `paths` is a staged file, or a directory that contains one."""
    staged_prefixes: set[str] = set()
    for path in list_staged_paths(repository.git, repository.head_tree):
        staged_prefixes.add(".")
        staged_prefixes.update(iter_path_prefixes(path))
    return staged_prefixes.issuperset(paths)


def _read_patch(name: str) -> bytes:
    """Return the diff in the file `name`, or on stdin if `name` is "-"."""
    try:
        if name == "-":
            patch = sys.stdin.buffer.read(MAX_READ_BYTES + 1)
        else:
            with open(name, "rb") as stream:
                patch = stream.read(MAX_READ_BYTES + 1)
    except OSError as error:
        raise UserError("usage", f"{name} cannot be read: {error.strerror}.") from None
    if len(patch) > MAX_READ_BYTES:
        raise UserError("usage", "The diff is over 64 MiB. Review it in parts.")
    if not decode_text(patch).strip():
        # A failed `git diff` in a pipeline also prints nothing, and must not pass as reviewed.
        raise UserError(
            "usage", "The input of --diff is empty. Check the command that made it, or use --base REF."
        )
    return patch
