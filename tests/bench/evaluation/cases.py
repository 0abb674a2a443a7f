"""Loading cases from manifests and histories, and staging each in a clone of its own."""

import json
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from forereview.core.file_types import is_code_path, is_test_path
from forereview.core.text import compute_digest
from tests.bench.replay import create_shared_clone, find_clone, stage_change
from tests.support.repo import Repo

PULL_REQUEST = "pull-request"
REGRESSION = "regression"
ORDINARY = "ordinary"
KINDS = (PULL_REQUEST, REGRESSION, ORDINARY)

RECENT_COMMIT_COUNT = 500
MAX_ORDINARY_LINE_COUNT = 500
_DIFF_OPTIONS = ("--no-color", "--no-ext-diff", "--no-textconv")


class Case(NamedTuple):
    kind: str
    name: str
    clone: Path
    base: str
    head: str
    golden: tuple = ()
    audited: tuple = ()
    fixed_by: str = ""

    @property
    def key(self):
        """A file name that identifies the change and does not reveal its kind."""
        return compute_digest(self.kind, self.name, self.base, self.head)[:16]


def load_manifest(path, clones_directory):
    """Return the cases in the manifest at `path`. An entry with `fixed_by` is a regression."""
    cases = []
    for entry in json.loads(path.read_bytes()):
        name = f"{entry['repo']}@{entry['head'][:10]}"
        if "pr" in entry:
            name = f"{entry['repo']}#{str(entry['pr']).rpartition('/')[2]}"
        clone = find_clone(clones_directory, entry["repo"])
        change = (name, clone, entry["base"], entry["head"])
        if "fixed_by" in entry:
            cases.append(Case(REGRESSION, *change, fixed_by=entry["fixed_by"]))
        elif "golden" in entry:
            cases.append(Case(PULL_REQUEST, *change, tuple(entry["golden"]), tuple(entry.get("audited", ()))))
        else:
            raise SystemExit(f"{path}: the entry {name} has neither `golden` nor `fixed_by`.")
    return cases


def sample_ordinary_commits(repository_names, clones_directory, count, seed):
    """Return `count` recent commits that change code. With one `seed`, a larger sample contains a smaller."""
    cases = []
    for name in repository_names:
        clone = find_clone(clones_directory, name)
        options = ("--no-merges", "--min-parents=1", f"--max-count={RECENT_COMMIT_COUNT}")
        for commit in _read_git(clone, "rev-list", *options, "HEAD").split():
            cases.append(Case(ORDINARY, f"{name}@{commit[:10]}", clone, f"{commit}~", commit))
    cases.sort(key=lambda case: compute_digest(seed, case.name))
    return list(islice(filter(_is_ordinary, cases), count))


def stage_case(case, staging_directory):
    """Return the root of a clone in which `case` is staged. Later calls reuse the clone."""
    root = staging_directory / case.key
    if root.exists():
        return root
    staging_directory.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=staging_directory) as temporary_directory:
        repo = create_shared_clone(case.clone, Path(temporary_directory, "repo"))
        stage_change(repo, case.base, case.head)
        # Git and the settings loader read these files from the work tree.
        paths = repo.run_git("ls-files", "-z", "*.gitignore", "*.gitattributes", "pyproject.toml")
        repo.run_git("checkout-index", "--force", "-z", "--stdin", stdin=paths)
        if not root.exists():
            repo.root.rename(root)
    return root


def read_diff(case, context_line_count=3):
    """Return the unified diff of `case`, with `context_line_count` lines around each hunk."""
    return _read_git(case.clone, "diff", *_DIFF_OPTIONS, f"-U{context_line_count}", case.base, case.head)


def read_fix(case):
    """Return the message and the diff of the commit `case.fixed_by`."""
    return _read_git(case.clone, "show", *_DIFF_OPTIONS, "--first-parent", "--format=%B", case.fixed_by)


def _is_ordinary(case):
    """Return whether `case` is small and changes code outside tests. A version bump would pass trivially."""
    has_code = False
    line_count = 0
    for row in _read_git(case.clone, "diff", "--numstat", "--no-renames", case.base, case.head).splitlines():
        added_count, removed_count, path = row.split("\t", 2)
        if added_count == "-":
            continue
        line_count += int(added_count) + int(removed_count)
        if is_code_path(path) and not is_test_path(path):
            has_code = True
    return has_code and line_count <= MAX_ORDINARY_LINE_COUNT


def _read_git(clone, *arguments):
    return Repo(clone).run_git("-c", "safe.directory=*", *arguments)
