"""Newly broken JavaScript, TypeScript, Go, Rust and Java."""

import pytest

from tests.hook.checks.staging import list_finding_locations, review_staged_change

OPTIONS = {"only": ["source-syntax"]}


@pytest.mark.parametrize(
    ("path", "text", "line"),
    [
        ("a.js", "\ufeffgo();\r\nconst total = sum(1, 2;\r\n", 2),
        ("a.jsx", "go();\nconst a = <b>text</b;\n", 2),
        ("a.ts", "go();\nfunction f(a: number) {\n", 2),
        ("a.tsx", "go();\nconst = 1;\n", 2),
        ("a.go", "package a\n\nfunc f( {\n}\n", 3),
        ("a.rs", "fn f() {\n    let a = 1\n    let b = 2;\n}\n", 2),
        ("A.java", "class A {\n    int a = 1\n}\n", 2),
    ],
)
@pytest.mark.parametrize("is_new", [False, True])
def test_an_error_is_advisory(repo, path, text, line, is_new):
    before = {}
    if not is_new:
        before[path] = "// Empty.\n"
    (finding,) = review_staged_change(repo, before, {path: text}, **OPTIONS).findings
    assert (finding.rule, finding.line, finding.blocking) == ("source-syntax", line, False)


@pytest.mark.parametrize(
    "files",
    [
        {"a.js": "const a = <a href='?a&b'>R&D & more</a>;\n", "b.js": "\n", "c.ts": "const a = '';\n"},
        {"a.js": "// @flow\ntype A = {| a: ?string |};\n", "b.js": "function f(a: number): void {}\n"},
        {"a.ts": "export type * from 'a';\ninterface A<in out T> {}\nlet a: import('a').B<1>[];\n"},
        {"a.ts": "interface A {\n  url?: string\n  in_reply_to: string\n  in?: string[]\n  in2: 1\n}\n"},
        {"a.d.ts": "declare module 'a' {\n  export default function (name: string): void\n}\n"},
        {"a.mjs": "export { a } from './a.json' with { type: 'json' };\nimport defer * as b from 'b';\n"},
        {"a.go": 'package a\n\nvar a, b, c = new(1 + 2), "", ``\n'},
        {"a.rs": '//!\nunsafe extern "C" {\n    safe fn f();\n}\nconst A: &str = r"";\n'},
        {"A.java": "import module java.base;\n\nrecord A(int a) {}\n"},
        {"tests/fixtures/a.js": "f(;\n", "templates/a.go": "package {{ .Name }}\n"},
        {"de.ts": '<?xml version="1.0"?>\n<TS></TS>\n', "a.js": "{% if a %}\nf();\n{% endif %}\n"},
    ],
)
def test_valid_code_is_not_reported(repo, files):
    assert list_finding_locations(repo, {}, files, **OPTIONS) == []


def test_a_file_that_was_already_invalid_is_not_reported(repo):
    assert list_finding_locations(repo, {"a.js": "f(;\n"}, {"a.js": "g();\nf(;\n"}, **OPTIONS) == []
