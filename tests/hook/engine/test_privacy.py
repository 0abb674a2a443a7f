"""Secrets are in no request, output or stored file. Generated and sensitive files are not sent."""

import json

import pytest

from tests.support.model import API_KEY, build_message_response, build_raw_finding
from tests.support.tokens import generate_github_token, generate_private_key, generate_random_value


def read_stored_bytes(*directories):
    return b"".join(
        file.read_bytes() for directory in directories for file in directory.rglob("*") if file.is_file()
    )


def test_a_staged_secret_blocks_and_is_in_no_request_output_or_stored_file(repo, model, verify_all, home):
    old_token = generate_github_token(1)
    new_token = generate_github_token(2)
    private_key = generate_private_key()
    api_secret = generate_random_value()
    repo.commit({"a.py": f'def f(call):\n    old = "{old_token}"\n    return old\n'})
    added_line = f'    return call(old, "{new_token}", "{api_secret}")\n'
    repo.stage(
        {
            "a.py": f'def f(call):\n    old = "{old_token}"\n{added_line}',
            "notes.txt": private_key,
            ".env": f"API_SECRET={api_secret}\n",
        }
    )
    leaking_finding = build_raw_finding(
        "a.py",
        "return call(old,",
        explanation=f"It leaks {new_token}",
        replacement=f'return f("{new_token}",',
    )
    model.findings = [leaking_finding]
    outputs = [repo.run_cli(*args) for args in (["--dry-run"], [], ["--format", "json"])]
    report = json.loads(outputs[-1].stdout)
    secrets = [finding for finding in report["findings"] if finding["rule"] == "secrets"]
    assert sorted((finding["path"], finding["line"]) for finding in secrets) == [
        (".env", 1),
        ("a.py", 3),
        ("notes.txt", 2),
    ]
    assert [finding["replacement"] for finding in report["findings"]] == [None] * 4
    for finding in report["findings"]:
        outputs += [
            repo.run_cli("explain", finding["id"]),
            repo.run_cli("accept", finding["id"], "--reason", new_token),
        ]
    exposed_bytes = "".join(process.stdout + process.stderr for process in outputs).encode()
    exposed_bytes += b"".join(request.raw for request in model.requests)
    exposed_bytes += read_stored_bytes(home, repo.root / ".git" / "forereview", repo.root / ".forereview")
    secret_values = (old_token, new_token, api_secret, private_key.split("\n")[2], API_KEY)
    assert not [value for value in secret_values if value.encode() in exposed_bytes]
    assert b".env" not in model.get_requests()[0].raw


def test_a_secret_removed_only_from_the_work_tree_still_blocks(repo):
    repo.stage({"a.py": f'x = "{generate_github_token()}"\n'})
    repo.write({"a.py": "x = 1\n"})
    assert repo.review("--offline")["exit"] == 1


def test_reformatting_an_existing_secret_does_not_block(repo):
    repo.commit({"a.py": f"x='{generate_github_token()}'\n"})
    repo.stage({"a.py": f'x = "{generate_github_token()}"\n'})
    assert repo.review("--offline")["findings"] == []


def test_an_environment_lookup_is_not_masked(repo, model):
    line = 'api_key = os.environ["SERVICE_API_KEY"]'
    repo.stage({"a.py": f"import os\n{line}\n"})
    assert repo.review()["verdict"] == "pass" and line in model.get_requests()[0].text


SKIPPED_FILES = {
    "package-lock.json": ('{"a": 1}\n', "lock file"),
    "app.json": ('"' + "a" * 2**21 + '"', "over 1 MiB"),
    "bundle.css": ("a{top:0}" * 3000, "minified"),
    "logo.svg": ("<svg/>\n", "generated"),
    "data.csv": ("version https://git-lfs.github.com/spec/v1\noid sha256:ab\nsize 1\n", "LFS"),
    "logo.png": (b"\x89PNG\0\0", "binary"),
    "conf/.env.local": ("DEBUG=1\n", "never sent"),
    "server.KEY": ("text\n", "never sent"),
    "empty.py": ("", "empty"),
}


def test_each_file_is_reviewed_or_skipped_by_a_stated_rule(repo, model):
    repo.stage({path: content for path, (content, _) in SKIPPED_FILES.items()})
    report = repo.review()
    reasons = {skip["path"]: skip["reason"] for skip in report["skipped"]}
    for path, (_, expected_reason) in SKIPPED_FILES.items():
        assert expected_reason in reasons[path]
    assert (report["verdict"], model.requests) == ("pass", [])


@pytest.mark.parametrize(
    ("path", "filler_count", "encoding"),
    [("big.txt", 100_000, "utf-8"), ("yarn.lock", 1, "utf-8"), ("wide.txt", 1, "utf-16")],
)
def test_a_file_that_is_not_sent_is_still_scanned(repo, path, filler_count, encoding):
    text = "filler line\n" * filler_count + f"key: {generate_github_token()}\n"
    repo.stage({path: text.encode(encoding)})
    assert [finding["line"] for finding in repo.review("--offline")["findings"]] == [text.count("\n")]


def test_excluded_files_are_neither_sent_nor_checked(repo, model):
    repo.commit({".forereview/config.toml": 'exclude = ["vendor/"]\n'})
    repo.stage({"vendor/a.py": f'x = "{generate_github_token()}"\n'})
    report = repo.review()
    assert (report["verdict"], len(report["skipped"]), model.requests) == ("pass", 1, [])


def test_a_notebook_sends_its_sources_and_not_its_outputs(repo, model):
    def build_notebook(source, output):
        cell = {"cell_type": "code", "outputs": [{"text": [output]}], "source": ["import os\n", source]}
        return json.dumps({"cells": [cell]}, indent=1)

    repo.commit({"a.ipynb": build_notebook('print("a")', "first")})
    repo.stage({"a.ipynb": build_notebook('print("a")', "second")})
    assert repo.review()["skipped"] == [{"path": "a.ipynb", "reason": "no code changed"}]
    repo.stage({"a.ipynb": build_notebook('print("b")', "third")})
    repo.review()
    assert model.get_requests()[0].units == [("a.ipynb", ' import os\n-print("a")\n+print("b")')]


def test_a_dry_run_shows_the_exact_request_and_sends_nothing(repo_with_bug, model):
    plan = repo_with_bug.review("--dry-run")
    assert model.requests == [] and plan["estimated_cost_usd"] > 0
    model.script["findings"] = build_message_response({"findings": []})
    repo_with_bug.review()
    assert [request["user"] for request in plan["requests"]] == [model.requests[0].text]
    assert model.requests[0].body["system"][0]["cache_control"] == {"type": "ephemeral"}
    assert repo_with_bug.review("--dry-run")["requests"] == []


def test_a_removed_secret_is_masked_by_the_rules_of_its_old_file_type(repo, model):
    secret = "q7Zr" + "T2mX9vLp" + "W4kD8sNb" + "Y3hF"
    rest = "".join(f"A{n}={n}\n" for n in range(30))
    repo.commit({"settings.sh": f"DB_PASSWORD={secret}\n{rest}"})
    repo.stage({"settings.sh": None, "settings.py": f"DB_PASSWORD=read()\n{rest}"})
    repo.review()
    assert "-DB_PASSWORD=[MASKED:" in model.get_requests()[0].text


def test_a_directory_argument_selects_its_staged_content(repo):
    repo.stage({"src/a.py": 'URL = "postgres://shop:' + "Zq8vT3" + 'xLw9Kd2@db.internal/shop"\n'})
    repo.write({"src/a.py": "URL = None\n"})
    assert repo.review("--offline", "src")["verdict"] == "blocked"
