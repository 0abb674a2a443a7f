"""The server's state for one work tree."""

import asyncio
import os
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from forereview.core.errors import UserError
from forereview.core.finding import Finding
from forereview.core.text import decode_text
from forereview.engine.live_view import LiveView, StoredReview
from forereview.git.repository import Repository, find_repository
from forereview.git.status import find_tracked_paths
from forereview.git.worktree import read_worktree_file
from forereview.settings.loader import PROJECT_CONFIG_PATH, get_user_config_path
from forereview.state.records import STATE_FILE_PATH
from forereview.state.review_store import get_reviews_directory, load_latest_review
from forereview_lsp.engine_thread import run_in_engine_thread

MAX_CLOSED_FILES = 200
_WATCHED_PATHS = (STATE_FILE_PATH, PROJECT_CONFIG_PATH, "pyproject.toml", ".gitignore")


class _FileStat(NamedTuple):
    mtime_ns: int
    size: int
    inode: int


class RepositoryState:
    """Only the event loop's thread reads or writes the attributes. The engine thread is passed values."""

    def __init__(self, repository: Repository) -> None:
        self.repository = repository
        self.root = repository.root
        self.is_offline = False
        self.paths_with_findings: list[str] = []
        """The paths whose stored findings are published even while the file is closed."""
        self.has_unreviewed_save = False
        """Whether a save awaits its review. While it does, the review of an older save is not loaded."""
        self._view: LiveView | None = None
        self._view_lock = asyncio.Lock()
        """Makes a call that follows a reload wait for the new view."""
        self._save_review: StoredReview | None = None
        self._untracked_saved_paths: set[str] = set()
        self._file_stats: list[_FileStat | None] = []
        self._watched_files = [
            *(self.root / path for path in _WATCHED_PATHS),
            repository.index_file,
            *repository.ref_files,
            get_reviews_directory(repository),
            get_user_config_path(),
        ]

    def has_changed(self) -> bool:
        """Return whether a file that the view depends on has changed. It only calls `stat`."""
        return self._file_stats != _stat_files(self._watched_files) + self._stat_files_with_findings()

    async def reload_view(self) -> None:
        """Read HEAD, the settings, the state file and the stored reviews again."""
        async with self._view_lock:
            # These are read first, so that a change during the reload triggers another one.
            watched_stats = _stat_files(self._watched_files)
            try:
                await self._load_view()
            finally:
                self._file_stats = watched_stats + self._stat_files_with_findings()

    async def compute_findings(self, path: str, text: str, is_open: bool) -> list[Finding]:
        """Return the findings of the file at `path`, whose content is `text`."""
        async with self._view_lock:
            if self._view is None:
                return []
            return await run_in_engine_thread(self._view.compute_findings, path, text, is_open)

    async def read_saved_text(self, path: str) -> str:
        """Return the text on disk at `path`, or "" if it cannot be read."""
        try:
            data = await run_in_engine_thread(read_worktree_file, self.root, path)
        except UserError:
            return ""
        return decode_text(data or b"")

    async def is_tracked(self, path: str) -> bool:
        return bool(await run_in_engine_thread(find_tracked_paths, self.repository.git, [path]))

    async def record_save(self, path: str) -> None:
        """Remember `path` for `pop_newly_tracked_paths`, if it is untracked."""
        if not await self.is_tracked(path):
            self._untracked_saved_paths.add(path)

    async def pop_newly_tracked_paths(self) -> set[str]:
        """Remove and return the paths that were untracked when they were saved, and are now in the index."""
        if not self._untracked_saved_paths:
            return set()
        paths = list(self._untracked_saved_paths)
        tracked_paths = await run_in_engine_thread(find_tracked_paths, self.repository.git, paths)
        # A concurrent reload may have removed some of them already.
        newly_tracked_paths = tracked_paths & self._untracked_saved_paths
        self._untracked_saved_paths -= newly_tracked_paths
        return newly_tracked_paths

    async def _load_view(self) -> None:
        self.repository = await run_in_engine_thread(
            find_repository, self.root, os.environ, inherit_location=False
        )
        if not self.has_unreviewed_save:
            self._save_review = await run_in_engine_thread(load_latest_review, self.repository, "save")
        self._view = await run_in_engine_thread(LiveView, self.repository, self._save_review, os.environ)
        self.is_offline = self._view.is_offline
        self.paths_with_findings = list(self._view.stored_findings)[:MAX_CLOSED_FILES]

    def _stat_files_with_findings(self) -> list[_FileStat | None]:
        return _stat_files(self.root / path for path in self.paths_with_findings)


def find_enclosing_repository(directory: Path) -> Repository | None:
    """Return the repository that contains `directory`, which need not exist yet."""
    try:
        for candidate in (directory, *directory.parents):
            if candidate.is_dir():
                return find_repository(candidate, os.environ, inherit_location=False)
    except UserError, OSError:
        return None
    return None


def _stat_files(files: Iterable[Path]) -> list[_FileStat | None]:
    return [_stat_file(file) for file in files]


def _stat_file(file: Path) -> _FileStat | None:
    try:
        result = os.stat(file)
    except OSError:
        return None
    return _FileStat(result.st_mtime_ns, result.st_size, result.st_ino)
