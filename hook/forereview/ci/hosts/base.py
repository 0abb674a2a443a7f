"""The interface that every host adapter implements, and the types that it uses."""

from collections.abc import Callable, Sequence
from typing import Literal, NamedTuple, Protocol

from forereview.ci.run_info import PullRequestInfo

CommitState = Literal["running", "pass", "blocked", "incomplete", "skipped"]


class HostError(Exception):
    """A failed call to a host. The message names the call and the cause, and never contains the token."""

    def __init__(self, message: str, status: int = 0) -> None:
        """`status` is the HTTP status code, or 0 if there was no response."""
        super().__init__(message)
        self.status = status


class Comment(NamedTuple):
    id: str
    author: str
    """A login that the host has authenticated, never a display name."""
    body: str
    thread_id: str = ""
    """The same for all comments of one inline thread, and empty for any other comment."""
    is_resolved: bool = False


class InlineComment(NamedTuple):
    """A comment to be posted on lines of the diff."""

    path: str
    line: int
    end_line: int
    """`line` and `end_line` number the new file. They differ only if the change adds the entire range."""
    old_path: str
    old_line: int
    """The line's number in the old file, or 0 if the change adds it."""
    body: str
    last_line_width: int = 0
    """The length of `end_line` in UTF-16 code units, or 0 if the comment cannot contain a suggestion."""


class HostCapabilities(NamedTuple):
    max_comment_length: int
    suggestion_syntax: str = ""
    """The info string of a suggestion's code block, or empty if the host has no suggestions.

    `{lines_above}` stands for the number of replaced lines before the last one.
    """
    hides_html_comments: bool = True
    supports_commands: bool = False


class HostAdapter(Protocol):
    """The operations on one pull request.

    Any method may raise `HostError`. A method does nothing if the host lacks the feature.
    """

    @property
    def capabilities(self) -> HostCapabilities: ...

    def fetch_pull_request(self) -> PullRequestInfo: ...

    def fetch_bot_login(self) -> str:
        """Return the author of the comments that are posted with the token."""

    def fetch_comments(self) -> list[Comment]:
        """Return all general and inline comments, oldest first."""

    def has_write_access(self, login: str) -> bool: ...

    def post_comment(self, body: str) -> None: ...

    def edit_comment(self, comment: Comment, body: str) -> None: ...

    def post_inline_comments(self, head_commit: str, comments: Sequence[InlineComment]) -> None:
        """Post `comments` on the diff of `head_commit`. If one is rejected, post the others and raise."""

    def post_reply(self, comment: Comment, body: str) -> None: ...

    def set_thread_resolved(self, comment: Comment, is_resolved: bool) -> None:
        """Resolve or reopen the thread that contains `comment`."""

    def set_status(self, head_commit: str, state: CommitState, name: str, description: str) -> None: ...

    def update_reaction(self, state: CommitState) -> None:
        """Add the "eyes" reaction to the pull request if `state` is "running", else remove it."""

    def set_approval(self, head_commit: str, is_approved: bool) -> None:
        """Approve `head_commit`, or withdraw the bot's approvals. The call is idempotent."""


def post_each_comment(
    comments: Sequence[InlineComment], post_comment: Callable[[InlineComment], object]
) -> None:
    """Call `post_comment` for every one of `comments`, then raise the first `HostError`, if any."""
    errors = []
    for comment in comments:
        try:
            post_comment(comment)
        except HostError as error:
            errors.append(error)
    if errors:
        raise errors[0]
