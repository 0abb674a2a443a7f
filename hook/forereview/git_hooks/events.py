"""The git hook events that forereview handles, and the variables that its hook scripts export."""

from collections.abc import Iterable
from itertools import takewhile
from typing import NamedTuple

PROBE_VARIABLE = "FOREREVIEW_HOOK_PROBE"


class HookEvent(NamedTuple):
    name: str
    arguments: str
    """The arguments of `forereview`, as shell text. `{offline}` is replaced by the `--offline` option."""
    runs_last: bool = True
    """Whether forereview runs after the existing hook. If False, it runs first, and both get git's stdin."""
    skip_condition: str = ""
    """A shell command. If it succeeds, forereview is not started."""

    @property
    def guard_variable(self) -> str:
        """The variable that holds the work tree's path while the launcher runs the existing hook."""
        return "FOREREVIEW_IN_" + self.name.upper().replace("-", "_")


# Inside another repository's hook, SKIP comes from that repository's launcher, not from the user.
_IS_IN_SKIP = (
    '[ -z "${FOREREVIEW_IN_PRE_COMMIT-}${FOREREVIEW_IN_PRE_PUSH-}" ] &&\n'
    "    case ,${SKIP-}, in *,forereview,* | *,forereview-offline,*) true ;; *) false ;; esac"
)
# git passes the null object ID as the previous HEAD only for a new work tree.
_IS_EXISTING_WORK_TREE = "case $1 in *[!0]*) true ;; *) false ;; esac"

PRE_COMMIT = HookEvent("pre-commit", "review{offline}", skip_condition=_IS_IN_SKIP)
# It runs first, so that git-lfs uploads nothing for a blocked push.
PRE_PUSH = HookEvent(
    "pre-push", 'review --push{offline} -- "$@"', runs_last=False, skip_condition=_IS_IN_SKIP
)
PREPARE_COMMIT_MSG = HookEvent("prepare-commit-msg", 'message --hook "$@"')
POST_CHECKOUT = HookEvent("post-checkout", "init --repair", skip_condition=_IS_EXISTING_WORK_TREE)

REVIEW_EVENTS = (PRE_COMMIT, PRE_PUSH)
ALL_EVENTS = (*REVIEW_EVENTS, PREPARE_COMMIT_MSG, POST_CHECKOUT)


def has_default_options(arguments: Iterable[str]) -> bool:
    """Return whether the review that `arguments` request is the one that the launcher runs anyway."""
    for argument in takewhile(lambda argument: argument != "--", arguments):
        if argument.startswith("-") and argument not in ("--offline", "--push"):
            return False
    return True
