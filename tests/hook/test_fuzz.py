"""The project's parsers on mutated input: each returns a valid result or raises its documented error.

For a longer search, with new seeds: `FUZZ_EXAMPLES=5000 pytest tests/hook/test_fuzz.py`.
"""

import json
import os
from contextlib import suppress
from types import SimpleNamespace
from unittest import mock

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from forereview.change_health.dependencies import find_added_dependencies
from forereview.checks.data_syntax import check
from forereview.checks.licences.declarations import find_declarations
from forereview.checks.project_rules.loader import parse_rule_files
from forereview.ci.environment import detect_ci_run
from forereview.ci.payload_codec import decode_payload, encode_payload
from forereview.core.anchor import build_anchor, locate_anchor
from forereview.core.change import ChangedFile
from forereview.core.errors import UserError
from forereview.core.finding import Anchor
from forereview.core.messages import ProviderError
from forereview.core.scope import Scope
from forereview.git.changes import read_change
from forereview.git.comparison import open_comparison
from forereview.git.repository import find_repository
from forereview.git.snapshots import FileListing, Snapshot
from forereview.index.parser_pool import parse_facts
from forereview.index.resolvers.tsconfig import read_aliases
from forereview.model_review.schemas import parse_fixed_flags, parse_raw_findings
from forereview.settings import layers
from forereview.settings.schema import SETTING_PARSERS
from forereview.state import records
from forereview.syntax.facts import deserialize_facts
from forereview.syntax.notebook import read_cells
from forereview.syntax.outline import parse_source
from tests.support.model import build_raw_finding
from tests.support.mutations import (
    FRAGMENTS,
    HUGE_NUMBER,
    JSON_VALUES,
    mutate_files,
    mutate_json,
    mutate_text,
)

EXAMPLE_COUNT = int(os.environ.get("FUZZ_EXAMPLES", "0"))
fuzz = settings(max_examples=EXAMPLE_COUNT or 15, derandomize=not EXAMPLE_COUNT)

JAVASCRIPT = """import a, {b as c} from './a';
import * as d from "d"; const {e, f: [g]} = require('./e'); import('./h');
export * as i from './i'; export {c as default}; module.exports = {a, [b]: 1}; exports.j = 1;
export class K extends L { static m = () => 1; get n() { return d.o; } }
describe('p', () => { it(`q`, async function () { try { require('r'); } catch {} }); });
"""
TYPESCRIPT = "import type {T} from 't'; import u = require('u');\nexport namespace V { enum W {X} }\n"
SOURCES = {
    "a.py": """from . import a as b, c
from ..d import *
import e.f
__all__ = ["g"] + h
try:
    import i
except ImportError:
    i, (j, *k) = None
@l.m
class N(O, metaclass=P):
    async def q(self, r, /, s=1, *t, u: int = 2, **v): return e.f.w(r, *t, x=1)
type Y[Z] = int
""",
    "a.js": JAVASCRIPT,
    "a.ts": TYPESCRIPT + JAVASCRIPT,
    "a.tsx": TYPESCRIPT + "export default function A() { return <b c={d}>e</b>; }\n",
    "a.go": "package a\n// B.\nfunc (c *D[E]) B() {\n}\nfunc f() { g := func() {} }\ntype H struct{}\n",
    "a.rs": "#[a]\nimpl<T> B for C<T> {\n fn d(&self) {}\n}\nmod e {\n trait F { fn g(); }\n}\n",
    "A.java": "package a;\nimport static b.C.*;\n@D class E {\n E() {}\n <T> void f(T g) {}\n enum H {}\n}\n",
    "a.c": "#if A\nstatic int (*b(void))(int) {\n}\n#endif\nstruct c { int d; };\nE(f, g) {\n}\n",
    "a.cpp": "namespace a {\ntemplate <class T> struct B {\n ~B() {}\n operator int() {}\n};\n"
    "int &C::operator()(int d) {}\n}\n",
    "a.cs": "namespace A;\n[B] class C {\n int D { get => 1; }\n int this[int e] => 1;\n"
    " public static C operator +(C f, C g) {}\n ~C() {}\n}\n",
    "a.rb": "module A::B\n class << self\n  def self.c(d) = 1\n end\n it 'e' do\n  <<~F\n  F\n end\nend\n",
    "a.php": "<?php\nnamespace A;\n#[B]\nclass C {\n function d() {}\n}\nfunction e() {}\n?>\n",
    "a.kt": "class A(val b: Int) {\n init {}\n companion object {\n  fun C.`d e`() = 1\n }\n"
    " val f get() = 1\n constructor() {}\n}\n",
    "a.ipynb": json.dumps({"cells": [{"source": ["a\n", "b"], "outputs": []}, {"source": "c"}]}, indent=1),
}


@fuzz
@given(mutate_files(SOURCES))
def test_regions_partition_the_lines_and_facts_round_trip_through_json(file):
    source = parse_source(*file)
    assert [index for region in source.regions for index in region.line_indexes] == list(
        range(len(source.lines))
    )
    for number, line in enumerate(source.lines, 1):
        if line.strip():
            assert locate_anchor(build_anchor(source, number, number), source) == [number]
    facts = parse_facts(*file)
    assert json.dumps(deserialize_facts(json.loads(json.dumps(facts)))) == json.dumps(facts)


@fuzz
@given(mutate_text(SOURCES["a.ipynb"]))
def test_a_corrupt_notebook_keeps_its_earlier_cells_and_valid_line_numbers(corrupt_text):
    text = '{"cells": [\n{"source": ["intact"]},\n' + corrupt_text
    first_cell, *other_cells = read_cells(text)
    assert [(line.text, line.line) for line in first_cell] == [("intact", 2)]
    for cell in other_cells:
        assert all(2 < line.line <= text.count("\n") + 1 for line in cell)


CELL_LINES = st.lists(
    st.sampled_from(['"source": [', *(text for text in FRAGMENTS if not set(text) & set("\r\n"))]),
    min_size=1,
    max_size=4,
)


@fuzz
@given(st.lists(CELL_LINES, min_size=1, max_size=3), st.sampled_from([None, 1]), st.booleans())
def test_notebook_cells_round_trip_in_any_json_layout(cell_lines, indent, is_one_string):
    cells = []
    for lines in cell_lines:
        source = [f"{line}\n" for line in lines]
        if is_one_string:
            source = "".join(source)
        cells.append({"outputs": [{"source": "output"}], "source": source})
    text = json.dumps({"cells": cells}, indent=indent)
    file_lines = text.split("\n")
    for cell, expected_lines in zip(read_cells(text), cell_lines, strict=True):
        assert [line.text for line in cell] == expected_lines
        assert all(json.dumps(line.text)[1:-1] in file_lines[line.line - 1] for line in cell)


TSCONFIG = {
    "extends": ["./base"],
    "references": [{"path": "base.json"}],
    "compilerOptions": {"baseUrl": "${configDir}/src", "paths": {"@/*": ["./*"]}},
}


def resolve_alias(texts, module):
    """Return the candidate paths of `module`, given `texts` by path, which include tsconfig.json."""
    snapshot = Snapshot(None, lambda: FileListing(dict.fromkeys(texts, ""), frozenset()), texts)
    return read_aliases(snapshot, "tsconfig.json").list_candidates(module).stems


@fuzz
@given(mutate_json(TSCONFIG))
@example("/* " * 100_000)
@example('\\"' * 100_000)
def test_a_corrupt_base_config_does_not_hide_the_aliases_that_override_it(text):
    corrupt_texts = {"tsconfig.json": text, "base.json": text}
    assert all(isinstance(path, str) for path in resolve_alias(corrupt_texts, "@/a"))
    options = {"baseUrl": "lib", "paths": {"@/*": ["./*"]}}
    child_text = json.dumps({"extends": "./base", "compilerOptions": options})
    assert resolve_alias({**corrupt_texts, "tsconfig.json": child_text}, "@/a") == ["lib/a"]


JSONC_SEPARATORS = st.sampled_from(["", "\n", '/* " */', "/* // */", '// "paths": {\n', "// /*\n"])


@fuzz
@given(st.data())
def test_comments_and_trailing_commas_do_not_change_a_tsconfig(data):
    tokens = '{ "compilerOptions" : { "baseUrl" : "src" , "paths" : { "@/*" : [ "x//y/*" , ] , } , } , }'
    text = "".join(data.draw(JSONC_SEPARATORS) + token for token in tokens.split())
    assert resolve_alias({"tsconfig.json": text}, "@/a") == ["src/x/y/a"]


RECORD = json.loads(
    records.serialize_record(
        records.StateRecord("a", "dismiss", path="a", anchor=Anchor(line_hashes=("b",), occurrence=1))
    )
)


@fuzz
@given(mutate_json(RECORD))
def test_a_record_is_rejected_or_round_trips(text):
    with suppress(UserError):
        for record, _ in records.parse_state_file(text.encode()).values():
            locate_anchor(record.anchor, parse_source("a", "b\n"))
            assert records.parse_state_file(records.serialize_record(record).encode())[record.id][0] == record


@fuzz
@given(JSON_VALUES, mutate_text(encode_payload([RECORD])))
def test_a_payload_round_trips_and_decoding_never_raises(value, payload):
    assert json.dumps(decode_payload(encode_payload(value))) == json.dumps(value)
    decode_payload(payload)


SETTINGS = """[tool.forereview]
fail-on = "high"
max-cost = 1.5
deadline = 90
exclude = ["a/**"]
rules = {debugger = "off"}
"""


@fuzz
@example(f"{SETTINGS}concurrency = {HUGE_NUMBER}", "deadline", 1)
@given(
    mutate_text(SETTINGS), st.sampled_from(sorted(SETTING_PARSERS)), JSON_VALUES | st.sampled_from(FRAGMENTS)
)
def test_settings_are_parsed_or_rejected(text, key, value):
    for parse in (
        lambda: layers.parse_pyproject(text.encode()),
        lambda: layers.parse_config_file("config.toml", text.encode(), True),
        lambda: layers.parse_options({key: value}),
        lambda: layers.parse_environment({f"FOREREVIEW_{key}": str(value)}),
    ):
        with suppress(UserError):
            parse()


MANIFESTS = {
    "package.json": {"license": {"type": "MIT"}, "licenses": [{"type": "MIT"}], "dependencies": {"a": "1"}},
    "composer.json": {"license": ["MIT", "GPL-2.0+"], "require": {"a/b": "1"}},
    "pyproject.toml": '[project]\nname = "a"\nlicense = {text = "MIT"}\ndependencies = ["b[c]>1"]\n'
    'classifiers = ["License :: OSI Approved :: MIT License"]\n[tool.poetry.group.d.dependencies]\ne = "1"\n',
    "Cargo.toml": '[package]\nlicense = "MIT/Apache-2.0"\n[target.a.dependencies]\nb = {package = "c"}\n',
    "setup.cfg": "[metadata]\nlicense = MIT\n[options]\ninstall_requires =\n  a\n  b>1\n",
    "pom.xml": '<?xml version="1.0" encoding="UTF-8"?><project><licenses><license><name>MIT</name></license>'
    "</licenses><dependencies><dependency><groupId>a</groupId></dependency></dependencies></project>",
    "go.mod": "module a\nrequire (\n\tb v1 // indirect\n)\n",
    "build.gradle": "/* a */\ndependencies { implementation 'b:c:1' }\n",
    "requirements.txt": "a==1 \\\n --hash=b\n-e c#egg=d\n",
    "LICENSE": "GNU GENERAL PUBLIC LICENSE\nVersion 3, 29 June 2007\n",
    "a.c": "/* SPDX-License-" + "Identifier: (MIT OR GPL-2.0+ WITH Linux-syscall-note) */\n",
    "a.yml": "%YAML 1.1\n---\na: &b [c, {d: *b}]\n? !e f\n: |\n  g\n",
}


@fuzz
@given(mutate_files(MANIFESTS))
@example(("pyproject.toml", "license = {" + "a." * 20_000 + "b = 1}"))
def test_licence_declarations_and_syntax_errors_are_within_the_manifest(file):
    path, text = file
    changed = ChangedFile(path, None, text)
    assert all(isinstance(name, str) for name in find_added_dependencies(changed) or ())
    context = SimpleNamespace(change=SimpleNamespace(files=[changed]))
    # Git filters need a repository, and do not affect a finding's line.
    with mock.patch.object(check, "find_filtered_paths", return_value=set()):
        findings = check.CHECK.run(context)
    for item in (*find_declarations(path, text), *findings):
        assert 1 <= item.line <= len(changed.lines)


RULE = {
    "id": "a",
    "language": "python",
    "severity": "error",
    "message": "$B",
    "files": ["a/**"],
    "rule": {"pattern": "print($B)", "not": {"inside": {"matches": "c", "stopBy": "end"}}},
    "utils": {"c": {"any": [{"kind": "block"}, {"nthChild": 1, "regex": "d"}]}},
    "constraints": {"B": {"regex": "e"}},
    "fix": "log($B)",
}


@fuzz
@given(mutate_json(RULE))
def test_a_rule_file_is_parsed_or_rejected(text):
    with suppress(UserError):
        parse_rule_files({"rule.yml": text})


@fuzz
@given(
    mutate_json(
        {"findings": [build_raw_finding("a", "b", unit=1)], "earlier": [{"number": 1, "fixed": True}]}
    )
)
def test_a_reply_is_parsed_or_raises_provider_error(text):
    with suppress(ProviderError):
        assert all(0 <= finding.confidence <= 1 for finding in parse_raw_findings(text))
        parse_fixed_flags(text)


BRANCH = {"sha": "a" * 40, "ref": "main", "repo": {"full_name": "a/b", "id": 1}}
PULL_REQUEST = {
    "number": 1,
    "base": BRANCH,
    "head": BRANCH,
    "user": {"login": "a"},
    "title": "b",
    "draft": False,
}
EVENT = {"pull_request": PULL_REQUEST, "issue": {"number": 1, "pull_request": {}}, "before": "b" * 40}


@fuzz
@given(mutate_json(EVENT), st.sampled_from(["pull_request", "issue_comment", "push", "merge_group"]))
@example(text='{"pull_request": {"base": true}}', name="pull_request")
def test_a_ci_event_is_parsed_or_rejected(tmp_path, text, name):
    file = tmp_path / "event.json"
    file.write_bytes(text.encode())
    with suppress(UserError):
        detect_ci_run({"GITHUB_ACTIONS": "true", "GITHUB_EVENT_NAME": name, "GITHUB_EVENT_PATH": str(file)})


@pytest.fixture
def patch(repo):
    repo.commit({"a.py": "a\nb\nc\n", "d.py": "d\n", "e.py": "e"})
    repo.stage({"a.py": "a\nB\nc\n", "d.py": None, "f g.py": "d\n", "e.py": None, "h": b"\0", "i": "i\n"})
    return repo.run_git("diff", "--cached") + "\n"


@settings(fuzz, max_examples=EXAMPLE_COUNT // 10 or 8)
@given(st.data())
def test_a_diff_is_parsed_or_rejected_and_the_index_is_unchanged(repo, patch, data):
    repository = find_repository(repo.root, os.environ)
    index = repository.index_file.read_bytes()
    scope = Scope("diff", patch=data.draw(mutate_text(patch)).encode())
    with suppress(UserError), open_comparison(repository, scope) as comparison:
        read_change(comparison, lambda _: True)
    assert repository.index_file.read_bytes() == index
