"""Which files the checks read but the model must not see, beyond the `include` and `exclude` settings."""

import posixpath
from collections.abc import Iterator
from typing import NamedTuple

from forereview.core.text import decode_text
from forereview.git.snapshots import Snapshot
from forereview.settings.globs import PathPredicate, build_path_filter
from forereview.settings.hook_filters import parse_hook_filters
from forereview.settings.working_copy import HOOK_CONFIG_NAMES
from forereview.workspace import Workspace


class Restriction(NamedTuple):
    applies_to: PathPredicate
    reason: str
    is_gap: bool
    """Whether a changed file that it withholds makes the review incomplete."""


class SendPolicy:
    def __init__(self, workspace: Workspace) -> None:
        config = workspace.config
        policy_snapshot = workspace.policy
        working_copy = config.working_copy
        self._restrictions = []
        for path, text in _read_hook_configs(policy_snapshot):
            self._restrictions.append(_build_hook_restriction(path, text))
        # A range cannot exempt itself from review, but what its own filters exclude is not sent either.
        if config.trusted_commit and not config.is_from_fork:
            for path, text in _read_hook_configs(workspace.snapshot):
                gap_reason = f"only this change's {path} keeps it from the model: merge that filter first"
                self._restrictions.append(_build_hook_restriction(path, text, gap_reason))
        for path, data in working_copy.hook_configs.items():
            gap_reason = f"only the working copy of {path} keeps it from the model: commit that filter"
            # The target of a committed symbolic link is read from the work tree alone.
            if path in policy_snapshot.listing.opaque_paths:
                gap_reason = ""
            self._restrictions.append(_build_hook_restriction(path, decode_text(data), gap_reason))

        # Settings that are not staged cannot loosen a review. They can still keep code on the machine.
        if settings := working_copy.settings:
            is_included = build_path_filter(settings)
            paths = " and ".join(working_copy.differing_paths)
            self._restrictions.append(
                Restriction(
                    applies_to=lambda path: settings.offline or not is_included(path),
                    reason=f"only the working copy of {paths} keeps it from the model: commit that setting",
                    is_gap=True,
                )
            )

    def find_restriction(self, path: str) -> Restriction | None:
        for restriction in self._restrictions:
            if restriction.applies_to(path):
                return restriction
        return None


def _read_hook_configs(snapshot: Snapshot) -> Iterator[tuple[str, str]]:
    """Yield the path and text of each pre-commit or prek configuration that governs forereview's hook."""
    for path in snapshot.files:
        if not path.endswith(HOOK_CONFIG_NAMES):
            continue
        text = snapshot.read_text(path) or ""
        # prek also runs the configurations of subdirectories.
        if path in HOOK_CONFIG_NAMES or "forereview" in text:
            yield path, text


def _build_hook_restriction(config_path: str, text: str, gap_reason: str = "") -> Restriction:
    """Build the restriction of one pre-commit or prek configuration, which governs its own directory.

    With `gap_reason`, an excluded file is a gap.
    """
    prefix = config_path.removesuffix(posixpath.basename(config_path))
    try:
        is_excluded = parse_hook_filters(config_path, text)
    except ValueError:
        reason = f"{config_path} is invalid, so what it excludes is unknown: correct that file"
        return Restriction(lambda path: path.startswith(prefix), reason, is_gap=True)
    return Restriction(
        applies_to=lambda path: path.startswith(prefix) and is_excluded(path.removeprefix(prefix)),
        reason=gap_reason or f"excluded by {config_path}",
        is_gap=bool(gap_reason),
    )
