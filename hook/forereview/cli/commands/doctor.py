"""`forereview doctor`."""

import argparse
import os
from collections.abc import Callable
from pathlib import Path

from forereview.cli.exit_codes import EXIT_SETUP_PROBLEM
from forereview.cli.terminal import print_message
from forereview.core.errors import UserError
from forereview.engine.setup_checks import check_cache, check_model, check_settings, check_state_file
from forereview.git.repository import find_repository
from forereview.git_hooks.diagnosis import diagnose_hook
from forereview.git_hooks.events import PRE_COMMIT, PRE_PUSH
from forereview.git_hooks.installation import Installation
from forereview.secret_scan.masking import mask_secrets


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "Exits with 1 if it finds a problem."


def run_command(args: argparse.Namespace) -> int:
    repository = find_repository(Path.cwd(), os.environ)
    installation = Installation(repository)
    commit_hook = diagnose_hook(installation, PRE_COMMIT)
    push_hook = diagnose_hook(installation, PRE_PUSH)
    _print_row(commit_hook.status, "hook", mask_secrets(commit_hook.message))
    _print_row(push_hook.status, "push", mask_secrets(push_hook.message))
    statuses = [
        commit_hook.status,
        push_hook.status,
        _run_check("settings", lambda: check_settings(repository, os.environ)),
        _run_check("model", lambda: check_model(repository, os.environ, commit_hook.is_offline)),
        _run_check("state", lambda: check_state_file(repository)),
        _run_check("cache", check_cache),
    ]
    if "PROBLEM" in statuses:
        return EXIT_SETUP_PROBLEM
    return 0


def _run_check(name: str, check: Callable[[], str]) -> str:
    """Print the result of `check` in the row `name`, and return its status."""
    try:
        description = check()
    except UserError as error:
        _print_row("PROBLEM", name, mask_secrets(str(error)))
        return "PROBLEM"
    _print_row("ok", name, description)
    return "ok"


def _print_row(status: str, name: str, message: str) -> None:
    print_message(f"{status:<8} {name:<9} {message}")
