"""The names of the reviewers. Settings are validated against them even when no reviewer runs."""

import re

from forereview.git.snapshots import Snapshot
from forereview.settings.schema import Settings

BUILT_IN_REVIEWERS = ("correctness", "security", "secrets", "licence", "quality")
REVIEWER_DIRECTORY = ".forereview/reviewers/"

_RUBRIC_PATH = rf"(?i){re.escape(REVIEWER_DIRECTORY)}([\w-]+)\.md"


def find_rubric_files(policy: Snapshot) -> dict[str, str]:
    """Return the path of each rubric file in `policy`, by the name of its reviewer."""
    paths_by_name = {}
    for path in policy.files:
        if path.startswith(".") and (match := re.fullmatch(_RUBRIC_PATH, path)):
            paths_by_name[match[1].lower()] = path
    return paths_by_name


def list_reviewer_names(settings: Settings, policy: Snapshot) -> list[str]:
    """Return the built-in reviewers, then those with a rubric in `policy` or with criteria in `settings`."""
    inline_names = [table.name for table in settings.reviewers if table.criteria]
    return list(dict.fromkeys([*BUILT_IN_REVIEWERS, *sorted(find_rubric_files(policy)), *inline_names]))
