"""Finding secrets in the messages of commits and tags."""

from forereview.core.change import ChangedFile
from forereview.core.finding import Finding
from forereview.core.text import extract_text
from forereview.engine.blob_secrets import check_detached_files, locate_secret_values
from forereview.git import blobs
from forereview.git.comparison import Comparison
from forereview.state.state_file import DecisionState
from forereview.workspace import Workspace

MAX_SENT_MESSAGES = 20
# Git's names for these texts. They omit the object ID, so that a decision survives a rebase.
_PATHS = {"commit": "COMMIT_EDITMSG", "tag": "TAG_EDITMSG"}
_EXPLANATIONS = {
    "commit": "Everyone who gets the history can read the message of commit {object_id}. Reword it, "
    "for example with `git rebase -i`. If it has been pushed or shared, revoke the credential too.",
    "tag": "Everyone who gets the tag can read its object {object_id}. Create the tag again without "
    "the credential. If it has been pushed or shared, revoke the credential too.",
}


def scan_messages(comparison: Comparison, workspace: Workspace, state: DecisionState) -> list[Finding]:
    """Return the findings of the `secrets` rule in messages, with the records of `state` applied."""
    if workspace.config.scope.paths:
        return []
    # The globs select files. A message is not one.
    settings = workspace.settings._replace(include=(), exclude=(), user_include=(), user_exclude=())
    config = workspace.config._replace(settings=settings)
    object_kinds = dict.fromkeys(comparison.commits, "commit") | dict.fromkeys(comparison.tags, "tag")

    findings_by_id: dict[str, Finding] = {}
    for object_id, data in blobs.read_blobs(comparison.git, object_kinds):
        kind = object_kinds[object_id]
        path = _PATHS[kind]
        message = _extract_message(data)
        locations = {(path, line) for line, _ in locate_secret_values(message, path)}
        if not locations:
            continue
        file = ChangedFile(path, None, message)
        for finding in check_detached_files(config, workspace, state, [file], locations):
            findings_by_id[finding.id] = finding._replace(
                title=f"{finding.title}, in the message of {kind} {object_id[:10]}",
                explanation=_EXPLANATIONS[kind].format(object_id=object_id[:10]),
            )
    return list(findings_by_id.values())


def read_commit_messages(comparison: Comparison) -> list[str]:
    """Return the messages of the latest commits under review, oldest first. They are not masked."""
    commits = comparison.commits[:MAX_SENT_MESSAGES][::-1]
    return [_extract_message(data) for _, data in blobs.read_blobs(comparison.git, commits)]


def _extract_message(data: bytes) -> str:
    """Return what follows the header of a commit or tag object. A tagged blob has no header."""
    if data.startswith((b"tree ", b"object ")):
        data = data.partition(b"\n\n")[2]
    return extract_text(data)
