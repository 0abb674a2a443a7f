"""The arguments and the output that `dismiss` and `accept` share."""

import argparse
import os
from pathlib import Path

from forereview.cli.terminal import print_message
from forereview.git.repository import find_repository
from forereview.state.decisions import record_decision
from forereview.state.records import STATE_FILE_PATH
from forereview.state.review_store import resolve_finding_id


def add_decision_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("ids", nargs="+", metavar="ID", help="a finding's ID, or a unique prefix of it")
    parser.add_argument("--reason", default="", help="the justification to store in the state file")


def run_decision_command(action: str, args: argparse.Namespace) -> int:
    """Record `action`, which is "dismiss" or "accept", for each finding in `args.ids`."""
    repository = find_repository(Path.cwd(), os.environ)
    # Two prefixes can resolve to the same finding.
    findings = list(dict.fromkeys(resolve_finding_id(repository, id_prefix) for id_prefix in args.ids))
    record_decision(repository, action, findings, args.reason)
    for finding in findings:
        location = f"{finding.path}:{finding.line}"
        print_message(f"{action.capitalize()}ed {finding.id} at {location}: {finding.title}")
    print_message(f"{STATE_FILE_PATH} is staged, so the decision goes into your next commit.")
    return 0
