"""The steps of every CI review, with or without access to the host: build the request, skip, or run."""

from collections.abc import Callable
from typing import NamedTuple

from forereview.ci.commit_range import ScopeOptions, resolve_ci_scope
from forereview.ci.run_info import CiRun
from forereview.core.review import Review
from forereview.core.scope import Scope
from forereview.engine.request import ReviewRequest
from forereview.git.repository import Repository
from forereview.settings.credentials import find_key, get_environment_key
from forereview.settings.presets import PRESETS
from forereview.settings.schema import Settings

_MISSING_KEY_NOTE = "There is no key for the model, and `skip-if-key-missing` is set: only the checks ran."


class CiConfig(NamedTuple):
    """What the command passes to a CI run."""

    repository: Repository
    scope_options: ScopeOptions
    shard: str
    """`I/N`, or empty."""
    can_post: bool
    build_request: Callable[[Scope, CiRun], ReviewRequest]
    """Applies the command's options to the trusted settings."""
    run_review: Callable[[ReviewRequest], Review]


class CiResult(NamedTuple):
    request: ReviewRequest | None = None
    review: Review | None = None
    skip_reason: str = ""
    """Why there is no review, if the settings skip the pull request."""
    messages: tuple[str, ...] = ()
    """Lines for the log, such as the calls to the host that failed."""


def build_ci_request(ci_run: CiRun, config: CiConfig) -> ReviewRequest:
    """Fetch the commits of `ci_run`, and return the request to review them."""
    scope = resolve_ci_scope(config.repository, ci_run, config.scope_options)
    if scope.kind == "range" and not config.scope_options.base:
        # The trusted commit is the base that was just fetched, even if its branch has moved since.
        ci_run = ci_run._replace(pull_request=ci_run.pull_request._replace(base_commit=scope.base))
    return config.build_request(scope, ci_run)


def get_skip_reason(ci_run: CiRun, settings: Settings) -> str:
    """Return why `settings` skip the pull request of `ci_run`, or "" if they do not.

    A run that a comment or a merge queue started is never skipped.
    """
    if not ci_run.pull_request_number or ci_run.trigger_comment_id or ci_run.is_merge_queue:
        return ""
    pull_request = ci_run.pull_request
    matches = {"drafts": pull_request.is_draft, "forks": pull_request.is_fork, "bots": pull_request.is_bot}
    for kind in settings.skip:
        if matches[kind]:
            return f"Not reviewed: the settings skip {kind}."
    return ""


def run_ci_review(request: ReviewRequest, config: CiConfig) -> Review:
    """Run `request`, or only its checks if `skip-if-key-missing` applies."""
    if not request.settings.skip_if_key_missing or not _is_key_missing(request):
        return config.run_review(request)
    review = config.run_review(request._replace(settings=request.settings._replace(offline=True)))
    return review._replace(notes=(_MISSING_KEY_NOTE, *review.notes))


def _is_key_missing(request: ReviewRequest) -> bool:
    provider = request.settings.provider
    if request.settings.offline or not PRESETS[provider].needs_key:
        return False
    if get_environment_key(provider, request.environment):
        return False
    return not find_key(provider, request.environment).value
