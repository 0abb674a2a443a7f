"""`forereview baseline`."""

import argparse
import os
from pathlib import Path

from forereview.cli.progress import show_progress
from forereview.cli.terminal import print_message
from forereview.core.scope import Scope
from forereview.core.text import format_count
from forereview.engine.baseline import record_baseline
from forereview.engine.request import prepare_request
from forereview.git.repository import find_repository


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "Records the files in the index as they are. --all-files then reviews only what changes."


def run_command(args: argparse.Namespace) -> int:
    repository = find_repository(Path.cwd(), os.environ)
    request = prepare_request(repository, Scope("all-files"), {}, "hook", os.environ)
    with show_progress() as report_progress:
        baseline = record_baseline(request._replace(report_progress=report_progress))
    for finding in baseline.findings:
        if finding.rule == "secrets":
            location = f"{finding.path}:{finding.line}"
            print_message(f"warning: {location}: {finding.title}. If it is real, revoke it.")
    print_message(
        f"Recorded {format_count(baseline.file_count, 'file')} in the baseline, "
        f"and accepted {format_count(len(baseline.findings), 'finding')} of the checks. "
        "The state file is staged: commit it."
    )
    return 0
