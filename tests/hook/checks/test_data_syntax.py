"""JSON, YAML and TOML that do not parse."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from forereview.checks.data_syntax.check import RULE
from forereview.checks.data_syntax.parsers import find_json_error, find_toml_error, find_yaml_error
from tests.hook.checks.staging import list_finding_locations, review_staged_change

OPTIONS = {"only": ["data-syntax"]}


@pytest.mark.parametrize(
    ("path", "text", "line"),
    [
        ("a.json", '\ufeff{\r\n"a": 1\r\n"b": 2}\r\n', 3),
        ("a.json", '{"a": [1, 2,]}\n', 1),
        ("a.json", '{"a": "{{ name }}"\n', 1),
        ("package.json", "{\n// why\n}\n", 2),
        ("tsconfig.json", '{\n// why\n"a": 1\n"b": 2,\n}\n', 4),
        ("a.yml", "é: ü\nfiles: *.txt\n", 2),
        ("a.yml", "a: [1, 2\n\nb: 3\n", 1),
        pytest.param("a.json", '{"%": "' + '\\"' * 10**5, 1, id="truncated"),
        ("a.yml", "a: *nowhere\n", 1),
        ("a.yml", "a:\n\tb: 1\n", 2),
        ("compose.test.yaml", "a: 1\n---\na: 1\n  b: 2\n", 4),
        (".github/workflows/test.yml", "a: ${{ b }}\nc: d: e\n", 2),
        ("a.toml", "a = 1\na = 2\n", 2),
        ("a.toml", "a = [1,\n", 1),
    ],
)
def test_a_syntax_error_is_reported_at_its_line(repo, path, text, line):
    assert list_finding_locations(repo, {}, {path: text}, **OPTIONS) == [("data-syntax", path, line)]


@pytest.mark.parametrize(
    "files",
    [
        {"tsconfig.base.json": '{"a": 1,}\n', "a.json": '/* why */ {"a": "//",}\n'},
        {"a.json": '{"a": 1}\n{"a": 2}\n', "b.json": "\n", "c.json": "9" * 9000},
        {"a.json": '{"a": {{ b }}}\n', "b.json": '{"a": ${PORT}}\n', "c.toml": "a = @PORT@\n"},
        {"a.yml": "a: !Ref b\nc: !!python/name:os.sync\n", "b.yml": "a: &x.y 1\nb: *x.y\n"},
        {"a.yml": "{{- if .Values.a }}\na: 1\n{{- end }}\n", "b.yml": "<% if a %>\na: 1\n"},
        {"a.toml": "a = {\n  b = 1,\n}\n", "b.toml": 'a = "\\e"\n', "c.toml": "a = 07:30\n"},
        {"tests/a.json": "{", "fixtures/a.yml": "[", "invalid.toml": "["},
        {"a.json": "[" * 10**5, "a.yml": "[" * 10**5, "a.toml": "a = " + "[" * 10**5, "b.toml": "a." * 10**5},
    ],
)
def test_dialects_fixtures_and_deep_nesting_are_not_reported(repo, files):
    assert list_finding_locations(repo, {}, files, **OPTIONS) == []


def test_a_file_that_was_already_invalid_is_not_reported(repo):
    assert list_finding_locations(repo, {"a.json": "{a: 1}\n"}, {"a.json": "{a: 2}\n"}, **OPTIONS) == []


def test_the_documented_example_is_reported(repo):
    assert list_finding_locations(repo, *RULE.example, **OPTIONS) == [("data-syntax", "package.json", 3)]


@settings(max_examples=200, deadline=None)
@given(st.text("[]{}:,=\"'\\*&!%#-.a1é\ud800\u2028 \t\r\n", min_size=1))
def test_an_error_position_is_within_the_text(text):
    for error in filter(None, (find_json_error(text), find_yaml_error(text), find_toml_error(text))):
        assert 1 <= error.line <= text.rstrip("\n").count("\n") + 1
        assert error.column >= 1


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("application.yml", "version: @project.version@\nname: @project.build-name@ (beta)\n"),
        ("a.yml", "cache: %kernel.cache_dir%/app\nurl: %env(resolve:URL)%\n"),
        ("a.yml", "a: 1\n${extra_settings}\nb: 2\n"),
        ("a.yml", "a: ${debug ? 1 : 2}\n"),
        ("a.yml", "a:\n%{ for host in hosts ~}\n  - ${host}\n%{ endfor ~}\n"),
        ("a.yml", "<#if debug>\na: 1\n</#if>\n"),
        ("a.yml", 'a: "{{ lookup("env", "HOME") }}"\n'),
        ("a.yml", "image: [[ .name ]]:latest\n"),
        ("a.json", '{"port": #{Port}#, "size": @@size@@, "count": {count}}\n'),
        ("a.json", '{"timeout": 1${zeros}}\n'),
        ("a.json", "[\n  1,\n  //#if (auth)\n  2\n  //#endif\n  3\n]\n"),
        ("a.toml", "port = @server.port@\n[% if debug %]\n"),
    ],
)
def test_a_template_is_not_reported(repo, path, text):
    assert list_finding_locations(repo, {}, {path: text}, **OPTIONS) == []


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.yml", "version: @project.version@\na: b: c\n"),
        ("a.yml", "image: ${IMAGE}\npackage: @scope/name\n"),
        ("a.json", '{"home": "${HOME}" "b": [[1, 2]]}\n'),
    ],
)
def test_a_placeholder_does_not_hide_an_unrelated_error(repo, path, text):
    assert [rule for rule, _, _ in list_finding_locations(repo, {}, {path: text}, **OPTIONS)] == [
        "data-syntax"
    ]


@pytest.mark.parametrize(("before", "expected"), [({}, "medium"), ({"a.yml": "a: 1\n"}, "high")])
def test_a_new_yaml_fragment_is_advisory(repo, before, expected):
    (finding,) = review_staged_change(repo, before, {"a.yml": "  web: 1\nvolumes: 2\n"}, **OPTIONS).findings
    assert finding.severity == expected
