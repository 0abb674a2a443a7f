"""The findings that an editor shows: stored ones relocated in the buffer, and checks of the buffer's text.

This module sends no request, and never makes git run a filter or fetch.
"""

from collections.abc import Mapping
from typing import NamedTuple

from forereview.checks.registry import CROSS_FILE_RULES
from forereview.core.change import MAX_DIFFED_BYTES, Change, ChangedFile
from forereview.core.finding import Finding, apply_gate
from forereview.core.review import Review
from forereview.core.scope import Scope
from forereview.core.text import decode_text
from forereview.engine.checks import run_checks, select_rules
from forereview.engine.relocation import relocate_finding
from forereview.engine.request import prepare_request
from forereview.engine.suppression import apply_records
from forereview.git import blobs
from forereview.git.comparison import Comparison, list_diff_entries
from forereview.git.repository import Repository
from forereview.git.snapshots import create_index_snapshot
from forereview.git.status import find_ignored_paths, list_changed_paths
from forereview.settings.globs import build_path_filter
from forereview.state.review_store import load_latest_review
from forereview.state.state_file import read_state
from forereview.syntax.parser import parse_tree
from forereview.workspace import Workspace

StoredReview = tuple[str, Review]
"""A review, preceded by its file name, which sorts by time."""


class _CommittedFile(NamedTuple):
    text: str | None
    """None if HEAD has no such file."""
    is_ignored: bool


class LiveView:
    """It is valid until the index, the settings, the state file or the stored reviews change."""

    def __init__(
        self, repository: Repository, save_review: StoredReview | None, environment: Mapping[str, str]
    ) -> None:
        """`save_review` is the review that the editor ran at the last save."""
        self._git = repository.git.forbid_transports()
        self._head_tree = repository.head_tree
        repository = repository._replace(git=self._git)
        request = prepare_request(repository, Scope("working-tree"), {}, "editor", environment)
        self._config = request.workspace_config
        self._state = read_state(repository)
        self._is_included = build_path_filter(request.settings)
        self._policy = create_index_snapshot(self._git, self._head_tree, {})
        rules = select_rules(request.settings, self._policy)
        self._rules = [rule for rule in rules if rule not in CROSS_FILE_RULES]
        entries = list_diff_entries(self._git, self._head_tree)
        self._renames = {entry.old_path: entry.path for entry in entries if entry.status == "R"}
        self._committed_files: dict[str, _CommittedFile] = {}

        self.is_offline = request.settings.offline
        self.stored_findings: dict[str, list[Finding]] = {}
        """The findings of the stored reviews, by path."""
        command_review = load_latest_review(repository, "command")
        stored_findings = self._merge_stored_findings(save_review, command_review)
        # Of two findings with one ID, the later one is kept.
        findings_by_id = {finding.id: finding for finding in stored_findings}
        for finding in findings_by_id.values():
            if finding.evidence != "refuted":
                self.stored_findings.setdefault(finding.path, []).append(finding)

    def compute_findings(self, path: str, text: str, is_open: bool) -> list[Finding]:
        """Return the stored findings of `path`, relocated in `text`. If it `is_open`, run the checks too."""
        # The syntax trees of earlier keystrokes will not be used again.
        parse_tree.cache_clear()
        committed_file = _CommittedFile(text=None, is_ignored=False)
        if is_open:
            committed_file = self._get_committed_file(path)
        change = Change((ChangedFile(path, committed_file.text, text),), (), (), self._renames)
        workspace = Workspace(self._config, Comparison(self._git, self._head_tree, ()), change)
        workspace.policy = self._policy

        findings = []
        is_checked = is_open and not committed_file.is_ignored and self._is_included(path)
        if is_checked and len(text) <= MAX_DIFFED_BYTES:
            findings = run_checks(workspace, self._rules)
        if path in self.stored_findings and (source := workspace.get_source(path)):
            checked_locations = {(finding.rule, finding.line) for finding in findings}
            for stored_finding in self.stored_findings[path]:
                relocated = relocate_finding(stored_finding, source)
                if relocated and (relocated.rule, relocated.line) not in checked_locations:
                    findings.append(self._reopen_unless_recorded(relocated))

        findings, _ = apply_records(findings, self._state, workspace)
        return [apply_gate(finding, workspace.settings.fail_on) for finding in findings]

    def _reopen_unless_recorded(self, finding: Finding) -> Finding:
        """Keep the status of `finding` while one of its records is active. The model may have matched it."""
        if finding.record_ids and any(record.id in finding.record_ids for record in self._state.records):
            return finding
        return finding._replace(status="open", record_ids=(), reason="")

    def _get_committed_file(self, path: str) -> _CommittedFile:
        if path not in self._committed_files:
            self._committed_files[path] = self._read_committed_file(path)
        return self._committed_files[path]

    def _read_committed_file(self, path: str) -> _CommittedFile:
        old_paths = {new_path: old_path for old_path, new_path in self._renames.items()}
        data = blobs.read_tree_file(self._git, self._head_tree, old_paths.get(path, path))
        if data is None:
            return _CommittedFile(text=None, is_ignored=bool(find_ignored_paths(self._git, [path])))
        return _CommittedFile(decode_text(data), is_ignored=False)

    def _merge_stored_findings(
        self, stored_save: StoredReview | None, stored_command: StoredReview | None
    ) -> list[Finding]:
        """Return the findings of the last review on save and the last one by command, the newer last."""
        save_findings = self._list_uncommitted_findings(stored_save)
        command_findings = self._list_uncommitted_findings(stored_command)
        if stored_save is None or stored_command is None:
            return save_findings + command_findings
        save_name, save_review = stored_save
        command_name, _ = stored_command
        if save_name <= command_name:
            return save_findings + command_findings

        # A review on save covers the entire change, so it supersedes every finding that it could reproduce.
        gap_paths = {gap.path for gap in save_review.gaps}
        retained_findings = []
        for finding in command_findings:
            if finding.is_from_model and (save_review.offline or finding.path in gap_paths):
                retained_findings.append(finding)
        return retained_findings + save_findings

    def _list_uncommitted_findings(self, stored_review: StoredReview | None) -> list[Finding]:
        """Return the findings of `stored_review` whose files no commit has changed since."""
        if stored_review is None:
            return []
        _, review = stored_review
        if not review.findings or review.head_tree == self._head_tree:
            return list(review.findings)
        # The value was read from a file, and becomes an argument of git.
        if not review.head_tree.isalnum():
            return []
        changed_paths = list_changed_paths(self._git, review.head_tree, self._head_tree)
        if changed_paths is None:
            return []
        committed_paths = set(changed_paths)
        return [finding for finding in review.findings if committed_paths.isdisjoint(finding.all_paths)]
