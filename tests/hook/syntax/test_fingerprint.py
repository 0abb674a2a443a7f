"""A fingerprint ignores what a formatter changes, and nothing else."""

import ast
import json
import subprocess
import time
import warnings
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from ruff import find_ruff_bin

from forereview.core.change import MAX_DIFFED_BYTES
from forereview.syntax import fingerprint
from forereview.syntax.fingerprint import compute_syntax_fingerprint, is_formatting_only

EQUIVALENT = [
    ("py", "x=f('a',b)\n", 'x = f(\r\n  "a",\r\n  b,\r\n)\r\n\r\n'),
    ("py", "if a and b:\n    c = 1; d = u'x'\n", "\ufeffif (\n\ta\n\tand b\n):\n\tc = 1\n\td = 'x'"),
    ("py", "x = 1 #note\n", "x = 1  # note\n"),
    ("py", "x = '\\d'\n", 'x="\\d"\n'),
    (
        "py",
        "    def m(self):\n        '''A.\n\n        B.'''\n",
        '  def m(self):\n    """A.\n\n    B.\n    """\n',
    ),
    ("json", '{"a":[1,2.0]}', '{\n  "a": [1, 2.0]\n}\n'),
    ("js", "const a = f('it\\'s',b);", 'const a = f(\n  "it\'s",\n  b,\n)\n'),
    ("js", "function f(){return a&&b||c}", "function f() {\n  return (\n    (a && b) ||\n    c\n  );\n}"),
    ("js", "a = 1; b = x => `${x+1}`;", "a = 1\nb = (x) => `${x + 1}`\n"),
    ("js", "if (a) {\n  [b, c] = d;\n}", "if (a) {\n  ;[b, c] = d\n}"),
    ("js", "  m(a){ return a; }", "    m(a) {\n        return a\n    }\n"),
    ("js", "  m(a){ return a; },", "  m(a) {\n    return a\n  },\n"),
    (
        "jsx",
        "x = <p a='b'>one two <b/></p>",
        'x = (\n  <p a="b">\n    one\n    two{" "}\n    <b />\n  </p>\n)',
    ),
    ("ts", "type A = 'a' | 'b'; interface B { c: A; }", 'type A =\n | "a"\n | "b"\ninterface B {\n c: A\n}'),
    ("go", "func f(a int) { g(a,1); h() }", "func f(a int) {\n\tg(\n\t\ta,\n\t\t1,\n\t)\n\th()\n}\n"),
    ("rs", "fn f(){g(1,(2,3));}", "fn f() {\n    g(\n        1,\n        (2, 3,),\n    );\n}\n"),
    ("java", "  A(int a){this.a=a;}", "A(int a)\n{\n    this.a = a;\n}\n"),
    ("c", "#include <a.h>\nint*f(){return 0;}", "#include <a.h>\n\nint *\nf()\n{\n  return 0;\n}\n"),
    ("cpp", "int f(){return g<int>(1);}", "int f() {\n  return g<int>(1);\n}\n"),
    ("cs", "class A{int F(){return 1;}}", "class A\n{\n    int F()\n    {\n        return 1;\n    }\n}\n"),
    ("kt", "fun f(a:Int){\n  g(a,1)\n}", "fun f(a: Int) {\n    g(\n        a,\n        1,\n    )\n}\n"),
    ("rb", "def f(a,b)\n  g('x',a+b)\nend", 'def f(a, b)\n\n    g(\n "x",\n a + b,\n)\nend\n'),
    ("php", "<?php\nf('a',$b);", '<?php\n\nf(\n    "a",\n    $b,\n);\n'),
    ("php", "  public function f(){return 1;}", "public function f()\n{\n    return 1;\n}"),
    ("sh", "if a; then\n  b c\nfi\n", "if a; then\n\n\tb  c\nfi\n"),
    ("css", "a,b{color:red;content:'x';}", 'a,\nb {\n  color: red;\n  content: "x";\n}\n'),
    ("txt", "a\nb\n", "a\r\nb\r\n"),
]
DIFFERENT = [
    ("py", "if a:\n    b()\n    c()\n", "if a:\n    b()\nc()\n"),
    ("py", "x = 1\n", "  x = 1\n"),
    ("py", "x = (1,)", "x = (1)"),
    ("py", "x = a[1,]", "x = a[1]"),
    ("py", "x = (a + b) * c", "x = a + b * c"),
    ("py", "x = 1", "x = 1.0"),
    ("py", "x = 'a b'", "x = 'a  b'"),
    ("py", "x = ['a', 'b']", "x = ['a' 'b']"),
    ("py", "x = f'{a=}'", "x = f'{a = }'"),
    ("py", "assert a, 'b'", "assert (a, 'b')"),
    ("py", "  def m():\n    x = '''\n    a'''", "    def m():\n      x = '''\n      a'''"),
    ("py", "a()  # safe", "a()  # unsafe"),
    ("py", "a()  # nosec\nb()\n", "a()\nb()  # nosec\n"),
    ("py", "a()  # nosec\nb()\n", "a()\n# nosec\nb()\n"),
    ("py", "#!/bin/python\n", "\n#!/bin/python\n"),
    ("py", "#!/bin/python\n", "# !/bin/python\n"),
    ("py", "try: a\nexcept (A, B): b\n", "try: a\nexcept A, B: b\n"),
    ("py", """x = f"{a['b']}" """, """x = f"{a["b"]}" """),
    ("py", "def f(:\n  a", "def f(:\n   a"),
    ("json", '{"a": 1, "a": 2}', '{"a": 2}'),
    ("json", '{"a": 1, "b": 2}', '{"b": 2, "a": 1}'),
    ("json", "[0.10000000000000000001]", "[0.1]"),
    ("json", '["a\\" b"]', '["a\\"b"]'),
    ("json", "[1 2]", "[12]"),
    ("js", "function f() { return a }", "function f() { return\na }"),
    ("js", "function f() { return /* c */ a }", "function f() { return /* c\n*/ a }"),
    ("js", "function* f() { yield a }", "function* f() { yield\na }"),
    ("js", "throw a", "throw\na"),
    ("js", "async function f() {}", "async\nfunction f() {}"),
    ("js", "a++\nb", "a\n++\nb"),
    ("js", "a;\n(b)()", "a\n(b)()"),
    ("js", "a;\n[b].c()", "a\n[b].c()"),
    ("js", "a;\n`b`", "a\n`b`"),
    ("js", "if (a) b()", "if (a); b()"),
    ("js", "if (a) b; else c", "if (a) b else c"),
    ("js", "for (a;;) {}", "for (;a;) {}"),
    ("js", "x = [a,,]", "x = [a,]"),
    ("js", "x = [,]", "x = []"),
    ("js", "x = (a?.b).c", "x = a?.b.c"),
    ("js", "x = (a ?? b) || c", "x = a ?? b || c"),
    ("js", "x = a - (b - c)", "x = a - b - c"),
    ("js", "x = (-a) ** b", "x = -a ** b"),
    ("js", "x = (a ? b : c) ? d : e", "x = a ? b : c ? d : e"),
    ("js", "x = () => ({})", "x = () => {}"),
    ("js", "x = () => ({}.a)", "x = () => {}.a"),
    ("js", "x = new (a())", "x = new a()"),
    ("js", "f((a, b))", "f(a, b)"),
    ("js", "('use strict')", "'use strict'"),
    ("js", "x = `a b`", "x = `a  b`"),
    ("js", "x = `${a} ${b}`", "x = `${a}${b}`"),
    ("js", "x = `${a}\n${b}`", "x = `${a}\n  ${b}`"),
    ("js", "x = `'a'`", 'x = `"a"`'),
    ("js", "x = /a b/", "x = /a  b/"),
    ("js", "x = ' '", "x = ''"),
    ("js", "x = '\\\\\"'", "x = '\\\"'"),
    ("js", "// a\nb()", "// a b()"),
    ("jsx", "x = <p><a/> <b/></p>", "x = <p><a/>\n<b/></p>"),
    ("jsx", "x = <p>a &amp; b</p>", "x = <p>a &amp;b</p>"),
    ("jsx", "x = <p> a</p>", "x = <p>a</p>"),
    ("ts", "type A = `a ${B}`", "type A = `a  ${B}`"),
    ("ts", "type A = (B | C)[]", "type A = B | C[]"),
    ("ts", "class A { get b() {} }", "class A { get; b() {} }"),
    ("tsx", "x = <T,>(a: T) => a", "x = <T>(a: T) => a"),
    ("go", "func f() { g('a') }", 'func f() { g("a") }'),
    ("go", "type T[P *C,] struct{}", "type T[P *C] struct{}"),
    ("go", "func f() {}", "func f()\n{}"),
    ("go", "func f() { g(a,\n) }", "func f() { g(a\n) }"),
    ("go", "var a = []int{1,\n}", "var a = []int{1\n}"),
    ("go", "func f() int { return 1 }", "func f() int { return\n1 }"),
    ("go", "var a = `x\n y`", "var a = `x\n  y`"),
    ("go", "//go:embed a\nvar a string", "// go:embed a\nvar a string"),
    ("go", "// +build a\n\npackage p", "// +build a\npackage p"),
    ("rs", "fn f() { let (a,) = b; }", "fn f() { let (a) = b; }"),
    ("rs", "fn f() -> A { a }", "fn f() -> A { a; }"),
    ("rs", "fn f() { g('a') }", 'fn f() { g("a") }'),
    ("rs", "fn f() { m!(a == b) }", "fn f() { m!(a = = b) }"),
    ("rs", 'fn f() { g(r" a") }', 'fn f() { g(r"a") }'),
    ("java", "class A { char a = 'a'; }", 'class A { char a = "a"; }'),
    ("java", 'class A { String a = """\n a\n """; }', 'class A { String a = """\n  a\n """; }'),
    ("java", "class A { int a = b >> c; }", "class A { int a = b > > c; }"),
    ("c", "int a = 'a';", 'int a = "a";'),
    ("c", "int a = ' ';", "int a = '  ';"),
    ("c", "#define F(a) b\n", "#define F (a) b\n"),
    ("c", "#define A\nint b;\n", "#define A int b;\n"),
    ("c", "#define A \\\nint b;\n", "#define A\nint b;\n"),
    ("c", "#ifdef A\nint b;\n#endif\n", "#ifdef A int b;\n#endif\n"),
    ("c", "int b;\n#include <a>\n", "int b; #include <a>\n"),
    ("c", "int a = - -b;", "int a = --b;"),
    ("cpp", 'auto a = R"( b)";', 'auto a = R"(b)";'),
    ("cpp", 'auto a = "b"_s;', 'auto a = "b" _s;'),
    ("cs", 'class A { string a = $"{b} {c}"; }', 'class A { string a = $"{b}{c}"; }'),
    ("cs", "class A { int[,] a; }", "class A { int[] a; }"),
    ("kt", "val a = b\n-c", "val a = b -c"),
    ("kt", "fun f() { return@a b }", "fun f() { return @a b }"),
    ("kt", 'val a = "$b $c"', 'val a = "$b$c"'),
    ("rb", "a = '#{b}'", 'a = "#{b}"'),
    ("rb", "a = '\\n'", 'a = "\\n"'),
    ("rb", "f(a) + b", "f (a) + b"),
    ("rb", "f - a", "f -a"),
    ("rb", "f - 1", "f -1"),
    ("rb", "a = 1\na [0]\nf[0]", "a = 1\na [0]\nf [0]"),
    ("rb", "f { |a,| a }", "f { |a| a }"),
    ("rb", "a = <<B\n c\nB\n", "a = <<B\n  c\nB\n"),
    ("rb", "a = <<B\nc\nB\n", "a = <<B\n\nc\nB\n"),
    ("rb", "a = %w[b c]", "a = %w[bc]"),
    ("rb", "a = `b  c`", "a = `b c`"),
    ("rb", "a if b", "a\nif b"),
    ("php", "<?php $a = '$b';", '<?php $a = "$b";'),
    ("php", "<?php $a = <<<B\n c\nB;\n", "<?php $a = <<<B\n  c\nB;\n"),
    ("php", "<?php a();", "\n<?php a();"),
    ("php", "<?php a(); ?>b", "<?php a(); ?> b"),
    ("sh", "echo '$a'", 'echo "$a"'),
    ("sh", "a=1", "a= 1"),
    ("sh", "rm $a/b", "rm $a /b"),
    ("sh", "a b", "a\nb"),
    ("sh", "a 2>b", "a 2 >b"),
    ("sh", "a b\\\nc", "a b\\\n c"),
    ("sh", "a \\\nb", "a \\ \nb"),
    ("sh", "a \\\nb", "a \\\n\nb"),
    ("sh", "echo ${a:- b}", "echo ${a:-  b}"),
    ("sh", "cat <<A\n b\nA\n", "cat <<A\n  b\nA\n"),
    ("sh", "cat <<A\nb\nA\n", "cat <<A\nb\n A\n"),
    ("css", "a :hover {}", "a:hover {}"),
    ("css", "a .b {}", "a.b {}"),
    ("css", "a { b: calc(1px + 2px); }", "a { b: calc(1px+2px); }"),
    ("yaml", "a:\n  b: 1\n  c: 2\n", "a:\n  b: 1\nc: 2\n"),
    ("txt", "a b", "a  b"),
]


def have_equal_fingerprints(suffix, before, after):
    path = f"a.{suffix}"
    return compute_syntax_fingerprint(path, before) == compute_syntax_fingerprint(path, after)


@pytest.mark.parametrize(("suffix", "before", "after"), EQUIVALENT)
def test_formatting_is_ignored(suffix, before, after):
    assert have_equal_fingerprints(suffix, before, after)
    assert is_formatting_only(f"a.{suffix}", before, after)


@pytest.mark.parametrize(("suffix", "before", "after"), DIFFERENT)
def test_a_possible_change_of_meaning_is_detected(suffix, before, after):
    assert not have_equal_fingerprints(suffix, before, after)


def test_the_output_of_ruff_has_the_fingerprint_of_its_input():
    source = Path(fingerprint.__file__).with_name("outline.py").read_text("utf-8")
    options = ["--line-length=50", "--config=indent-width=2", "--config=format.quote-style='single'"]
    command = [find_ruff_bin(), "format", "--isolated", *options, "-"]
    formatted = subprocess.run(
        command, input=source, capture_output=True, encoding="utf-8", check=True
    ).stdout
    assert formatted != source
    assert is_formatting_only("a.py", source, formatted)


def test_an_ordinary_edit_is_not_parsed(monkeypatch):
    monkeypatch.setattr(fingerprint, "compute_syntax_fingerprint", None)
    assert not is_formatting_only("a.py", "x = a + b\n", "x = a - b\n")


@pytest.mark.parametrize(
    ("suffix", "text"),
    [
        ("js", "x = " + "[" * 3000 + "]" * 3000),
        ("py", "x = " + "[" * 3000 + "]" * 3000),
        ("json", "[" * 200_000),
        ("py", "x = 1\n" * (MAX_DIFFED_BYTES // 5)),
        ("js", "x = '\ud800'"),
    ],
    ids=["nested JavaScript", "nested Python", "nested JSON", "too large", "surrogate"],
)
def test_text_that_cannot_be_parsed_is_hashed(suffix, text):
    assert not have_equal_fingerprints(suffix, text, text + "\n\n")


@pytest.mark.parametrize("suffix", ["py", "js"])
def test_one_long_line_takes_linear_time(suffix):
    start = time.process_time()
    assert have_equal_fingerprints(suffix, "x = [" + "'é', " * 20_000 + "]", "x=[" + '"é",' * 20_000 + "]")
    assert time.process_time() - start < 5


def dump_python(text):
    with warnings.catch_warnings(action="ignore"):
        try:
            return ast.dump(ast.parse(text))
        except SyntaxError:
            return text


@given(st.data())
def test_equal_python_fingerprints_imply_equal_trees(data):
    source = "if a:\n  b = (c, 'd e'), -f ** (g + 1)\n  h(i)\nj[k]\n"
    index = data.draw(st.integers(0, len(source)))
    insertion = data.draw(st.sampled_from(["", " ", "  ", "\n", ",", ";", "\\\n"]))
    mutated = source[:index] + insertion + source[index + data.draw(st.integers(0, 2)) :]
    assert have_equal_fingerprints("py", source, mutated) == (dump_python(source) == dump_python(mutated))


JSON_VALUES = st.recursive(
    st.integers(0, 3) | st.text(' a"\\', max_size=3),
    lambda values: (
        st.lists(values, max_size=3) | st.dictionaries(st.text(" a", max_size=2), values, max_size=2)
    ),
    max_leaves=5,
)


@given(JSON_VALUES, JSON_VALUES)
def test_json_fingerprints_follow_the_values(first, second):
    assert have_equal_fingerprints("json", json.dumps(first), json.dumps(first, indent=3))
    is_equal = json.dumps(first) == json.dumps(second)
    assert have_equal_fingerprints("json", json.dumps(first), json.dumps(second, indent=1)) == is_equal
