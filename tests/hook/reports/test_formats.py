"""The SARIF, GitLab, GitHub, Markdown and JSON reports."""

import json

import pytest

from forereview.reports.markdown_elements import escape_markdown
from tests.support.model import build_error_response
from tests.support.sample_bug import BUG_FINDING, FIXED_LINE

UNSAFE_TEXT = "50%\n::set-output name=x::y, @all [link](http://x) <img> \x1b[31m"


def test_one_run_writes_several_reports_with_escaped_text(repo_with_bug, model):
    model.findings = [{**BUG_FINDING, "title": UNSAFE_TEXT, "explanation": UNSAFE_TEXT}]
    reports = [f"--report={name}=out/{name}" for name in ("sarif", "gitlab", "markdown")]
    process_result = repo_with_bug.run_cli("--format", "github", *reports)
    command, summary = process_result.stdout.splitlines()
    assert command.startswith("::error file=stats.py,line=6,endLine=6,title=50%25 %3A%3Aset-output")
    assert process_result.returncode == 1
    assert summary.startswith("forereview: blocked")
    assert len(model.get_requests()) == 1
    (result,) = json.loads(repo_with_bug.read("out/sarif"))["runs"][0]["results"]
    assert result["fixes"][0]["artifactChanges"][0]["replacements"][0]["insertedContent"] == {
        "text": FIXED_LINE
    }
    (issue,) = json.loads(repo_with_bug.read("out/gitlab"))
    assert issue["fingerprint"] == result["partialFingerprints"]["forereview/v1"]
    markdown = repo_with_bug.read("out/markdown")
    for unsafe_text in ("@all", "[link](", " <img>", "\x1b"):
        assert unsafe_text not in markdown


def test_sarif_has_a_stable_fingerprint_and_the_dismissal_reason(repo_with_bug, finding_id):
    repo_with_bug.run_cli("dismiss", finding_id, "--reason", "Never empty")
    repo_with_bug.stage({"stats.py": "# A new first line.\n" + repo_with_bug.read("stats.py")})
    (result,) = json.loads(repo_with_bug.run_cli("--format", "sarif").stdout)["runs"][0]["results"]
    assert result["partialFingerprints"]["forereview/v1"] == finding_id
    assert result["suppressions"][0]["justification"] == "Dismissed: Never empty"


def test_json_escapes_ci_runner_commands(repo_with_bug, model):
    model.findings = [{**BUG_FINDING, "title": "###vso[task.complete] ##[error]"}]
    output = repo_with_bug.run_cli("--format", "json").stdout
    assert "##" not in output
    assert json.loads(output)["findings"][0]["title"] == model.findings[0]["title"]


def test_no_format_shows_an_incomplete_review_as_clean(repo_with_bug, model):
    model.script["findings"] = build_error_response(401)
    for name in ("sarif", "gitlab", "markdown", "github"):
        assert "Not reviewed" in repo_with_bug.run_cli("--format", name).stdout


@pytest.mark.parametrize("mention", ["@ada", "@_ada", "@<1234-abcd>", "@{557058:abcd}"])
def test_markdown_escapes_the_mention_syntax_of_every_host(mention):
    assert escape_markdown(f"Ask {mention}").startswith("Ask @\u2060")
