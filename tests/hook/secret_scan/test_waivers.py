"""Inline waivers, locally and in a pull request."""

import json

import pytest

from tests.support.tokens import generate_github_token, generate_private_key, generate_random_value

ASSIGNMENT = f'API_TOKEN = "{generate_random_value()}"'
WAIVED = f"{ASSIGNMENT}  # gitleaks:allow\n"
WAIVERS = [
    "~  # forereview: ignore",
    "# forereview: ignore-next-line\n~",
    "~  # pragma: allowlist secret",
    "# pragma: allowlist nextline secret\r\n~",
    "~  # gitleaks:allow",
    "~  # nosec",
    "~  # nosec B101, B105",
    "~  # noqa: E501, S105",
    "~  # trufflehog:ignore",
    "~  # ggignore",
    "~  # nosemgrep: generic.secrets.security.detected-generic-secret",
    "~  # nosemgrep: no-eval, hardcoded-token",
    "# nosemgrep\n~",
    "  // #nosec G101 -- a sample\n~",
    "~  //gosec:disable G101",
    "~  <!-- nosemgrep -->",
    "~  #  nosec",
    "~  # nosec b105",
    "~  # nosec hardcoded_password_string",
    "~  # noqa: E501 S105",
    "~  //nolint: lll, gosec",
    "~  # kingfisher:ignore",
    "~  // NOSONAR",
    "~  // secretlint-disable-line",
    "~  # checkov:skip=CKV_SECRET_6: a sample",
]
NON_WAIVERS = [
    "~  # nosec B602",
    "~  # noqa: E501",
    "~  # nosemgrep: no-eval",
    "~  # nosec assert_used",
    "x = 1  # nosemgrep\n~",
    "~  # nanoseconds",
    "x = 1  # gitleaks:allow\n~",
    "~  # pragma: allowlist nextline secret",
]


def test_only_a_waiver_of_secrets_on_that_line_is_honoured(repo):
    files = {f"waived{index}.py": text.replace("~", ASSIGNMENT) for index, text in enumerate(WAIVERS)}
    files["token.py"] = f'x = "{generate_github_token()}"  # forereview: ignore\n'
    files["key.py"] = f'KEY = """{generate_private_key().rstrip()}"""  # pragma: allowlist secret\n'
    blocked_files = {
        f"blocked{index}.py": text.replace("~", ASSIGNMENT) for index, text in enumerate(NON_WAIVERS)
    }
    repo.stage(files | blocked_files)
    report = repo.review("--offline", "--only", "secrets")
    assert {finding["path"] for finding in report["findings"]} == set(blocked_files)
    assert report["added_waivers"] == []


def test_removing_a_waiver_reports_the_secret(repo):
    repo.commit({"a.py": WAIVED})
    repo.stage({"a.py": f"{ASSIGNMENT}\n"})
    assert repo.review("--offline")["verdict"] == "blocked"


def test_a_waived_value_is_in_no_request(repo, model):
    repo.stage({"a.py": 'password = "Winter2026!Acme"  # nosec\n'})
    assert repo.review()["verdict"] == "pass"
    request = repo.run_cli("review", "--dry-run", "--no-cache").stdout
    assert "nosec" in request
    assert "Winter2026" not in request


@pytest.fixture
def review_pull_request(repo, tmp_path):
    """Return a function that commits each of `changes` on a branch, and reviews it as CI does."""

    def commit_and_review(changes, source, output_format="json"):
        base = repo.commit({"old.py": WAIVED})
        for files in changes:
            head = repo.commit(files)
        sides = {"base": (base, "shop/shop"), "head": (head, source)}
        event = {side: {"sha": sha, "repo": {"full_name": name}} for side, (sha, name) in sides.items()}
        (tmp_path / "event.json").write_text(json.dumps({"pull_request": {"number": 7, **event}}))
        env = {"CI": "true", "GITHUB_ACTIONS": "true", "GITHUB_EVENT_PATH": str(tmp_path / "event.json")}
        return repo.run_cli("review", "--offline", "--base", base, "--format", output_format, env=env)

    return commit_and_review


@pytest.mark.parametrize(("source", "is_honoured"), [("shop/shop", True), ("fork/shop", False)])
def test_a_pull_request_lists_its_waivers_and_a_forks_do_not_count(review_pull_request, source, is_honoured):
    result = review_pull_request([{"new.py": f"x = 1\n{WAIVED}", "old.py": f"{WAIVED}y = 2\n"}], source)
    report = json.loads(result.stdout)
    title = "Secret in the code: High-entropy secret"
    assert report["added_waivers"] == [
        {"path": "new.py", "line": 2, "title": title, "comment": "gitleaks:allow", "is_honoured": is_honoured}
    ]
    assert [finding["path"] for finding in report["findings"]] == ([] if is_honoured else ["new.py"])


def test_a_forks_waiver_in_an_earlier_commit_does_not_count(review_pull_request):
    waived = f'x = "{generate_github_token()}"  # nosec\n'
    report = json.loads(review_pull_request([{"new.py": waived}, {"new.py": "x = 1\n"}], "fork/shop").stdout)
    assert report["verdict"] == "blocked"
    assert [waiver["path"] for waiver in report["added_waivers"]] == ["new.py"]


@pytest.mark.parametrize("output_format", ["text", "markdown"])
def test_reports_for_people_list_the_waivers(review_pull_request, output_format):
    report = review_pull_request([{"new.py": WAIVED}], "shop/shop", output_format).stdout.replace("\\", "")
    assert "This change adds 1 inline waiver (honoured):" in report
    assert "new.py:1: Secret in the code" in report
    assert generate_random_value() not in report


def test_a_waiver_ends_at_a_carriage_return(repo):
    repo.stage({"a.py": f'{ASSIGNMENT}  # nosec\rx = "{generate_github_token()}"\r'})
    titles = [finding["title"] for finding in repo.review("--offline", "--only", "secrets")["findings"]]
    assert titles == ["Secret in the code: GitHub token"]
