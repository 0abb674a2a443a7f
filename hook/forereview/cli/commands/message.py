"""`forereview message`, which is also the prepare-commit-msg hook."""

import argparse
import os
from pathlib import Path

from forereview.cli.terminal import print_message, write_stdout
from forereview.core.errors import UserError
from forereview.core.scope import Scope
from forereview.engine.request import prepare_request
from forereview.git.repository import Repository, find_repository
from forereview.git_hooks.message_file import fill_empty_message


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--prefix", metavar="TEXT", help="a prefix for the subject, such as a ticket number")
    parser.add_argument(
        "--hook", nargs="+", metavar="ARG", help="git's arguments: fill that file if it is empty"
    )


def run_command(args: argparse.Namespace) -> int:
    repository = find_repository(Path.cwd(), os.environ)
    if args.hook:
        _run_hook(repository, args.hook, args.prefix)
        return 0
    message = _generate_message(repository, args.prefix)
    if not message:
        raise UserError("usage", "Nothing is staged. `git add` the change first.")
    write_stdout(message)
    return 0


def _run_hook(repository: Repository, hook_arguments: list[str], prefix: str | None) -> None:
    file = Path(hook_arguments[0])
    if len(hook_arguments) > 1:
        source = hook_arguments[1]
    else:
        source = os.environ.get("PRE_COMMIT_COMMIT_MSG_SOURCE", "")
    try:
        fill_empty_message(repository, file, source, lambda: _generate_message(repository, prefix))
    except (UserError, OSError) as error:
        # A failure to suggest a message must not abort the commit.
        print_message(f"forereview: no message was suggested: {error}")


def _generate_message(repository: Repository, prefix: str | None) -> str:
    # A commit that already has a message does not pay for this import.
    from forereview.engine.summary import generate_commit_message

    request = prepare_request(repository, Scope(), {"message_prefix": prefix}, "hook", os.environ)
    return generate_commit_message(request, request.settings.message_prefix)
