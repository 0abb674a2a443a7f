"""What pre-commit's filters or unstaged settings exclude is checked, and is never sent."""

import pytest

from tests.support.tokens import generate_github_token

CONFIG = ".pre-commit-config.yaml"
PRIVATE_CODE = "def compute_margin(price):\n    return price * 0.37\n"
FILES = {
    "private/p.py": PRIVATE_CODE,
    "app.py": "from private.p import compute_margin\n\nprint(compute_margin(1))\n",
}
FOREREVIEW_HOOK = "repos:\n- repo: local\n  hooks:\n  - id: forereview\n"
EXCLUSIONS = {
    "top level": {CONFIG: "exclude: ^private/\nrepos: []\n"},
    "verbose pattern": {CONFIG: "exclude: |\n  (?x)^(\n    docs/.*|\n    private/.*\n  )$\n"},
    "on the hook": {CONFIG: f"{FOREREVIEW_HOOK}    exclude: ^private/\n"},
    "files": {CONFIG: f"\ufeff{FOREREVIEW_HOOK}    files: ^app\n".replace("\n", "\r\n")},
    "prek's globs": {"prek.toml": 'exclude = { glob = ["{docs,private}/**"] }\n'},
    "subdirectory": {f"private/{CONFIG}": f"{FOREREVIEW_HOOK}    exclude: ^p\\.py$\n"},
}


def get_sent_text(model):
    return "".join(request.text for request in model.requests)


@pytest.mark.parametrize("files", EXCLUSIONS.values(), ids=EXCLUSIONS)
def test_an_excluded_file_is_neither_a_unit_nor_context(repo, model, files):
    repo.commit(files)
    repo.stage(FILES)
    report = repo.review()
    assert "compute_margin(1)" in get_sent_text(model)
    assert "0.37" not in get_sent_text(model)
    assert (report["verdict"], [skipped["path"] for skipped in report["skipped"]]) == (
        "pass",
        ["private/p.py"],
    )


@pytest.mark.parametrize("is_committed", [True, False])
@pytest.mark.parametrize("scope", [["--base", "HEAD~"], ["--all-files"], ["private/p.py", "app.py"]])
def test_the_exclusion_applies_in_every_scope(repo, model, scope, is_committed):
    repo.write(EXCLUSIONS["top level"])
    repo.commit(EXCLUSIONS["top level"] if is_committed else None)
    repo.commit(FILES)
    repo.review(*scope)
    assert "compute_margin(1)" in get_sent_text(model)
    assert "0.37" not in get_sent_text(model)


@pytest.mark.parametrize("type_filter", ["exclude_types: [sql]", "types: [python]", "types_or: [go, python]"])
def test_a_file_of_an_excluded_type_is_not_sent(repo, model, type_filter):
    repo.commit({CONFIG: f"{FOREREVIEW_HOOK}    {type_filter}\n"})
    repo.stage({"a.py": "x = 1\n", "customers.sql": "INSERT INTO customers VALUES (1);\n"})
    repo.review()
    assert [path for path, _ in model.get_requests()[0].units] == ["a.py"]


def test_another_hooks_filter_does_not_apply(repo, model):
    repo.commit({CONFIG: FOREREVIEW_HOOK.replace("forereview", "black") + "    exclude: ^private/\n"})
    repo.stage(FILES)
    repo.review()
    assert "0.37" in get_sent_text(model)


def test_an_excluded_file_is_still_scanned_for_secrets(repo, model):
    repo.commit(EXCLUSIONS["top level"])
    repo.stage({"private/p.py": f'x = "{generate_github_token()}"\n'})
    assert (repo.review()["exit"], model.requests) == (1, [])


@pytest.mark.parametrize(
    "files",
    [
        {".forereview/config.toml": 'exclude = ["private/"]\n'},
        {".forereview/config.toml": "offline = true\n"},
        {CONFIG: "exclude: ^(private/\n"},
        {CONFIG: "exclude: [\n"},
    ],
    ids=["unstaged exclude", "unstaged offline", "invalid pattern", "invalid YAML"],
)
def test_a_file_that_may_be_excluded_is_a_gap(repo, model, files):
    repo.stage(FILES)
    repo.write(files)
    report = repo.review()
    assert "private/p.py" in [gap["path"] for gap in report["gaps"]]
    assert "0.37" not in get_sent_text(model)


def test_an_untracked_filter_cannot_make_a_change_pass(repo, model):
    repo.stage(FILES)
    repo.write({CONFIG: "exclude: .*\nrepos: []\n"})
    assert repo.review()["verdict"] == "incomplete"
    assert model.requests == []


@pytest.mark.parametrize("environment", [{}, {"CI": "true"}])
def test_a_filter_that_a_range_adds_makes_a_gap(repo, model, environment):
    repo.commit()
    repo.commit(FILES | EXCLUSIONS["top level"])
    report = repo.review("--base", "HEAD~", env=environment)
    assert [gap["path"] for gap in report["gaps"]] == ["private/p.py"]
    assert "0.37" not in get_sent_text(model)
