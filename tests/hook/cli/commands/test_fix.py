"""`forereview fix` edits the index and the working tree, and preserves all other content."""

import os
import subprocess

import pytest

from tests.support.repo import CLI_COMMAND
from tests.support.sample_bug import BUGGY_LINE, BUGGY_SOURCE, FIXED_LINE

FIXED_SOURCE = BUGGY_SOURCE.replace(BUGGY_LINE, FIXED_LINE)


def read_staged_source(repo):
    return repo.run_git("show", ":stats.py") + "\n"


def test_unstaged_edits_above_and_beside_the_fix_stay_unstaged(repo_with_bug, finding_id):
    def add_comments(text):
        return "# One\n# Two\n" + text.replace("sum(values)", "sum(values)  # three")

    repo_with_bug.write({"stats.py": add_comments(BUGGY_SOURCE)})
    result = repo_with_bug.run_cli("fix", finding_id, "--yes")
    assert f"- {BUGGY_LINE}" in result.stdout
    assert f"+ {FIXED_LINE}" in result.stdout
    assert read_staged_source(repo_with_bug) == FIXED_SOURCE
    assert repo_with_bug.read("stats.py") == add_comments(FIXED_SOURCE)


@pytest.mark.parametrize(
    "edited_source",
    [BUGGY_SOURCE.replace(BUGGY_LINE, BUGGY_LINE + " + 1"), BUGGY_SOURCE.replace("    ", "  "), None],
)
def test_a_stale_fix_is_refused(repo_with_bug, finding_id, edited_source):
    repo_with_bug.write({"stats.py": edited_source})
    result = repo_with_bug.run_cli("fix", finding_id, "--yes")
    assert result.returncode == 2
    assert read_staged_source(repo_with_bug) == BUGGY_SOURCE
    assert "nothing was edited" in result.stderr


def test_a_dry_run_only_previews(repo_with_bug, finding_id):
    assert FIXED_LINE in repo_with_bug.run_cli("fix", finding_id, "--dry-run").stdout
    assert repo_with_bug.read("stats.py") == BUGGY_SOURCE


@pytest.mark.parametrize(
    "encode_source",
    [
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: ("# caf\xe9\n" + text).encode("latin-1"),
        lambda text: ("# \u4e0a\n" + text).encode("utf-16"),
        lambda text: ("# \U0001f600\f\n" + text[: text.index("\n\n\ndef spread")]).encode(),
    ],
    ids=["BOM and CRLF", "Latin-1", "UTF-16", "no final newline"],
)
def test_every_other_byte_is_kept(repo_with_bug, encode_source):
    repo_with_bug.stage({"stats.py": encode_source(BUGGY_SOURCE)})
    repo_with_bug.run_cli("fix", repo_with_bug.review()["findings"][0]["id"], "--yes")
    assert (repo_with_bug.root / "stats.py").read_bytes() == encode_source(FIXED_SOURCE)
    assert repo_with_bug.run_git("diff", "--name-only") == ""


def test_autocrlf_keeps_crlf_in_the_working_tree_and_lf_in_the_index(repo_with_bug, finding_id):
    repo_with_bug.run_git("config", "core.autocrlf", "true")
    repo_with_bug.write({"stats.py": BUGGY_SOURCE.replace("\n", "\r\n")})
    repo_with_bug.run_cli("fix", finding_id, "--yes")
    assert repo_with_bug.read("stats.py") == FIXED_SOURCE.replace("\n", "\r\n")
    assert repo_with_bug.run_git("ls-files", "--eol").startswith("i/lf")
    assert read_staged_source(repo_with_bug) == FIXED_SOURCE


def test_a_locked_index_leaves_the_index_and_the_file_unchanged(repo_with_bug, finding_id):
    repo_with_bug.write({".git/index.lock": ""})
    assert repo_with_bug.run_cli("fix", finding_id, "--yes").returncode == 2
    assert read_staged_source(repo_with_bug) == BUGGY_SOURCE
    assert repo_with_bug.read("stats.py") == BUGGY_SOURCE


def test_a_fix_that_keeps_its_line_applies_once(repo_with_bug, model):
    model.findings = [{**model.findings[0], "replacement": f"    assert values\n{BUGGY_LINE}"}]
    finding_id = repo_with_bug.review()["findings"][0]["id"]
    assert [repo_with_bug.run_cli("fix", finding_id, "--yes").returncode for _ in range(2)] == [0, 2]
    assert repo_with_bug.read("stats.py").count("assert values") == 1


@pytest.mark.parametrize("response", ["n\n", "y\n", ""])
def test_without_a_terminal_yes_is_required(repo_with_bug, finding_id, response):
    result = repo_with_bug.run_cli("fix", finding_id, stdin=response)
    assert result.returncode == 2
    assert "--yes" in result.stderr
    assert read_staged_source(repo_with_bug) == BUGGY_SOURCE
    assert repo_with_bug.read("stats.py") == BUGGY_SOURCE


@pytest.mark.skipif(os.name == "nt", reason="Windows has no pseudo-terminals.")
@pytest.mark.parametrize(
    ("response", "expected"), [(b"y\n", FIXED_SOURCE), (b"n\n", BUGGY_SOURCE)], ids=["yes", "no"]
)
def test_at_a_terminal_the_fix_needs_confirmation(repo_with_bug, finding_id, response, expected):
    controller, terminal = os.openpty()
    os.write(controller, response)
    subprocess.run(
        [*CLI_COMMAND, "fix", finding_id], cwd=repo_with_bug.root, stdin=terminal, check=True, timeout=60
    )
    os.close(controller)
    os.close(terminal)
    assert repo_with_bug.read("stats.py") == expected
