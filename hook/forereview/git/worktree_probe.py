"""Queries about the work tree, recorded so that a cached result can be validated against it later."""

import os
from collections.abc import Collection

from forereview.git.command import Git
from forereview.git.status import find_ignored_paths

type WorktreeObservations = dict[str, dict[str, bool]]
"""For each kind of query, its result by path."""


class WorktreeProbe:
    def __init__(self, git: Git) -> None:
        self._git = git
        self.observations: WorktreeObservations = {"is_file": {}, "is_ignored": {}}

    def is_file(self, path: str) -> bool:
        results = self.observations["is_file"]
        if path not in results:
            results[path] = os.path.isfile(self._git.cwd / path)
        return results[path]

    def find_ignored(self, paths: Collection[str]) -> set[str]:
        """Return those of `paths` that git would ignore. They need not exist."""
        results = self.observations["is_ignored"]
        new_paths = sorted(path for path in paths if path not in results)
        ignored_paths = find_ignored_paths(self._git, new_paths)
        for path in new_paths:
            results[path] = path in ignored_paths
        return {path for path in paths if results[path]}


def matches_worktree(git: Git, observations: WorktreeObservations) -> bool:
    """Return whether each recorded query still has the same result."""
    probe = WorktreeProbe(git)
    for path in observations["is_file"]:
        probe.is_file(path)
    probe.find_ignored(observations["is_ignored"])
    return probe.observations == observations
