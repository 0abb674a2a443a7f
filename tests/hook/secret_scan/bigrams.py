"""Rebuild the bigram table from source trees: python -m tests.hook.secret_scan.bigrams DIRECTORY...

The committed table is from Python 3.14's standard library and from npm 11 with its dependencies.
"""

import math
import re
import sys
from collections import Counter
from itertools import chain, pairwise
from pathlib import Path

from forereview.secret_scan.heuristics.randomness import CHARACTERS, COST_DIGITS, COST_UNIT, TABLE_FILE

SUFFIXES = (".py", ".js", ".ts", ".md")
TOKEN = re.compile(r"[!#-&(-_a-~]+")
# Hashes and encoded data would teach the model that random strings are text.
ENCODED_DATA = re.compile(r"(?:[A-Za-z]+\d+){3}|[0-9A-Fa-f]{12}|[A-Za-z0-9+/]{40}|\\[xuU][0-9A-Fa-f]{2}")


def count_bigrams(directories):
    """Count each token once for each file, so that no data table dominates."""
    counts = Counter()
    for file in chain.from_iterable(Path(directory).rglob("*") for directory in directories):
        if file.suffix in SUFFIXES and file.is_file() and "site-packages" not in file.parts:
            for token in set(TOKEN.findall(file.read_text("utf-8", "replace"))):
                if not ENCODED_DATA.search(token):
                    counts.update(pairwise(f" {token}"))
    return counts


def format_row(counts, first):
    smoothed_counts = [counts[first, second] + 1 for second in CHARACTERS]
    costs = (-math.log(count / sum(smoothed_counts)) for count in smoothed_counts)
    return "".join(COST_DIGITS[min(round(cost / COST_UNIT), len(COST_DIGITS) - 1)] for cost in costs)


if __name__ == "__main__":
    bigram_counts = count_bigrams(sys.argv[1:])
    TABLE_FILE.write_text("".join(f"{format_row(bigram_counts, first)}\n" for first in CHARACTERS), "ascii")
