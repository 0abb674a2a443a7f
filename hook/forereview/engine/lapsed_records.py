"""Finding the records of the state file whose code no longer exists."""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import chain
from posixpath import basename

from forereview.core.change import Change
from forereview.core.scope import Scope
from forereview.git.comparison import open_comparison
from forereview.git.repository import Repository
from forereview.git.search import find_files_by_text
from forereview.git.status import list_tracked_paths
from forereview.model_review.send_policy import SendPolicy
from forereview.model_review.unit_selection import list_baseline_hashes, select_units
from forereview.settings.schema import Settings
from forereview.state.record_matcher import locate_record
from forereview.state.records import StateRecord
from forereview.workspace import Workspace, WorkspaceConfig, open_workspace


def find_lapsed_record_ids(repository: Repository, records: Sequence[StateRecord]) -> set[str]:
    """Return the IDs of the `records` whose code is in neither the index nor the work tree."""
    lapsed_baselines = [record for record in records if record.action == "baseline"]
    lapsed_decisions = [record for record in records if record.action != "baseline"]
    for scope in (Scope("staged"), Scope("working-tree")):
        if not lapsed_baselines and not lapsed_decisions:
            break
        with open_comparison(repository, scope) as comparison:
            config = WorkspaceConfig(repository, scope, Settings(), environment={})
            workspace = Workspace(config, comparison, Change((), (), (), {}))
            tracked_paths = set(list_tracked_paths(comparison.git))
            lapsed_baselines = [record for record in lapsed_baselines if record.path not in tracked_paths]
            lapsed_decisions = _filter_unlocatable(lapsed_decisions, workspace, tracked_paths)

    # The baseline of a removed file still covers those of its units that moved to another file.
    if lapsed_baselines:
        unit_hashes = _collect_unit_hashes(repository)
        lapsed_baselines = [
            record for record in lapsed_baselines if unit_hashes.isdisjoint(record.unit_hashes)
        ]
    return {record.id for record in (*lapsed_baselines, *lapsed_decisions)}


def _collect_unit_hashes(repository: Repository) -> set[str]:
    """Return the baseline hashes of every unit in `repository`."""
    config = WorkspaceConfig(repository, Scope("all-files"), Settings(), environment={})
    with open_comparison(repository, config.scope) as comparison:
        workspace = open_workspace(config, comparison)
        units = select_units(workspace, [], SendPolicy(workspace)).units
    unit_hashes: set[str] = set()
    for unit in units:
        unit_hashes |= list_baseline_hashes(unit, workspace.masker)
    return unit_hashes


def _filter_unlocatable(
    records: list[StateRecord], workspace: Workspace, tracked_paths: set[str]
) -> list[StateRecord]:
    """Return the `records` whose code is in no file of `workspace`."""
    workspace.preload_files(record.path for record in records)
    paths_by_name = _search_moved_definitions(records, workspace)

    @cache
    def load_files_with_suffix(suffix: str) -> list[str]:
        paths = sorted(path for path in tracked_paths if path.endswith(suffix))
        workspace.preload_files(paths)
        return paths

    def iter_candidate_paths(record: StateRecord) -> Iterator[str]:
        """Yield the files that the code may have moved to. It is lazy, since most code has not moved."""
        if name := _get_short_name(record):
            yield from paths_by_name[name]
        else:
            suffix = basename(record.path).rpartition(".")[2]
            yield from load_files_with_suffix(suffix)

    unlocatable_records = []
    for record in records:
        _, lines = locate_record(record, record.path, iter_candidate_paths(record), workspace)
        if not lines:
            unlocatable_records.append(record)
    return unlocatable_records


def _search_moved_definitions(records: list[StateRecord], workspace: Workspace) -> dict[str, list[str]]:
    """Map the name of each definition that has left its recorded file to the files that mention it."""
    names = set()
    for record in records:
        source = workspace.get_source(record.path)
        if source and record.anchor.definition in source.definitions:
            continue
        if name := _get_short_name(record):
            names.add(name)
    paths_by_name = find_files_by_text(workspace.git, workspace.snapshot.files, names)
    workspace.preload_files(chain.from_iterable(paths_by_name.values()))
    return paths_by_name


def _get_short_name(record: StateRecord) -> str:
    """Return the text to search for: "run" for the definition "Job.run", and "adds" for "it(adds)"."""
    return record.anchor.definition.removesuffix(")").rpartition("(")[2].rpartition(".")[2]
