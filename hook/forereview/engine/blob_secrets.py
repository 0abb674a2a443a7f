"""Finding secrets that the text diff does not show: in binary files, and in intermediate commits."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from forereview.core.change import (
    BINARY_REASON,
    MAX_READ_BYTES,
    MISSING_BLOB_REASON,
    TOO_LARGE_REASON,
    Change,
    ChangedFile,
)
from forereview.core.finding import Finding
from forereview.core.text import BINARY_PROBE_BYTES, extract_text, is_binary
from forereview.engine.checks import run_checks
from forereview.engine.suppression import apply_records
from forereview.git import blobs
from forereview.git.commits import is_ancestor
from forereview.git.comparison import Comparison
from forereview.git.file_versions import FileVersion, list_file_versions
from forereview.secret_scan.scanner import find_secrets
from forereview.settings.globs import build_path_filter
from forereview.state.state_file import DecisionState
from forereview.workspace import Workspace, WorkspaceConfig

_HISTORY_EXPLANATION = """\
A later commit removes this credential, but everyone who gets the history can read it in commit {commit}. \
Rewrite that commit, for example with `git rebase -i`. If it has been pushed or shared, revoke it too."""
_PUBLISHED_EXPLANATION = """\
This push sends commit {commit}, which adds a credential, to a remote that does not have it yet. \
Revoke the credential, or rewrite the history."""


def scan_blobs(comparison: Comparison, workspace: Workspace, state: DecisionState) -> list[Finding]:
    """Return the findings of the `secrets` rule, with the records of `state` applied."""
    scope = workspace.config.scope
    is_included = build_path_filter(workspace.settings)
    is_in_scope = scope.build_path_filter()
    versions = []
    for version in (*_list_binary_versions(comparison, workspace), *_list_earlier_versions(comparison)):
        if is_included(version.path) and scope.is_in_shard(version.path) and is_in_scope(version.path):
            versions.append(version)
    if not versions:
        return []

    findings = []
    new_secrets = _find_new_secrets(comparison, workspace, versions)
    for commit, commit_versions in groupby(new_secrets, key=lambda version: version.commit):
        values_by_version = {version: new_secrets[version] for version in commit_versions}
        for finding in _build_findings(workspace, state, values_by_version):
            if commit:
                finding = _attribute_to_commit(finding, commit, comparison)
            findings.append(finding)
    return findings


def _list_binary_versions(comparison: Comparison, workspace: Workspace) -> Iterator[FileVersion]:
    paths = {skipped.path for skipped in workspace.change.skipped if skipped.reason == BINARY_REASON}
    # A text file can have UTF-16 appended to it.
    paths.update(file.path for file in workspace.change.files if "\0" in (file.after or ""))
    for entry in comparison.entries:
        if entry.path in paths:
            parent_blobs: tuple[str, ...] = ()
            if entry.was_file:
                parent_blobs = (entry.old_blob,)
            yield FileVersion(entry.path, entry.new_blob, parent_blobs)


def _list_earlier_versions(comparison: Comparison) -> list[FileVersion]:
    """Return the versions that the commits introduce and the net change does not, oldest first."""
    if not comparison.commits:
        return []
    final_versions = {(entry.path, entry.new_blob) for entry in comparison.entries}
    versions = list_file_versions(comparison.git, comparison.commits[::-1])
    # The text diff of a merge omits what it takes from a parent, which the remote may lack too.
    if comparison.merge_heads:
        return list(versions)
    return [version for version in versions if (version.path, version.blob) not in final_versions]


def _find_new_secrets(
    comparison: Comparison, workspace: Workspace, versions: Sequence[FileVersion]
) -> dict[FileVersion, set[str]]:
    """Map each version to the secret values that it is the first to add and the text diff does not show."""
    values = _scan_blob_values(workspace, {version.blob: version.path for version in versions})
    candidates = [version for version in versions if values.get(version.blob)]
    if not candidates:
        return {}
    unscanned_parents = {}
    for version in candidates:
        for blob in version.parent_blobs:
            if blob not in values:
                unscanned_parents[blob] = version.path
    values |= _scan_blob_values(workspace, unscanned_parents)

    base_values: set[str] = set()
    known_values: set[str] = set()
    for file in workspace.change.files:
        base_values |= _find_values(file.before or "", file.path)
        located_values = locate_secret_values(file.after or "", file.path)
        known_values |= {value for line, value in located_values if file.is_line_added(line)}
    known_values -= base_values
    new_secrets = {}
    for version in candidates:
        new_values = values[version.blob] - known_values
        for blob in version.parent_blobs:
            new_values -= values.get(blob, set())
        # A value of the base that one commit removes and another restores is not new.
        if new_values & base_values and not _is_in_base(comparison, version.commit):
            new_values -= base_values
        if new_values:
            new_secrets[version] = new_values
            known_values |= new_values
    return new_secrets


def _scan_blob_values(workspace: Workspace, paths_by_blob: dict[str, str]) -> dict[str, set[str]]:
    """Map each readable blob to its secret values, and record a gap for text that cannot be read."""
    sizes = blobs.read_blob_sizes(workspace.git, paths_by_blob)
    readable_blobs = []
    for blob, path in paths_by_blob.items():
        if blob not in sizes:
            workspace.add_gap(path, MISSING_BLOB_REASON)
        elif sizes[blob] <= MAX_READ_BYTES:
            readable_blobs.append(blob)
        elif not is_binary(blobs.read_blob_prefix(workspace.git, blob, BINARY_PROBE_BYTES)):
            workspace.add_gap(path, TOO_LARGE_REASON)
    return {
        blob: _find_values(extract_text(data), paths_by_blob[blob])
        for blob, data in blobs.read_blobs(workspace.git, readable_blobs)
    }


def _find_values(text: str, path: str) -> set[str]:
    return {text[secret.start : secret.end] for secret in find_secrets(text, path)}


def _build_findings(
    workspace: Workspace, state: DecisionState, values_by_version: dict[FileVersion, set[str]]
) -> list[Finding]:
    """Run the check on the versions of one commit, and keep the findings on their new values."""
    contents = dict(blobs.read_blobs(workspace.git, {version.blob for version in values_by_version}))
    files = []
    locations: set[tuple[str, int]] = set()
    for version, values in values_by_version.items():
        text = extract_text(contents[version.blob])
        files.append(ChangedFile(version.path, None, text))
        located_values = locate_secret_values(text, version.path)
        locations.update((version.path, line) for line, value in located_values if value in values)
    return check_detached_files(workspace.config, workspace, state, files, locations)


def check_detached_files(
    config: WorkspaceConfig,
    workspace: Workspace,
    state: DecisionState,
    files: list[ChangedFile],
    locations: set[tuple[str, int]],
) -> list[Finding]:
    """Run the check on `files`, which are not in the snapshot, and return the findings at `locations`.

    The waivers at those locations are added to `workspace`.
    """
    comparison = Comparison(workspace.git, config.repository.empty_tree, ())
    detached_workspace = Workspace(config, comparison, Change(tuple(files), (), (), {}))
    findings = run_checks(detached_workspace, ["secrets"])
    findings = [
        finding._replace(diff_position=None)
        for finding in findings
        if (finding.path, finding.line) in locations
    ]
    workspace.added_waivers += [
        waiver for waiver in detached_workspace.added_waivers if (waiver.path, waiver.line) in locations
    ]
    findings, _ = apply_records(findings, state, detached_workspace)
    return findings


def locate_secret_values(text: str, path: str) -> Iterable[tuple[int, str]]:
    """Yield the first line and the value of each secret in `text`."""
    line = 1
    offset = 0
    for secret in find_secrets(text, path):
        line += text.count("\n", offset, secret.start)
        offset = secret.start
        yield line, text[secret.start : secret.end]


def _is_in_base(comparison: Comparison, commit: str) -> bool:
    """Return whether `commit` came from another remote, so that the net change does not include it."""
    bases = (comparison.base, *comparison.merge_heads)
    return any(is_ancestor(comparison.git, commit, base) for base in bases)


def _attribute_to_commit(finding: Finding, commit: str, comparison: Comparison) -> Finding:
    template = _HISTORY_EXPLANATION
    if _is_in_base(comparison, commit):
        template = _PUBLISHED_EXPLANATION
    return finding._replace(
        title=f"{finding.title}, in commit {commit[:10]}", explanation=template.format(commit=commit[:10])
    )
