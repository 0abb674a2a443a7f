"""`forereview restore`."""

import argparse
import os
from pathlib import Path

from forereview.cli.terminal import print_message
from forereview.git.repository import find_repository
from forereview.state.decisions import cancel_records
from forereview.state.record_lookup import resolve_record_id


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("id", metavar="ID", help="the ID of a finding or of a record")


def run_command(args: argparse.Namespace) -> int:
    repository = find_repository(Path.cwd(), os.environ)
    match = resolve_record_id(repository, args.id)
    cancel_records(repository, match.records)
    print_message(f"Restored {match.id} in {match.records[0].path}. The state file is staged.")
    return 0
