"""Hypothesis strategies that corrupt a valid input."""

import json

from hypothesis import strategies as st

HUGE_NUMBER = "9" * 5000
FRAGMENTS = [
    *"{}[]()<>\"'`\\/#*:;,.=-@$&!|?%\n\t\r\f\0 \ufeff\ufffd\u2028\u0130\u00b2\U0001f600",
    HUGE_NUMBER,
]
FRAGMENTS += [
    "null",
    "true",
    "-1",
    "1e999",
    "NaN",
    "[]",
    "{}",
    '""',
    "\\ud800",
    "\\u0000",
    "/*",
    "\n\n",
    '"""',
]
JSON_VALUES = st.recursive(
    st.sampled_from([None, True, 0, -1, 10**400, 0.5, float("inf"), float("nan"), "", "a", "\0", "\ud800"]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from("a*"), inner, max_size=2),
    max_leaves=3,
)


@st.composite
def mutate_text(draw, text):
    """Draw `text` with a few substrings deleted, replaced or duplicated."""
    # Hypothesis favours small numbers, which would leave the end of the text unchanged.
    random = draw(st.randoms(use_true_random=True))
    for _ in range(random.choice([1, 1, 2, 4])):
        start = random.randint(0, len(text))
        copy_start = random.randint(0, len(text))
        substring = text[copy_start : copy_start + 12]
        replacement = random.choice(["", substring, random.choice(FRAGMENTS), random.choice(FRAGMENTS)])
        end = start + random.choice([0, 0, 1, 1, 2, 5, 20, 500])
        text = text[:start] + replacement + text[end:]
    return text


@st.composite
def mutate_value(draw, value):
    """Draw the JSON `value` with one node replaced by a value of any type."""
    has_children = value and isinstance(value, dict | list)
    if not has_children or draw(st.integers(0, 5)) == 0:
        return draw(JSON_VALUES)
    keys = range(len(value))
    if isinstance(value, dict):
        keys = list(value)
    key = draw(st.sampled_from(keys))
    copy = value.copy()
    copy[key] = draw(mutate_value(value[key]))
    return copy


def mutate_json(value):
    return mutate_value(value).map(json.dumps) | mutate_text(json.dumps(value))


def mutate_files(files):
    """Return a strategy for a path and its mutated text. `files` maps paths to text or to JSON values."""
    strategies = []
    for path, content in files.items():
        if isinstance(content, str):
            strategies.append(st.tuples(st.just(path), mutate_text(content)))
        else:
            strategies.append(st.tuples(st.just(path), mutate_json(content)))
    return st.one_of(strategies)
