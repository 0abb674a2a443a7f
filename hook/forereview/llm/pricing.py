"""What models cost, in dollars for a million tokens."""

import re
from typing import NamedTuple

from forereview.core.messages import TokenCounts
from forereview.llm.config import ModelConfig
from forereview.settings.presets import PRESETS

BYTES_PER_TOKEN = 3
"""Estimates the tokens of a text for which the service has given no count."""
CACHE_WRITE_RATIO = 1.25


class Price(NamedTuple):
    input: float
    output: float
    cache_read_ratio: float = 0.1
    """The price of a cache read, as a fraction of `input`."""

    def compute_cost(self, tokens: TokenCounts) -> float:
        cached_input = tokens.cache_write * CACHE_WRITE_RATIO + tokens.cache_read * self.cache_read_ratio
        return ((tokens.uncached_input + cached_input) * self.input + tokens.output * self.output) / 1e6


PRICES = {
    "claude-fable-5-2": Price(8, 40, 0.025),
    "claude-fable-5-1": Price(10, 50, 0.025),
    "claude-fable-5": Price(10, 50),
    "claude-opus-5-6": Price(4, 20, 0.05),
    "claude-opus-5-5": Price(4, 20, 0.05),
    "claude-opus-5": Price(5, 25),
    "claude-opus-4-8": Price(5, 25),
    "claude-opus-4-7": Price(5, 25),
    "claude-opus-4-6": Price(5, 25),
    "claude-opus-4-5": Price(5, 25),
    "claude-opus-4-1": Price(15, 75),
    "claude-opus-4": Price(15, 75),
    "claude-sonnet-5-6": Price(2, 10, 0.05),
    "claude-sonnet-5-5": Price(2, 10, 0.05),
    "claude-sonnet-5": Price(2, 10),
    "claude-sonnet-4-6": Price(3, 15),
    "claude-haiku-5-5": Price(0.1, 0.5),
    "claude-haiku-4-5": Price(1, 5),
    "gpt-6-astra": Price(10, 50),
    "gpt-6.2-sol": Price(2, 10, 0.05),
    "gpt-6.1-sol": Price(2, 10, 0.05),
    "gpt-6-sol": Price(2, 10),
    "gpt-6.1-terra": Price(1, 5, 0.05),
    "gpt-6-luna": Price(0.1, 0.5),
    "gemini-3.8-flash": Price(1.5, 7.5),
    "gemini-3.5-flash-lite": Price(0.3, 2.5),
}

UNKNOWN_MODEL_PRICE = Price(10, 50)
"""A model with no known price counts against the caps as the most expensive current model."""


# Bedrock puts a region and a vendor before the name, and a snapshot has a date after it.
_NAME_DECORATIONS = re.compile(r"^([\w-]+\.)?anthropic\.|(@\w+|-\d{4}-?\d\d-?\d\d)?(-v\d(:\d)?)?$")


def get_price(config: ModelConfig, model_name: str) -> Price | None:
    """Return the user's price for `model_name`, or else the list price. Return None if neither is known."""
    for name, input_price, output_price in config.prices:
        if name == model_name:
            return Price(input_price, output_price)
    if PRESETS[config.provider].is_free:
        return Price(0, 0)
    return get_list_price(model_name)


def get_list_price(model_name: str) -> Price | None:
    return PRICES.get(_NAME_DECORATIONS.sub("", model_name))
