"""`forereview fix`."""

import argparse
import os
import sys
from pathlib import Path

from forereview.cli.terminal import detect_style, print_message, write_stdout
from forereview.core.errors import UserError
from forereview.engine.fixes import apply_fix, plan_fix
from forereview.git.repository import find_repository
from forereview.reports.terminal_finding import format_fix_lines
from forereview.state.review_store import resolve_finding_id


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("id", metavar="ID", help="a finding's ID, or a unique prefix of it")
    parser.add_argument("--yes", "-y", action="store_true", help="do not prompt; required without a terminal")
    parser.add_argument("--dry-run", action="store_true", help="only show the edit")


def run_command(args: argparse.Namespace) -> int:
    repository = find_repository(Path.cwd(), os.environ)
    finding = resolve_finding_id(repository, args.id)
    fix = plan_fix(repository, finding)
    print_message(f"{finding.path}:{fix.line}: {finding.title}")
    write_stdout("\n".join(format_fix_lines(finding, detect_style(sys.stdout))) + "\n")
    if args.dry_run or not (args.yes or _confirm_fix()):
        print_message("Nothing was changed.")
        return 0
    apply_fix(repository, fix)
    if fix.fixed_staged_data is None:
        print_message("Fixed in the working tree; that code is not staged.")
    else:
        print_message("Fixed and staged.")
    return 0


def _confirm_fix() -> bool:
    if sys.stdin is None or not sys.stdin.isatty():
        raise UserError(
            "usage", "Standard input is not a terminal, so nothing was edited. Pass --yes to apply the fix."
        )
    write_stdout("Apply this? [y/N] ")
    return sys.stdin.readline().strip().lower() in ("y", "yes")
