"""`forereview ci` end to end on the fake GitHub, which validates its requests against the schemas."""

import pytest

from tests.support.github import BOT_LOGIN, GitHub
from tests.support.sample_bug import BUG_FINDING, BUGGY_LINE, BUGGY_SOURCE, FIXED_LINE, ORIGINAL_SOURCE


@pytest.fixture
def host(repo, model):
    model.findings = [BUG_FINDING]
    with GitHub() as server:
        server.base, server.head = (
            repo.commit({"stats.py": text}) for text in (ORIGINAL_SOURCE, BUGGY_SOURCE)
        )
        yield server


@pytest.fixture
def run_ci(repo, host, tmp_path):
    return lambda *args, comment=None: repo.run_cli(
        "ci", *args, env=host.build_environment(tmp_path, comment)
    )


def test_a_finding_is_posted_once_and_resolved_when_fixed(repo, model, host, run_ci):
    assert run_ci("--approve").returncode == 1
    assert host.statuses[-1]["state"] == "failure"
    _, inline = host.comments
    assert inline["line"] == 6
    assert f"```suggestion\n{FIXED_LINE}\n```" in inline["body"]
    assert not host.reactions

    host.requests.clear()
    assert run_ci().returncode == 1
    assert not [name for name in host.requests if "comment" in name or "review" in name]

    model.findings = []
    host.head = repo.commit({"stats.py": BUGGY_SOURCE.replace(BUGGY_LINE, FIXED_LINE)})
    assert run_ci("--approve").returncode == 0
    assert host.statuses[-1]["state"] == "success"
    assert host.resolved == {inline["id"]}
    assert len(host.comments) == 2
    assert [review["state"] for review in host.reviews] == ["COMMENTED", "APPROVED"]


@pytest.mark.parametrize(("author", "state"), [("stranger", "failure"), ("maintainer", "success")])
def test_a_command_in_a_thread_requires_write_access(host, run_ci, author, state):
    run_ci()
    run_ci(comment=host.add_comment(author, "@forereview accept it is never empty", host.comments[1]["id"]))
    assert host.statuses[-1]["state"] == state
    assert (host.comments[-1]["author"] == BOT_LOGIN) == (state == "success")


def test_a_read_only_token_hides_no_finding(host, run_ci):
    host.forced_errors["writes"] = 403
    result = run_ci()
    assert result.returncode == 1
    assert host.comments == []
    assert "::error file=stats.py" in result.stdout
    assert "read-only" in result.stdout + result.stderr
