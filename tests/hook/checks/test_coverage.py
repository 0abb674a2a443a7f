"""The languages of a change to which no check applies."""

from forereview.checks.coverage import find_unchecked_languages
from forereview.checks.registry import CHECK_MODULE_BY_RULE
from forereview.core.change import Change, ChangedFile
from forereview.core.file_types import CODE_EXTENSIONS


def build_change(*files):
    return Change(files, (), (), {})


def test_only_edited_source_without_a_check_is_listed():
    added = [ChangedFile(path, None, "x\n") for path in ("a.rb", "b.RB", "c.kt", "d.py", "e.go", "f.md")]
    change = build_change(*added, ChangedFile("g.php", "x\n", None), ChangedFile("h.c", "x\n", "x\n"))
    assert find_unchecked_languages(change, CHECK_MODULE_BY_RULE) == ["Kotlin", "Ruby"]


def test_every_language_is_unchecked_when_its_rules_are_off():
    for extension in CODE_EXTENSIONS:
        change = build_change(ChangedFile(f"a.{extension}", None, "x\n"))
        assert find_unchecked_languages(change, ["secrets"]), extension


def test_the_summary_line_names_the_languages_without_a_check(repo):
    repo.stage({"a.rb": "x = 1\n", "a.py": "x = 1\n"})
    for _ in ("cache miss", "cache hit"):
        assert "2 files checked; no language check applies to Ruby;" in repo.run_cli("--offline").stdout
    assert repo.review("--offline")["unchecked_languages"] == ["Ruby"]
