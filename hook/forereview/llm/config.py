"""The settings that `llm` needs: which service to call, and what it may cost."""

from collections.abc import Mapping
from typing import NamedTuple

from forereview.settings.schema import Settings


class ModelConfig(NamedTuple):
    provider: str
    endpoint: str
    command: tuple[str, ...]
    model: str
    fallback_model: str
    prices: tuple[tuple[str, float, float], ...]
    """The user's prices: a model's name, then its dollars for a million input and output tokens."""
    concurrency: int
    timeout: float
    """The seconds that all requests of one run may take together."""
    use_cache: bool
    environment: Mapping[str, str]


class SpendingCap(NamedTuple):
    setting: str
    dollars: float


class PreCommitBatch(NamedTuple):
    """One of the processes among which pre-commit splits a long list of files. They share one cap."""

    run_key: str
    """Equal for the batches of one run, and different for consecutive commits."""
    batch_key: str
    start_time: float


class BudgetConfig(NamedTuple):
    run_cap: SpendingCap
    daily_cap: SpendingCap | None
    daily_pool: str
    """The name of the daily counter, which all runs with this name share."""
    pre_commit_batch: PreCommitBatch | None = None


def build_model_config(settings: Settings, environment: Mapping[str, str]) -> ModelConfig:
    return ModelConfig(
        provider=settings.provider,
        endpoint=settings.endpoint,
        command=settings.command,
        model=settings.model,
        fallback_model=settings.fallback_model,
        prices=settings.prices,
        concurrency=settings.concurrency,
        timeout=settings.deadline,
        use_cache=settings.use_cache,
        environment=environment,
    )


def build_budget_config(settings: Settings, pre_commit_batch: PreCommitBatch | None = None) -> BudgetConfig:
    daily_cap = None
    if settings.entry_point == "editor":
        daily_cap = SpendingCap("max-editor-cost-per-day", settings.max_editor_cost_per_day)
    elif settings.entry_point != "ci":
        daily_cap = SpendingCap("max-cost-per-day", settings.max_cost_per_day)
    run_cap = SpendingCap("max-cost", settings.max_cost)
    return BudgetConfig(run_cap, daily_cap, settings.entry_point, pre_commit_batch)
