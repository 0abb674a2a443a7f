"""Price lookup by provider and model name."""

import pytest

from forereview.core.messages import TokenCounts
from forereview.llm.config import build_model_config
from forereview.llm.pricing import get_price
from forereview.settings.schema import Settings


@pytest.mark.parametrize(
    ("provider", "model", "price"),
    [
        ("anthropic", "claude-sonnet-5-6", (2, 10)),
        ("bedrock", "eu.anthropic.claude-sonnet-5-6-20261221-v1:0", (2, 10)),
        ("vertex", "claude-opus-5-6@20261221", (4, 20)),
        ("openai", "gpt-6-sol-2026-09-22", (2, 10)),
        ("openai", "gpt-6-sol-pro", None),
        ("openai", "gpt-6-luna", (1, 3)),
        ("ollama", "anything", (0, 0)),
        ("command", "claude-opus-5-6", (0, 0)),
        ("command", "gpt-6-luna", (1, 3)),
    ],
)
def test_a_user_price_overrides_the_list_price(provider, model, price):
    actual = get_price(
        build_model_config(Settings(provider=provider, prices=(("gpt-6-luna", 1, 3),)), {}), model
    )
    assert (actual and (actual.input, actual.output)) == price


@pytest.mark.parametrize(
    ("model", "expected_dollars"),
    [
        ("claude-fable-5-2", (8, 0.2, 40)),
        ("claude-opus-5-6", (4, 0.2, 20)),
        ("claude-sonnet-5-5", (2, 0.1, 10)),
        ("claude-sonnet-5", (2, 0.2, 10)),
        ("claude-haiku-4-5-20251001", (1, 0.1, 5)),
        ("us.anthropic.claude-opus-4-1-20250805-v1:0", (15, 1.5, 75)),
        ("gpt-6.2-sol", (2, 0.1, 10)),
        ("gpt-6-sol", (2, 0.2, 10)),
    ],
)
def test_the_cost_of_a_million_input_cached_and_output_tokens(model, expected_dollars):
    price = get_price(build_model_config(Settings(), {}), model)
    costs = [
        price.compute_cost(TokenCounts(**{field: 10**6}))
        for field in ("uncached_input", "cache_read", "output")
    ]
    assert costs == pytest.approx(expected_dollars)
