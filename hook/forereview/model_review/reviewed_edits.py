"""Which edits the model has passed, so that a push does not pay again for what its commits paid for.

A review that passes a file stores the step from its old version to its new one. The net change of a push is
reviewed if a chain of such steps leads to it, however the commits were amended, squashed or rebased.
"""

from collections.abc import Collection, Sequence

from forereview import __version__
from forereview.core.finding import Finding
from forereview.core.text import compute_digest
from forereview.git.command import Git
from forereview.git.comparison import DiffEntry, list_diff_entries
from forereview.settings.schema import Settings
from forereview_cache.store import CacheStore

MAX_STEPS_PER_VERSION = 20
MAX_VISITED_VERSIONS = 2000


class ReviewedEdits:
    def __init__(self, store: CacheStore, settings: Settings) -> None:
        self._store = store
        self._key_prefix = "reviewed:" + compute_digest(settings.get_outcome_identity(), __version__)

    def add_entries(self, entries: Sequence[DiffEntry], findings: Sequence[Finding]) -> None:
        """Store a step for each of `entries` that none of `findings` blocks, and drop the others."""
        blocked_paths = {finding.path for finding in findings if finding.blocking}
        record_ids: dict[str, list[str]] = {}
        for finding in findings:
            record_ids.setdefault(finding.path, []).extend(finding.record_ids)

        updates = {}
        for entry in entries:
            if not entry.is_file:
                continue
            old_version, new_version = _format_old_version(entry), _format_new_version(entry)
            steps = self._load_steps(new_version)
            steps.pop(old_version, None)
            if entry.path not in blocked_paths:
                steps[old_version] = record_ids.get(entry.path, [])
            updates[self._key_prefix + new_version] = dict(list(steps.items())[-MAX_STEPS_PER_VERSION:])
        self._store.set_many(updates)

    def find_reviewed_paths(self, git: Git, bases: Sequence[str], record_ids: Collection[str]) -> set[str]:
        """Return the paths in the index of `git` whose change since any of `bases` is reviewed."""
        entries = (entry for base in bases for entry in list_diff_entries(git, base))
        return {entry.path for entry in entries if self._covers_entry(entry, record_ids)}

    def _covers_entry(self, entry: DiffEntry, record_ids: Collection[str]) -> bool:
        """Return whether a chain of steps spans `entry`, and relies on no record outside `record_ids`."""
        target_version = _format_old_version(entry)
        pending_versions = [_format_new_version(entry)]
        visited_versions: set[str] = set()
        while pending_versions and len(visited_versions) < MAX_VISITED_VERSIONS:
            for old_version, required_ids in self._load_steps(pending_versions.pop()).items():
                if old_version in visited_versions or not all(name in record_ids for name in required_ids):
                    continue
                if old_version == target_version:
                    return True
                visited_versions.add(old_version)
                pending_versions.append(old_version)
        return False

    def _load_steps(self, version: str) -> dict[str, list[str]]:
        """Map each version that a step leads from to the IDs of the records that the step relies on."""
        steps = self._store.get(self._key_prefix + version)
        if not isinstance(steps, dict):
            return {}
        return {old_version: ids for old_version, ids in steps.items() if isinstance(ids, list)}


def _format_new_version(entry: DiffEntry) -> str:
    return f"{entry.new_blob} {entry.path}"


def _format_old_version(entry: DiffEntry) -> str:
    if not entry.was_file:
        return "absent"
    return f"{entry.old_blob} {entry.old_path}"
