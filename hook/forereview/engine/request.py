"""The input of one review: the repository, the scope, and the settings that apply to them."""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Literal, NamedTuple

from forereview.core.progress import ProgressCallback, ignore_progress
from forereview.core.scope import Scope
from forereview.engine.config_files import (
    FileContents,
    read_snapshot_settings,
    read_working_hook_configs,
    read_working_settings,
)
from forereview.git.repository import Repository
from forereview.settings.loader import load_settings
from forereview.settings.schema import EntryPoint, Settings
from forereview.settings.working_copy import WorkingCopyConfig
from forereview.state.records import StateRecord

if TYPE_CHECKING:
    from forereview.workspace import WorkspaceConfig

type PullRequestOrigin = Literal["", "own", "fork"]
"""`own` is a branch of the same repository. The value is part of the review key, which the ledger stores."""


class PullRequestBase(NamedTuple):
    """The target of the pull request under review, as `ci/trusted_base.py` resolves it."""

    commit: str
    is_fork: bool
    """Whether the change comes from another repository."""


class ReviewRequest(NamedTuple):
    repository: Repository
    scope: Scope
    settings: Settings
    environment: Mapping[str, str] = {}
    """The caller's environment variables. The engine does not read those of the process."""
    trusted_commit: str = ""
    """The commit that supplies the settings and rules. Empty if the change may supply its own."""
    pull_request_origin: PullRequestOrigin = ""
    """Empty except in the CI run of a pull request."""
    pull_request_records: tuple[StateRecord, ...] = ()
    """Decisions that apply to this pull request only, and are not in the state file."""
    working_copy: WorkingCopyConfig = WorkingCopyConfig()
    arguments: tuple[str, ...] = ()
    """The command line, which distinguishes the batches of one pre-commit run."""
    report_progress: ProgressCallback = ignore_progress
    report_notice: Callable[[str], None] = lambda _: None
    """Receives a message to show while the review runs, such as the estimated cost."""

    @property
    def workspace_config(self) -> WorkspaceConfig:
        # A repeated commit opens no workspace, and does not pay for this import.
        from forereview.workspace import WorkspaceConfig

        return WorkspaceConfig(
            repository=self.repository,
            scope=self.scope,
            settings=self.settings,
            environment=self.environment,
            trusted_commit=self.trusted_commit,
            is_from_fork=self.pull_request_origin == "fork",
            working_copy=self.working_copy,
            report_progress=self.report_progress,
        )


def prepare_request(
    repository: Repository,
    scope: Scope,
    options: Mapping[str, object],
    entry_point: EntryPoint,
    environment: Mapping[str, str],
    pull_request_base: PullRequestBase | None = None,
) -> ReviewRequest:
    """Resolve the trusted commit and the settings for a review of `scope`.

    `options` overrides the settings of the same names.
    """
    if scope.kind == "push":
        repository = repository.ignore_replacements()
    trusted_commit = ""
    origin: PullRequestOrigin = ""
    if pull_request_base:
        trusted_commit = pull_request_base.commit
        origin = "own"
        if pull_request_base.is_fork:
            origin = "fork"
    elif scope.kind == "range":
        trusted_commit = repository.resolve_commit(scope.base)

    def resolve_settings(contents: FileContents) -> Settings:
        return load_settings(contents.get, options, entry_point, scope.is_full_file, environment)

    snapshot_contents = read_snapshot_settings(repository, scope, trusted_commit)
    settings = resolve_settings(snapshot_contents)
    # In the CI run of a pull request, the work tree contains the untrusted change.
    working_copy = WorkingCopyConfig()
    if not (trusted_commit and entry_point == "ci"):
        working_copy = _read_working_copy(repository, snapshot_contents, resolve_settings)
    # A threshold for this run overrides those of individual reviewers too.
    if options.get("fail_on") or environment.get("FOREREVIEW_FAIL_ON"):
        reviewers = tuple(reviewer._replace(fail_on="") for reviewer in settings.reviewers)
        settings = settings._replace(reviewers=reviewers)
    return ReviewRequest(
        repository=repository,
        scope=scope,
        settings=settings,
        environment=environment,
        trusted_commit=trusted_commit,
        pull_request_origin=origin,
        working_copy=working_copy,
    )


def _read_working_copy(
    repository: Repository,
    snapshot_contents: FileContents,
    resolve_settings: Callable[[FileContents], Settings],
) -> WorkingCopyConfig:
    """Read the configuration in the work tree, and compare its settings with `snapshot_contents`."""
    working_contents = read_working_settings(repository)
    differing_paths = []
    for path, data in working_contents.items():
        if data == snapshot_contents.get(path):
            continue
        if resolve_settings(snapshot_contents | {path: data}) != resolve_settings(snapshot_contents):
            differing_paths.append(path)
    settings = None
    if differing_paths:
        settings = resolve_settings(snapshot_contents | working_contents)
    return WorkingCopyConfig(settings, tuple(differing_paths), read_working_hook_configs(repository))
