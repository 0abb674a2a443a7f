"""The public Python API. It returns what the JSON report shows, and raises `UserError` for bad input."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from forereview.ci.trusted_request import prepare_trusted_request
from forereview.core.errors import UserError
from forereview.core.scope import Scope
from forereview.engine.request import ReviewRequest
from forereview.git.repository import find_repository
from forereview.reports.json_report import serialize_health, serialize_review
from forereview.settings.environment import unset_unexpanded_variables

if TYPE_CHECKING:
    from forereview.reports.shapes import IndicatorData, ReviewData

RepositoryPath = str | os.PathLike[str] | None


def review(
    repository: RepositoryPath = None,
    *,
    base: str | None = None,
    head: str = "HEAD",
    working_tree: bool = False,
    all_files: bool = False,
    files: Sequence[str] = (),
    **settings: object,
) -> ReviewData:
    """Review the staged change of a repository, by default the current one.

    `base`, `working_tree` and `all_files` choose another scope, and `files` narrows it. Other keywords
    override the settings of the same name, as in `offline=True` or `fail_on="medium"`.
    """
    from forereview.engine.runner import run_review

    scope = _build_scope(base, head, working_tree, all_files)
    return serialize_review(run_review(_build_request(repository, scope, files, settings)))


def health(
    repository: RepositoryPath = None,
    *,
    base: str | None = None,
    head: str = "HEAD",
    working_tree: bool = False,
) -> list[IndicatorData]:
    """Return the health indicators of the staged change, or of another scope. Nothing leaves the machine."""
    from forereview.engine.summary import measure_change_health

    scope = _build_scope(base, head, working_tree, all_files=False)
    return serialize_health(measure_change_health(_build_request(repository, scope, (), {})))


def commit_message(repository: RepositoryPath = None, *, prefix: str | None = None) -> str:
    """Return a message for the staged change, or "" if nothing is staged. Nothing leaves the machine."""
    from forereview.engine.summary import generate_commit_message

    request = _build_request(repository, Scope(), (), {"message_prefix": prefix})
    return generate_commit_message(request, request.settings.message_prefix)


def _build_scope(base: str | None, head: str, working_tree: bool, all_files: bool) -> Scope:
    if [base is not None, bool(working_tree), bool(all_files)].count(True) > 1:
        raise UserError("usage", "Pass at most one of `base`, `working_tree` and `all_files`.")
    if base is not None:
        return Scope("range", base, head)
    if head != "HEAD":
        raise UserError("usage", "`head` needs `base`.")
    if working_tree:
        return Scope("working-tree")
    if all_files:
        return Scope("all-files")
    return Scope("staged")


def _build_request(
    repository_path: RepositoryPath, scope: Scope, files: Sequence[str], settings: dict[str, object]
) -> ReviewRequest:
    if isinstance(files, str):
        raise UserError("usage", "`files` must be a list of paths, not a string.")
    unset_unexpanded_variables(os.environ)
    directory = Path(repository_path or ".")
    # Inside a hook, git's variables describe the current repository, so they must not apply to another.
    repository = find_repository(directory.absolute(), os.environ, inherit_location=repository_path is None)
    paths = tuple(repository.get_relative_path(directory / name, Path.cwd()) for name in files)
    overrides = dict(settings)
    for name, value in settings.items():
        # The settings' parsers accept lists, as in TOML.
        if isinstance(value, tuple):
            overrides[name] = list(value)
    return prepare_trusted_request(repository, scope._replace(paths=paths), overrides, os.environ)
