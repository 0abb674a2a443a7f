"""Rust modules that are declared and have no file."""

import pytest

from tests.hook.checks.staging import review_staged_change

CRATE = {"Cargo.toml": '[package]\nname = "shop"\n\n[[bin]]\npath = "tools/report.rs"\n'}
BODY = "pub fn total() {}\n"

# The files that declare module `tax` on their last line, and the file that the declaration means.
LAYOUTS = {
    "library": ({"src/lib.rs": "pub mod tax;\n"}, "src/tax.rs"),
    "mod.rs": ({"src/main.rs": "\ufeff// Modules.\r\npub(crate) mod r#tax;\r\n"}, "src/tax/mod.rs"),
    "child": (
        {"src/lib.rs": "mod cart;\n", "src/tax.rs": "", "src/cart.rs": "mod tax;\n"},
        "src/cart/tax.rs",
    ),
    "child of mod.rs": ({"src/lib.rs": "mod cart;\n", "src/cart/mod.rs": "mod tax;\n"}, "src/cart/tax.rs"),
    "inline": ({"src/lib.rs": "mod cart { mod tax; }\n"}, "src/cart/tax.rs"),
    "path": ({"src/lib.rs": '#[path = "../shared/vat.rs"]\n/// Rates.\nmod tax;\n'}, "shared/vat.rs"),
    "path in inline": ({"src/lib.rs": 'mod cart { #[path = "vat.rs"] mod tax; }\n'}, "src/cart/vat.rs"),
    "binary": ({"src/bin/export.rs": "mod tax;\n"}, "src/bin/tax/mod.rs"),
    "integration test": ({"tests/orders.rs": "mod tax;\n"}, "tests/tax/mod.rs"),
    "example": ({"examples/demo.rs": "mod tax;\n"}, "examples/tax.rs"),
    "root in the manifest": ({"tools/report.rs": "mod tax;\n"}, "tools/tax.rs"),
    "unit tests": ({"src/lib.rs": "#[cfg(test)]\nmod tax;\n"}, "src/tax.rs"),
}


def list_findings(repo, before, after):
    return review_staged_change(repo, CRATE | before, after, only="broken-import").findings


@pytest.mark.parametrize(("declaring_files", "module_path"), LAYOUTS.values(), ids=LAYOUTS)
def test_a_removed_module_blocks(repo, declaring_files, module_path):
    (finding,) = list_findings(repo, declaring_files | {module_path: BODY}, {module_path: None})
    path, text = list(declaring_files.items())[-1]
    assert (finding.path, finding.line, finding.blocking) == (path, text.count("\n"), True)
    assert finding.title == f"{module_path} is still declared, but this change deletes it"


@pytest.mark.parametrize(("declaring_files", "module_path"), LAYOUTS.values(), ids=LAYOUTS)
def test_an_unstaged_module_blocks_until_it_is_added(repo, declaring_files, module_path):
    repo.write({module_path: BODY})
    (finding,) = list_findings(repo, {}, declaring_files)
    assert (finding.blocking, finding.command) == (True, f"git add :/{module_path}")
    repo.run_git("add", module_path)
    assert repo.review("--offline")["findings"] == []


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ({}, {"src/lib.rs": "mod tax;\n"}, ["high"]),
        ({"src/Tax.rs": BODY}, {"src/lib.rs": "mod tax;\n"}, ["high"]),
        ({"src/lib.rs": "#[cfg(unix)]\nmod tax;\n", "src/tax.rs": BODY}, {"src/tax.rs": None}, ["high"]),
        ({}, {"src/lib.rs": '#[cfg(feature = "private")]\nmod tax;\n'}, ["medium"]),
        ({"src/lib.rs": "cfg_io! {\n    mod tax;\n}\n", "src/tax.rs": BODY}, {"src/tax.rs": None}, ["medium"]),
        ({"src/lib.rs": ""}, {"src/unused/mod.rs": "mod tax;\n"}, ["medium"]),
        ({"src/lib.rs": ""}, {"src/unused.rs": "mod tax;\n"}, ["medium"]),
        ({"src/lib.rs": "mod tax;\n", "src/tax.rs": BODY}, {"src/tax.rs": None, "src/tax/mod.rs": BODY}, []),
        ({"src/lib.rs": "mod tax;\n", "src/tax.rs": BODY}, {"src/tax.rs": None, "src/lib.rs": "\n"}, []),
        ({"src/lib.rs": "mod tax;\n"}, {"src/lib.rs": "pub mod tax;\n"}, []),
        ({}, {"src/lib.rs": "#[cfg(any())]\nmod tax;\n"}, []),
        ({}, {"src/lib.rs": '#[cfg_attr(unix, path = "unix.rs")]\nmod tax;\n'}, []),
        ({}, {"src/lib.rs": '#[path = "other"]\nmod cart { mod tax; }\n'}, []),
        ({}, {"src/lib.rs": '// mod a;\nconst S: &str = "mod b;";\nmacro_rules! m { () => {\nmod c;\n} }\n'}, []),
        ({"src/lib.rs": '#[path = "os/unix.rs"]\nmod os;\n', "src/os/tax.rs": ""}, {"src/os/unix.rs": "mod tax;\n"}, []),
        ({".gitignore": "tax.rs\n"}, {"src/lib.rs": "mod tax;\n"}, []),
        ({"build.rs": 'fn main() { write("src/tax.rs"); }\n'}, {"src/lib.rs": "mod tax;\n"}, []),
    ],
)  # fmt: skip
def test_only_a_proved_error_blocks(repo, before, after, expected):
    assert [finding.severity for finding in list_findings(repo, before, after)] == expected


def test_a_merge_of_a_removal_and_a_declaration_blocks(repo):
    repo.commit(CRATE | {"src/lib.rs": "\n", "src/tax.rs": BODY})
    repo.run_git("checkout", "-qb", "other")
    repo.commit({"src/lib.rs": "mod tax;\n"})
    repo.run_git("checkout", "-q", "main")
    repo.commit({"src/tax.rs": None})
    repo.run_git("merge", "--no-commit", "other")
    (finding,) = repo.review("--offline")["findings"]
    assert (finding["path"], finding["blocking"]) == ("src/lib.rs", True)


@pytest.mark.parametrize(
    ("arguments", "expected_lines"),
    [
        ("mod cart {\n    pub use super::Cart;\n}\nmod tax;", [5]),
        ('#[path = "os.rs"]\npub(crate) mod os;\npub mod r#tax;', [4]),
        ("if #[cfg(unix)] { mod tax; }", [2]),
        ("mod cart {\n    mod tax;\n}", []),
        ('#[path = "os.rs"]\n#[cfg(unix)]\npub(crate) mod tax;', []),
        ("/*\nmod tax;\n*/", []),
    ],
)
def test_each_declaration_in_a_macro_is_read_separately(repo, arguments, expected_lines):
    before = {"src/lib.rs": f"cfg_io! {{\n{arguments}\n}}\n", "src/tax.rs": BODY}
    findings = list_findings(repo, before, {"src/tax.rs": None})
    assert [finding.line for finding in findings] == expected_lines
