"""What a review writes to stdout and to files."""

import json
import shlex

import pytest

from tests.hook.cli.conftest import build_secret_line
from tests.support.sample_bug import BUG_FINDING, BUGGY_SOURCE


def test_the_report_shows_the_location_excerpt_trigger_and_a_runnable_command(repo_with_bug):
    text = repo_with_bug.run_cli(env={"PRE_COMMIT": "1"}).stdout
    assert text.startswith("stats.py:6:5: high[correctness] It fails on an empty list")
    assert "  6 |     return total / len(values)\n    |     ^^^^^^^^^^^^^^^^^^^^^^^^^^\n" in text
    assert "Fails on: an empty list" in text
    assert "blocks, confidence 90%" in text
    assert "1 request, 1,000 tokens in, 100 out, $0.0030" in text
    command = next(line for line in text.splitlines() if "False positive" in line).partition(":")[2]
    assert repo_with_bug.run(*shlex.split(command)).returncode == 0
    assert repo_with_bug.review()["exit"] == 0


def test_control_characters_and_ci_commands_are_escaped(repo_with_bug, model):
    repo_with_bug.stage({"stats.py": BUGGY_SOURCE.replace("len(values)", "len(values)  # \x1b[2J\u202e")})
    model.findings = [
        {**BUG_FINDING, "title": "\x1b]0;x\x07 ##[error]", "explanation": "::stop-commands::x\n\x9b1m"}
    ]
    text = repo_with_bug.run_cli().stdout
    assert "\\x1b[2J" in text
    for sequence in ("\x1b", "\x07", "\x9b", "\u202e", "##[", " ::"):
        assert sequence not in text


@pytest.mark.parametrize(
    ("env", "has_colour"),
    [({}, False), ({"FORCE_COLOR": "1"}, True), ({"FORCE_COLOR": "1", "NO_COLOR": "1"}, False)],
)
def test_colour_follows_the_environment(repo_with_secrets, env, has_colour):
    assert ("\x1b[" in repo_with_secrets.run_cli("--offline", env=env).stdout) is has_colour


def test_output_goes_to_the_file_and_the_verdict_to_the_terminal(repo_with_secrets):
    result = repo_with_secrets.run_cli("--offline", "--format", "json", "--output", "out/report.json")
    assert json.loads(repo_with_secrets.read("out/report.json"))["verdict"] == "blocked"
    assert "blocked" in result.stdout


def test_unencodable_characters_are_backslash_escaped(repo):
    repo.stage({"caf\xe9.py": build_secret_line(1)})
    result = repo.run_cli("--offline", env={"PYTHONIOENCODING": "ascii"})
    assert result.returncode == 1
    assert "caf\\xe9.py:1" in result.stdout
