"""`forereview cache info` and `cache clear`."""

import argparse
from contextlib import closing

from forereview.cli.terminal import print_message
from forereview.core.errors import UserError
from forereview.core.text import format_count
from forereview_cache.spending import SpendingTracker, get_daily_counter_name
from forereview_cache.store import get_cache_directory, open_result_cache


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("action", choices=("info", "clear"))


def run_command(args: argparse.Namespace) -> int:
    with closing(open_result_cache()) as store:
        if args.action == "clear":
            report = f"Removed {format_count(store.clear(), 'item')}."
        else:
            report = _format_cache_info(store.count_entries(), store.get_size())
        if store.error_message:
            raise UserError(
                "cache", f"{store.directory} cannot be used: {store.error_message}. Set FOREREVIEW_CACHE_DIR."
            )
    print_message(report)
    return 0


def _format_cache_info(entry_count: int, byte_count: int) -> str:
    with closing(SpendingTracker()) as tracker:
        command_cost = tracker.get_spent(get_daily_counter_name("hook"))
        editor_cost = tracker.get_spent(get_daily_counter_name("editor"))
    return (
        f"{get_cache_directory()}: {format_count(entry_count, 'item')}, {byte_count / 2**20:.1f} MiB\n"
        f"Spent today: ${command_cost:.2f} by commits and commands, ${editor_cost:.2f} by the editor"
    )
