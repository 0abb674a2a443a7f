"""An error that neither parent of a merge has is new."""

import pytest

BASE = {
    "lib.py": "def f(a):\n    return a\n",
    "clock.py": "import os\n" + "".join(f"A{number} = 1\n" for number in range(9)),
    "old.py": "from lib import missing\n",
}
RENAMED = {"lib.py": "def g(a):\n    return a\n"}
IMPORTER = {"app.py": "from lib import f\n\nf(1)\n"}
CONFLICTING_CHANGES = {
    "renamed function": (RENAMED, IMPORTER, "broken-import"),
    "renamed module": (
        {"lib.py": None, "old.py": None, "core.py": BASE["lib.py"]},
        IMPORTER,
        "broken-import",
    ),
    "new parameter": ({"lib.py": "def f(a, b):\n    return a\n"}, IMPORTER, "broken-call"),
    "removed import": (
        {"clock.py": BASE["clock.py"].removeprefix("import os\n")},
        {"clock.py": BASE["clock.py"] + "HOME = os.getcwd()\n"},
        "undefined-name",
    ),
}


def start_merge(repo, main_files, topic_files):
    repo.commit(BASE)
    repo.run_git("checkout", "-qb", "topic")
    repo.commit(topic_files)
    repo.run_git("checkout", "-q", "main")
    repo.commit(main_files)
    repo.run_git("merge", "--no-commit", "--no-ff", "topic")


@pytest.mark.parametrize("is_reversed", [False, True])
@pytest.mark.parametrize(("first", "second", "rule"), CONFLICTING_CHANGES.values(), ids=CONFLICTING_CHANGES)
def test_two_valid_parents_can_merge_into_an_error(repo, first, second, rule, is_reversed):
    if is_reversed:
        first, second = second, first
    start_merge(repo, first, second)
    report = repo.review("--offline")
    assert [(finding["rule"], finding["blocking"]) for finding in report["findings"]] == [(rule, True)]


@pytest.mark.parametrize("is_reversed", [False, True])
def test_an_error_of_one_parent_is_not_new(repo, is_reversed):
    changes = [{**RENAMED, **IMPORTER, "bad.py": "def (\n", "data.json": "{"}, {"other.py": "x = 1\n"}]
    if is_reversed:
        changes.reverse()
    start_merge(repo, *changes)
    assert repo.review("--offline")["findings"] == []


def test_a_pushed_merge_of_two_published_branches_is_checked(repo):
    start_merge(repo, RENAMED, IMPORTER)
    for branch in ("main", "topic"):
        repo.run_git("update-ref", f"refs/remotes/origin/{branch}", branch)
    update = f"main {repo.commit()} refs/heads/main {repo.run_git('rev-parse', 'origin/main')}\n"
    report = repo.review("--offline", "--push", "origin", stdin=update)
    assert [finding["rule"] for finding in report["findings"]] == ["broken-import"]
