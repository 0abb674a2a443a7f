"""Classifying a file as code, test, fixture or template. Fixtures and templates need not be valid code."""

import re
from posixpath import splitext

CODE_EXTENSIONS = frozenset(
    "py pyi pyx js jsx mjs cjs ts tsx mts cts vue svelte go rs java kt kts scala groovy gradle c h cc cpp "
    "cxx hpp cs fs m mm swift rb php pl pm lua dart ex exs erl hs clj ml r jl zig nix sol tf hcl".split()
)
_TEST_WORDS = frozenset("test tests testing testsuite spec specs conftest e2e unittest unittests".split())
_FIXTURE_WORDS = frozenset("fixture fixtures testdata testcases snapshots golden corpus".split())
_INPUT_WORDS = frozenset(
    "data cases samples resources files input inputs output expected assets examples".split()
)
_INVALID_WORDS = frozenset("bad invalid broken malformed corrupt corrupted unparsable unparseable".split())
_ERROR_WORDS = frozenset("error errors err fail failing syntax badsyntax undefined".split())
_TEMPLATE_WORDS = frozenset("template templates tmpl tpl skeleton skel scaffold blueprints j2 jinja".split())
_TEST_DEFINITION = (
    r"(?m)^[ \t]*(?:(?:async )?def test|class \w*Test|func Test|#\[(?:\w+::)?test|(?:describe|it|test)[.(])"
)
_STRING_OR_COMMENT = r""""(?:[^"\\\n]|\\.)*+"?|'[^'\n]*+'|#.*"""
_TEMPLATE_TAG = r"(?<!\$)\{\{.{0,200}?\}\}|\{\{-|\{%[-+ ]|<%[-=_ @]|<\?php|^[ \t]*%[ ]?end(?:if|for)\b"


def get_suffix(path: str) -> str:
    """Return the extension of `path` in lower case, with its dot."""
    return splitext(path)[1].lower()


def split_name_words(text: str) -> set[str]:
    """Return the lower-case words of a path or identifier, in snake case, camel case or any other."""
    return {word.lower() for word in re.findall("[A-Z]?[a-z][a-z0-9]*|[A-Z]+", text)}


def is_code_path(path: str) -> bool:
    return get_suffix(path)[1:] in CODE_EXTENSIONS


def is_test_path(path: str) -> bool:
    # A module of this name, as in click and Flask, is what a library offers to its users' tests.
    return not _TEST_WORDS.isdisjoint(split_name_words(path.removesuffix("/testing.py")))


def is_fixture_path(path: str) -> bool:
    """Return whether `path` is input data for a test, as opposed to the test itself."""
    directory, _, name = path.rpartition("/")
    directory_words = split_name_words(directory)
    name_words = split_name_words(name)
    if directory_words & _FIXTURE_WORDS:
        return True
    if not directory_words & _TEST_WORDS:
        return False
    if directory_words & (_INPUT_WORDS | _INVALID_WORDS):
        return True
    if name_words & _TEST_WORDS or name == "conftest.py":
        return False
    return bool((directory_words | name_words) & (_INVALID_WORDS | _ERROR_WORDS))


def is_named_as_invalid(path: str) -> bool:
    """Return whether `path` contains a word such as "broken" or "malformed"."""
    return not _INVALID_WORDS.isdisjoint(split_name_words(path))


def is_template_path(path: str) -> bool:
    return "{{" in path or "{%" in path or not _TEMPLATE_WORDS.isdisjoint(split_name_words(path))


def has_template_tags(text: str) -> bool:
    """Return whether `text` has a template tag outside strings and comments, where it breaks parsing."""
    if not any(marker in text for marker in ("{{", "%", "<?php")):
        return False
    return re.search(_TEMPLATE_TAG, re.sub(_STRING_OR_COMMENT, "", text), re.M) is not None


def is_sample_in_tests(path: str, text: str) -> bool:
    """Return whether `path` is in a project that tests use as input: a non-test deep in a test tree."""
    directories = path.split("/")[:-1]
    if not any(name.strip("_").lower() in _TEST_WORDS for name in directories[:-2]):
        return False
    # Maven's layout mirrors the packages below src/test.
    return not path.endswith((".java", "conftest.py")) and re.search(_TEST_DEFINITION, text) is None
