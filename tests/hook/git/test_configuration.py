"""The user's git configuration does not affect the change that is read."""

import pytest

from forereview.core.scope import Scope
from forereview.git.comparison import open_comparison
from tests.hook.git.scenarios import (
    OTHER_TEXT,
    TEXT,
    build_numbered_text,
    edit_lines,
    get_added_lines,
    get_skip_reasons,
    open_repository,
    read_scope,
    stage_entry,
)

SETTINGS = [
    "diff.noprefix=true",
    "diff.mnemonicPrefix=true",
    "diff.dstPrefix=new/",
    "color.ui=always",
    "diff.external=true",
    "diff.relative=true",
    "diff.orderFile=nofile",
    "diff.suppressBlankEmpty=true",
    "diff.context=5",
    "core.abbrev=12",
    "diff.interHunkContext=20",
    "diff.algorithm=histogram",
    "diff.renames=false",
    "diff.renames=copies",
    "diff.renameLimit=1",
    "core.bigFileThreshold=1",
    "diff.submodule=diff",
    "diff.ignoreSubmodules=all",
]
VARIABLES = [
    "GIT_EXTERNAL_DIFF=true",
    "GIT_DIFF_OPTS=-u5",
    *(f"GIT_{kind}_PATHSPECS=1" for kind in ("LITERAL", "GLOB", "NOGLOB", "ICASE")),
]


def test_git_settings_do_not_affect_the_change_or_its_entries(repo_with_commit, monkeypatch, subtests):
    third_text = build_numbered_text("third one")
    head = repo_with_commit.commit({"h": third_text})
    repo_with_commit.stage({"f": edit_lines(TEXT, 6, 12), "copy": TEXT, "src/g": None, "h": None})
    repo_with_commit.stage({"src/g2": edit_lines(OTHER_TEXT, 2), "h2": edit_lines(third_text, 3)})
    stage_entry(repo_with_commit, "160000", "module", head)

    def list_entries():
        with open_comparison(open_repository(repo_with_commit), Scope()) as comparison:
            return comparison.entries

    expected_entries = list_entries()
    cases = {case: dict([case.split("=")]) for case in VARIABLES}
    for case in SETTINGS:
        key, value = case.split("=")
        cases[case] = {"GIT_CONFIG_COUNT": "1", "GIT_CONFIG_KEY_0": key, "GIT_CONFIG_VALUE_0": value}
    for case, variables in cases.items():
        with subtests.test(case), monkeypatch.context() as patch:
            for name, value in variables.items():
                patch.setenv(name, value)
            change = read_scope(repo_with_commit, cwd="src")
            assert get_added_lines(change) == {
                "f": [6, 12],
                "copy": [*range(1, 31)],
                "src/g2": [2],
                "h2": [3],
            }
            assert change.renames == {"src/g": "src/g2", "h": "h2"}
            assert get_skip_reasons(change) == {"module": "submodule"}
            assert list_entries() == expected_entries


@pytest.mark.parametrize("attribute", ["-diff", "binary", "diff=shifted"])
def test_attributes_neither_hide_nor_shift_lines(repo_with_commit, attribute):
    repo_with_commit.run_git("config", "diff.shifted.textconv", "sed 1d")
    repo_with_commit.stage({"f": edit_lines(TEXT, 6, 12)})
    repo_with_commit.write({".gitattributes": f"f {attribute}\n"})
    assert get_added_lines(read_scope(repo_with_commit)) == {"f": [6, 12]}


def test_the_diff_algorithm_does_not_move_hunks(repo_with_commit):
    repo_with_commit.commit({"f": "a\na\na\nb\n"})
    repo_with_commit.stage({"f": "b\na\na\na\n"})
    repo_with_commit.run_git("config", "diff.algorithm", "patience")
    assert get_added_lines(read_scope(repo_with_commit)) == {"f": [1]}
