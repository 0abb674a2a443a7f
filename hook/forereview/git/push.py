"""What a push sends: its ref updates, and the commits that the remote lacks."""

import os
import re
from collections.abc import Sequence
from typing import NamedTuple

from forereview.core.errors import UserError
from forereview.core.scope import Scope
from forereview.git.command import Git, encode_lines
from forereview.git.remote_tips import list_remote_tips, read_refs
from forereview.git.repository import Repository

_OBJECT_ID = r"[0-9a-f]{40}|[0-9a-f]{64}"
# The local ref is the refspec's source as it was typed, so it may contain spaces.
_UPDATE_LINE = re.compile(rf".+ (?P<local>{_OBJECT_ID}) (?P<ref>\S+) (?P<remote>{_OBJECT_ID})", re.ASCII)


class RefUpdate(NamedTuple):
    remote_ref: str
    local_revision: str
    """All zeros when the push deletes `remote_ref`."""
    remote_revision: str
    """Empty or all zeros when the push creates `remote_ref`."""


class Push(NamedTuple):
    remote: str
    """The name or URL of the destination. Empty if it is unknown."""
    updates: Sequence[RefUpdate]
    url: str = ""
    is_assumed: bool = False
    """Whether standard input was empty, so that the caller may be a git alias and not a pre-push hook."""


class _CommitRange(NamedTuple):
    commits: list[str]
    """Newest first."""
    boundary: list[str]
    """The parents of `commits` that are outside the range."""


def parse_ref_updates(data: bytes) -> list[RefUpdate]:
    """Parse the lines that git writes to the standard input of a pre-push hook."""
    updates = []
    for line_number, line in enumerate(data.splitlines(), 1):
        if not line.strip():
            continue
        match = _UPDATE_LINE.fullmatch(os.fsdecode(line.strip()))
        if match is None:
            raise UserError(
                "usage",
                f"Line {line_number} of standard input is not a pre-push line. "
                "Expected LOCAL_REF LOCAL_ID REMOTE_REF REMOTE_ID.",
            )
        updates.append(RefUpdate(match["ref"], match["local"], match["remote"]))
    return updates


def build_push_scopes(repository: Repository, push: Push) -> list[Scope]:
    """Return the scopes that cover what `push` sends. There is at least one."""
    git = repository.git
    tips = _peel_revisions(git, [update.local_revision for update in push.updates], "commit")
    scopes = _build_commit_scopes(git, push, tips)

    # A tag can also point to a tree or a blob.
    other_revisions = [update.local_revision for update in push.updates if update.local_revision not in tips]
    trees = _peel_revisions(git, other_revisions, "tree")
    blobs = _peel_revisions(git, other_revisions, "blob")
    refs_by_tag_object = {}
    for ref, revision, _ in push.updates:
        if revision in trees:
            scopes.append(Scope("push", head=trees[revision], refs=(ref,)))
        if revision in blobs:
            refs_by_tag_object[blobs[revision]] = ref
        target = tips.get(revision) or trees.get(revision) or blobs.get(revision)
        if target and target != revision and re.fullmatch(_OBJECT_ID, revision):
            refs_by_tag_object[revision] = ref

    if refs_by_tag_object or not scopes:
        head = repository.head_tree
        refs = tuple(refs_by_tag_object.values())
        tags = tuple(refs_by_tag_object)
        scopes.append(Scope("push", head=head, refs=refs, bases=(head,), tags=tags))
    return scopes


def _build_commit_scopes(git: Git, push: Push, tips: dict[str, str]) -> list[Scope]:
    """Return one scope for each of `tips` that brings commits to the remote."""
    if not tips:
        return []
    remote_revisions = [*(update.remote_revision for update in push.updates), *list_remote_tips(git, push)]
    destination_tips = list(_peel_revisions(git, remote_revisions, "commit").values())
    published_tips = [*destination_tips, *read_refs(git, "refs/remotes/").values()]

    refs_by_tip = _group_refs_by_tip(git, push.updates, tips)
    all_sent_commits = _list_commits(git, list(refs_by_tip), destination_tips).commits

    scopes: list[Scope] = []
    # Ancestors come first, so that each scope can omit what the earlier ones cover.
    for tip in reversed(all_sent_commits):
        if tip not in refs_by_tip:
            continue
        refs = refs_by_tip[tip]
        earlier_tips = {scope.head for scope in scopes}
        sent_commits = _list_commits(git, [tip], [*destination_tips, *earlier_tips]).commits
        new_commits, boundary = _list_commits(git, [tip], published_tips)
        # Only a tip has been reviewed as a whole. A fork point may have an error that a later commit fixes.
        reviewed_ancestors = earlier_tips.intersection(new_commits)
        if reviewed_ancestors:
            boundary = _list_commits(git, [tip], [*published_tips, *reviewed_ancestors]).boundary
        # Notes, and commits that were fetched from another remote, are only scanned for secrets.
        if not new_commits or all(ref.startswith("refs/notes/") for ref in refs):
            boundary = [tip]
        bases = _remove_ancestors(git, boundary)
        scopes.append(
            Scope("push", head=tip, refs=tuple(refs), bases=tuple(bases), commits=tuple(sent_commits))
        )
    return scopes


def _group_refs_by_tip(git: Git, updates: Sequence[RefUpdate], tips: dict[str, str]) -> dict[str, list[str]]:
    """Map each pushed commit to its remote refs, omitting tags that another pushed ref contains."""
    independent_tips = set(_remove_ancestors(git, list(dict.fromkeys(tips.values()))))
    refs_by_tip: dict[str, list[str]] = {}
    for update in updates:
        tip = tips.get(update.local_revision)
        if tip is None:
            continue
        if tip in independent_tips or not update.remote_ref.startswith("refs/tags/"):
            refs_by_tip.setdefault(tip, []).append(update.remote_ref)
    return refs_by_tip


def _peel_revisions(git: Git, revisions: Sequence[str], object_type: str) -> dict[str, str]:
    """Map each of `revisions` to its object of `object_type`, omitting those that have none here."""
    revisions = [revision for revision in revisions if revision.strip("0")]
    if not revisions:
        return {}
    queries = encode_lines(f"{revision}^{{{object_type}}}" for revision in revisions)
    # A partial clone would otherwise fetch each commit that only the remote has.
    output = git.add_variables(GIT_NO_LAZY_FETCH="1").read_output(
        "cat-file", "--batch-check=%(objectname)", stdin=queries
    )
    object_ids = {}
    for revision, line in zip(revisions, output.split("\n"), strict=True):
        if re.fullmatch(_OBJECT_ID, line):
            object_ids[revision] = line
    return object_ids


def _list_commits(git: Git, tips: Sequence[str], excluded_tips: Sequence[str]) -> _CommitRange:
    """Return the commits that are reachable from `tips` but not from `excluded_tips`."""
    revisions = encode_lines([*tips, *(f"^{excluded}" for excluded in excluded_tips)])
    lines = git.read_output("rev-list", "--topo-order", "--boundary", "--stdin", stdin=revisions).split()
    commits = [line for line in lines if not line.startswith("-")]
    boundary = [line.removeprefix("-") for line in lines if line.startswith("-")]
    return _CommitRange(commits, boundary)


def _remove_ancestors(git: Git, commits: Sequence[str]) -> list[str]:
    """Return those of `commits` that no other one contains."""
    if len(commits) < 2:
        return list(commits)
    revisions = encode_lines([*commits, *(f"^{commit}^@" for commit in commits)])
    independent = set(git.read_output("rev-list", "--stdin", stdin=revisions).split())
    return [commit for commit in commits if commit in independent]
