"""Code from outside a change is selected only if it is resolved, and only within the budget."""

import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from forereview.core.change import SkippedFile
from forereview.model_review.context.related_code import (
    MAX_CALLEE_CHARACTERS,
    MAX_CALLEES,
    MAX_OMITTED_SNIPPETS,
    find_callees,
    find_imported_paths,
    select_related_code,
)
from forereview.model_review.context.source_file import SourceFile, iter_references, strip_literals
from forereview.model_review.context.variables import find_variable_types
from tests.support.context import open_staged_units
from tests.support.tokens import generate_github_token

FIND = "def find(name):\n    # Never null.\n    raise KeyError(name)\n\n\n"
STOCK = f"LIMIT = 5\n\n\n{FIND}def count():\n    return 0\n"
SHOP = {
    "shop/__init__.py": "",
    "shop/stock.py": STOCK,
    "shop/cart.py": "from shop.stock import find\n\n\ndef add(name):\n    return find(name).price\n",
    "shop/mail.py": "def find(name):\n    return name\n\n\ndef send():\n    return find(1)\n",
    "shop/quota.py": "from shop import stock\n\n\ndef is_full(size):\n    return size > stock.LIMIT\n",
    "tests/test_stock.py": "from shop import stock\n\n\ndef test_find():\n    assert stock.find(1)\n",
}
CALLERS_OF_FIND = [("caller", "shop/cart.py", "add"), ("caller", "tests/test_stock.py", "test_find")]

# In each pair of files, the function `use` in the last one calls the definition in the first one.
PYTHON_FUNCTION = {"p/tax.py": "def gross():\n    return 11\n", "p/__init__.py": "from .tax import gross\n"}
PYTHON_CLASS = {"tax.py": "class Tax:\n    def gross(self):\n        return 11\n"}
JAVASCRIPT_FUNCTION = {"tax.ts": "export function gross() {\n  return 11;\n}\n"}
JAVASCRIPT_CLASS = {"tax.ts": "export class Tax {\n  gross() {\n    return 11;\n  }\n}\n"}
JAVA_CLASS = {"a/Tax.java": "package a;\nclass Tax {\n  static int gross() {\n    return 11;\n  }\n}\n"}
GO_MODULE = {"go.mod": "module example.com/m\n"}
GO_FUNCTION = {"tax/a.go": "package tax\n\nfunc Gross() int {\n\treturn 11\n}\n", **GO_MODULE}
GO_METHOD = {
    "tax/a.go": "package tax\n\ntype Tax struct{}\n\nfunc (t *Tax) RLock() int {\n\treturn 11\n}\n",
    **GO_MODULE,
}
GO_IMPORT = 'package b\n\nimport (\n\t"sync"\n\t"example.com/m/tax"\n)\n\n'
RUST_FUNCTION = {"src/tax.rs": "pub fn gross() -> u8 {\n    11\n}\n", "src/lib.rs": "mod tax;\nmod b;\n"}
C_FUNCTION = {
    "lib/tax.c": '#include "tax.h"\nint gross(void) {\n  return 11;\n}\n',
    "lib/tax.h": "int gross(void);\n",
}
RESOLVED_CALLS = {
    "python-reexport": (PYTHON_FUNCTION, "b.py", "import p\ndef use():\n    return p.gross() + 22\n"),
    "python-alias": (PYTHON_FUNCTION, "b.py", "from p import gross as g\ndef use():\n    return g() + 22\n"),
    "python-subclass": (
        PYTHON_CLASS,
        "b.py",
        "from tax import Tax\nclass B(Tax):\n    def use(self):\n        return self.gross() + 22\n",
    ),
    "python-super": (
        PYTHON_CLASS,
        "b.py",
        "import tax\nclass B(tax.Tax):\n    def use(self):\n        return super().gross() + 22\n",
    ),
    "python-annotation": (
        PYTHON_CLASS,
        "b.py",
        "from tax import Tax\ndef use(tax: Tax):\n    return tax.gross() + 22\n",
    ),
    "python-field": (
        PYTHON_CLASS,
        "b.py",
        "from tax import Tax\nclass B:\n    def __init__(self):\n        self.tax = Tax()\n\n"
        "    def use(self):\n        return self.tax.gross() + 22\n",
    ),
    "python-crlf-bom": (
        PYTHON_FUNCTION,
        "b.py",
        "\ufefffrom p import gross\r\ndef use():\r\n    return gross() + 22\r\n",
    ),
    "typescript-import": (
        JAVASCRIPT_FUNCTION,
        "b.ts",
        "import { gross } from './tax';\nfunction use() {\n  return gross() + 22;\n}\n",
    ),
    "typescript-instance": (
        JAVASCRIPT_CLASS,
        "b.ts",
        "import { Tax } from './tax';\n"
        "function use() {\n  const t = new Tax();\n  return t.gross() + 22;\n}\n",
    ),
    "jsx-default-export": (
        {"tax.jsx": "export default function Tax() {\n  return 11;\n}\n"},
        "b.jsx",
        "import Tax from './tax';\nfunction use() {\n  return <Tax rate={22} />;\n}\n",
    ),
    "commonjs": (
        {"tax.js": "function gross() {\n  return 11;\n}\nmodule.exports = { gross };\n"},
        "b.js",
        "const tax = require('./tax');\nfunction use() {\n  return tax.gross() + 22;\n}\n",
    ),
    "java-package": (
        JAVA_CLASS,
        "a/B.java",
        "package a;\nclass B {\n  int use(Tax t) {\n    return t.gross() + 22;\n  }\n}\n",
    ),
    "java-import": (
        JAVA_CLASS,
        "b/B.java",
        "package b;\nimport a.Tax;\nclass B {\n  int use() {\n    return Tax.gross() + 22;\n  }\n}\n",
    ),
    "go-package": (GO_FUNCTION, "tax/b.go", "package tax\n\nfunc use() int {\n\treturn Gross() + 22\n}\n"),
    "go-import": (GO_FUNCTION, "b/b.go", GO_IMPORT + "func use() int {\n\treturn tax.Gross() + 22\n}\n"),
    "go-field": (
        GO_METHOD,
        "b/b.go",
        GO_IMPORT
        + "type B struct {\n\tmu *tax.Tax\n}\n\nfunc (b *B) use() int {\n\treturn b.mu.RLock() + 22\n}\n",
    ),
    "rust-use": (
        RUST_FUNCTION,
        "src/b.rs",
        "use crate::{other, tax::{gross, net}};\nfn run() -> u8 {\n    gross() + 22\n}\n",
    ),
    "rust-path": (RUST_FUNCTION, "src/b.rs", "fn run() -> u8 {\n    super::tax::gross() + 22\n}\n"),
    "c-header": (C_FUNCTION, "src/b.c", '#include "tax.h"\nint use(void) {\n  return gross() + 22;\n}\n'),
}
UNRESOLVED_CALLS = {
    "python-no-import": (PYTHON_FUNCTION, "b.py", "def use():\n    return gross() + 22\n"),
    "python-parameter": (
        PYTHON_FUNCTION,
        "b.py",
        "from p import gross\ndef use(gross):\n    return gross() + 22\n",
    ),
    "python-local": (
        PYTHON_FUNCTION,
        "b.py",
        "from p import gross\ndef use(f):\n    gross = f\n    return gross() + 22\n",
    ),
    "python-keyword": (
        PYTHON_FUNCTION,
        "b.py",
        "from p import gross\ndef use():\n    return dict(gross=22)\n",
    ),
    "python-string": (
        PYTHON_FUNCTION,
        "b.py",
        "from p import gross\ndef use():\n    return 'gross()', 22  # gross()\n",
    ),
    "python-receiver": (
        PYTHON_CLASS,
        "b.py",
        "from tax import Tax\ndef use(t):\n    return t.gross() + 22\n",
    ),
    "python-reassigned": (
        PYTHON_CLASS,
        "b.py",
        "from tax import Tax\ndef use(t: Tax):\n    t = t.parent\n    return t.gross() + 22\n",
    ),
    "python-external-base": (
        PYTHON_CLASS,
        "b.py",
        "import lib\nfrom tax import Tax\nclass B(lib.Base, Tax):\n"
        "    def use(self):\n        return self.gross() + 22\n",
    ),
    "typescript-library": (
        JAVASCRIPT_FUNCTION,
        "b.ts",
        "import { gross } from 'library';\nfunction use() {\n  return gross() + 22;\n}\n",
    ),
    "java-other-package": (
        JAVA_CLASS,
        "a/B.java",
        "package a;\nimport library.Tax;\nclass B {\n  int use() {\n    return Tax.gross() + 22;\n  }\n}\n",
    ),
    "go-other-package": (GO_FUNCTION, "b/b.go", GO_IMPORT + "func use() int {\n\treturn Gross() + 22\n}\n"),
    "go-standard-library": (
        GO_METHOD,
        "tax/b.go",
        'package tax\n\nimport "sync"\n\n'
        "func use(t *Tax, mu *sync.RWMutex) int {\n\treturn mu.RLock() + 22\n}\n",
    ),
    "rust-other-crate": (
        RUST_FUNCTION,
        "src/b.rs",
        "use library::gross;\nfn run() -> u8 {\n    gross() + 22\n}\n",
    ),
    "c-no-header": (C_FUNCTION, "src/b.c", "int use(void) {\n  return gross() + 22;\n}\n"),
    "ruby-other-file": ({"tax.rb": "def gross\n  11\nend\n"}, "b.rb", "def use\n  gross() + 22\nend\n"),
}


def stage_edit(repo, path, old_text, new_text):
    assert old_text in repo.read(path)
    repo.stage({path: repo.read(path).replace(old_text, new_text)})


def select_staged(repo, max_characters=6000, excluded_paths=()):
    with open_staged_units(repo, excluded_paths) as (units, lookup):
        return select_related_code(units, lookup, max_characters)


def list_selection(repo, **options):
    return [(role, snippet.path, snippet.name) for role, snippet in select_staged(repo, **options).snippets]


def select_in_both_directions(repo, files, caller_path, caller_text):
    """Return the role and path of what is selected for an edit of the callee, then for one of the call."""
    repo.commit(files | {caller_path: caller_text})
    stage_edit(repo, next(iter(files)), "11", "12")
    selection = list_selection(repo)
    repo.commit()
    stage_edit(repo, caller_path, "22", "23")
    return [(role, path) for role, path, _ in selection + list_selection(repo)]


@pytest.mark.parametrize("case", RESOLVED_CALLS)
def test_resolved_call_links_caller_and_definition(repo, case):
    files, caller_path, caller_text = RESOLVED_CALLS[case]
    expected = [("caller", caller_path), ("definition", next(iter(files)))]
    assert select_in_both_directions(repo, files, caller_path, caller_text) == expected


@pytest.mark.parametrize("case", UNRESOLVED_CALLS)
def test_matching_name_alone_selects_nothing(repo, case):
    assert select_in_both_directions(repo, *UNRESOLVED_CALLS[case]) == []


@pytest.mark.parametrize(
    ("old_text", "new_text", "expected"),
    [
        ("raise KeyError(name)", "return None", CALLERS_OF_FIND),
        ("def find(name)", "def find(name, store)", CALLERS_OF_FIND),
        ("def find(", "def search(", CALLERS_OF_FIND),
        (FIND, "", CALLERS_OF_FIND),
        ("# Never null.", "name.clear()", CALLERS_OF_FIND[:1]),
        ("Never null", "Not null", []),
        ("LIMIT = 5", "LIMIT = 6", [("caller", "shop/quota.py", "is_full")]),
        ("LIMIT = 5\n", "", [("caller", "shop/quota.py", "is_full")]),
        ("LIMIT = 5\n", "LIMIT = 5\nOTHER = 6\n", []),
    ],
)
def test_callers_are_selected_for_a_changed_contract(repo, old_text, new_text, expected):
    repo.commit(SHOP)
    stage_edit(repo, "shop/stock.py", old_text, new_text)
    assert list_selection(repo) == expected


def test_changed_signature_selects_overrides(repo):
    subclass = "from tax import Tax\nclass B(Tax):\n    def gross(self):\n        pass\n"
    repo.commit(PYTHON_CLASS | {"b.py": subclass, "c.py": subclass.replace("B(Tax)", "C")})
    stage_edit(repo, "tax.py", "(self)", "(self, rate)")
    assert list_selection(repo) == [("caller", "b.py", "B.gross")]


def test_changed_constructor_selects_instantiations(repo):
    user = "from tax import Tax\ndef annotate(t: Tax):\n    pass\ndef create():\n    return Tax()\n"
    repo.commit({"tax.py": "class Tax:\n    def __init__(self):\n        pass\n", "b.py": user})
    stage_edit(repo, "tax.py", "(self)", "(self, rate)")
    assert list_selection(repo) == [("caller", "b.py", "create")]


def test_diamond_inheritance_follows_the_method_resolution_order(repo):
    method = "    def gross(self):\n        pass\n"
    classes = f"class A:\n{method}class B(A):\n    pass\nclass C(A):\n{method}"
    repo.commit({"a.py": classes})
    repo.stage({"d.py": "import a\nclass D(a.B, a.C):\n    def use(self):\n        self.gross()\n"})
    assert list_selection(repo) == [("definition", "a.py", "C.gross")]


def test_callers_precede_definitions(repo):
    repo.commit(SHOP)
    stage_edit(repo, "shop/stock.py", "raise KeyError(name)", "return count() + count()")
    assert list_selection(repo) == [*CALLERS_OF_FIND, ("definition", "shop/stock.py", "count")]


def test_code_that_a_unit_shows_is_not_repeated(repo):
    repo.commit(SHOP)
    stage_edit(repo, "shop/stock.py", "raise KeyError(name)", "return None")
    stage_edit(repo, "shop/cart.py", ".price", ".cost")
    assert list_selection(repo) == CALLERS_OF_FIND[1:]


def test_snippets_are_read_from_the_index_and_masked(repo):
    token = generate_github_token()
    cart = SHOP["shop/cart.py"].replace("find(name).price", f'find("{token}")')
    repo.commit(SHOP | {"shop/cart.py": cart})
    stage_edit(repo, "shop/stock.py", "raise KeyError(name)", "return None")
    repo.write({"shop/cart.py": cart + "    unstaged = find(2)\n"})
    text = select_staged(repo).snippets[0].snippet.text
    assert 'find("[MASKED:' in text
    assert token not in text
    assert "unstaged" not in text


@pytest.mark.parametrize("max_characters", [6000, 60])
def test_excluded_and_generated_files_are_neither_sent_nor_named(repo, max_characters):
    generated_cart = "# Code generated by protoc. DO NOT EDIT.\n" + SHOP["shop/cart.py"]
    repo.commit(SHOP | {"shop/cart.py": generated_cart})
    stage_edit(repo, "shop/stock.py", "raise KeyError(name)", "return None")
    assert select_staged(repo, max_characters, excluded_paths=["tests/test_stock.py"]) == ([], [])


def stage_many_calls(repo, function_count):
    """Stage two files, each of which calls half of `function_count` functions of about 550 characters."""
    body = "".join(f"    value_{index} = name * {index}\n" for index in range(20))
    repo.commit({"helpers.py": "".join(f"def help_{i}(name):\n{body}\n\n" for i in range(function_count))})
    calls = [f"    helpers.help_{index}(1)\n" for index in range(function_count)]
    heading = "import helpers\n\n\ndef use():\n"
    middle = function_count // 2
    repo.stage({"a.py": heading + "".join(calls[:middle]), "b.py": heading + "".join(calls[middle:])})


def test_budget_is_shared_among_units(repo):
    stage_many_calls(repo, 20)
    related_code = select_staged(repo, max_characters=1300)
    assert [snippet.name for _, snippet in related_code.snippets] == ["help_0", "help_10"]
    assert related_code.omitted[0] == SkippedFile("helpers.py", "definition help_1")
    assert len(related_code.omitted) == MAX_OMITTED_SNIPPETS


def test_callees_are_limited(repo):
    stage_many_calls(repo, 40)
    with open_staged_units(repo) as (units, lookup):
        assert len(find_callees(units[-1], lookup)) == MAX_CALLEES


def test_callees_start_with_changed_lines_and_can_be_found_again(repo):
    wrapped = "import functools\n\nwrapped = functools.partial(\n    print,\n)\n"
    user = "from shop import stock, lib\n\n\ndef use():\n    stock.count()\n    lib.wrapped(1)\n"
    repo.commit(SHOP | {"shop/lib.py": wrapped, "a.py": user})
    stage_edit(repo, "a.py", "(1)", "(2)")
    with open_staged_units(repo) as ([unit], lookup):
        callees = find_callees(unit, lookup)
        assert [callee.name for callee in callees] == ["wrapped", "count"]
        for callee in callees:
            definition = lookup.snippets.get_definition(callee.path, callee.name, MAX_CALLEE_CHARACTERS)
            assert definition.text == callee.text


def test_long_docstring_is_abridged_only_in_the_snippet(repo):
    docstring = "".join(f"    Line {index}.\n" for index in range(10))
    text = f'def run():\n    """Run.\n{docstring}    """\n    query = """\n{docstring}    """'
    repo.commit({"a.py": text})
    with open_staged_units(repo) as (_, lookup):
        assert lookup.snippets.get_definition("a.py", "run").text.count("Line 9.") == 1
        assert lookup.snippets.read_definition_text("a.py", "run") == text
        assert lookup.snippets.read_definition_text("deleted.py", "run") == ""


@pytest.mark.parametrize(
    ("case", "expected"),
    [
        ("python-reexport", ["p/__init__.py"]),
        ("typescript-import", ["tax.ts"]),
        ("java-import", ["a/Tax.java"]),
        ("go-import", ["tax/a.go"]),
        ("rust-use", ["src/lib.rs", "src/tax.rs"]),
        ("c-header", ["lib/tax.h"]),
    ],
)
def test_imported_paths(repo, case, expected):
    files, path, text = RESOLVED_CALLS[case]
    repo.commit(files | {path: text})
    with open_staged_units(repo) as (_, lookup):
        assert find_imported_paths(path, lookup) == expected


SOURCE_PATHS = ["a.py", "a.ts", "a.go", "a.c", "a.java", "a.rs", "a.rb"]
FRAGMENTS = [
    '"',
    "'",
    '"""',
    "`",
    "/*",
    "*/",
    "//",
    "#",
    "\\",
    "\n",
    "\r\n",
    "f(",
    ")",
    "a.",
    " = ",
    "def f():",
    "{",
]


@given(st.sampled_from(SOURCE_PATHS), st.lists(st.sampled_from(FRAGMENTS), min_size=1).map("".join))
def test_stripping_literals_preserves_line_numbers(path, text):
    source = SourceFile(path, text)
    assert len(source.code_lines) == len(source.outline.lines)


@pytest.mark.parametrize("path", SOURCE_PATHS)
def test_scanning_repetitive_code_takes_linear_time(path):
    start_time = time.process_time()
    for fragment in ("/* ", "(a, ", "A<", "a.", "let {", "def f(", "x: A "):
        source = SourceFile(path, (fragment * 50 + "\n") * 200)
        find_variable_types(path, "\n".join(source.code_lines), is_function=True)
        list(iter_references(source.code_lines[0]))
        strip_literals(path, fragment * 50_000)
    assert time.process_time() - start_time < 5
