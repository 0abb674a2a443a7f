"""A change's health and its commit message. No check runs, and no model can be reached from here."""

from contextlib import closing

from forereview.change_health.indicators import measure_health
from forereview.change_health.public_names import diff_public_names
from forereview.core.review import HealthIndicator
from forereview.engine.masking import mask_health
from forereview.engine.request import ReviewRequest
from forereview.git.commits import read_commit_subjects
from forereview.git.comparison import open_comparison
from forereview.workspace import open_workspace
from forereview_cache.store import open_result_cache

MAX_HISTORY_SUBJECTS = 30


def measure_change_health(request: ReviewRequest) -> tuple[HealthIndicator, ...]:
    """Return the masked health indicators of the scope of `request`."""
    scope = request.scope
    with open_comparison(request.repository, scope) as comparison, closing(open_result_cache()) as store:
        workspace = open_workspace(request.workspace_config, comparison, store)
        indicators = measure_health(workspace.change, workspace.index, scope.is_full_file)
        return mask_health(indicators, workspace.masker)


def generate_commit_message(request: ReviewRequest, prefix: str) -> str:
    """Return a masked commit message for the scope of `request`, or "" if nothing has changed."""
    from forereview.commit_messages.composer import compose_commit_message
    from forereview.commit_messages.edits import NamedEdit

    repository = request.repository
    with open_comparison(repository, request.scope) as comparison, closing(open_result_cache()) as store:
        if not comparison.entries:
            return ""
        workspace = open_workspace(request.workspace_config, comparison, store)
        subjects = read_commit_subjects(repository.git, MAX_HISTORY_SUBJECTS)
        added_names, removed_names = diff_public_names(workspace.change, workspace.index)
        edits = [NamedEdit(path, "add", name) for path, name in added_names]
        edits += [NamedEdit(path, "remove", name) for path, name in removed_names]
        health = mask_health(measure_health(workspace.change, workspace.index, False), workspace.masker)
        message = compose_commit_message(comparison.entries, workspace.files, health, edits, subjects, prefix)
        return workspace.masker.mask_credentials(message)
