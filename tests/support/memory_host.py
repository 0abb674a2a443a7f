"""An in-memory `HostAdapter`, for testing the logic that is the same on all hosts."""

from forereview.ci.hosts.base import Comment, HostCapabilities
from forereview.ci.run_info import PullRequestInfo

BOT_LOGIN = "bot"


class MemoryHost:
    def __init__(self):
        self.capabilities = HostCapabilities(65_000, "suggestion", supports_commands=True)
        self.head_commit = ""
        self.comments = []
        self.statuses = []
        self.approvals = []

    def add_comment(self, author, body, thread_id=""):
        self.comments.append(Comment(str(len(self.comments) + 1), author, body, thread_id))

    def fetch_pull_request(self):
        return PullRequestInfo(base_branch="main", head_commit=self.head_commit, author="author")

    def fetch_bot_login(self):
        return BOT_LOGIN

    def fetch_comments(self):
        return list(self.comments)

    def has_write_access(self, login):
        return login in ("maintainer", "author")

    def post_comment(self, body):
        assert len(body) <= self.capabilities.max_comment_length
        self.add_comment(BOT_LOGIN, body)

    def edit_comment(self, comment, body):
        self._update_comment(comment, body=body)

    def post_inline_comments(self, head_commit, comments):
        for comment in comments:
            self.add_comment(BOT_LOGIN, comment.body, f"{comment.path}:{comment.line}")

    def post_reply(self, comment, body):
        self.add_comment(BOT_LOGIN, body, comment.thread_id)

    def set_thread_resolved(self, comment, is_resolved):
        self._update_comment(comment, is_resolved=is_resolved)

    def set_status(self, head_commit, state, name, description):
        self.statuses.append(state)

    def update_reaction(self, state):
        pass

    def set_approval(self, head_commit, is_approved):
        self.approvals.append(is_approved)

    def _update_comment(self, comment, **fields):
        index = int(comment.id) - 1
        self.comments[index] = self.comments[index]._replace(**fields)
