"""The options that `review` and `ci` share, and the request that they describe."""

import argparse
import os
import re
from collections.abc import Mapping
from typing import TYPE_CHECKING, NamedTuple

from forereview.ci.trusted_request import prepare_trusted_request
from forereview.core.errors import UserError
from forereview.core.scope import Scope
from forereview.engine.request import ReviewRequest
from forereview.git.repository import Repository
from forereview.reports.formats import REPORT_FORMATS

if TYPE_CHECKING:
    from forereview.ci.run_info import CiRun

# Each of these options overrides the setting of the same name.
_SETTING_OPTIONS = (
    "offline",
    "only",
    "fail_on",
    "on_incomplete",
    "deadline",
    "max_cost",
    "depth",
    "score_above",
)


class ReportFile(NamedTuple):
    """One value of `--report`."""

    format: str
    path: str


def add_review_options(parser: argparse.ArgumentParser) -> None:
    add_option = parser.add_argument
    add_option(
        "--offline", action="store_const", const=True, help="run only the checks; nothing leaves the machine"
    )
    add_option("--only", metavar="NAME,...", help="run only these checks or reviewers")
    add_option("--format", type=str.lower, choices=REPORT_FORMATS, default="text")
    add_option("--output", metavar="FILE", type=_parse_output_path, help="write the report to FILE")
    add_option(
        "--report",
        metavar="FORMAT=FILE",
        type=_parse_report_file,
        action="append",
        default=[],
        help="write an additional report; may be repeated",
    )
    add_option("--fail-on", metavar="SEVERITY", help="low, medium, high (default), critical or never")
    add_option("--score-above", metavar="RISK", help="block if the risk score, from 0 to 10, is above RISK")
    add_option("--on-incomplete", metavar="warn|fail", help="default: warn, but fail when CI is set")
    add_option("--deadline", metavar="SECONDS", help="the timeout for the model's review")
    add_option("--max-cost", metavar="USD", help="the maximum cost of this run")
    add_option("--depth", metavar="fast|deep", help="deep lets the model read more of the repository")
    add_option("--shard", metavar="I/N", help="split the files into N shards, and review shard I")
    add_option("--health", action="store_true", help="also show the change's health indicators")
    add_option("--scorecard", action="store_true", help="also show the scores")
    add_option("--no-cache", action="store_true", help="ignore cached reviews and model responses")


def build_review_request(
    repository: Repository,
    scope: Scope,
    args: argparse.Namespace,
    extra_settings: Mapping[str, object] | None = None,
    ci_run: CiRun | None = None,
) -> ReviewRequest:
    """Return the request to review `scope`, with the settings that `args` and `extra_settings` override."""
    overrides = {name: getattr(args, name) for name in _SETTING_OPTIONS}
    overrides.update(extra_settings or {})
    if args.shard is not None:
        scope = scope._replace(shard=_parse_shard(args.shard))
    request = prepare_trusted_request(repository, scope, overrides, os.environ, ci_run)
    return request._replace(settings=request.settings._replace(use_cache=not args.no_cache))


def _parse_output_path(value: str) -> str:
    """Return `value`, or "" if it names stdout."""
    if value == "-":
        return ""
    return value


def _parse_report_file(value: str) -> ReportFile:
    report_format, _, path = value.partition("=")
    if report_format.lower() not in REPORT_FORMATS or not path:
        raise argparse.ArgumentTypeError(f"write FORMAT=FILE, with one of {', '.join(REPORT_FORMATS)}")
    return ReportFile(report_format.lower(), path)


def _parse_shard(value: str) -> tuple[int, int]:
    """Return the shard's number, from 1, and the shard count."""
    match = re.fullmatch(r"(\d{1,4})/(\d{1,4})", value)
    if not match or not 1 <= int(match[1]) <= int(match[2]):
        raise UserError("usage", f"--shard cannot be `{value}`. Write I/N, with I from 1 to N, as in 1/4.")
    return int(match[1]), int(match[2])
