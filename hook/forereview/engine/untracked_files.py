"""Reporting the untracked files that a review of the work tree omits."""

from forereview.core.change import SkippedFile
from forereview.core.file_types import is_code_path
from forereview.core.review import Review
from forereview.core.scope import Scope
from forereview.git.command import Git
from forereview.git.status import list_untracked_paths
from forereview.settings.globs import build_path_filter
from forereview.settings.schema import Settings


def add_untracked_files(review: Review, git: Git, scope: Scope, settings: Settings) -> Review:
    """Add a gap for each untracked source file in the scope, and list the other ones as skipped."""
    is_included = build_path_filter(settings)
    is_in_scope = scope.build_path_filter()
    gaps = list(review.gaps)
    skipped = list(review.skipped)
    for path in list_untracked_paths(git):
        if not (is_in_scope(path) and scope.is_in_shard(path) and is_included(path)):
            continue
        if is_code_path(path):
            gaps.append(SkippedFile(path, "untracked: `git add` it, or name it as an argument"))
        else:
            skipped.append(SkippedFile(path, "untracked"))
    return review._replace(gaps=tuple(gaps), skipped=tuple(skipped))
