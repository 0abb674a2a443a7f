"""Detects the CI service, and describes the run from its environment variables."""

import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from forereview.ci.run_info import CiPipeline, CiRun, PullRequestInfo, parse_github_pull_request
from forereview.core.errors import UserError

_ACTIONS_VARIABLES = (
    "GITHUB_ACTIONS",
    "GITEA_ACTIONS",
    "FORGEJO_ACTIONS",
    "GITHUB_BASE_REF",
    "GITHUB_EVENT_PATH",
)


def detect_ci_run(environment: Mapping[str, str]) -> CiRun | None:
    """Return the run that `environment` describes, or None if it is not that of a known CI service."""
    if any(environment.get(name) for name in _ACTIONS_VARIABLES):
        try:
            return _read_actions_run(environment)
        except AttributeError, TypeError:
            raise UserError(
                "ci", "The event in GITHUB_EVENT_PATH is malformed. Fix the file or unset the variable."
            ) from None
    if environment.get("GITLAB_CI") or environment.get("CI_MERGE_REQUEST_IID"):
        return _read_gitlab_run(environment)
    if environment.get("TF_BUILD"):
        return _read_azure_run(environment)
    if environment.get("BITBUCKET_BUILD_NUMBER") or environment.get("BITBUCKET_PR_ID"):
        return _read_bitbucket_run(environment)
    return None


def _read_actions_run(environment: Mapping[str, str]) -> CiRun:
    """Return the run of GitHub Actions, Gitea Actions or Forgejo Actions."""
    server_url = environment.get("GITHUB_SERVER_URL", "https://github.com").rstrip("/")
    repository = environment.get("GITHUB_REPOSITORY", "")
    if environment.get("GITEA_ACTIONS") or environment.get("FORGEJO_ACTIONS"):
        host = "gitea"
        default_api_url = f"{server_url}/api/v1"
        run_id = environment.get("GITHUB_RUN_NUMBER")
    else:
        host = "github"
        default_api_url = "https://api.github.com"
        run_id = environment.get("GITHUB_RUN_ID")
    run_url = ""
    if run_id:
        run_url = f"{server_url}/{repository}/actions/runs/{run_id}"

    event = _read_event(environment.get("GITHUB_EVENT_PATH", ""))
    ref = environment.get("GITHUB_REF", "")
    number = _get_event_number(event) or _parse_pull_ref(ref)
    pull_request = _parse_event_commits(event, environment.get("GITHUB_SHA", ""))
    if not pull_request.base_branch:
        pull_request = pull_request._replace(base_branch=environment.get("GITHUB_BASE_REF", ""))
    default_branch = (event.get("repository") or {}).get("default_branch") or ""
    if not number and ref == f"refs/heads/{default_branch}":
        default_branch = ""
    return CiRun(
        host=host,
        api_url=(environment.get("GITHUB_API_URL") or default_api_url).rstrip("/"),
        repository=repository,
        pull_request_number=number,
        pull_request=pull_request,
        trigger_comment_id=str((event.get("comment") or {}).get("id") or ""),
        run_url=run_url,
        default_branch=default_branch,
        is_merge_queue=bool(event.get("merge_group")),
    )


def _read_event(path: str) -> dict[str, Any]:
    if not path:
        return {}
    try:
        return dict(json.loads(Path(path).read_bytes()))
    except OSError, ValueError, TypeError:
        raise UserError(
            "ci", f"GITHUB_EVENT_PATH names {path}, which holds no event. Fix the file or unset the variable."
        ) from None


def _get_event_number(event: Mapping[str, Any]) -> str:
    """Return the number of the pull request that `event` is about, or ""."""
    if merge_group := event.get("merge_group"):
        match = re.search(r"/pr-(\d+)-\w+$", merge_group.get("head_ref") or "")
        return match[1] if match else ""
    if number := (event.get("pull_request") or {}).get("number"):
        return str(number)
    issue = event.get("issue") or {}
    if issue.get("pull_request") or event.get("is_pull"):
        return str(issue.get("number") or "")
    return str(event.get("number") or "")


def _parse_pull_ref(ref: str) -> str:
    """Return NUMBER if `ref` is `refs/pull/NUMBER/...`, else ""."""
    if not ref.startswith("refs/pull/"):
        return ""
    return ref.split("/")[2]


def _parse_event_commits(event: Mapping[str, Any], workflow_commit: str) -> PullRequestInfo:
    """Return the base and head that `event` names. `workflow_commit` is the value of GITHUB_SHA."""
    if merge_group := event.get("merge_group"):
        return PullRequestInfo(
            base_commit=merge_group.get("base_sha") or "",
            base_branch=str(merge_group.get("base_ref") or "").removeprefix("refs/heads/"),
            head_commit=merge_group.get("head_sha") or workflow_commit,
        )
    if event.get("pull_request"):
        return parse_github_pull_request(event["pull_request"])
    previous_commit = event.get("before") or ""
    # For a comment on a pull request, `workflow_commit` is on the default branch.
    if _get_event_number(event):
        return PullRequestInfo(base_commit=previous_commit)
    return PullRequestInfo(base_commit=previous_commit, head_commit=workflow_commit)


def _read_gitlab_run(environment: Mapping[str, str]) -> CiRun:
    def get_value(suffix: str) -> str:
        return environment.get(f"CI_{suffix}", "")

    number = get_value("MERGE_REQUEST_IID")
    project_id = get_value("MERGE_REQUEST_PROJECT_ID") or get_value("PROJECT_ID")
    base_branch = get_value("MERGE_REQUEST_TARGET_BRANCH_NAME")
    base_commit = get_value("COMMIT_BEFORE_SHA")
    if number:
        base_commit = get_value("MERGE_REQUEST_TARGET_BRANCH_SHA")
    if not base_commit and not base_branch:
        base_commit = get_value("MERGE_REQUEST_DIFF_BASE_SHA")
    default_branch = get_value("DEFAULT_BRANCH")
    if default_branch == get_value("COMMIT_BRANCH"):
        default_branch = ""
    return CiRun(
        host="gitlab",
        api_url=get_value("API_V4_URL"),
        repository=project_id,
        pull_request_number=number,
        pull_request=PullRequestInfo(
            base_commit=base_commit,
            base_branch=base_branch,
            head_commit=get_value("MERGE_REQUEST_SOURCE_BRANCH_SHA") or get_value("COMMIT_SHA"),
            is_fork=get_value("MERGE_REQUEST_SOURCE_PROJECT_ID") not in ("", project_id),
            is_draft=get_value("MERGE_REQUEST_DRAFT") == "true",
        ),
        run_url=get_value("JOB_URL"),
        pipeline=CiPipeline(
            id=get_value("PIPELINE_ID"), project_id=get_value("PROJECT_ID"), commit=get_value("COMMIT_SHA")
        ),
        default_branch=default_branch,
    )


def _read_azure_run(environment: Mapping[str, str]) -> CiRun:
    def get_value(name: str) -> str:
        return environment.get(name, "")

    project = get_value("SYSTEM_TEAMPROJECTID") or get_value("SYSTEM_TEAMPROJECT").replace(" ", "%20")
    api_url = get_value("SYSTEM_COLLECTIONURI").rstrip("/")
    # Azure Pipelines also builds repositories on other hosts, where its token is not valid.
    repository = ""
    if environment.get("BUILD_REPOSITORY_PROVIDER", "TfsGit") == "TfsGit":
        repository = get_value("BUILD_REPOSITORY_ID")
    return CiRun(
        host="azure",
        api_url=api_url,
        repository=repository,
        pull_request_number=get_value("SYSTEM_PULLREQUEST_PULLREQUESTID"),
        pull_request=PullRequestInfo(
            base_branch=get_value("SYSTEM_PULLREQUEST_TARGETBRANCH").removeprefix("refs/heads/"),
            head_commit=get_value("SYSTEM_PULLREQUEST_SOURCECOMMITID") or get_value("BUILD_SOURCEVERSION"),
            is_fork=get_value("SYSTEM_PULLREQUEST_ISFORK").lower() == "true",
        ),
        run_url=f"{api_url}/{project}/_build/results?buildId={get_value('BUILD_BUILDID')}",
    )


def _read_bitbucket_run(environment: Mapping[str, str]) -> CiRun:
    def get_value(suffix: str) -> str:
        return environment.get(f"BITBUCKET_{suffix}", "")

    repository = get_value("REPO_FULL_NAME")
    return CiRun(
        host="bitbucket",
        api_url=get_value("API_URL") or "https://api.bitbucket.org/2.0",
        repository=repository,
        pull_request_number=get_value("PR_ID"),
        # BITBUCKET_PR_DESTINATION_COMMIT is abbreviated to 12 digits, and git fetches only by a full ID.
        pull_request=PullRequestInfo(
            base_branch=get_value("PR_DESTINATION_BRANCH"), head_commit=get_value("COMMIT")
        ),
        run_url=f"https://bitbucket.org/{repository}/pipelines/results/{get_value('BUILD_NUMBER')}",
        pipeline=CiPipeline(branch=get_value("BRANCH")),
    )
