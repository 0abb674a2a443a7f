"""Preparation of a request for an entry point that may run either locally or in CI."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from forereview.core.scope import Scope
from forereview.engine.request import ReviewRequest, prepare_request
from forereview.git.repository import Repository
from forereview.settings.environment import is_ci

if TYPE_CHECKING:
    from forereview.ci.run_info import CiRun


def prepare_trusted_request(
    repository: Repository,
    scope: Scope,
    overrides: Mapping[str, object],
    environment: Mapping[str, str],
    ci_run: CiRun | None = None,
) -> ReviewRequest:
    """Prepare a request that, in a pull request's CI run, takes its settings from the base commit.

    `ci_run` defaults to the run that `environment` describes.
    """
    if ci_run is None and not is_ci(environment):
        return prepare_request(repository, scope, overrides, "hook", environment)

    # A local commit does not pay for this import.
    from forereview.ci.trusted_base import detect_pull_request_base, resolve_pull_request_base

    if ci_run is None:
        base = detect_pull_request_base(repository, environment)
    else:
        base = resolve_pull_request_base(repository, ci_run)
    return prepare_request(repository, scope, overrides, "ci", environment, base)
