"""The evaluation benchmark: its scoring, its reply checker, and whole runs with scripted replies."""

import json
import re
import subprocess
import sys
import time
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.bench.evaluation import exchange, scoring
from tests.bench.evaluation.cases import ORDINARY, PULL_REQUEST, REGRESSION, Case
from tests.bench.evaluation.check_reply import EXHAUSTIVE, find_reply_errors
from tests.bench.evaluation.findings import BASELINE, PRODUCT, Finding
from tests.bench.evaluation.judge import Issue, parse_issues
from tests.support.model import build_message_response, build_raw_finding
from tests.support.repo import Repo

PROJECT_ROOT = Path(__file__).parents[2]
RUN_TIMEOUT = 120
FAULTY_LINE = "return sum(values) / len(values)"
AUDITED = ({"truth": "serious"}, {"truth": "false"})


def build_finding(confidence=0.9, reviewer=PRODUCT, is_blocking=False):
    return Finding(reviewer, "a.py", 1, "Title", "Explanation", "high", confidence, is_blocking)


def build_result(kind, issues):
    case = Case(kind, "name", Path(), "base", "head", golden=({}, {}, {}, {}), audited=AUDITED)
    findings = [finding for issue in issues for finding in issue.findings]
    return scoring.CaseResult(case, findings, issues, None)


@pytest.mark.parametrize(
    ("reviewer", "threshold", "expected_scores", "expected_counts"),
    [
        (PRODUCT, 0.2, (57.1, 66.7, 50), (1, 3, 4)),
        (PRODUCT, 0.5, (66.7, 100, 50), (1, 2, 2)),
        (PRODUCT, 0.95, (0, 0, 0), (0, 0, 0)),
        (BASELINE, 0, (33.3, 50, 25), (0, 1, 2)),
    ],
)
def test_pull_requests_are_scored_by_distinct_issues(reviewer, threshold, expected_scores, expected_counts):
    baseline_finding = build_finding(1, BASELINE)
    issues = [
        Issue((build_finding(0.9), build_finding(0.5)), frozenset({1, 2}), frozenset({1}), "serious"),
        Issue((build_finding(0.4), baseline_finding), frozenset({2}), truth="noise"),
        Issue((build_finding(0.3), baseline_finding._replace(line=2)), truth="false"),
    ]
    counts = scoring.count_pull_requests([build_result(PULL_REQUEST, issues)], reviewer, threshold)
    assert scoring.compute_scores(counts) == pytest.approx(expected_scores, abs=0.1)
    assert (counts["serious_found"], counts["true"], counts["findings"]) == expected_counts


def test_a_block_for_another_reason_does_not_count_as_blocking_the_regression():
    issues = [Issue((build_finding(0.5),), is_regression=True), Issue((build_finding(is_blocking=True),))]
    results = [build_result(REGRESSION, issues)]
    assert scoring.count_regressions(results, 0.4) == {"reported": 1, "high": 1, "blocked": 0}
    assert scoring.count_regressions(results, 0.6)["reported"] == 0


def test_one_true_finding_justifies_the_block_of_an_ordinary_commit():
    results = []
    for truths in ([], ["false"], ["false", "noise"], ["false", "minor"]):
        issues = [Issue((build_finding(is_blocking=True),), truth=truth) for truth in truths]
        results.append(build_result(ORDINARY, issues))
    assert scoring.count_ordinary_commits(results, 0.4) == {"blocked": 3, "false": 1, "noise": 1}


@pytest.mark.parametrize(("audited", "expected"), [([], "minor"), ([2], "false"), ([0, 9], "minor")])
def test_an_audited_label_overrides_the_judge(audited, expected):
    case = build_result(PULL_REQUEST, []).case
    reply = {"issues": [{"findings": [1], "audited": audited, "truth": "minor", "reason": ""}]}
    assert parse_issues(case, [build_finding()], reply)[0].truth == expected


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ('{"numbers": [2, 1], "note": null}', []),
        ('{"numbers": [1], "note": ""}', ["the reply omits finding 2"]),
        ('{"numbers": [1, 2, 3], "note": ""}', ["reply.numbers[2] must be one of [1, 2]"]),
        ('{"numbers": [1, 2, true], "note": ""}', ["reply.numbers[2] must be of type integer"]),
        ('{"numbers": [1, 2]}', ["reply.note is missing"]),
        ("```", ["the reply is not plain JSON: Expecting value: line 1 column 1 (char 0)"]),
    ],
)
def test_replies_are_checked_against_the_schema_in_the_prompt(reply, expected):
    numbers = {"type": "array", "items": {"type": "integer", "enum": [1, 2], "description": EXHAUSTIVE}}
    properties = {"numbers": numbers, "note": {"type": ["string", "null"]}}
    schema = {"type": "object", "properties": properties, "required": list(properties)}
    assert find_reply_errors(f"Text\n{json.dumps(schema)}\n", reply) == expected


@settings(max_examples=30, derandomize=True, deadline=None)
@given(st.lists(st.integers(0, 2 * exchange.MAX_PAGE_LENGTH), max_size=5))
def test_pages_are_bounded_and_lose_nothing(line_lengths):
    text = "\n".join("x" * length for length in line_lengths)
    pages = exchange.split_pages(text)
    assert "".join(pages) == text
    assert max(map(len, pages)) <= exchange.MAX_PAGE_LENGTH


def test_only_obsolete_unanswered_requests_are_deleted(tmp_path):
    directory = exchange.Exchange(tmp_path / "requests", tmp_path / "index")
    case = build_result(ORDINARY, []).case
    directory.set_pending_prompts(case, ["answered", "obsolete" * exchange.MAX_PAGE_LENGTH])
    directory.set_pending_prompts(case._replace(name="other"), ["of another case"])
    directory.write_reply("answered", "{}")
    directory.set_pending_prompts(case, ["new"])
    expected = set(map(exchange.get_request_name, ["answered", "of another case", "new"]))
    assert {path.stem for path in directory.directory.iterdir()} == expected


@pytest.fixture
def command(tmp_path):
    """The benchmark's command line for one pull request, one regression and one ordinary commit."""
    repo = Repo.create(tmp_path / "shop")
    guarded_source = "def mean(values):\n    return sum(values) / max(len(values), 1)\n"
    base = repo.commit({"a.py": guarded_source, "b.py": "TOOL_RESULT = 1\n"})
    head = repo.commit({"a.py": f"def mean(values):\n    {FAULTY_LINE}\n"})
    fix = repo.commit({"a.py": guarded_source}, "LABEL of the fix")
    repo.run_git("branch", "fix")
    repo.run_git("reset", "--hard", head)
    change = {"repo": "owner/shop", "base": base, "head": head}
    audited = [{"summary": "LABEL", "truth": "serious", "why": "It raises."}]
    pull_request = {**change, "pr": "/1", "golden": [{"comment": "LABEL"}], "audited": audited}
    (tmp_path / "manifest.json").write_text(json.dumps([pull_request, {**change, "fixed_by": fix}]))
    return [
        *(sys.executable, "-m", "tests.bench.evaluation", "--histories=owner/shop", f"--clones={tmp_path}"),
        *(f"--work={tmp_path / 'work'}", f"--manifests={tmp_path / 'manifest.json'}"),
    ]


def build_reply(schema):
    """Return a reply that fits `schema`, and that reports or confirms the division by zero."""
    issue = {"golden": [1], "audited": [1], "is_regression": True, "truth": "minor"}
    values = build_raw_finding("a.py", FAULTY_LINE) | issue | {"line": 2, "verdict": "confirmed"}

    def build_value(name, value_schema):
        if name in values:
            return values[name]
        if "properties" in value_schema:
            return {key: build_value(key, item) for key, item in value_schema["properties"].items()}
        if value_schema["type"] == "array":
            if name in ("findings", "issues", "verdicts"):
                return value_schema["items"].get("enum") or [build_value("", value_schema["items"])]
            return []
        if "enum" in value_schema:
            return value_schema["enum"][0]
        return {"string": "correctness", "integer": 1, "number": 0.9, "boolean": False}[value_schema["type"]]

    return build_value("", schema)


def answer_requests(directory):
    for path in directory.glob("*/*.request"):
        prompt = path.read_text("utf-8")
        assert "LABEL" not in prompt or path.parent.name == "judge"
        schema = json.loads(re.findall(r'^\{"type": "object".*', prompt, re.M)[-1])
        reply = build_reply(schema)
        if "reads" in reply and "findings" in reply and "TOOL_RESULT" not in prompt:
            reply |= {"findings": [], "reads": [{"tool": "file", "target": "b.py"}]}
        exchange.write_atomically(path.with_suffix(".reply"), json.dumps(reply))


def assert_figures(output):
    assert "bare diff: F1 100.0, precision 100.0, recall 100.0, serious 1 of 1, true 1 of 1" in output
    assert "product:   F1 100.0, precision 100.0, recall 100.0, serious 1 of 1, true 1 of 1" in output
    assert "product:   reported 1, blocked 1" in output
    assert "product:   blocked 1, by false findings only 0" in output


def test_repeated_exports_end_in_figures(command, tmp_path):
    command += [f"--exchange={tmp_path / 'exchange'}", "--jobs=3"]
    run_directory = tmp_path / "exchange" / "1"
    check_command = (sys.executable, run_directory / "check_reply.py", run_directory / "product")
    project = Repo(PROJECT_ROOT)
    result = project.run(*command)
    assert result.returncode == 3, result.stdout + result.stderr
    assert [path.parent.name for path in sorted(run_directory.glob("*/*.request"))] == [BASELINE, PRODUCT]
    assert "no reply yet" in project.run(*check_command).stdout

    for _ in range(3):
        answer_requests(run_directory)
        result = project.run(*command)
    assert_figures(result.stdout)
    assert project.run(*check_command).stdout == "OK\n"
    details = (tmp_path / "work/runs/1/details-fast.txt").read_text("utf-8")
    assert "golden 1: LABEL\n    [baseline high] a.py:2" in details

    # A replay would stage the cases again.
    (tmp_path / "work/staged").rename(tmp_path / "moved")
    assert_figures(project.run(*command).stdout)
    assert not (tmp_path / "work/staged").exists()
    assert project.run(*command, "--run=2", "--reviewers=baseline").returncode == 3


def test_one_waiting_process_serves_all_rounds(command, tmp_path):
    command += [f"--exchange={tmp_path / 'exchange'}", "--wait", "--jobs=1", "--depth=deep"]
    deadline = time.monotonic() + RUN_TIMEOUT
    with subprocess.Popen(command, cwd=PROJECT_ROOT, stdout=subprocess.PIPE, text=True) as process:
        try:
            # With one slot, every case reaches its first request only if waiting releases the slot.
            while len(list(tmp_path.glob("work/runs/1/pending/deep/product/[!.]*"))) < 3:
                assert time.monotonic() < deadline
                time.sleep(0.1)
            while process.poll() is None:
                assert time.monotonic() < deadline
                answer_requests(tmp_path / "exchange" / "1")
                time.sleep(0.1)
        finally:
            process.terminate()
        output = process.stdout.read()
    assert_figures(output)
    assert float(re.search(r"([\d.]+) requests", output)[1]) >= 2


def test_a_configured_provider_answers_each_request_once(command, model, command_provider):
    def respond(request):
        return build_message_response(build_reply(request.body["output_config"]["format"]["schema"]))

    model.script = {"findings": respond, "issues": respond}
    project = Repo(PROJECT_ROOT)
    assert_figures(project.run(*command).stdout)
    request_count = len(model.requests)
    assert_figures(project.run(*command).stdout)
    assert len(model.requests) == request_count
