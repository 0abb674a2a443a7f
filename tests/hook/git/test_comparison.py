"""The scopes other than the staged change and a supplied diff."""

import pytest

from forereview.core.errors import UserError
from tests.hook.git.scenarios import (
    OTHER_TEXT,
    TEXT,
    create_diverged_branches,
    edit_lines,
    get_added_lines,
    get_skip_reasons,
    get_texts,
    read_scope,
    skip_on_windows,
)


@pytest.fixture
def repo_with_edits(repo_with_commit):
    repo_with_commit.stage({"f": edit_lines(TEXT, 1)})
    repo_with_commit.write(
        {"f": edit_lines(TEXT, 1, 9), "src/g": edit_lines(OTHER_TEXT, 2), "src/new": "new\n"}
    )
    return repo_with_commit


@pytest.mark.parametrize(
    ("kind", "paths", "expected"),
    [
        (
            "working-tree",
            (),
            {"f": (TEXT, edit_lines(TEXT, 1, 9)), "src/g": (OTHER_TEXT, edit_lines(OTHER_TEXT, 2))},
        ),
        ("working-tree", ("src",), {"src/g": (OTHER_TEXT, edit_lines(OTHER_TEXT, 2))}),
        ("staged", ("src",), {}),
        ("staged", (".",), {"f": (TEXT, edit_lines(TEXT, 1))}),
        ("all-files", (), {"f": (None, edit_lines(TEXT, 1)), "src/g": (None, OTHER_TEXT)}),
        ("files", ("f", "src/new"), {"f": (None, edit_lines(TEXT, 1, 9)), "src/new": (None, "new\n")}),
        ("files", ("src",), {"src/g": (None, edit_lines(OTHER_TEXT, 2))}),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_each_scope_reads_the_expected_file_versions(repo_with_edits, kind, paths, expected):
    assert get_texts(read_scope(repo_with_edits, kind, cwd="src", paths=paths)) == expected


@pytest.mark.parametrize("index", ["--no-split-index", "--split-index"])
def test_no_scope_writes_in_the_repository(repo_with_edits, index):
    repo_with_edits.run_git("config", "core.splitIndex", str(index == "--split-index"))
    repo_with_edits.run_git("update-index", index)
    patch = repo_with_edits.run_git("diff", "HEAD").encode()

    def read_all_files():
        return {file: file.read_bytes() for file in repo_with_edits.root.rglob("*") if file.is_file()}

    before = read_all_files()
    for kind in ("staged", "working-tree", "all-files", "diff", "range"):
        read_scope(repo_with_edits, kind, base="HEAD", patch=patch)
    read_scope(repo_with_edits, "files", paths=("src/new",))
    assert read_all_files() == before


def test_a_file_deleted_from_the_worktree_is_a_deletion(repo_with_commit):
    repo_with_commit.write({"f": None})
    assert get_texts(read_scope(repo_with_commit, "working-tree")) == {"f": (TEXT, None)}


@pytest.mark.parametrize("flag", ["--assume-unchanged", "--skip-worktree"])
def test_a_named_file_is_read_despite_its_index_flags(repo_with_commit, flag):
    repo_with_commit.run_git("update-index", flag, "f")
    repo_with_commit.write({"f": "local\n"})
    assert get_texts(read_scope(repo_with_commit, "files", paths=("f",))) == {"f": (None, "local\n")}


@skip_on_windows
def test_a_named_link_is_not_followed(repo_with_commit, tmp_path):
    (tmp_path / "outside").write_text("private\n")
    (repo_with_commit.root / "link").symlink_to(tmp_path / "outside")
    change = read_scope(repo_with_commit, "files", paths=("link",))
    assert change.files == ()
    assert get_skip_reasons(change) == {"link": "symbolic link"}


@pytest.mark.parametrize("is_sparse", [False, True])
@pytest.mark.parametrize(
    ("path", "expected_message"), [("typo", "does not exist"), ("fresh", "no file that git tracks")]
)
def test_a_path_that_matches_no_file_is_rejected(repo_with_commit, is_sparse, path, expected_message):
    if is_sparse:
        repo_with_commit.run_git("sparse-checkout", "set", "--cone", "docs")
    repo_with_commit.write({"fresh/untracked": "x\n"})
    with pytest.raises(UserError, match=f"{path} .*{expected_message}"):
        read_scope(repo_with_commit, "files", paths=("f", path))


@pytest.mark.parametrize("index", ["--sparse-index", "--no-sparse-index"])
def test_files_outside_a_sparse_checkout_are_not_deleted(repo_with_commit, index):
    repo_with_commit.commit({"src/g": edit_lines(OTHER_TEXT, 2)})
    repo_with_commit.run_git("sparse-checkout", "set", "--cone", index, "docs")
    repo_with_commit.write({"f": edit_lines(TEXT, 6)})
    assert get_added_lines(read_scope(repo_with_commit, "working-tree")) == {"f": [6]}
    assert get_added_lines(read_scope(repo_with_commit, "range", base="HEAD~")) == {"src/g": [2]}
    assert get_added_lines(read_scope(repo_with_commit, "all-files")).keys() == {"f", "src/g"}
    assert get_texts(read_scope(repo_with_commit, "files", paths=("src/g",))) == {
        "src/g": (None, edit_lines(OTHER_TEXT, 2))
    }


def test_a_range_starts_at_the_merge_base(repo_with_commit):
    create_diverged_branches(
        repo_with_commit, {"f": edit_lines(TEXT, 6)}, {"src/g": edit_lines(OTHER_TEXT, 2)}
    )
    repo_with_commit.stage({"staged": "x\n"})
    assert get_added_lines(read_scope(repo_with_commit, "range", base="other")) == {"f": [6]}
    assert get_added_lines(read_scope(repo_with_commit, "range", base="main", head="other")) == {"src/g": [2]}


def test_a_missing_merge_base_in_a_shallow_clone_suggests_unshallowing(repo_with_commit, tmp_path):
    create_diverged_branches(
        repo_with_commit, {"f": edit_lines(TEXT, 6)}, {"src/g": edit_lines(OTHER_TEXT, 2)}
    )
    clone = repo_with_commit.clone(tmp_path / "clone", "--depth=1", "--no-single-branch")
    with pytest.raises(UserError, match="git fetch --unshallow"):
        read_scope(clone, "range", base="origin/other")
    clone.run_git("fetch", "-q", "--unshallow")
    assert get_added_lines(read_scope(clone, "range", base="origin/other")) == {"f": [6]}


@pytest.mark.parametrize(
    ("refs", "expected_message"),
    [
        ({"base": "--all"}, "starts with a dash"),
        ({"base": "main", "head": "-q"}, "starts with a dash"),
        ({"base": "mian"}, "names no commit"),
        ({"base": ""}, "names no commit"),
        ({"base": "HEAD:f"}, "names no commit"),
    ],
)
def test_an_invalid_ref_is_rejected(repo_with_commit, refs, expected_message):
    with pytest.raises(UserError, match=expected_message):
        read_scope(repo_with_commit, "range", **refs)
