"""A large change parses each text once."""

from collections import Counter

import pytest

from forereview.syntax import parser
from tests.hook.checks.staging import review_staged_change

FILE_COUNT = 50


@pytest.fixture
def parsed_texts(monkeypatch):
    counts = Counter()
    build_root = parser.SgRoot

    def count_parse(text, grammar):
        counts[text] += 1
        return build_root(text, grammar)

    parser.parse_tree.cache_clear()
    monkeypatch.setattr(parser, "SgRoot", count_parse)
    return counts


def build_modules(package, parameters):
    template = "from shop.base import RATE\n\n\ndef total_{}({}):\n    return RATE\n"
    modules = {f"{package}/unit{n}.py": template.format(n, parameters) for n in range(FILE_COUNT)}
    return modules | {f"{package}/__init__.py": "", f"{package}/base.py": "RATE = 1\n"}


def test_only_a_called_function_is_parsed_again_for_its_signature(repo, parsed_texts):
    caller = {"app.py": "from shop.unit7 import total_7 as total\n\ntotal(1)\n"}
    review = review_staged_change(
        repo, build_modules("shop", "net") | caller, build_modules("shop", "net, rate")
    )
    assert [(finding.rule, finding.path) for finding in review.findings] == [("broken-call", "app.py")]
    assert all("total_7" in text for text, count in parsed_texts.items() if count > 1)


def test_findings_in_moved_files_reuse_the_parse_of_the_index(repo, parsed_texts):
    before = build_modules("shop", "net")
    review = review_staged_change(repo, before, dict.fromkeys(before) | build_modules("store", "net"))
    assert len(review.findings) == FILE_COUNT
    assert max(parsed_texts.values()) == 1


def test_the_syntax_check_reuses_the_parse_of_the_index(repo, parsed_texts):
    files = {f"unit{n}.{suffix}": f"// {n} {suffix}\n" for n in range(FILE_COUNT) for suffix in ("ts", "rs")}
    review_staged_change(repo, {}, files)
    assert list(parsed_texts.values()) == [1] * len(files)


@pytest.mark.parametrize(
    ("after", "is_broken"),
    [('# Rates.\n"""\n# a\n"""\nRATE = 1\n# b\n', False), ('"""\n# a"""\n"""\nRATE = 1\n# b"""\n', True)],
)
def test_the_old_text_is_not_parsed_if_only_comments_change(repo, parsed_texts, after, is_broken):
    before = '"""\n# a\n"""\nRATE = 1\n# b\n'
    review = review_staged_change(
        repo, {"tax.py": before, "cart.py": "from tax import RATE\n"}, {"tax.py": after}
    )
    assert bool(review.findings) == is_broken
    assert (before in parsed_texts) == is_broken
