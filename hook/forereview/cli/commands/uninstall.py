"""`forereview uninstall`."""

import argparse
import os
from pathlib import Path

from forereview.cli.terminal import print_message
from forereview.git.repository import find_repository
from forereview.git_hooks.installation import Installation
from forereview.git_hooks.installer import uninstall_hooks


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "Keeps the settings, the state file, the cache and the stored key."


def run_command(args: argparse.Namespace) -> int:
    installation = Installation(find_repository(Path.cwd(), os.environ))
    uninstall_hooks(installation)
    print_message("\n".join(installation.messages) or "No hook is installed.")
    return 0
