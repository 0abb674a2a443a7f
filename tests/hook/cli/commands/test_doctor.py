"""`forereview doctor`."""

import sys

HOOK = ".git/hooks/pre-commit"


def test_doctor_reports_each_problem_with_a_hint_until_it_is_fixed(repo, model):
    repo.write({".forereview/state.jsonl": "oops\n"})
    result = repo.run_cli("doctor", env={"ANTHROPIC_API_KEY": ""})
    problems = [line for line in result.stdout.splitlines() if line.startswith("PROBLEM")]
    assert result.returncode == 1
    for hint, line in zip([" init`", "auth login", "jsonl:1"], problems, strict=True):
        assert hint in line
    repo.write({".forereview/state.jsonl": None})
    repo.run_cli("init")
    assert repo.run_cli("doctor").returncode == 0
    assert model.requests == []


def test_doctor_reports_that_fail_on_never_blocks_no_finding(repo):
    assert "no findings block" in repo.run_cli("doctor", env={"FOREREVIEW_FAIL_ON": "never"}).stdout


def test_a_hook_reports_that_its_interpreter_is_missing(repo):
    repo.run_cli("init", "--offline")
    repo.write({HOOK: repo.read(HOOK).replace(sys.executable.replace("\\", "/"), "/gone/python")})
    result = repo.run("git", "commit", "--allow-empty", "-m", "x")
    assert result.returncode == 1
    assert "no longer at" in result.stderr
    assert "no longer at /gone/python" in repo.run_cli("doctor").stdout
