"""The host-independent description of a CI run and of its pull request."""

from typing import Any, NamedTuple


class PullRequestInfo(NamedTuple):
    """A pull request. A field that the source of the information does not provide has its default."""

    base_commit: str = ""
    """The tip of the target branch."""
    base_branch: str = ""
    head_commit: str = ""
    is_fork: bool = False
    is_draft: bool = False
    is_bot: bool = False
    author: str = ""


class CiPipeline(NamedTuple):
    """Identifies the pipeline that a status belongs to, on hosts where the commit is not sufficient."""

    id: str = ""
    project_id: str = ""
    commit: str = ""
    branch: str = ""


class CiRun(NamedTuple):
    host: str
    """A key of `hosts.registry.TOKEN_VARIABLES`, or empty if no CI service was detected."""
    api_url: str
    repository: str
    """The repository's name or ID in the host's API."""
    pull_request_number: str = ""
    """Empty if the run has no pull request."""
    pull_request: PullRequestInfo = PullRequestInfo()
    """In a run without a pull request, `base_commit` is the commit before the push."""
    trigger_comment_id: str = ""
    """The ID of the comment that started the run."""
    run_url: str = ""
    """The run's web page."""
    pipeline: CiPipeline = CiPipeline()
    default_branch: str = ""
    """Empty for a push to the default branch."""
    is_merge_queue: bool = False
    """Whether `pull_request` has the base and head of the pull request's entry in a merge queue."""


def parse_github_pull_request(data: Any) -> PullRequestInfo:
    """Convert `data`, a pull request in an event or an API response of GitHub or Gitea."""
    base = data.get("base") or {}
    head = data.get("head") or {}
    user = data.get("user") or {}
    base_repository = base.get("repo") or {}
    # A deleted fork has no repository.
    head_repository = head.get("repo") or {}
    if base_repository.get("full_name"):
        is_fork = base_repository["full_name"] != head_repository.get("full_name")
    else:
        is_fork = bool(head_repository.get("fork"))
    login = str(user.get("login") or "")
    return PullRequestInfo(
        base_commit=str(base.get("sha") or ""),
        base_branch=str(base.get("ref") or ""),
        head_commit=str(head.get("sha") or ""),
        is_fork=is_fork,
        is_draft=bool(data.get("draft")),
        is_bot=user.get("type") == "Bot" or is_bot_login(login),
        author=login,
    )


def is_bot_login(login: str) -> bool:
    """Return whether `login` follows a naming convention for bots."""
    name = login.lower()
    return (
        name.endswith(("[bot]", "-bot", "_bot"))
        or "_bot_" in name
        or name.startswith(("renovate", "dependabot"))
    )
