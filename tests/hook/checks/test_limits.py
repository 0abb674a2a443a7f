"""Files that exceed a check's limits are reported, and large inputs are handled in batches."""

import pytest

from forereview.checks.limits import PARSER_CRASH_REASON
from forereview.core.change import MISSING_BLOB_REASON
from tests.hook.checks.staging import list_finding_locations, review_staged_change
from tests.support.tokens import generate_github_token

MIB = 2**20
DEEPLY_NESTED_PYTHON = "".join(" " * depth + "if x:\n" for depth in range(600)) + " " * 600 + "'a'\n"
RULE_TEMPLATE = "id: a\nlanguage: {}\nmessage: b\nrule:\n  regex: a\n  kind: {}\n"


@pytest.mark.parametrize(
    ("path", "size", "reason"),
    [
        ("a.py", 4 * MIB, "code over 4 MiB is not parsed"),
        ("a.js", MIB, "imports and calls are not followed in code over 1 MiB"),
        ("a.toml", MIB, "TOML over 1 MiB is not parsed"),
    ],
)
def test_an_oversized_file_is_listed_as_skipped_and_still_scanned_for_secrets(repo, path, size, reason):
    review = review_staged_change(repo, {}, {path: " " * size + f'"{generate_github_token()}"\n'})
    assert [(file.path, file.reason) for file in review.skipped] == [(path, f"in part: {reason}")]
    assert [finding.rule for finding in review.findings] == ["secrets"]


@pytest.mark.parametrize(
    ("path", "text"),
    [("a.py", DEEPLY_NESTED_PYTHON), ("a.kt", "val a = " + '"${' * 513), ("a.rb", "<<" + "A" * 1017 + "\n")],
    ids=["python", "kotlin", "ruby"],
)
def test_code_that_would_abort_the_parser_is_a_gap(repo, path, text):
    repo.stage({path: "<" * 7 + f" HEAD\n{text}", "b.py": "breakpoint()\n"})
    report = repo.review("--offline")
    assert {"path": path, "reason": PARSER_CRASH_REASON} in report["gaps"]
    assert (report["exit"], report["findings"][-1]["path"]) == (1, "b.py")


def test_data_that_would_abort_the_parser_of_a_project_rule_is_a_gap(repo):
    repo.commit({".forereview/rules/a.yml": RULE_TEMPLATE.format("yaml", "flow_node")})
    repo.stage({"a.yml": "- " * 1100 + "a\n"})
    assert [gap["path"] for gap in repo.review("--offline")["gaps"]] == ["a.yml"]


def test_a_blob_that_a_partial_clone_cannot_fetch_is_a_gap(repo, tmp_path, model):
    repo.commit({"far/a.py": "A = 1\n", "b.py": "from far.a import A\n\nbreakpoint()\nprint(A)\n"})
    repo.run_git("config", "uploadpack.allowFilter", "true")
    clone = repo.clone(tmp_path / "clone", "--filter=blob:none", "--sparse")
    clone.run_git("remote", "set-url", "origin", (tmp_path / "gone").as_uri())
    report = clone.review("--all-files")
    assert report["gaps"] == [{"path": "far/a.py", "reason": MISSING_BLOB_REASON}]
    assert [finding["rule"] for finding in report["findings"]] == ["debugger"]


def test_an_import_through_a_symlink_does_not_affect_imports_of_ignored_paths(repo):
    (repo.root / "link").symlink_to(".git")
    imports = "import './link/a.js';\nimport './out/b.js';\n"
    assert list_finding_locations(repo, {".gitignore": "out/\n"}, {"c.js": imports}) == [
        ("broken-import", "c.js", 1)
    ]


@pytest.mark.parametrize("comment", ["", "  # as in (a):", "  # a):"])
def test_a_change_on_a_later_line_of_a_signature_is_detected(repo, comment):
    before = f"def f(\n    a,{comment}\n    b=1,\n):\n    ...\n"
    files = {"a.py": before, "b.py": "from a import f\n\nf(1)\n"}
    assert list_finding_locations(repo, files, {"a.py": before.replace("=1", "")}) == [
        ("broken-call", "b.py", 3)
    ]


def test_many_records_follow_moved_code_and_lapse_with_deleted_code(repo):
    files = {f"job{n}.py": f"def job{n}():\n    breakpoint()\n" for n in range(24)}
    repo.commit(files)
    repo.run_cli("baseline")
    repo.commit(dict.fromkeys(files) | {f"moved/{path}": files[path] for path in list(files)[:12]})
    state_listing = repo.run_cli("state", "list").stdout
    assert (state_listing.count("accepted"), state_listing.count("(lapsed)")) == (24, 12)
