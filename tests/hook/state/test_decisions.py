"""A dismissal persists, covers one occurrence, and lapses with its code."""

import json
import subprocess

import pytest

from tests.support.model import build_error_response
from tests.support.repo import CLI_COMMAND
from tests.support.sample_bug import BUG_FINDING, BUGGY_LINE, BUGGY_SOURCE, get_finding_statuses
from tests.support.tokens import generate_github_token

STATE_FILE = ".forereview/state.jsonl"
AVERAGE_FUNCTION = f"def average(values):\n    total = sum(values)\n{BUGGY_LINE}\n"
REWORDED_FINDING = {**BUG_FINDING, "title": "Division by zero", "category": "logic", "severity": "critical"}


@pytest.fixture
def repo_with_dismissal(repo_with_bug, finding_id):
    assert repo_with_bug.run_cli("dismiss", finding_id[:4].upper(), "--reason", "Never empty").returncode == 0
    return repo_with_bug


def test_dismiss_stages_two_files_stores_no_source_and_sends_no_request(repo_with_bug, model, finding_id):
    repo_with_bug.write({"other.txt": "untracked", "stats.py": BUGGY_SOURCE + "# unstaged\n"})
    model.requests.clear()
    repo_with_bug.run_cli("dismiss", finding_id)
    assert repo_with_bug.run_git("diff", "--cached", "--name-only").split() == [
        ".forereview/.gitattributes",
        STATE_FILE,
        "stats.py",
    ]
    assert "unstaged" not in repo_with_bug.run_git("show", ":stats.py")
    assert "len(values)" not in repo_with_bug.read(STATE_FILE)
    report = repo_with_bug.review()
    assert (report["exit"], get_finding_statuses(report), model.requests) == (0, ["dismissed"], [])


@pytest.mark.parametrize(
    ("files", "fields", "expected"),
    [
        ({}, {}, ["dismissed"]),
        ({}, {"quote": "total = sum(values)\n" + BUGGY_LINE}, ["dismissed"]),
        ({}, {"quote": "total = sum(values)"}, ["open"]),
        (
            {"stats.py": "# One\n# Two\n" + BUGGY_SOURCE.replace("    total", "    print()\n    total")},
            {},
            ["dismissed"],
        ),
        (
            {"stats.py": BUGGY_SOURCE.replace("    ", "\t").replace("\n", "\r\n")},
            {"quote": BUGGY_LINE.strip()},
            ["dismissed"],
        ),
        ({"stats.py": None, "lib/numbers.py": BUGGY_SOURCE}, {"path": "lib/numbers.py"}, ["dismissed"]),
        (
            {"stats.py": BUGGY_SOURCE.replace(AVERAGE_FUNCTION, ""), "mean.py": AVERAGE_FUNCTION},
            {"path": "mean.py"},
            ["dismissed"],
        ),
        ({"copy.py": AVERAGE_FUNCTION}, {"path": "copy.py"}, ["open"]),
        ({"stats.py": BUGGY_SOURCE.replace(BUGGY_LINE, BUGGY_LINE + " * 2")}, {}, ["open"]),
    ],
    ids=[
        "reworded",
        "wider",
        "other line",
        "moved down",
        "reformatted",
        "renamed",
        "moved",
        "copied",
        "edited",
    ],
)
def test_record_coverage_after_a_later_change(repo_with_dismissal, model, files, fields, expected):
    repo_with_dismissal.commit()
    repo_with_dismissal.commit(files)
    model.findings = [{**REWORDED_FINDING, **fields}]
    assert get_finding_statuses(repo_with_dismissal.review("--all-files")) == expected


def test_copy_is_not_covered_after_a_committed_rename(repo_with_dismissal, model):
    repo_with_dismissal.commit()
    repo_with_dismissal.commit({"stats.py": None, "renamed.py": BUGGY_SOURCE})
    repo_with_dismissal.stage({"another.py": BUGGY_SOURCE})
    model.findings = [{**BUG_FINDING, "path": "another.py"}, {**BUG_FINDING, "path": "renamed.py"}]
    assert get_finding_statuses(repo_with_dismissal.review()) == ["open"]
    findings = repo_with_dismissal.review("--all-files")["findings"]
    assert [finding["path"] for finding in findings if finding["blocking"]] == ["another.py"]


@pytest.mark.parametrize(
    ("is_same_concern", "status"), [(True, "dismissed"), (False, "open"), (None, "open")]
)
def test_security_finding_on_the_same_line_is_covered_only_if_the_model_confirms(
    repo_with_dismissal, model, is_same_concern, status
):
    model.findings, model.same_concern = [{**REWORDED_FINDING, "category": "security"}], is_same_concern
    if is_same_concern is None:
        model.script["pairs"] = build_error_response(400)
    assert get_finding_statuses(repo_with_dismissal.review("--all-files")) == [status]
    repo_with_dismissal.review("--all-files")
    assert len(model.get_requests("pairs")) == (2 if is_same_concern is None else 1)


def test_dismissal_of_an_advisory_finding_does_not_cover_a_blocking_one(repo_with_bug, model):
    model.findings = [{**BUG_FINDING, "severity": "low", "title": "An odd finding_id"}]
    repo_with_bug.run_cli("dismiss", repo_with_bug.review()["findings"][0]["id"])
    model.findings = [BUG_FINDING]
    assert (repo_with_bug.review("--no-cache")["exit"], len(model.get_requests("pairs"))) == (1, 1)


def test_record_of_a_model_finding_does_not_cover_a_check_finding(repo, model):
    repo.stage({"a.py": f'print("{generate_github_token()}")\n'})
    model.findings = [{**BUG_FINDING, "path": "a.py", "quote": "print(", "category": "security"}]
    [model_finding] = [finding for finding in repo.review()["findings"] if finding["rule"] != "secrets"]
    repo.run_cli("dismiss", model_finding["id"])
    assert get_finding_statuses(repo.review()) == ["open", "dismissed"]


def test_accept_restore_list_and_prune(repo_with_dismissal, finding_id):
    repo_with_dismissal.run_cli("accept", finding_id, "--reason", "By design")
    assert get_finding_statuses(repo_with_dismissal.review()) == ["accepted"]
    listing = repo_with_dismissal.run_cli("state", "list").stdout
    assert "accepted" in listing
    assert "By design" in listing
    assert "Never empty" not in listing
    assert repo_with_dismissal.run_cli("restore", finding_id).returncode == 0
    assert repo_with_dismissal.review()["exit"] == 1
    assert repo_with_dismissal.run_cli("restore", finding_id).returncode == 2
    repo_with_dismissal.run_cli("state", "prune")
    assert [json.loads(line)["action"] for line in repo_with_dismissal.read(STATE_FILE).splitlines()] == [
        "restore"
    ] * 2


def test_prune_keeps_a_record_whose_code_moved_and_drops_one_that_lapsed(repo_with_dismissal):
    repo_with_dismissal.commit()
    repo_with_dismissal.commit({"stats.py": None, "mean.py": AVERAGE_FUNCTION})
    assert "Nothing to prune" in repo_with_dismissal.run_cli("state", "prune").stdout
    repo_with_dismissal.commit({"mean.py": AVERAGE_FUNCTION.replace("total /", "total //")})
    assert "(lapsed)" in repo_with_dismissal.run_cli("state", "list").stdout
    repo_with_dismissal.run_cli("state", "prune")
    assert repo_with_dismissal.run_git("show", f":{STATE_FILE}") == ""


def test_records_from_two_branches_merge(repo):
    repo.commit()
    for seed, branch in enumerate(["one", "two"]):
        repo.run_git("checkout", "-q", "-b", branch, "main")
        repo.stage({f"{branch}.py": f'x = "{generate_github_token(seed)}"\n'})
        repo.run_cli("accept", repo.review("--offline")["findings"][0]["id"])
        repo.commit()
    repo.run_git("merge", "--no-edit", "one")
    assert get_finding_statuses(repo.review("--offline", "--all-files")) == ["accepted"] * 2


def test_concurrent_decisions_are_all_kept(repo):
    repo.stage({f"m{seed}.py": f'x = "{generate_github_token(seed)}"\n' for seed in range(5)})
    finding_ids = [finding["id"] for finding in repo.review("--offline")["findings"]]
    writers = [
        subprocess.Popen([*CLI_COMMAND, "dismiss", finding_id], cwd=repo.root) for finding_id in finding_ids
    ]
    assert [writer.wait() for writer in writers] == [0] * 5
    assert get_finding_statuses(repo.review("--offline")) == ["dismissed"] * 5


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_encoding_line_endings_and_blank_lines_are_ignored(repo_with_dismissal, encoding):
    repo_with_dismissal.stage(
        {
            STATE_FILE: ("\n" + repo_with_dismissal.read(STATE_FILE) + "\n")
            .replace("\n", "\r\n")
            .encode(encoding)
        }
    )
    assert get_finding_statuses(repo_with_dismissal.review()) == ["dismissed"]


@pytest.mark.parametrize(
    ("line", "expected_hint"),
    [
        ("<<<<<<< HEAD", "keep both sides"),
        ("{oops", "Fix or delete"),
        ('{"version":2,"action":"x"}', "Upgrade"),
        ('{"version":1,"id":"a","action":"restore","cancels":[1]}', "$.cancels[0]"),
        ('{"version":1,"id":"a","action":"restore"}', "`cancels` is missing"),
    ],
)
def test_invalid_line_is_reported_and_the_file_is_not_overwritten(
    repo_with_dismissal, finding_id, line, expected_hint
):
    text = repo_with_dismissal.read(STATE_FILE) + line + "\n"
    repo_with_dismissal.write({STATE_FILE: text})
    for command in (["review"], ["accept", finding_id]):
        process_result = repo_with_dismissal.run_cli(*command)
        assert process_result.returncode == 2
        assert f"{STATE_FILE}:2:" in process_result.stderr
        assert expected_hint in process_result.stderr
    assert repo_with_dismissal.read(STATE_FILE) == text


def test_records_apply_in_a_sparse_checkout_and_under_an_ignore_rule(repo):
    repo.commit({"src/a.py": f'x = "{generate_github_token()}"\n', ".gitignore": ".*\n"})
    repo.run_cli("accept", repo.review("--offline", "--all-files")["findings"][0]["id"])
    repo.commit()
    repo.run_git("sparse-checkout", "set", "src")
    repo.stage({"src/b.py": f'x = "{generate_github_token(1)}"\n'})
    repo.run_cli("accept", repo.review("--offline")["findings"][0]["id"])
    assert get_finding_statuses(repo.review("--offline", "--all-files")) == ["accepted"] * 2


def test_baseline_calls_no_model_lists_secrets_and_limits_reviews_to_later_edits(repo, model):
    repo.commit({"stats.py": BUGGY_SOURCE, "conf.py": f'x = "{generate_github_token()}"\n'})
    assert "conf.py:1" in repo.run_cli("baseline").stdout
    original_state = repo.read(STATE_FILE)
    repo.run_cli("baseline")
    assert (repo.review("--all-files")["verdict"], model.requests, repo.read(STATE_FILE)) == (
        "pass",
        [],
        original_state,
    )
    repo.commit({"stats.py": BUGGY_SOURCE.replace("math.fabs", "abs")})
    repo.review("--all-files")
    assert [len(request.units) for request in model.requests] == [1]


def test_prune_keeps_the_baseline_of_a_renamed_file(repo_with_bug, model):
    repo_with_bug.run_cli("baseline")
    repo_with_bug.run_git("mv", "stats.py", "sums.py")
    repo_with_bug.commit()
    repo_with_bug.run_cli("state", "prune")
    assert (repo_with_bug.review("--all-files")["verdict"], model.requests) == ("pass", [])
