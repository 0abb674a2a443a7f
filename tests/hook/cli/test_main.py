"""Command dispatch, and the reporting of errors."""

import pytest

from forereview.cli.main import COMMANDS, main
from tests.support.repo import Repo
from tests.support.tokens import generate_github_token


@pytest.mark.parametrize(
    ("args", "expected_text"),
    [
        (["--base=--output=x"], "starts with a dash"),
        (["--base", "nowhere"], "names no commit"),
        (["--head", "HEAD"], "needs --base"),
        (["--fail-on", "hihg"], "Did you mean `high`"),
        (["--deadline", "nan"], "Use a number"),
        (["--only", "secret"], "Did you mean `secrets`"),
        (["--offline", "--only", "security"], "`offline` disables them"),
        (["--all-files", "--working-tree"], "not allowed with"),
        (["dismis", "abc"], "dismiss`?"),
        (["dismiss", "zzz"], "No recent review"),
        (["dismiss", " "], "empty"),
        (["missing.py"], "unknown command or path `missing.py`. See"),
        (["lst"], "state list`?"),
        (["review", "missing.py"], "does not exist"),
        (["--working-tree", "missing.py"], "does not exist"),
        (["--diff", "missing.diff"], "cannot be read"),
        (["auth", "login", "sk-something"], "never an argument"),
    ],
)
def test_a_usage_error_prints_one_line_and_exits_with_2(repo_with_secrets, args, expected_text):
    result = repo_with_secrets.run_cli(*args)
    assert result.returncode == 2
    assert result.stdout == ""
    assert result.stderr.count("\n") == 1
    assert expected_text in result.stderr
    assert "sk-something" not in result.stderr


def test_errors_are_json_with_format_json(home):
    report = Repo(home).review(env={"GIT_CEILING_DIRECTORIES": str(home.parent)})
    assert report["exit"] == 2
    assert report["schema_version"] == 1
    assert report["error"]["code"] == "no-repository"


def test_an_internal_error_exits_with_4_and_writes_a_masked_log(repo, monkeypatch, capsys):
    def raise_error(_):
        raise RuntimeError(generate_github_token())

    monkeypatch.setattr("forereview.cli.commands.review.run_command", raise_error)
    assert main([]) == 4
    [line] = capsys.readouterr().err.splitlines()
    log = Repo("/").read(line.partition("are in ")[2])
    assert "RuntimeError" in log
    assert generate_github_token() not in log + line


@pytest.mark.parametrize("command", COMMANDS)
def test_each_command_has_help(command, capsys):
    assert main([command, "--help"]) == 0
    assert capsys.readouterr().out.startswith(f"usage: forereview {command}")
