"""Partitioning a file into regions. The cases use the notation of `labelled_source.py`."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from forereview.core.text import split_lines
from forereview.syntax.outline import parse_source
from tests.hook.syntax.labelled_source import list_line_indexes, list_line_labels, parse_labelled_source

CASES = {
    "a.py": """
        |import os
    f() |# Why.
    f() |@cached
    f() |async def f():
    f() |    def inner(): return "é"
        |
      A |@dataclass
      A |class A:
      A |    x = 1
  A.m() |    @property
  A.m() |    def m(self): ...
    A.B |    class B:
A.B.n() |        def n(self): ...
      A |    y = 2
      A |    # The end of A.
    g() |def g(): ...
        |main()
""",
    "a.js": """
                    |import a from "a";
                f() |/**
                f() | * Why.
                f() | */
                f() |export async function f() { return () => 1; }
                g() |const g = (x) =>
                g() |  x + 1;
        exports.h() |exports.h = function () {};
                  A |class A {
              A.m() |  *m() {}
              A.n() |  n = () => {};
                  A |}
        describe(s) |describe("s", () => {
describe(s).it(t)() |  it.only('t', () => {});
        describe(s) |});
                    |items.forEach((item) => use(item));
          default() |export default () => {};
""",
    "a.ts": """
        |type T = () => void;
      I |interface I { f(): void }
      N |namespace N {
  N.f() |  export function f<T>(x: T): T { return x; }
      N |}
      A |@Component({})
      A |abstract class A {
  A.m() |  @Input()
  A.m() |  m(): void {}
  A.n() |  private n = (): void => {};
      A |}
""",
    "a.TSX": """
 View() |const View = (p: Props) => <a onClick={() => 1}>{p.x}</a>;
        |use(View);
""",
    "a.go": """
        |package a
      S |type S[T any] struct {
      S |}
  S.M() |// M does.
  S.M() |func (s *S[T]) M() {
  S.M() |	go func() {}()
  S.M() |}
    f() |func f() {}
""",
    "a.rs": """
           |use a::b;
         S |#[derive(Debug)]
         S |struct S<T>(T);
         S |impl<T> Show for S<T> {
  S.show() |    /// Why.
  S.show() |    fn show(&self) {}
         S |}
     tests |mod tests {
 tests.t() |    #[test]
 tests.t() |    fn t() {}
     tests |}
       m() |macro_rules! m { () => {} }
""",
    "A.java": """
        |package a;
      A |public class A {
      A |  int x;
  A.A() |  A() {}
  A.m() |  /** Why. */
  A.m() |  @Override
  A.m() |  public void m() { new B() { void n() {} }; }
    A.R |  record R(int x) {
A.R.R() |    R {}
    A.R |  }
      A |}
""",
    "a.txt": """
        |def f(): ...
""",
    "separators.py": """
        |x = "\f\u2028"
    f() |def f(): ...
""",
}


@pytest.mark.parametrize("path", CASES)
@pytest.mark.parametrize("ending", ["\n", ""])
def test_each_line_belongs_to_its_enclosing_definition(path, ending):
    source = parse_labelled_source(CASES[path])
    outline = parse_source(path, "\n".join(source.code_lines) + ending)
    assert list_line_labels(outline) == source.labels


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.py", "def f():\n    return 1\n\ndef g(:\n    ((\n"),
        ("a.js", "function f() {\n}\nfunction g( {{\n"),
        ("a.ts", "function f() {\n}\nclass {{ <\n"),
        ("a.go", "func f() {\n}\nfunc (\n"),
        ("a.rs", "fn f() {\n}\nimpl < {\n"),
        ("a.py", "def f():\n    return '\udce9\0'\n"),
    ],
)
def test_a_syntax_error_does_not_hide_a_valid_function(path, text):
    assert list_line_labels(parse_source(path, text))[:2] == ["f()", "f()"]


def test_only_the_sources_of_a_notebook_are_cells():
    cells = [{"outputs": [{"text": ["out"]}], "source": source} for source in (["a = [\n", "]"], [], ["b"])]
    outline = parse_source("a.ipynb", json.dumps({"cells": cells}, indent=1))
    cell_lines = []
    for region in outline.regions:
        if region.is_function:
            cell_lines.append([outline.lines[index].strip() for index in region.line_indexes])
    assert cell_lines == [['"a = [\\n",', '"]"'], ['"b"']]


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.ipynb", '{"cells": [{"source": ["a"]}]}'),
        ("a.ipynb", '"source": [\n"cut'),
        ("a.py", "def f(): ...\n" * 90_000),
    ],
    ids=["one-line notebook", "truncated notebook", "huge"],
)
def test_an_unparsable_file_is_one_region(path, text):
    assert [region.name for region in parse_source(path, text).regions] == [""]


@pytest.mark.parametrize("path", [*list(CASES)[:7], "a.ipynb"])
@given(data=st.data())
def test_regions_partition_the_lines(path, data):
    if path in CASES:
        code_lines = parse_labelled_source(CASES[path]).code_lines
    else:
        code_lines = ['"source": [', "]", "],", '"a"']
    fragments = st.sampled_from(code_lines) | st.text("{}()\"'#/*\r\f é", max_size=3)
    terminated_fragments = st.tuples(fragments, st.sampled_from("\n\n\n ")).map("".join)
    text = "".join(data.draw(st.lists(terminated_fragments, max_size=25)))
    outline = parse_source(path, text)
    assert list_line_indexes(outline) == list(range(len(split_lines(text))))
    for region in outline.regions:
        assert all(outline.get_region(index) == region for index in region.line_indexes)
