"""Resolves the base and the head of a CI review, and fetches what a shallow clone lacks."""

from contextlib import suppress
from typing import NamedTuple

from forereview.ci.hosts.registry import get_pull_request_ref
from forereview.ci.run_info import CiRun
from forereview.core.errors import UserError
from forereview.core.scope import Scope
from forereview.git.fetch import (
    deepen_to_merge_base,
    fetch_base_commit,
    fetch_head_commit,
    find_pull_request_head,
)
from forereview.git.repository import Repository


class ScopeOptions(NamedTuple):
    """The values of `--base`, `--head` and `--all-files`."""

    base: str | None
    head: str | None
    all_files: bool


def resolve_ci_scope(repository: Repository, ci_run: CiRun, options: ScopeOptions) -> Scope:
    """Return the scope to review in `ci_run`. Raise `UserError` if it would omit the pull request's head."""
    if options.all_files:
        _require_pull_request_head(repository, ci_run, "HEAD", "The checkout", "--all-files")
        return Scope("all-files")
    head = _resolve_head(repository, ci_run, options.head)
    _require_pull_request_head(repository, ci_run, head, "--head", "--head")
    if options.base:
        base = _resolve_base_option(repository, options.base)
    else:
        base = _fetch_default_base(repository, ci_run)
    deepen_to_merge_base(repository, base, head)
    return Scope("range", base, head)


def _require_pull_request_head(
    repository: Repository, ci_run: CiRun, revision: str, revision_name: str, option_name: str
) -> None:
    """Raise `UserError` unless `revision` is the pull request's head or a merge of it.

    For a `pull_request_target` or comment event the checkout is the target branch, whose verdict must not
    be reported as the change's.
    """
    expected_head = ci_run.pull_request.head_commit
    if not ci_run.pull_request_number or not expected_head:
        return
    if not find_pull_request_head(repository, revision, expected_head):
        raise UserError(
            "usage",
            f"{revision_name} is not the pull request's head, {expected_head[:12]}. "
            f"Use that, or drop {option_name}.",
        )


def _resolve_head(repository: Repository, ci_run: CiRun, head_option: str | None) -> str:
    head_commit = ci_run.pull_request.head_commit
    if head_option or not head_commit:
        return repository.resolve_commit(head_option or "HEAD")
    return fetch_head_commit(repository, head_commit, get_pull_request_ref(ci_run))


def _resolve_base_option(repository: Repository, revision: str) -> str:
    if repository.has_revision(revision):
        return repository.resolve_commit(revision)
    commit_or_branch = revision.removeprefix("origin/")
    return fetch_base_commit(repository, commit_or_branch, commit_or_branch)


def _fetch_default_base(repository: Repository, ci_run: CiRun) -> str:
    """Return the target of the pull request, or the commit before the push."""
    base_commit = ci_run.pull_request.base_commit
    base_branch = ci_run.pull_request.base_branch
    # For the first push of a branch, the previous commit is all zeros.
    if not base_commit.strip("0"):
        base_commit = ""
    is_push = not ci_run.pull_request_number and not base_branch
    if is_push and ci_run.default_branch:
        # A first push has no previous commit, and after a force push it may no longer exist.
        with suppress(UserError):
            return fetch_base_commit(repository, base_commit, "")
        return fetch_base_commit(repository, "", ci_run.default_branch)
    if not base_commit and not base_branch:
        raise UserError(
            "usage", "This run has no target branch, and no commit before a push. Pass --base REF."
        )
    return fetch_base_commit(repository, base_commit, base_branch)
