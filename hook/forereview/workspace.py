"""A change and the snapshots around it: the input of the checks and of the model review."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from forereview.checks.limits import add_limit_skips_and_gaps
from forereview.core.change import MISSING_BLOB_REASON, Change, SkippedFile
from forereview.core.errors import UserError
from forereview.core.progress import ProgressCallback, ignore_progress
from forereview.core.review import AddedWaiver
from forereview.core.scope import Scope
from forereview.core.source import SourceOutline
from forereview.core.text import decode_text, extract_text
from forereview.git import blobs
from forereview.git.changes import read_change
from forereview.git.comparison import Comparison
from forereview.git.repository import Repository
from forereview.git.search import find_files_containing
from forereview.git.snapshots import (
    Snapshot,
    create_index_snapshot,
    create_reverted_snapshot,
    create_tree_snapshot,
)
from forereview.git.worktree_probe import WorktreeProbe
from forereview.secret_scan.masker import Masker
from forereview.secret_scan.masking import mask_secrets
from forereview.settings.globs import build_path_filter
from forereview.settings.schema import Settings
from forereview.settings.working_copy import WorkingCopyConfig
from forereview_cache.masking_key import load_masking_key
from forereview_cache.store import CacheStore

if TYPE_CHECKING:
    from forereview.index.change_index import ChangeIndex

MAX_SINGLE_READS = 8
"""Up to this many files, one git process for each is cheaper than listing the snapshot."""


class WorkspaceConfig(NamedTuple):
    """What is reviewed, and under whose rules."""

    repository: Repository
    scope: Scope
    settings: Settings
    environment: Mapping[str, str]
    trusted_commit: str = ""
    """The commit that supplies the settings and rules. Empty if the change may supply its own."""
    is_from_fork: bool = False
    working_copy: WorkingCopyConfig = WorkingCopyConfig()
    report_progress: ProgressCallback = ignore_progress


class Workspace:
    """Implements `CheckContext` and `SourceProvider`. It caches what it reads, and is not thread-safe."""

    def __init__(
        self,
        config: WorkspaceConfig,
        comparison: Comparison,
        change: Change,
        store: CacheStore | None = None,
    ) -> None:
        self.config = config
        self.settings = config.settings
        self.environment = config.environment
        self.has_trusted_base = bool(config.trusted_commit)
        self.is_from_fork = config.is_from_fork
        self.git = comparison.git
        self.work_tree = WorktreeProbe(self.git)
        self.masker = Masker(change, load_masking_key)
        self.gaps: list[SkippedFile] = []
        self.added_waivers: list[AddedWaiver] = []
        self._store = store
        self._comparison = comparison
        self._unsharded_change = change

        self.change = change
        self.files = {file.path: file for file in change.files}
        self._committed_tree = comparison.base
        if config.scope.is_full_file:
            # In a diff, a file of any shard can break a file of this one. Full files are independent.
            shard_files = tuple(file for file in change.files if config.scope.is_in_shard(file.path))
            self.change = change._replace(files=shard_files)
            self._committed_tree = config.repository.head_tree

        missing_texts = dict.fromkeys(gap.path for gap in change.gaps if gap.reason == MISSING_BLOB_REASON)
        self._texts = {file.path: file.after for file in change.files} | missing_texts
        self._sources: dict[str, SourceOutline] = {}
        self.snapshot = create_index_snapshot(self.git, self._committed_tree, self._texts)

        entries = list(comparison.entries)
        if comparison.merge_heads:
            # The other entries come unchanged from a parent of the merge.
            entries = [entry for entry in entries if entry.path in self.files]
        self.removed_paths = [entry.old_path for entry in entries if entry.was_file and entry.status in "DR"]
        base_texts = {file.old_path: file.before for file in change.files if file.before is not None}
        self.base_snapshot = create_reverted_snapshot(
            self.git, self.snapshot, entries, missing_texts | base_texts
        )

        self.policy: Snapshot = self.snapshot
        """The snapshot from which the project's rules are read."""
        if config.trusted_commit:
            self.policy = create_tree_snapshot(self.git, config.trusted_commit)

    @cached_property
    def index(self) -> ChangeIndex:
        from forereview.index.change_index import ChangeIndex

        return ChangeIndex(
            self.git, self.snapshot, self.base_snapshot, self._store, self.config.report_progress
        )

    def add_gap(self, path: str, reason: str) -> None:
        self.gaps.append(SkippedFile(path, reason))

    def create_isolated_copy(self) -> Workspace:
        """Return a workspace of the same change, with its own caches and output, for another thread."""
        config = self.config._replace(report_progress=ignore_progress)
        return Workspace(config, self._comparison, self._unsharded_change, self._store)

    def merge_check_output(self, other: Workspace) -> None:
        """Add the gaps, waivers and work tree queries that checks have recorded in `other`."""
        self.gaps += other.gaps
        self.added_waivers += other.added_waivers
        for query, results in other.work_tree.observations.items():
            self.work_tree.observations[query].update(results)

    def read_text(self, path: str) -> str | None:
        """Return the text of `path` in the snapshot under review, or None if there is no such file."""
        if path not in self._texts:
            data = blobs.read_tree_file(self.git, "", path)
            if data is None:
                self._texts[path] = None
            else:
                self._texts[path] = extract_text(data)
        return self._texts[path]

    def preload_files(self, paths: Iterable[str]) -> None:
        """Read `paths` with one git process, so that `read_text` starts none for them."""
        unread_paths = [path for path in dict.fromkeys(paths) if path not in self._texts]
        if len(unread_paths) <= MAX_SINGLE_READS:
            return
        # A file that is large or binary, or whose blob is missing, is left to `read_text`.
        with suppress(UserError):
            self.snapshot.preload_files(unread_paths)
            for path in unread_paths:
                if text := self.snapshot.read_text(path):
                    self._texts[path] = text
                elif path not in self.snapshot.files and path not in self.snapshot.listing.opaque_paths:
                    self._texts[path] = None

    def get_source(self, path: str) -> SourceOutline | None:
        """Return the outline of `path` in the snapshot under review."""
        if path not in self._sources:
            text = self.read_text(path)
            if text is None:
                return None
            self._sources[path] = parse_masked_source(path, text)
        return self._sources[path]

    def get_committed_source(self, path: str) -> SourceOutline | None:
        """Return the outline of `path` before the change."""
        data = blobs.read_tree_file(self.git, self._committed_tree, path)
        if data is None:
            return None
        return parse_masked_source(path, decode_text(data))

    def find_files_containing(self, text: str) -> list[str]:
        return find_files_containing(self.git, [text])


def open_workspace(
    config: WorkspaceConfig, comparison: Comparison, store: CacheStore | None = None
) -> Workspace:
    """Read the changed files of `comparison`, and return their workspace. `store` caches the index."""
    change = read_change(comparison, build_path_filter(config.settings))
    return Workspace(config, comparison, add_limit_skips_and_gaps(change), store)


def parse_masked_source(path: str, text: str) -> SourceOutline:
    """Return the outline of `text`, with definition names that are safe to store.

    A test such as `it("label")` is named by its label, which can contain a secret.
    """
    from forereview.syntax.outline import parse_source

    source = parse_source(path, text)
    regions = []
    for region in source.regions:
        if "(" in region.name:
            region = region._replace(name=mask_secrets(region.name))
        regions.append(region)
    return SourceOutline(source.lines, regions)
