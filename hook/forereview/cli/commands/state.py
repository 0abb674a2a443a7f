"""`forereview state list`, `prune` and `import`."""

import argparse
import os
from pathlib import Path

from forereview.ci.payload_codec import decode_payload
from forereview.cli.terminal import print_message, write_stdout
from forereview.core.errors import UserError
from forereview.core.text import format_count
from forereview.engine.lapsed_records import find_lapsed_record_ids
from forereview.engine.state_maintenance import import_records, prune_records
from forereview.git.repository import Repository, find_repository
from forereview.reports.json_report import SCHEMA_VERSION, format_json
from forereview.state.records import StateRecord, convert_record_to_json
from forereview.state.state_file import read_state


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "action", choices=("list", "prune", "import"), help="prune removes lapsed and cancelled records"
    )
    parser.add_argument(
        "payload", nargs="?", default="", metavar="TEXT", help="for import: from a pull request's summary"
    )
    parser.add_argument("--format", type=str.lower, choices=("text", "json"), default="text", help="for list")


def run_command(args: argparse.Namespace) -> int:
    repository = find_repository(Path.cwd(), os.environ)
    if args.action == "list":
        _run_list(repository, args.format)
    elif args.action == "prune":
        _run_prune(repository)
    else:
        _run_import(repository, args.payload)
    return 0


def _run_list(repository: Repository, output_format: str) -> None:
    records = sorted(read_state(repository).records, key=lambda record: (record.path, record.time))
    lapsed_ids = find_lapsed_record_ids(repository, records)
    if output_format == "json":
        items = [{**convert_record_to_json(record), "lapsed": record.id in lapsed_ids} for record in records]
        write_stdout(format_json({"schema_version": SCHEMA_VERSION, "records": items}))
        return
    lines = []
    baseline_paths = set()
    for record in records:
        if record.action == "baseline":
            baseline_paths.add(record.path)
        else:
            lines.append(_format_record(record, has_lapsed=record.id in lapsed_ids))
    if baseline_paths:
        lines.append(f"The baseline covers {format_count(len(baseline_paths), 'file')}.")
    print_message("\n".join(lines) or "There are no records.")


def _run_prune(repository: Repository) -> None:
    if removed_count := prune_records(repository):
        print_message(f"Removed {format_count(removed_count, 'record')}. The state file is staged.")
    else:
        print_message("Nothing to prune.")


def _run_import(repository: Repository, payload: str) -> None:
    record_lines = decode_payload(payload.strip())
    if not isinstance(record_lines, list):
        raise UserError("usage", "TEXT is truncated or corrupt. Copy the whole command from the summary.")
    records = import_records(repository, [str(line) for line in record_lines])
    lines = [_format_record(record, has_lapsed=False) for record in records]
    lines.append(f"Imported {format_count(len(records), 'record')}. The state file is staged.")
    print_message("\n".join(lines))


def _format_record(record: StateRecord, has_lapsed: bool) -> str:
    """Return exactly two lines: line breaks in the fields of `record` become spaces."""
    status = f"{record.action}ed"
    if has_lapsed:
        status += " (lapsed)"
    location = record.path
    if record.anchor.definition:
        location += f" ({record.anchor.definition})"
    heading = f"{record.finding_id or record.id}  {status}  {location}  {record.title}"
    details = f"    {record.author}, {record.time[:10]}"
    if record.reason:
        details += f": {record.reason}"
    return " ".join(heading.splitlines()) + "\n" + " ".join(details.splitlines())
