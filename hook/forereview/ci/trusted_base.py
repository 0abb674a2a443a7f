"""Resolves the commit that supplies the settings, rules and guidance of a pull request's review."""

from collections.abc import Mapping

from forereview.ci.environment import detect_ci_run
from forereview.ci.run_info import CiRun
from forereview.engine.request import PullRequestBase
from forereview.git.fetch import fetch_base_commit
from forereview.git.repository import Repository


def detect_pull_request_base(
    repository: Repository, environment: Mapping[str, str]
) -> PullRequestBase | None:
    """Return the base of the pull request that `environment` describes, or None if it describes none."""
    ci_run = detect_ci_run(environment)
    if ci_run is None:
        return None
    return resolve_pull_request_base(repository, ci_run)


def resolve_pull_request_base(repository: Repository, ci_run: CiRun) -> PullRequestBase | None:
    """Fetch and return the base of the pull request of `ci_run`, or None if it has no pull request.

    Raise `UserError` if the base commit cannot be fetched.
    """
    pull_request = ci_run.pull_request
    if pull_request.base_branch or (ci_run.pull_request_number and pull_request.base_commit):
        commit = fetch_base_commit(repository, pull_request.base_commit, pull_request.base_branch)
        return PullRequestBase(commit, pull_request.is_fork)
    # A comment event names neither the target branch nor the source repository, so assume a fork.
    if ci_run.pull_request_number and ci_run.default_branch:
        return PullRequestBase(fetch_base_commit(repository, "", ci_run.default_branch), is_fork=True)
    return None
