"""`forereview accept`."""

import argparse

from forereview.cli.decisions import add_decision_arguments, run_decision_command


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_decision_arguments(parser)


def run_command(args: argparse.Namespace) -> int:
    return run_decision_command("accept", args)
