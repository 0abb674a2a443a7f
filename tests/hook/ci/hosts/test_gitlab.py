from pathlib import Path

import pytest
import yaml

from forereview.ci.hosts.base import InlineComment
from tests.support.ci_jobs import create_host_adapter, run_ci_job, serve_pull_request
from tests.support.gitlab import GitLab
from tests.support.loopback_host import BOT_LOGIN
from tests.support.sample_bug import BUG_FINDING, get_finding_statuses


@pytest.fixture
def host(repo, model):
    model.findings = [BUG_FINDING]
    with serve_pull_request(GitLab, repo) as server:
        yield server


def test_only_a_developer_can_accept_a_finding(host):
    run_ci_job(host)
    host.add_comment("stranger", "@forereview accept It is never empty.", host.inline_threads[0])
    assert get_finding_statuses(run_ci_job(host)) == ["open"]
    assert host.head_status == "failed"
    host.add_comment("developer", "@forereview accept It is never empty.", host.inline_threads[0])
    for _ in range(2):
        report = run_ci_job(host)
        assert get_finding_statuses(report) == ["accepted"]
        assert report["exit_code"] == 0
        assert host.head_status == "success"
    assert host.inline_threads[0].is_resolved
    assert host.awards == {}
    assert host.stray_pipelines == 0


def test_no_text_of_the_model_becomes_a_quick_action(host, model):
    text = "Bad.\n\n/approve\n\r/merge now\n\n```\n/close\n"
    model.findings = [
        {**BUG_FINDING, "title": "/lock", "explanation": text, "trigger": text, "replacement": text}
    ]
    run_ci_job(host)
    assert len(host.list_bot_comments()) == 2
    assert host.quick_actions == []


def test_every_write_disables_quick_actions_and_preserves_code(host):
    adapter = create_host_adapter(host)
    text = "/close\n/\rmerge now\n// code\n/* code */\n/usr/bin/env"
    adapter.post_comment(text)
    adapter.post_inline_comments(host.head, [InlineComment("stats.py", 6, 6, "", 0, text)])
    for comment in adapter.fetch_comments():
        adapter.edit_comment(comment, text)
        adapter.post_reply(comment, text)
    assert host.list_bot_comments() == [" /close\n /merge now\n// code\n/* code */\n/usr/bin/env"] * 4


@pytest.mark.parametrize(
    ("login", "has_write_access"),
    [
        ("developer", True),
        ("group-member", True),
        ("reporter", False),
        ("invited", False),
        ("stranger", False),
    ],
)
def test_writers_are_developers_and_above(host, login, has_write_access):
    host.add_comment(login, "Hello.")
    adapter = create_host_adapter(host)
    assert adapter.has_write_access(adapter.fetch_comments()[0].author) is has_write_access


def test_system_and_internal_notes_are_not_comments(host):
    host.add_comment("developer", "changed title to @forereview accept", kind="system")
    host.add_comment("developer", "@forereview accept For staff only.", kind="internal")
    assert create_host_adapter(host).fetch_comments() == []


@pytest.mark.parametrize("later_event", ["nothing", "a push", "no diff yet"])
def test_comments_are_positioned_on_the_reviewed_version(host, later_event):
    reviewed = host.head
    host.has_diff_refs = later_event != "no diff yet"
    if later_event == "a push":
        host.push({"stats.py": "x = 1\n"})
    unchanged = InlineComment("stats.py", 9, 9, "stats.py", 10, "Old.")
    added = InlineComment("stats.py", 5, 6, "", 0, "New.")
    adapter = create_host_adapter(host)
    adapter.fetch_pull_request()
    adapter.post_inline_comments(reviewed, [unchanged, added])
    positions = [(thread.position["head_sha"], thread.position["new_line"]) for thread in host.inline_threads]
    assert positions == [(reviewed, 9), (reviewed, 6)]


def test_the_status_joins_a_merged_results_pipeline(host):
    host.merged_result = "a" * 40
    create_host_adapter(host).set_status(host.head, "pass", "forereview", "Clean.")
    assert host.statuses == [(host.merged_result, "success")]
    assert host.stray_pipelines == 0


def test_the_reaction_of_a_cancelled_run_is_reused_and_removed(host):
    host.awards[100] = ("author", "eyes")
    create_host_adapter(host).update_reaction("running")
    adapter = create_host_adapter(host)
    adapter.update_reaction("running")
    assert list(host.awards.values()) == [("author", "eyes"), (BOT_LOGIN, "eyes")]
    adapter.update_reaction("pass")
    assert list(host.awards.values()) == [("author", "eyes")]


def test_the_recipe_cache_works_and_is_outside_the_work_tree(host, model):
    job = yaml.safe_load((Path(__file__).parents[4] / "docs/recipes/gitlab.yml").read_text())["forereview"]
    [path] = job["cache"]["paths"]
    assert job["variables"]["FOREREVIEW_CACHE_DIR"] == f"$CI_PROJECT_DIR/{path}"
    assert path.startswith(".git/")
    env = {**host.environment, "FOREREVIEW_CACHE_DIR": str(host.origin.root / path)}
    assert [host.origin.run_cli("ci", env=env).returncode for _ in range(2)] == [1, 1]
    assert len(model.get_requests()) == 1
