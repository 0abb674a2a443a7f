"""Properties of the facts that are read from any text."""

import json

from hypothesis import given, settings
from hypothesis import strategies as st

from forereview.index.parser_pool import parse_facts
from forereview.syntax.facts import deserialize_facts

FRAGMENTS = [
    *("mod a;", "mod b {", '#[path = "c.rs"]', "m! {", 'import "d"', "lazy ", "import e", "f = 1"),
    *("}", "(", "# é", " ", "\n", "\r"),
]


@settings(max_examples=150, deadline=None, derandomize=True)
@given(
    st.sampled_from(["a.rs", "a.go", "a.py", "a.ts", "A.java"]),
    st.lists(st.sampled_from(FRAGMENTS)).map("".join),
)
def test_facts_have_valid_line_numbers_and_round_trip_through_json(path, text):
    facts = parse_facts(path, text)
    for item in [*facts.imports, *facts.symbols.values(), *filter(None, [facts.first_error])]:
        assert 1 <= item.line <= text.count("\n") + 1
    assert deserialize_facts(json.loads(json.dumps(facts))) == facts
