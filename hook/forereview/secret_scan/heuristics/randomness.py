"""Scores how much more likely a string is to be random than to be source text.

The model of source text is a table of character bigrams.
`python -m tests.hook.secret_scan.bigrams` builds it.
"""

import math
import string
from functools import cache
from itertools import pairwise
from pathlib import Path

TABLE_FILE = Path(__file__).with_name("bigram_costs.txt")
CHARACTERS = "".join(map(chr, range(0x20, 0x7F)))
"""The table has one row and one column for each. The row of the space describes a first character."""
COST_DIGITS = string.ascii_lowercase
COST_UNIT = 0.4
"""A cell is the negative natural logarithm of the bigram's probability, in this unit, as a letter."""

MAX_SAMPLE_LENGTH = 256
_CLASS_SIZES = ((string.ascii_lowercase, 26), (string.ascii_uppercase, 26), (string.digits, 10))
# Password generators seldom use every symbol.
_SYMBOL_CLASS_SIZE = 20
# Templates, date formats and regular expressions combine symbols in ways that the table has not seen.
_SYMBOL_WEIGHT = 0.25


def score_randomness(value: str) -> float:
    """Return the log-likelihood ratio, in nats, for `value`, which is printable ASCII.

    It is positive if uniform choice from the character classes of `value` explains it better than text does.
    """
    sample = value[:MAX_SAMPLE_LENGTH]
    costs = _load_costs()
    random_cost = math.log(_estimate_alphabet_size(sample))
    score = costs[" "][sample[0]] - random_cost
    for first, second in pairwise(sample):
        evidence = costs[first][second] - random_cost
        if not (first.isalnum() and second.isalnum()):
            evidence *= _SYMBOL_WEIGHT
        score += evidence
    return score


def is_patterned(value: str) -> bool:
    """Return whether `value` mostly repeats or counts, as `ffffffff` and `0123456789abcdef` do."""
    sample = value[:MAX_SAMPLE_LENGTH].lower()
    step_count = sum(0 <= ord(second) - ord(first) <= 1 for first, second in pairwise(sample))
    return step_count >= 0.7 * len(sample)


def _estimate_alphabet_size(value: str) -> int:
    characters = set(value)
    size = sum(class_size for members, class_size in _CLASS_SIZES if not characters.isdisjoint(members))
    if not value.isalnum():
        size += _SYMBOL_CLASS_SIZE
    return size


@cache
def _load_costs() -> dict[str, dict[str, float]]:
    costs_by_digit = {digit: index * COST_UNIT for index, digit in enumerate(COST_DIGITS)}
    rows = TABLE_FILE.read_text("ascii").split()
    return {
        first: dict(zip(CHARACTERS, map(costs_by_digit.__getitem__, row), strict=True))
        for first, row in zip(CHARACTERS, rows, strict=True)
    }
