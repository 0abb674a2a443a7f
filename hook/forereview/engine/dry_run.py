"""A dry run: what a review would send, and what that would cost."""

from contextlib import closing

from forereview.core.review import ReviewPlan
from forereview.engine.model_stage import ModelStage
from forereview.engine.request import ReviewRequest
from forereview.engine.trusted_state import load_decision_state
from forereview.git.comparison import open_comparison
from forereview.llm.pricing import get_price
from forereview.workspace import open_workspace
from forereview_cache.store import open_result_cache


def plan_review(request: ReviewRequest) -> ReviewPlan:
    """Return the detection requests that `run_review` would send. Cached units need none."""
    settings = request.settings
    if settings.offline:
        return ReviewPlan(settings.model, requests=(), skipped=(), cost_usd=0.0)
    scope = request.scope
    with open_comparison(request.repository, scope) as comparison, closing(open_result_cache()) as store:
        workspace = open_workspace(request.workspace_config, comparison, store)
        state, _ = load_decision_state(request, comparison.git)
        with closing(ModelStage(request, workspace, comparison, state, store, is_dry_run=True)) as stage:
            planned_requests = stage.detection.build_requests()
            client = stage.executor.client
            model_names = dict.fromkeys(model.name for _, model in planned_requests)
            cost_usd = None
            if all(get_price(client.config, name) is not None for name in model_names):
                cost_usd = client.budget.estimate_cost(planned_requests)
    return ReviewPlan(
        model=", ".join(model_names) or settings.model,
        requests=tuple(model_request for model_request, _ in planned_requests),
        skipped=(*workspace.change.skipped, *stage.task_set.skipped, *stage.task_set.gaps),
        cost_usd=cost_usd,
    )
