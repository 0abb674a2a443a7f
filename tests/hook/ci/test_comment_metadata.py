"""The stored format of comment metadata.

`released_comments.json` has the comments that commit e588909 posted to the loopback GitLab and Bitbucket.
Never regenerate it: open pull requests contain such comments.
"""

import json
from pathlib import Path

import pytest

from forereview.ci import comment_metadata
from forereview.ci.comment_state import FindingFingerprint, ReplyState, SummaryState, ThreadState
from forereview.ci.hosts.base import Comment
from forereview.ci.hosts.bitbucket import BitbucketAdapter
from forereview.ci.hosts.gitlab import GitLabAdapter
from forereview.ci.payload_codec import decode_payload, encode_payload
from forereview.ci.state_serializer import deserialize_summary, serialize_summary
from forereview.state.records import parse_state_file
from tests.support.ci_jobs import run_ci_job, serve_pull_request
from tests.support.gitlab import GitLab
from tests.support.loopback_host import BOT_LOGIN
from tests.support.sample_bug import BUG_FINDING, get_finding_statuses

RELEASED_COMMENTS = json.loads(Path(__file__).with_name("released_comments.json").read_text("utf-8"))
BUG_FINGERPRINT = FindingFingerprint(
    finding_id="2c1ee9f5",
    path="stats.py",
    title="It fails on an empty list",
    is_from_model=True,
    match_keys=["2c1ee9f5", "c5bf1bac"],
)


def load_released_comments(host_name):
    return [Comment(**fields) for fields in RELEASED_COMMENTS[host_name]]


def split_metadata_line(body):
    """Return the prefix, the decoded payload and the suffix. zlib builds differ in their output."""
    line = body.partition("\n")[0]
    encoded = max(line.removesuffix(")").split(), key=len)
    prefix, _, suffix = line.partition(encoded)
    return prefix, decode_payload(encoded), suffix


def test_a_released_summary_is_read():
    state = comment_metadata.find_summary(load_released_comments("gitlab"), BOT_LOGIN, "").state
    assert state.handled_comment_ids == ["10"]
    assert state.head_commit == "7d44a6bb5e51e83ac915399bf125d7a312c29ed7"
    assert [fingerprint.path for fingerprint in state.open_findings] == ["a.py"]
    assert [fingerprint.path for fingerprint in state.fixed_findings] == ["b.py"]
    assert state.open_findings[0].first_seen_commit == "641c08b0c9"
    assert len(parse_state_file("\n".join(state.record_lines).encode())) == 1


def test_released_threads_are_read():
    threads = comment_metadata.find_threads(load_released_comments("gitlab"), BOT_LOGIN, "")
    assert [thread.state.status for thread in threads] == ["open", "fixed", "accepted"]
    assert threads[-1].state == ThreadState(shard="", fingerprint=BUG_FINGERPRINT, status="accepted")


def test_a_released_reply_is_read_and_written_unchanged():
    comments = load_released_comments("gitlab")
    state = ReplyState(shard="", comment_id="10")
    assert comment_metadata.has_reply(comments, BOT_LOGIN, state)
    assert not comment_metadata.has_reply(comments, BOT_LOGIN, state._replace(comment_id="9"))
    metadata = comment_metadata.format_reply_metadata(state, GitLabAdapter.capabilities)
    assert split_metadata_line(metadata) == split_metadata_line(comments[-1].body)


@pytest.mark.parametrize(
    ("host_name", "adapter_class", "shard"),
    [("gitlab", GitLabAdapter, ""), ("bitbucket", BitbucketAdapter, "1/1")],
)
def test_released_summaries_and_threads_are_written_unchanged(host_name, adapter_class, shard):
    comments = load_released_comments(host_name)
    summary = comment_metadata.find_summary(comments, BOT_LOGIN, shard)
    metadata = comment_metadata.format_summary_metadata(summary.state, adapter_class.capabilities)
    assert split_metadata_line(metadata) == split_metadata_line(summary.comment.body)
    threads = comment_metadata.find_threads(comments, BOT_LOGIN, shard)
    assert threads
    for thread in threads:
        metadata = comment_metadata.format_thread_metadata(thread.state, adapter_class.capabilities)
        assert split_metadata_line(metadata) == split_metadata_line(thread.first_comment.body)


def test_a_released_decision_and_thread_apply_to_a_new_review(repo, model):
    model.findings = [BUG_FINDING]
    with serve_pull_request(GitLab, repo) as host:
        for comment in load_released_comments("gitlab"):
            if comment.author == BOT_LOGIN:
                host.add_comment(BOT_LOGIN, comment.body)
        comment_count = len(host.list_bot_comments())
        report = run_ci_job(host)
    assert get_finding_statuses(report) == ["accepted"]
    assert report["findings"][0]["id"] == BUG_FINGERPRINT.finding_id
    assert len(host.list_bot_comments()) == comment_count


def test_an_approval_is_stored_among_the_handled_comments():
    payload = ["", [], ["10", "approved abc123"], [], [], "abc123"]
    state = deserialize_summary(payload)
    assert state.handled_comment_ids == ["10"]
    assert state.approved_commits == ["abc123"]
    assert decode_payload(encode_payload(serialize_summary(state))) == payload


def test_a_path_that_is_not_utf8_round_trips():
    fingerprint = BUG_FINGERPRINT._replace(path="caf\udce9.py")
    encoded = encode_payload(serialize_summary(SummaryState(open_findings=[fingerprint])))
    assert deserialize_summary(decode_payload(encoded)).open_findings == [fingerprint]


def test_a_field_from_a_later_version_is_ignored():
    assert deserialize_summary(["", [], ["10"], [], [], "", "new field"]).handled_comment_ids == ["10"]


@pytest.mark.parametrize("kind", ["summary", "finding", "reply"])
@pytest.mark.parametrize("payload", [7, {"shard": ""}, [], ["", 7], ["", [], [], [["id"]]]])
def test_a_payload_of_the_wrong_type_is_ignored(kind, payload):
    comments = [Comment("1", BOT_LOGIN, f"<!-- forereview:{kind} {encode_payload(payload)} -->\n")]
    assert comment_metadata.find_summary(comments, BOT_LOGIN, "") is None
    assert comment_metadata.find_threads(comments, BOT_LOGIN, "") == []
    assert not comment_metadata.has_reply(comments, BOT_LOGIN, ReplyState("", "7"))
