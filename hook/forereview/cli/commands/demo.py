"""`forereview demo`."""

import argparse
import os
import sys

from forereview.cli.progress import run_review_with_progress
from forereview.cli.terminal import detect_style, print_message, write_stdout
from forereview.engine.demo import create_demo
from forereview.reports.terminal import render_review_text


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--offline", action="store_true", help="run only the checks, even if there is a key")


def run_command(args: argparse.Namespace) -> int:
    demo = create_demo(args.offline, os.environ)
    print_message(f"Reviewing the change staged in {demo.directory}\n")
    review = run_review_with_progress(demo.request)
    write_stdout(render_review_text(review, detect_style(sys.stdout)))
    if demo.provider_error:
        print_message(
            f"\nOnly the checks ran. A model would also review the logic, but {demo.provider_error}."
        )
    print_message(
        "\nChange to that directory to try the commands above. In your own repository, run `forereview init`."
    )
    return 0
