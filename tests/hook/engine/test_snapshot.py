"""A verdict describes the content under review, whatever happens in the work tree."""

import pytest

from tests.support.tokens import generate_github_token

SECRET = f'x = "{generate_github_token()}"\n'
CONFIG = ".forereview/config.toml"
SECRETS_OFF = 'rules = { secrets = "off" }\n'


def list_locations(report):
    return [(finding["rule"], finding["path"]) for finding in report["findings"]]


@pytest.mark.parametrize("scope", [[], ["--working-tree"], ["--all-files"], ["a.py"]])
@pytest.mark.parametrize(
    "files", [{CONFIG: SECRETS_OFF}, {"pyproject.toml": f"[tool.forereview]\n{SECRETS_OFF}"}]
)
def test_untracked_settings_are_named_and_not_applied(repo, scope, files):
    repo.stage({"a.py": SECRET})
    repo.write(files)
    report = repo.review("--offline", *scope)
    assert report["exit"] == 1
    assert next(iter(files)) in report["notes"][0]
    repo.stage(files)
    assert repo.review("--offline", *scope)["exit"] == 0


def test_an_unstaged_edit_of_the_settings_is_not_applied(repo):
    repo.commit({CONFIG: 'fail-on = "high"\n', "pyproject.toml": "[project]\n"})
    repo.stage({"a.py": SECRET})
    repo.write({CONFIG: 'exclude = ["*.py"]\n', "pyproject.toml": '[project]\nname = "shop"\n'})
    report = repo.review("--offline")
    assert report["exit"] == 1
    assert [CONFIG in note for note in report["notes"]] == [True]


def test_a_file_that_is_staged_during_the_review_stops_the_commit(repo_with_bug, model, command_provider):
    model.findings = []
    model.script["findings"] = lambda _: repo_with_bug.stage({"late.py": SECRET})
    assert repo_with_bug.run_cli("init").returncode == 0
    process = repo_with_bug.run("git", "commit", "-m", "change")
    assert process.returncode == 1
    assert "The index changed" in process.stderr
    assert "late.py:1" in repo_with_bug.run("git", "commit", "-m", "change").stderr


@pytest.mark.parametrize("ignore_file", [".gitignore", ".git/info/exclude"])
def test_a_cached_pass_is_invalidated_by_an_ignore_rule_that_it_depends_on(repo, ignore_file):
    repo.commit({"shop/__init__.py": ""})
    repo.write({ignore_file: "local.py\n", "shop/local.py": "DEBUG = True\n"})
    repo.stage({"shop/app.py": "from .local import DEBUG\n"})
    assert repo.review("--offline")["exit"] == 0
    repo.write({ignore_file: ""})
    assert list_locations(repo.review("--offline")) == [("broken-import", "shop/app.py")]
    repo.write({ignore_file: "local.py\n"})
    assert repo.review("--offline")["exit"] == 0


def test_untracked_files_are_named_in_a_review_of_the_work_tree(repo):
    repo.commit({".gitignore": "ignored.py\n"})
    repo.write({"new.py": SECRET, "notes.txt": "text\n", "ignored.py": SECRET})
    report = repo.review("--offline", "--working-tree")
    assert report["verdict"] == "incomplete"
    assert [gap["path"] for gap in report["gaps"]] == ["new.py"]
    assert report["skipped"] == [{"path": "notes.txt", "reason": "untracked"}]


@pytest.mark.parametrize(
    ("commands", "fixed_count"),
    [
        ([["restore", "--staged", "a.py"]], 0),
        ([["reset", "--hard"]], 0),
        ([["stash"]], 0),
        ([["update-index", "--cacheinfo", "100644,BLOB,a.py"]], 0),
        ([["update-index", "--cacheinfo", "100644,BLOB,a.py"], ["restore", "a.py"]], 1),
    ],
    ids=["unstaged", "reset", "stashed", "partly unstaged", "fixed"],
)
def test_only_an_edit_counts_as_a_fix(repo, commands, fixed_count):
    repo.commit({"a.py": "y = 1\n"})
    repo.stage({"a.py": "y = 2\n" + SECRET})
    assert repo.review("--offline")["exit"] == 1
    blob = repo.run_git("hash-object", "-w", "--stdin", stdin="y = 2\n")
    for command in commands:
        repo.run_git(*(argument.replace("BLOB", blob) for argument in command))
    repo.stage({"b.py": "z = 1\n"})
    assert len(repo.review("--offline")["progress"]["fixed"]) == fixed_count


LOG_LINE = f"token={generate_github_token()}\n"


@pytest.mark.parametrize(
    "data",
    [
        b"start\0\0\0\n" + LOG_LINE.encode(),
        b"\0" * 512 + generate_github_token().encode() + b"\0more",
        LOG_LINE.encode("utf-16-le"),
        f"\u65e5\u672c\n{LOG_LINE}".encode("utf-16-be").removesuffix(b"\0\n"),
        b"ascii\n" * 2000 + LOG_LINE.encode("utf-16"),
    ],
    ids=["NUL bytes", "padded", "UTF-16LE", "UTF-16BE", "UTF-16 appended"],
)
def test_a_secret_among_nul_bytes_blocks_until_it_is_accepted(repo, data):
    repo.stage({"run.log": data})
    process = repo.run_cli("--offline")
    assert process.returncode == 1
    assert generate_github_token() not in process.stdout.replace("\\x00", "")
    (finding,) = repo.review("--offline")["findings"]
    repo.run_cli("accept", finding["id"])
    assert repo.run_cli("state", "prune").stdout == "Nothing to prune.\n"
    assert repo.review("--offline")["exit"] == 0


def test_a_secret_that_a_binary_file_already_had_is_not_new(repo):
    repo.commit({"run.log": b"\0" + LOG_LINE.encode()})
    repo.stage({"run.log": b"\0" + LOG_LINE.encode() + b"more\n"})
    assert repo.review("--offline")["findings"] == []


@pytest.mark.parametrize(("attributes", "verdict"), [("*.py filter=git-crypt\n", "pass"), ("", "incomplete")])
def test_binary_source_is_a_gap_unless_a_filter_stores_it(repo, attributes, verdict):
    repo.commit({".gitattributes": attributes})
    repo.stage({"settings.py": b"\0GITCRYPT\0\x8f\x01"})
    assert repo.review("--offline")["verdict"] == verdict


def test_a_file_that_is_removed_during_the_review_stops_it(repo_with_bug, model):
    repo_with_bug.run_git("mv", "stats.py", "statistics.py")
    assert repo_with_bug.review()["exit"] == 0
    model.script["findings"] = lambda _: repo_with_bug.run_git("rm", "-qf", "statistics.py") and None
    assert repo_with_bug.review("--no-cache")["error"]["code"] == "stale"


def test_short_strings_in_compressed_data_are_not_read_as_an_assignment(repo):
    repo.stage({"a.png": b"\x89PNG\0\x8fpwd\x9c=\x01Xk7#qP2!vL\xff"})
    assert repo.review("--offline")["findings"] == []
