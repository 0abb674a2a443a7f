"""Loading the records that apply to a review, given how far the change under review is trusted."""

from forereview.core.review import AddedRecord
from forereview.engine.request import ReviewRequest
from forereview.git import blobs
from forereview.git.command import Git
from forereview.state.records import STATE_FILE_PATH, StateRecord, get_active_records, parse_state_file
from forereview.state.state_file import DecisionState, read_state


def load_decision_state(request: ReviewRequest, git: Git) -> tuple[DecisionState, tuple[AddedRecord, ...]]:
    """Return the records that apply to the index of `git`, and those that it adds to the trusted commit."""
    if not request.trusted_commit:
        return read_state(request.repository, git), ()
    base_records = _read_records(git, tree=request.trusted_commit, tree_label="base")
    # An edited record counts as an added one.
    new_records = _read_records(git, tree="", tree_label="change") - base_records
    honoured_records = new_records
    if request.pull_request_origin == "fork":
        # A fork may reopen a finding, but not suppress one.
        honoured_records = {record for record in new_records if record.action == "restore"}

    committed_records = base_records | honoured_records
    records = committed_records.union(request.pull_request_records)
    # In the CI run of a pull request, the work tree may contain any branch.
    if not request.pull_request_origin:
        records.update(read_state(request.repository, git).records)
    state = DecisionState(
        get_active_records(list(records)), frozenset(record.id for record in committed_records)
    )

    added_records = []
    for record in sorted(new_records):
        is_honoured = record in honoured_records
        added_records.append(
            AddedRecord(record.action, record.path, record.title, record.reason, record.author, is_honoured)
        )
    return state, tuple(added_records)


def _read_records(git: Git, tree: str, tree_label: str) -> set[StateRecord]:
    """Read the state file of `tree`, or of the index if `tree` is empty. Errors name `tree_label`."""
    data = blobs.read_tree_file(git, tree, STATE_FILE_PATH)
    entries = parse_state_file(data, f"{STATE_FILE_PATH} of the {tree_label}")
    return {record for record, _ in entries.values()}
