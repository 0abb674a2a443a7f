"""`forereview init`."""

import argparse
import os
from pathlib import Path

from forereview.cli.terminal import print_message
from forereview.git.repository import find_repository
from forereview.git_hooks import installer
from forereview.git_hooks.events import PREPARE_COMMIT_MSG
from forereview.git_hooks.installation import Installation


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--offline", action="store_true", help="install hooks that run only the checks")
    parser.add_argument(
        "--message", action="store_true", help="install only the hook that suggests a message"
    )
    # The hook scripts pass this after a hook manager has regenerated its files.
    parser.add_argument("--repair", action="store_true", help=argparse.SUPPRESS)
    parser.epilog = "Works with plain git hooks, config hooks, pre-commit, prek, husky and lefthook."


def run_command(args: argparse.Namespace) -> int:
    installation = Installation(find_repository(Path.cwd(), os.environ))
    if args.repair:
        installer.repair_hooks(installation)
        return 0
    if args.message:
        installer.install_hooks(installation, [PREPARE_COMMIT_MSG])
    else:
        installer.install_review_hooks(installation, args.offline)
    print_message("\n".join(installation.messages) or "The hooks are already installed.")
    if not args.offline and not args.message:
        print_message(
            "Reviews in this clone may now send changed code to the model. See `forereview doctor`."
        )
    return 0
