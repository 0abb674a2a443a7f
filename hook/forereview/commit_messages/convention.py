"""The style of a repository's commit subjects, and the Conventional Commits type and scope of paths."""

import re
from collections.abc import Sequence
from posixpath import commonpath, dirname
from typing import NamedTuple

from forereview.core.file_types import is_code_path, is_test_path

_CONVENTIONAL_SUBJECT = re.compile(
    r"(?:feat|fix|docs|style|refactor|perf|test|build|ci|chore|revert)"
    r"(?P<scope>\(.+?\))?!?: (?P<first_character>.)"
)
_PATH_PATTERNS = {
    "ci": r"\.github/|\.gitea/|\.circleci/|\.ci/|\.gitlab-ci|.*-pipelines\.yml|\.pre-commit-config",
    "build": r"(.*/)?(pyproject\.toml|setup\.(py|cfg)|requirements.*|package\.json|.*-lock\.(json|yaml)"
    r"|go\.(mod|sum)|Cargo\..*|pom\.xml|.*\.gradle(\.kts)?|.*\.lock|Makefile|Dockerfile)$",
    "docs": r"(?i)docs?/|.*\.(md|mdx|rst|adoc)$|(.*/)?(readme|change(s|log)|licen[cs]e)[^/]*$",
}
_GENERIC_DIRECTORIES = ("src", "lib", "pkg", "packages", "internal", "app", "tests", "test", "docs")


class SubjectConvention(NamedTuple):
    is_conventional: bool
    has_scopes: bool
    is_capitalised: bool


def detect_convention(subjects: Sequence[str]) -> SubjectConvention:
    """Return the style that at least half of `subjects` follow."""
    matches = [match for match in map(_CONVENTIONAL_SUBJECT.match, subjects) if match]
    if not matches or len(matches) < len(subjects) / 2:
        lower_case_count = sum(subject[:1].islower() for subject in subjects)
        return SubjectConvention(
            is_conventional=False, has_scopes=False, is_capitalised=lower_case_count <= len(subjects) / 2
        )
    scoped_count = sum(bool(match["scope"]) for match in matches)
    capitalised_count = sum(match["first_character"].isupper() for match in matches)
    return SubjectConvention(
        is_conventional=True,
        has_scopes=scoped_count >= len(matches) / 2,
        is_capitalised=capitalised_count > len(matches) / 2,
    )


def classify_path(path: str) -> str:
    """Return "source", or the Conventional Commits type of a commit that changes only `path`."""
    for commit_type, pattern in _PATH_PATTERNS.items():
        if re.match(pattern, path):
            return commit_type
    if is_test_path(path):
        return "test"
    if is_code_path(path):
        return "source"
    return "chore"


def infer_scope(paths: Sequence[str]) -> str:
    """Return the name of the common directory of `paths`, or "" if it is unsuitable as a scope."""
    directory_name = commonpath([dirname(path) for path in paths]).rpartition("/")[2]
    if directory_name in _GENERIC_DIRECTORIES or not re.fullmatch(r"\w[\w.-]{0,19}", directory_name):
        return ""
    return directory_name
