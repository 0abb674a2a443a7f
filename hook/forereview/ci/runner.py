"""The entry point of a CI run."""

from collections.abc import Mapping
from contextlib import closing

from forereview.ci.hosts.registry import TOKEN_VARIABLES, create_adapter
from forereview.ci.pull_request_client import PullRequestClient
from forereview.ci.pull_request_review import review_pull_request
from forereview.ci.review_steps import CiConfig, CiResult, build_ci_request, get_skip_reason, run_ci_review
from forereview.ci.run_info import CiRun

_IGNORED_COMMENT_MESSAGE = (
    "A comment started this run, but it has no token or no pull request, or may not post."
)


def run_ci(ci_run: CiRun, config: CiConfig, environment: Mapping[str, str]) -> CiResult:
    """Review the change of `ci_run`, and publish the result if `environment` has a token for its host."""
    should_post = bool(ci_run.pull_request_number) and config.can_post
    if should_post and ci_run.api_url and (adapter := create_adapter(ci_run, environment)):
        with closing(PullRequestClient(adapter, config.shard)) as client:
            result = review_pull_request(ci_run, config, client)
        return result._replace(messages=(*client.collect_warnings(), *result.messages))
    if ci_run.trigger_comment_id:
        return CiResult(messages=(_IGNORED_COMMENT_MESSAGE,))

    messages: tuple[str, ...] = ()
    if should_post:
        messages = (f"Nothing was posted: {TOKEN_VARIABLES[ci_run.host][0]} is not set.",)
    request = build_ci_request(ci_run, config)
    if skip_reason := get_skip_reason(ci_run, request.settings):
        return CiResult(skip_reason=skip_reason, messages=messages)
    return CiResult(request, run_ci_review(request, config), messages=messages)
