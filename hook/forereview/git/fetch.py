"""Fetches the commits that a CI service's shallow clone lacks."""

import re
from collections.abc import Sequence

from forereview.core.errors import UserError
from forereview.git.repository import Repository

_FETCH_COMMAND = ("fetch", "--quiet", "--no-tags", "--no-recurse-submodules", "--no-write-fetch-head")
_INITIAL_DEPTH_OPTION = "--depth=64"
_DEPTH_OPTIONS = (_INITIAL_DEPTH_OPTION, "--depth=1024", "--unshallow")
_ABBREVIATED_OR_FULL_ID = "[0-9a-f]{7,64}"
_FULL_ID = "[0-9a-f]{40,64}"


def fetch_base_commit(repository: Repository, commit: str, branch: str) -> str:
    """Return the full ID of a pull request's base: `commit` if it is available, else the tip of `branch`."""
    commit_id = _find_or_fetch_commit(repository, commit) or _fetch_branch_tip(repository, branch)
    if commit_id:
        return commit_id
    name = branch or commit or "which the CI service does not name"
    raise _build_unfetchable_error(f"The base, {name},")


def fetch_head_commit(repository: Repository, commit: str, ref: str) -> str:
    """Return the full ID of a pull request's head `commit`.

    `ref` is the host's ref for that head. It is fetched if the host refuses to serve a commit by its ID.
    """
    if commit_id := _find_or_fetch_commit(repository, commit):
        return commit_id
    _fetch_refspec(repository, ref)
    if commit_id := _find_local_commit(repository, commit):
        return commit_id
    raise _build_unfetchable_error(f"The head, {commit},")


def deepen_to_merge_base(repository: Repository, base: str, head: str) -> None:
    """Fetch until the history between `base` and `head` is complete.

    In a truncated history, git can report a common ancestor that is too old.
    """
    for depth_option in _DEPTH_OPTIONS:
        shallow_commits = repository.read_shallow_commits()
        if not shallow_commits:
            return
        range_commits = repository.git.read_output("rev-list", f"{base}...{head}", "--").split()
        if shallow_commits.isdisjoint(range_commits):
            return
        if not _run_fetch(repository, [depth_option], [base, head]):
            _run_fetch(repository, [depth_option], [])


def is_head_or_merge_of_head(repository: Repository, revision: str, head: str) -> bool:
    """Return whether `revision` is `head`, which may be abbreviated, or a host's test merge of it."""
    if revision.startswith(head):
        return True
    commit = _resolve_revision(repository, revision)
    if commit.startswith(head):
        return True
    return any(parent.startswith(head) for parent in _read_parents(repository, commit)[1:])


def find_pull_request_head(repository: Repository, revision: str, head: str) -> str:
    """Return the full ID of `head`, which may be abbreviated, if `revision` is it or a merge of it, else "".

    Bitbucket merges the target into the source, so `head` is the first parent. Other hosts do the reverse.
    """
    commit = _resolve_revision(repository, revision)
    candidates = [commit]
    parents = _read_parents(repository, commit)
    if len(parents) > 1:
        candidates += parents
    return next((candidate for candidate in candidates if candidate.startswith(head)), "")


def _read_parents(repository: Repository, commit: str) -> list[str]:
    # In a shallow clone, only the commit object itself shows the parents.
    header = repository.git.run_unchecked("cat-file", "commit", commit).stdout.partition(b"\n\n")[0]
    return [parent.decode() for parent in re.findall(rb"(?m)^parent (\w+)", header)]


def _fetch_branch_tip(repository: Repository, branch: str) -> str:
    """Fetch `branch` from `origin` and return its tip, or "" if it is unavailable."""
    tracking_ref = f"refs/remotes/origin/{branch}"
    if not branch or repository.git.run_unchecked("check-ref-format", tracking_ref).returncode:
        return ""
    _fetch_refspec(repository, f"+refs/heads/{branch}:{tracking_ref}")
    if tip := _resolve_revision(repository, tracking_ref):
        return tip
    local_tip = _resolve_revision(repository, f"refs/heads/{branch}")
    # The checked-out branch may be a fork's branch with the same name, such as `main`.
    if local_tip == _resolve_revision(repository, "HEAD"):
        return ""
    return local_tip


def _find_or_fetch_commit(repository: Repository, commit: str) -> str:
    """Return the full ID of `commit`, or "" if it is unavailable. Git can fetch only by a full ID."""
    if commit_id := _find_local_commit(repository, commit):
        return commit_id
    if re.fullmatch(_FULL_ID, commit) and _fetch_refspec(repository, commit):
        return _find_local_commit(repository, commit)
    return ""


def _find_local_commit(repository: Repository, commit: str) -> str:
    """Return the full ID of `commit`, or "" if it is not the ID of a commit in this clone."""
    if not re.fullmatch(_ABBREVIATED_OR_FULL_ID, commit):
        return ""
    return _resolve_revision(repository, commit)


def _resolve_revision(repository: Repository, revision: str) -> str:
    """Return the ID of the commit that `revision` names, or "" if there is none."""
    result = repository.git.run_unchecked("rev-parse", "--verify", "-q", f"{revision}^{{commit}}")
    return result.stdout.decode().strip()


def _fetch_refspec(repository: Repository, refspec: str) -> bool:
    """Fetch `refspec` and return whether that succeeded."""
    options = []
    # A depth would make a complete clone shallow.
    if repository.read_shallow_commits():
        options.append(_INITIAL_DEPTH_OPTION)
    return _run_fetch(repository, options, [refspec])


def _run_fetch(repository: Repository, options: Sequence[str], refspecs: Sequence[str]) -> bool:
    return repository.git.run_unchecked(*_FETCH_COMMAND, *options, "origin", *refspecs).returncode == 0


def _build_unfetchable_error(description: str) -> UserError:
    return UserError(
        "ci",
        f"{description} is not in this clone and cannot be fetched from `origin`. "
        "Check out the whole history, or keep the checkout's credentials.",
    )
