"""`forereview history`."""

import argparse
import os
import re
import time
from pathlib import Path

from forereview.cli.terminal import print_message, write_stdout
from forereview.core.errors import UserError
from forereview.engine.commit_links import link_commits
from forereview.git.repository import Repository, find_repository
from forereview.reports.history.json_report import serialize_history
from forereview.reports.history.terminal import render_history_digest, render_history_table
from forereview.reports.json_report import format_json
from forereview_cache.ledger.queries import HistoryPeriod, ReviewHistory
from forereview_cache.ledger.rows import get_local_day
from forereview_cache.ledger.writer import LedgerError, open_ledger

_DAYS_PER_UNIT = {"d": 1, "w": 7, "m": 30, "y": 365}
_DURATION = re.compile(r"(?P<count>\d{1,5}) ?(?:(?P<unit>[dwmy])(?:ay|eek|onth|ear)?s?)?")
# SQLite rejects a LIMIT that does not fit its integers.
_MAX_LIMIT = 2**31


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--since",
        default="30d",
        metavar="WHEN",
        help="such as 7d, 4w, 6m, 1y, 2027-01-31 or all (default: 30d)",
    )
    parser.add_argument(
        "--limit", type=int, default=20, metavar="N", help="how many reviews or people to list (default: 20)"
    )
    parser.add_argument("--all-repositories", action="store_true", help="the default outside a repository")
    parser.add_argument("--digest", action="store_true", help="show totals for each author and agent")
    parser.add_argument("--format", type=str.lower, choices=("text", "json"), default="text")
    parser.add_argument("--html", metavar="FILE", help="write one page of charts; - prints it")


def run_command(args: argparse.Namespace) -> int:
    repository = _find_current_repository()
    repository_id = ""
    if repository and not args.all_repositories:
        repository_id = repository.repository_id
    today = get_local_day(time.time())
    period = HistoryPeriod(_parse_first_day(args.since, today), today, repository_id)
    try:
        with open_ledger() as ledger:
            if repository:
                link_commits(ledger, repository)
            _output_history(ReviewHistory(ledger, period), args)
    except LedgerError as error:
        raise UserError("ledger", f"The ledger cannot be read: {error}. It is unchanged.") from None
    return 0


def _output_history(history: ReviewHistory, args: argparse.Namespace) -> None:
    limit = min(max(args.limit, 0), _MAX_LIMIT)
    if args.html:
        _output_page(history, args.html)
    elif args.format == "json":
        write_stdout(format_json(serialize_history(history, limit, args.digest)))
    elif args.digest:
        write_stdout(render_history_digest(history, limit))
    else:
        write_stdout(render_history_table(history, limit))


def _output_page(history: ReviewHistory, path: str) -> None:
    from forereview.cli.output import write_report_file
    from forereview.reports.history.page import render_history_page

    page = render_history_page(history)
    if path == "-":
        write_stdout(page)
    else:
        write_report_file(page, path)
        print_message(f"Wrote {path}")


def _find_current_repository() -> Repository | None:
    try:
        return find_repository(Path.cwd(), os.environ)
    except UserError:
        return None


def _parse_first_day(since: str, today: int) -> int:
    """Return the first day of the period that `since` names, counted from the epoch as `today` is."""
    if since.lower() == "all":
        return 0
    if match := _DURATION.fullmatch(since.lower()):
        day_count = max(int(match["count"]) * _DAYS_PER_UNIT[match["unit"] or "d"], 1)
        return max(today + 1 - day_count, 0)
    try:
        return max(get_local_day(time.mktime(time.strptime(since, "%Y-%m-%d"))), 0)
    except ValueError, OverflowError, OSError:
        raise UserError(
            "usage", f"--since cannot be `{since}`. Write 7d, 4w, 6m, 1y, a date, or all."
        ) from None
