"""The distributed Neovim configuration in a real Neovim, followed by a commit and a CI run."""

import json
import os
from pathlib import Path

import pytest

from tests.support.installation import PROJECT_ROOT, SCRIPTS_DIRECTORY
from tests.support.isolation import require_programs
from tests.support.model import build_raw_finding
from tests.support.sample_bug import ORIGINAL_SOURCE, get_finding_statuses
from tests.support.tokens import generate_github_token

CONFIG = PROJECT_ROOT / "lsp/editors/neovim/forereview.lua"
SCRIPT = Path(__file__).with_name("neovim.lua")
STATE_FILE_PATH = ".forereview/state.jsonl"

DIVISION = 'return "📊", total / len(values)'
FIXED_DIVISION = 'return "📊", (total / len(values) if values else 0)'
SPREAD = "return math.fabs(max(values) - min(values))"
EDITED_SOURCE = f"""\
import math


def average(values):
    total = sum(values)
    {DIVISION}


def spread(values):
    {SPREAD}
"""
EXPECTED_HIGHLIGHTS = {("forereview", DIVISION), ("forereview", SPREAD)}


@pytest.fixture
def project(repo, model):
    require_programs("nvim")
    repo.commit({"stats.py": ORIGINAL_SOURCE})
    assert repo.run_cli("init").returncode == 0
    model.findings = [
        build_raw_finding("stats.py", f"    {DIVISION}", replacement=f"    {FIXED_DIVISION}"),
        build_raw_finding(
            "stats.py", f"    {SPREAD}", title="An empty list has no maximum", explanation="It raises."
        ),
    ]
    return repo


def run_neovim(repo, *scenario):
    command = ("nvim", "--clean", "--headless", "-n", "-u", CONFIG, "-l", SCRIPT, *scenario)
    result = repo.run(*command, env={"PATH": SCRIPTS_DIRECTORY + os.pathsep + os.environ["PATH"]})
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)


def get_highlights(observed):
    return {(diagnostic["source"], diagnostic["text"]) for diagnostic in observed["diagnostics"]}


def test_a_fix_and_a_dismissal_in_the_editor_apply_to_the_commit_and_to_ci(project, model, tmp_path):
    (tmp_path / "typed").write_bytes(EDITED_SOURCE.encode())
    observed = run_neovim(project, "fix_and_dismiss", tmp_path / "typed")
    assert get_highlights(observed) == EXPECTED_HIGHLIGHTS
    assert project.read("stats.py") == EDITED_SOURCE.replace(DIVISION, FIXED_DIVISION)
    assert json.loads(project.read(STATE_FILE_PATH))["reason"] == "Callers never pass an empty list"

    request_count = len(model.requests)
    project.run_git("add", "stats.py")
    result = project.run("git", "commit", "-m", "change")
    assert result.returncode == 0 and "forereview" in result.stderr, result.stderr
    assert len(model.requests) == request_count
    assert project.run_git("status", "--porcelain") == ""

    ci_environment = {"CI": "true", "FOREREVIEW_CACHE_DIR": str(tmp_path / "empty")}
    report = project.clone(tmp_path / "clone").review("--all-files", env=ci_environment)
    assert len(model.requests) > request_count
    assert (report["exit"], get_finding_statuses(report)) == (0, ["dismissed"])


@pytest.mark.parametrize("command", ["ForereviewFile", "ForereviewStaged"])
def test_a_command_reviews_without_a_save(project, command_provider, command):
    project.stage({"stats.py": EDITED_SOURCE})
    assert get_highlights(run_neovim(project, "command", command)) == EXPECTED_HIGHLIGHTS


def test_cancelling_the_reason_prompt_records_nothing(project, command_provider):
    project.write({"stats.py": EDITED_SOURCE})
    observed = run_neovim(project, "cancel")
    assert len(observed["prompts"]) == 1 and get_highlights(observed) == EXPECTED_HIGHLIGHTS
    assert not (project.root / STATE_FILE_PATH).exists()


def test_a_file_with_no_filetype_is_checked_by_the_same_server(project):
    project.write({"credentials": f"token={generate_github_token()}\n"})
    observed = run_neovim(project, "open", "credentials")
    assert (get_highlights(observed), observed["servers"]) == ({("forereview", generate_github_token())}, 1)
