"""Tests that are marked to run alone."""

import pytest

from forereview.checks.focused_tests import RULE
from tests.hook.checks.staging import list_finding_locations, review_staged_change

OPTIONS = {"only": ["focused-test"]}
GINKGO_HEADER = 'package a\nimport . "github.com/onsi/ginkgo/v2"\n'


@pytest.mark.parametrize(
    ("path", "text", "fix"),
    [
        ("test/a.js", '\ufeffdescribe.only("é", () => {});\r\n', 'describe("é", () => {});'),
        ("a.spec.ts", 'test.describe.only("a", run);\n', 'test.describe("a", run);'),
        ("a.test.tsx", 'it.only.each([1])("a", run);\n', 'it.each([1])("a", run);'),
        ("a.test.ts", 'test.only.for([1])("a", run);\n', 'test.for([1])("a", run);'),
        ("a.spec.js", '  fit("a", () => {});\n', '  it("a", () => {});'),
        ("a.spec.js", "fdescribe(`a`, () => {});\n", "describe(`a`, () => {});"),
        ("a_test.go", GINKGO_HEADER + 'var _ = FIt("a", func() {})\n', 'var _ = It("a", func() {})'),
    ],
)
def test_a_focused_test_is_reported_with_a_fix(repo, path, text, fix):
    assert [
        finding.replacement for finding in review_staged_change(repo, {}, {path: text}, **OPTIONS).findings
    ] == [fix]


@pytest.mark.parametrize(
    "files",
    [
        {"a.test.js": '// it.only("a", run)\nlog(\'it.only("a", run)\');\nquery.only("a", run);\n'},
        {"a.test.js": "fit(points, () => 1);\n", "chart.js": 'fit("width", 3);\n'},
        {"a.test.js": 'if (selected) it.only("a", run);\nconst only = (name, run) => it.only(name, run);\n'},
        {"a.test.js": 'it.only("a", run); // eslint-disable-line mocha/no-exclusive-tests\n'},
        {"a.test.js": "check.only = (name, run) => it.only(`${name} twice`, run);\n"},
        {"test/fixtures/a.js": 'it.only("a", run);\n', "a_test.go": 'package a\nvar _ = FIt("a", run)\n'},
    ],
)
def test_helpers_lookalikes_and_suppressed_tests_are_not_reported(repo, files):
    assert list_finding_locations(repo, {}, files, **OPTIONS) == []


def test_a_renamed_focused_test_is_not_new(repo):
    assert (
        list_finding_locations(
            repo, {"a.js": 'it.only("a", run);\n'}, {"a.js": 'it.only("b", run);\n'}, **OPTIONS
        )
        == []
    )


def test_the_documented_example_is_reported(repo):
    assert list_finding_locations(repo, *RULE.example, **OPTIONS) == [("focused-test", "cart.test.js", 1)]
