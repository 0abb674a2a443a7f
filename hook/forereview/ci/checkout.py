"""Checks that `forereview review` in a pull request's CI run reads the pull request's code."""

from collections.abc import Mapping

from forereview.ci.environment import detect_ci_run
from forereview.core.errors import UserError
from forereview.engine.request import ReviewRequest
from forereview.git.commits import is_ancestor
from forereview.git.fetch import find_pull_request_head
from forereview.git.status import has_uncommitted_changes


def require_pull_request_checkout(request: ReviewRequest, environment: Mapping[str, str]) -> None:
    """Raise `UserError` if `request` would review a commit that lacks the pull request's change.

    Under `pull_request_target` or `issue_comment`, the default checkout is a branch of the base repository.
    """
    ci_run = detect_ci_run(environment)
    if not request.pull_request_origin or ci_run is None or _has_uncommitted_input(request):
        return
    commit = request.repository.resolve_commit(request.scope.head)
    if _lacks_head(request, commit, ci_run.pull_request.head_commit):
        raise UserError(
            "usage",
            f"Commit {commit[:12]} does not contain the pull request's head, so its review would not cover "
            "the change. Run `forereview ci`, which fetches the head, or check out the head first.",
        )


def _lacks_head(request: ReviewRequest, commit: str, head_commit: str) -> bool:
    """Return whether `commit` is known not to contain `head_commit`, which is empty if it is unknown."""
    repository = request.repository
    if not head_commit:
        # A comment event does not name the head, so only a commit of the base branch is known to be wrong.
        return is_ancestor(repository.git, commit, request.trusted_commit)
    if find_pull_request_head(repository, commit, head_commit):
        return False
    return not is_ancestor(repository.git, head_commit, commit)


def _has_uncommitted_input(request: ReviewRequest) -> bool:
    """Return whether `request` reads a patch or local edits, such as the result of `git merge --squash`."""
    if request.scope.kind == "diff":
        return True
    if request.scope.kind == "range":
        return False
    repository = request.repository
    include_worktree = request.scope.kind == "working-tree"
    return has_uncommitted_changes(repository.git, repository.head_tree, include_worktree=include_worktree)
