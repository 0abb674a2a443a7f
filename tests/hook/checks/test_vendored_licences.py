"""Licences in copies of other projects."""

import pytest

from forereview.checks.licences.declarations import SPDX_TAG
from tests.hook.checks.staging import review_staged_change

PROJECT = {"package.json": '{"license": "MIT"}\n', ".gitattributes": "copied/** linguist-vendored\n"}
HEADER = f"// {SPDX_TAG} GPL-3.0-only\n"


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("vendor/plot/a.js", "medium"),
        ("src/Third-Party/a.js", "medium"),
        ("plugins/math/public/plot/fonts/a.js", "medium"),
        ("copied/a.js", "medium"),
        ("js/plot.min.js", "medium"),
        ("src/vendor_orders/a.js", "high"),
        ("src/vendor.js", "high"),
    ],
)
def test_a_licence_in_vendored_code_is_advisory(repo, path, expected):
    (finding,) = review_staged_change(repo, PROJECT, {path: HEADER}).findings
    assert finding.severity == expected


def test_a_vendored_library_is_reported_once(repo):
    paths = ("vendor/plot/a.js", "vendor/plot/fonts/b.js", "vendor/zip/a.js")
    findings = review_staged_change(repo, PROJECT, dict.fromkeys(paths, HEADER)).findings
    assert [finding.path for finding in findings] == ["vendor/plot/a.js", "vendor/zip/a.js"]


def test_an_allow_list_applies_to_vendored_code(repo):
    before = PROJECT | {".forereview/config.toml": 'allowed-licences = ["MIT"]\n'}
    (finding,) = review_staged_change(repo, before, {"vendor/plot/a.js": HEADER}).findings
    assert finding.blocking
