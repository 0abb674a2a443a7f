"""The commits that the destination of a push is known to have."""

import os
from typing import TYPE_CHECKING

from forereview.git.command import Git

if TYPE_CHECKING:
    from forereview.git.push import Push


def list_remote_tips(git: Git, push: Push) -> list[str]:
    """Return the IDs of objects that the destination of `push` has. This repository may lack some of them."""
    if not push.remote:
        return list(read_refs(git, "refs/remotes/").values())
    tracking_refs = read_refs(git, f"refs/remotes/{push.remote}/")
    tracked_tips = {f"refs/heads/{branch}": tip for branch, tip in tracking_refs.items()}
    if tracked_tips and not _may_track_other_repository(git, push, tracked_tips):
        return list(tracked_tips.values())

    result = git.run_unchecked("ls-remote", "--heads", "--tags", "--", push.url or push.remote)
    if result.returncode:
        return list(tracked_tips.values())
    updated_refs = {update.remote_ref for update in push.updates}
    tips = []
    for line in result.stdout.splitlines():
        object_id, _, ref = os.fsdecode(line).partition("\t")
        tips.append(object_id)
        # The branch may have advanced since the last fetch, to a commit that this repository lacks.
        if ref in tracked_tips and ref not in updated_refs:
            tips.append(tracked_tips[ref])
    return tips


def read_refs(git: Git, prefix: str) -> dict[str, str]:
    """Map the name of each ref under `prefix`, without that prefix, to its object ID."""
    refs = {}
    for line in git.run_checked(
        "for-each-ref", "--format=%(objectname) %(refname)", "--", prefix
    ).splitlines():
        object_id, _, ref = os.fsdecode(line).partition(" ")
        refs[ref.removeprefix(prefix)] = object_id
    return refs


def _may_track_other_repository(git: Git, push: Push, tracked_tips: dict[str, str]) -> bool:
    """Return whether `tracked_tips` may predate `git remote set-url`, or describe another push URL."""
    mismatches = [
        update for update in push.updates if tracked_tips.get(update.remote_ref) != update.remote_revision
    ]
    if any(
        update.remote_ref in tracked_tips and not update.remote_revision.strip("0") for update in mismatches
    ):
        return True
    if not mismatches or not push.url:
        return False
    return push.url != git.read_output("ls-remote", "--get-url", "--", push.remote)
