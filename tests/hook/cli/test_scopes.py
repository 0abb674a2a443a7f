"""Selection of the scope from options, paths and hook variables."""

import pytest

from tests.hook.cli.conftest import build_secret_line


@pytest.mark.parametrize(
    ("args", "env", "expected"),
    [
        ([], {}, "-also staged"),
        (["--working-tree"], {}, "-also disk staged"),
        (["--base", "HEAD~"], {}, "second"),
        (["--base", "HEAD~", "--head", "HEAD~"], {}, ""),
        (["--all-files"], {}, "-also first second staged"),
        (["staged.py"], {}, "staged"),
        (["first.py", "disk.py"], {}, "disk first"),
        (["--", "-also.py"], {"PRE_COMMIT": "1"}, "-also staged"),
        (["first.py"], {"GIT_INDEX_FILE": ".git/index"}, "-also staged"),
        (["first.py"], {"PRE_COMMIT_FROM_REF": "HEAD~", "PRE_COMMIT_TO_REF": "HEAD"}, "second"),
        (["first.py"], {"PRE_COMMIT_TO_REF": "HEAD"}, "first"),
    ],
)
def test_options_and_hook_variables_select_the_scope(repo_with_secrets, args, env, expected):
    report = repo_with_secrets.review("--offline", *args, env=env)
    assert sorted(finding["path"].removesuffix(".py") for finding in report["findings"]) == expected.split()


def test_a_diff_is_read_from_stdin(repo_with_secrets):
    report = repo_with_secrets.review(
        "--offline", "--diff", "-", stdin=repo_with_secrets.run_git("diff") + "\n"
    )
    assert [finding["path"] for finding in report["findings"]] == ["disk.py"]


def test_paths_are_relative_to_the_working_directory(repo):
    repo.commit({"sub/a.py": build_secret_line(1)})
    assert repo.review("--offline", "a.py", cwd="sub")["findings"][0]["path"] == "sub/a.py"


def test_a_range_takes_its_settings_from_the_base(repo):
    repo.commit()
    repo.commit({"a.py": build_secret_line(1), ".forereview/config.toml": 'fail-on = "never"\n'})
    assert repo.review("--offline", "--base", "HEAD~")["exit"] == 1


def test_a_deleted_file_is_a_path_and_not_an_unknown_command(repo):
    repo.commit({"dist": "x\n"})
    repo.run_git("rm", "dist")
    assert repo.run_cli("dist", "--offline").returncode == 0
