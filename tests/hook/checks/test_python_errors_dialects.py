"""Names that Python binds implicitly, CR line ends, and the syntax of Python 3.14 and 3.15."""

import pytest

from tests.hook.checks.staging import list_finding_locations, review_staged_change

MODERN_PROJECT = {"pyproject.toml": '[project]\nrequires-python = ">=3.14"\n'}
METACLASS = "class Meta(type):\n    @classmethod\n    def __prepare__(cls, name, bases):\n        return {'emit': 1}\n"
USE = {"app/main.py": "import boot\n\nemit()\n"}
NEW_SYNTAX = [
    "try:\n    pass\nexcept KeyError, OSError:\n    pass\n",
    "from re import error\ntry:\n    pass\nexcept KeyError, error:\n    pass\n",
    'name = 1\ngreeting = t"Hello {name!r}"\n',
    "lazy import json\nlazy from os import sep\n",
    "rows = [{}]\nkeys = [*row for row in rows]\nmerged = {**row for row in rows}\n",
    "class Box[T = int]: ...\ndef get[T = int](): ...\ntype Pair[T = int] = list[T]\n",
]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ({"boot.py": "import builtins\nbuiltins.emit = print\n"}, USE),
        ({"lib/log.py": "import builtins as b\nb.emit = print\n"}, USE),
        ({"lib/log.py": "import builtins\nsetattr(builtins, 'emit', print)\n"}, USE),
        ({"lib/log.py": "import builtins\nbuiltins.__dict__.update(emit=print)\n"}, USE),
        ({"boot.py": "import builtins\nfor k, v in load():\n    vars(builtins)[k] = v\n"}, USE),
        ({"boot.py": "import sys\nsys._getframe(1).f_globals['emit'] = print\n"}, USE),
        ({"run.py": "from app import main\nmain.emit = print\n"}, USE),
        ({"run.py": "import runpy\nrunpy.run_path('app/main.py', {'emit': print})\n"}, USE),
        ({}, {"a.py": "from orm import Meta\nclass A(metaclass=Meta):\n    a = emit\n"}),
        ({"base.py": METACLASS + "class Base(metaclass=Meta): ...\n"}, {"a.py": "from base import Base\nclass A(Base):\n    a = emit\n"}),
        ({}, {"a.py": "from sly import Lexer\nclass A(Lexer):\n    tokens = {NUMBER}\n"}),
    ],
)  # fmt: skip
def test_an_implicitly_bound_name_is_not_reported(repo, before, after):
    assert list_finding_locations(repo, before, after) == []


@pytest.mark.parametrize(
    ("before", "text", "line"),
    [
        ({"boot.py": "import builtins\nbuiltins.other = print\n"}, "import boot\nemit()\n", 2),
        ({"lib/log.py": "import builtins\nsetattr(builtins, name, 1)\n"}, "emit()\n", 1),
        ({}, "class A(dict):\n    a = emit\n", 2),
        ({}, METACLASS + "class A(metaclass=Meta):\n    def f(self):\n        emit()\n", 7),
        (MODERN_PROJECT, "try:\n    pass\nexcept OSError, error:\n    print(error)\n", 3),
        ({}, "lazy import os\ntry:\n    pass\nexcept OSError, error:\n    print(error)\n", 4),
    ],
)
def test_a_name_that_nothing_binds_is_reported(repo, before, text, line):
    assert list_finding_locations(repo, before, {"a.py": text}) == [("undefined-name", "a.py", line)]


@pytest.mark.parametrize("text", NEW_SYNTAX)
def test_new_syntax_is_valid_and_hides_no_error(repo, text):
    before = {"tax.py": f"{text}RATE = 1\n", "cart.py": "from tax import RATE\n"}
    after = {"valid.py": text, "tax.py": f"{text}print(file)\n"}
    expected = [("broken-import", "cart.py", 1), ("undefined-name", "tax.py", text.count("\n") + 1)]
    assert list_finding_locations(repo, before, after) == expected


@pytest.mark.parametrize("text", [NEW_SYNTAX[0], *NEW_SYNTAX[2:4]])
def test_new_syntax_is_not_classified_as_python2(repo, text):
    findings = list_finding_locations(repo, {"old.py": "print 'a'\n"}, {"a.py": f"{text}print 'a'\n"})
    assert findings == [("python-syntax", "a.py", text.count("\n") + 1)]


def test_a_lazy_import_of_a_removed_module_is_reported(repo):
    before = {"tax.py": "RATE = 1\n", "cart.py": "def f():\n    pass\nlazy from tax import RATE\n"}
    assert list_finding_locations(repo, before, {"tax.py": None}) == [("broken-import", "cart.py", 3)]


@pytest.mark.parametrize("last_line_end", ["\r", "\n", ""])
def test_cr_line_ends_are_valid(repo, last_line_end):
    tax = f"# Rates.\rimport os\rRATE = 1\rdef gross(net):\r    return net{last_line_end}"
    cart = f"from tax import RATE, gross\rtry:\r    from tax import FEE\rexcept ImportError:\r    pass{last_line_end}"
    assert list_finding_locations(repo, {}, {"tax.py": tax, "cart.py": cart}) == []


def test_an_error_after_a_cr_is_on_the_line_that_git_counts(repo):
    (finding,) = review_staged_change(repo, {}, {"a.py": "a = 1\n# Note.\rb = lost\r"}).findings
    assert (finding.line, finding.column, finding.end_column) == (2, 13, 17)


def test_a_test_input_that_is_named_for_its_syntax_error_is_advisory(repo):
    (finding,) = review_staged_change(repo, {}, {"tests/runner/tests_syntax_error.py": "1a\n"}).findings
    assert finding.severity == "medium"
