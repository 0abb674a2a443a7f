"""Later reviews of one change send little, lose no finding, and end in a clean review."""

import json
from contextlib import closing

import pytest

from forereview_cache.store import open_result_cache
from tests.support.model import build_error_response, build_message_response, build_raw_finding
from tests.support.sample_bug import BUG_FINDING, BUGGY_LINE, BUGGY_SOURCE, FIXED_LINE, ORIGINAL_SOURCE

SOURCE = """\
def first(a):
    one = a + 1
    two = a + 2
    return one, two


def second(a):
    three = first(a)
    four = a + 4
    return three, four
"""
GUARDED_SOURCE = BUGGY_SOURCE.replace("    total =", "    if not values:\n        return 0\n    total =")
EDITED_SOURCE = BUGGY_SOURCE.replace("sum(values)", "math.fsum(values)")
FIXED_RESPONSE = build_message_response({"findings": [], "earlier": [{"number": 1, "fixed": True}]})
UNFIXED_RESPONSE = build_message_response({"findings": [], "earlier": [{"number": 1, "fixed": False}]})


def get_titles(report):
    return sorted(finding["title"] for finding in report["findings"])


def commit_underneath(repo, files):
    """Commit `files` alone, and keep the rest of the index staged."""
    repo.stage(files)
    repo.run_git("commit", "-qm", "other", "--no-verify", *files)


def test_a_model_that_invents_minor_findings_adds_none_to_code_that_was_not_edited(repo, model):
    def invent_findings(request):
        findings = []
        for _, text in request.units:
            for line in text.split("\n"):
                if " = " in line:
                    findings.append(
                        build_raw_finding("a.py", line[1:], severity="low", title=line.split()[1])
                    )
        return build_message_response({"findings": findings})

    repo.stage({"a.py": SOURCE})
    repo.review()
    model.script["findings"] = invent_findings
    repo.stage({"a.py": SOURCE.replace("a + 1", "a - 1")})
    assert get_titles(repo.review()) == ["one"]


def test_an_edit_resends_its_unit_and_the_changed_units_that_call_it(repo, model):
    source = SOURCE + "\n\ndef third():\n    return 3\n"
    repo.stage({"a.py": source})
    repo.review()
    repo.stage({"a.py": source.replace("return one, two", "return None")})
    model.findings = [build_raw_finding("a.py", "three = first(a)")]
    assert repo.review()["verdict"] == "blocked"
    assert model.get_requests()[1].definitions == ["first", "second"]
    assert model.get_requests()[1].context == []


@pytest.mark.parametrize("callee_path", ["stock.py", "cart.py"])
def test_a_commit_underneath_that_changes_a_callee_reopens_its_caller(repo, model, callee_path):
    guard = "    if not items:\n        return 0\n"
    callee = f"def get_mean(items):\n{guard}    return sum(items) / len(items)\n" + "\n" * 100
    caller = "def show(items):\n    mean = get_mean(items)\n    return {}\n"
    files = {"stock.py": callee, "cart.py": "from stock import get_mean\n\n\n" + caller.format("mean")}
    if callee_path == "cart.py":
        files = {"cart.py": callee + caller.format("mean")}
    repo.commit(files)
    repo.stage({"cart.py": files["cart.py"].replace("return mean", "return [mean]")})
    assert repo.review()["verdict"] == "pass"

    files[callee_path] = files[callee_path].replace(guard, "")
    repo.commit(files)
    repo.stage({"cart.py": files["cart.py"].replace("return mean", "return [mean]")})
    model.findings = [build_raw_finding("cart.py", "return [mean]")]
    assert repo.review()["verdict"] == "blocked"
    assert ("changed", callee_path, "get_mean") in model.get_requests()[1].context


def test_a_commit_underneath_that_changes_no_callee_sends_nothing(repo, model):
    repo.commit({"a.py": SOURCE})
    repo.stage({"b.py": "from a import first\n\n\ndef use():\n    return first(1)\n"})
    repo.review()
    commit_underneath(repo, {"a.py": SOURCE.replace("a + 4", "a + 5")})
    assert repo.review()["verdict"] == "pass"
    assert len(model.requests) == 1


@pytest.mark.parametrize(
    "edited_source",
    [
        EDITED_SOURCE,
        BUGGY_SOURCE.replace("def average", "def mean"),
        BUGGY_SOURCE.replace(BUGGY_LINE, f"    with open(''):\n    {BUGGY_LINE}"),
        BUGGY_SOURCE.replace(BUGGY_LINE, f"{BUGGY_LINE}  # the mean"),
    ],
)
@pytest.mark.parametrize("response", [None, build_error_response(400)])
def test_a_finding_whose_line_is_unchanged_blocks_until_the_model_reports_it_fixed(
    repo_with_bug, finding_id, model, edited_source, response
):
    model.findings = []
    model.script["findings"] = response
    repo_with_bug.stage({"stats.py": edited_source})
    report = repo_with_bug.review()
    assert (report["verdict"], get_titles(report)) == ("blocked", [BUG_FINDING["title"]])
    assert BUG_FINDING["title"] in model.get_requests()[1].text


def test_a_finding_ends_when_the_model_reports_that_a_guard_fixes_it(repo_with_bug, finding_id, model):
    model.script["findings"] = FIXED_RESPONSE
    repo_with_bug.stage({"stats.py": GUARDED_SOURCE})
    report = repo_with_bug.review()
    assert report["verdict"] == "pass"
    assert [finding["id"] for finding in report["progress"]["fixed"]] == [finding_id]


def test_a_rewritten_line_keeps_its_finding_if_the_model_reports_it_unfixed(repo_with_bug, finding_id, model):
    model.script["findings"] = UNFIXED_RESPONSE
    repo_with_bug.stage({"stats.py": BUGGY_SOURCE.replace("total / len", "total // len")})
    report = repo_with_bug.review()
    assert [(finding["line"], finding["blocking"]) for finding in report["findings"]] == [(6, True)]
    assert report["progress"] == {"new": [], "still_open": [report["findings"][0]["id"]], "fixed": []}


def test_the_report_labels_findings_as_new_still_open_or_fixed(repo_with_bug, model):
    model.findings = [BUG_FINDING, build_raw_finding("stats.py", "return math.fabs", title="Spread")]
    repo_with_bug.review()
    model.findings = [build_raw_finding("stats.py", FIXED_LINE, title="Zero")]
    repo_with_bug.stage({"stats.py": BUGGY_SOURCE.replace(BUGGY_LINE, FIXED_LINE)})
    lines = repo_with_bug.run_cli().stdout.splitlines()
    assert [line.rpartition(", ")[2] for line in lines if "high[" in line] == ["new)", "still open)"]
    assert "2 blocking, 1 fixed" in lines[-1]


def test_the_next_commit_starts_without_previous_findings(repo_with_bug, finding_id, model):
    repo_with_bug.commit()
    repo_with_bug.stage({"stats.py": EDITED_SOURCE})
    model.findings = []
    assert repo_with_bug.review()["verdict"] == "pass"
    assert "<earlier" not in model.get_requests()[1].text


@pytest.mark.parametrize(
    ("source", "edited_source", "quote"),
    [
        ('def f(names):\n    return " ".join(names)\n', 'def f(names):\n    return "".join(names)\n', "join"),
        (
            "def f(a):\n    if a:\n        g()\n        h()\n",
            "def f(a):\n    if a:\n        g()\n    h()\n",
            "h()",
        ),
    ],
)
def test_whitespace_that_has_a_meaning_is_an_edit(repo, model, source, edited_source, quote):
    repo.stage({"a.py": source})
    repo.review()
    repo.stage({"a.py": edited_source})
    model.findings = [build_raw_finding("a.py", quote, severity="medium")]
    assert len(repo.review(env={"FOREREVIEW_RULES": "undefined-name=off"})["findings"]) == 1


@pytest.mark.parametrize(
    ("path", "base", "source", "formatted_source", "quote"),
    [
        (
            "a.py",
            "def old(x):\n  return {'a':x}\n\ndef f(row):\n  return 0\n",
            "def old(x):\n  return {'a':x}\n\ndef f(row):\n  return max(row['size'],row['count'])\n",
            'def old(x):\n    return {"a": x}\n\n\n'
            'def f(row):\n    return max(\n        row["size"],\n        row["count"],\n    )\n',
            "return max(row['size'],row['count'])",
        ),
        (
            "a.js",
            "function f(row) {\n  return 0\n}\n",
            "function f(row) {\n  return g(\n    row['size'],\n    2\n  )\n}\n",
            'function f(row) {\n    return g(row["size"], 2);\n}\n',
            "row['size'],",
        ),
    ],
)
@pytest.mark.parametrize("confidence", [0.6, 0.9])
def test_a_formatter_sends_nothing_and_keeps_the_findings(
    repo, model, path, base, source, formatted_source, quote, confidence
):
    repo.commit({path: base, "untouched.py": "B = ['b']\n"})
    repo.stage({path: source})
    model.findings = [build_raw_finding(path, quote, confidence=confidence)]
    assert repo.review()["verdict"] == "blocked"
    model.requests.clear()
    repo.stage({path: formatted_source, "untouched.py": 'B = ["b"]\n'})
    report = repo.review()
    assert (report["verdict"], len(report["findings"]), model.requests) == ("blocked", 1, [])

    model.findings = []
    repo.stage({path: formatted_source.replace("size", "length")})
    assert repo.review()["verdict"] == "pass"
    assert model.requests[0].definitions == ["f"]


def test_a_doubted_finding_does_not_shield_its_line_from_a_confident_one(repo_with_bug, model):
    model.findings = [{**BUG_FINDING, "confidence": 0.6}]
    model.verdict = "uncertain"
    assert repo_with_bug.review()["verdict"] == "pass"
    model.findings = [{**BUG_FINDING, "title": "Now it is certain"}]
    repo_with_bug.stage({"stats.py": BUGGY_SOURCE.replace("sum(values)", "sum(values := [])")})
    report = repo_with_bug.review()
    assert (report["verdict"], get_titles(report)) == ("blocked", ["Now it is certain"])


@pytest.mark.parametrize(("response", "verdict"), [(None, "blocked"), (FIXED_RESPONSE, "pass")])
def test_a_result_from_before_a_finding_does_not_end_it(repo_with_bug, model, response, verdict):
    model.findings = []
    repo_with_bug.review()
    model.findings = [BUG_FINDING]
    repo_with_bug.stage({"stats.py": EDITED_SOURCE})
    repo_with_bug.review()
    model.findings = []
    model.script["findings"] = response
    repo_with_bug.stage({"stats.py": BUGGY_SOURCE, "empty.py": ""})
    assert [repo_with_bug.review("--fail-on", level)["verdict"] for level in ("high", "low")] == [verdict] * 2
    assert len(model.get_requests()) == 3


def test_a_rename_during_an_outage_does_not_end_a_finding(repo_with_bug, finding_id, model):
    model.findings = []
    model.script["findings"] = build_error_response(400)
    repo_with_bug.stage({"stats.py": BUGGY_SOURCE.replace("def average", "def mean")})
    repo_with_bug.review()
    model.script.clear()
    assert repo_with_bug.review()["verdict"] == "blocked"


def test_moving_the_file_does_not_end_a_finding(repo, model):
    repo.commit({"a.py": SOURCE})
    repo.stage({"a.py": SOURCE.replace("a + 1", "a / 0")})
    model.findings = [build_raw_finding("a.py", "one = a / 0")]
    repo.review()
    model.findings = []
    repo.run_git("mv", "a.py", "b.py")
    assert [(finding["path"], finding["blocking"]) for finding in repo.review()["findings"]] == [
        ("b.py", True)
    ]


def test_a_finding_does_not_spread_to_an_overload_with_the_same_line(repo, model):
    method = "  int f({} a) {{\n    int b = {};\n    return 1 / b;\n  }}\n"
    source = "class A {\n" + method.format("int", "a") + "  int c;\n" + method.format("long", "2") + "}\n"
    repo.stage({"A.java": source})
    model.findings = [build_raw_finding("A.java", "return 1 / b;")]
    assert [finding["line"] for finding in repo.review()["findings"]] == [4]
    repo.stage({"A.java": source.replace("b = 2", "b = 3")})
    model.findings = []
    assert [finding["line"] for finding in repo.review()["findings"]] == [4]


@pytest.fixture
def repo_with_missing_key(repo, model):
    repo.commit({"conf.json": '{"length": 1}\n'})
    repo.stage({"a.py": "def f(settings):\n    return settings['size']\n"})
    return repo


@pytest.mark.parametrize("explanation", ["conf.json has no such key.", "The settings have no such key."])
def test_an_edit_in_another_file_can_fix_a_finding_and_undoing_it_reopens_the_unit(
    repo_with_missing_key, model, explanation
):
    repo = repo_with_missing_key
    model.findings = [build_raw_finding("a.py", "return settings['size']", explanation=explanation)]
    assert repo.review()["verdict"] == "blocked"
    model.script["findings"] = FIXED_RESPONSE
    repo.stage({"conf.json": '{"size": 1}\n'})
    assert [repo.review("--fail-on", level)["verdict"] for level in ("high", "low")] == ["pass", "pass"]
    assert len(model.requests) == 2
    model.script.clear()
    repo.stage({"conf.json": '{"length": 1}\n'})
    assert repo.review("--fail-on", "medium")["verdict"] == "blocked"


def test_a_commit_underneath_can_fix_a_finding_that_names_its_file(repo_with_missing_key, model):
    repo = repo_with_missing_key
    model.findings = [build_raw_finding("a.py", "return settings['size']", title="conf.json lacks the key")]
    assert repo.review()["verdict"] == "blocked"
    model.script["findings"] = FIXED_RESPONSE
    commit_underneath(repo, {"conf.json": '{"size": 1}\n'})
    assert repo.review()["verdict"] == "pass"
    assert '{"size": 1}' in model.requests[1].text


@pytest.mark.parametrize(
    ("git_arguments", "description"),
    [
        (["rm", "-q", "conf.json"], "conf.json (deleted)"),
        (["mv", "conf.json", "old.json"], "conf.json (renamed to old.json)"),
    ],
)
def test_removing_another_file_can_fix_a_finding_and_restoring_it_reopens_the_unit(
    repo_with_missing_key, model, git_arguments, description
):
    repo = repo_with_missing_key
    model.findings = [build_raw_finding("a.py", "return settings['size']")]
    assert repo.review()["verdict"] == "blocked"
    repo.run_git(*git_arguments)
    model.script["findings"] = build_error_response(400)
    assert repo.review()["verdict"] == "blocked"
    model.script["findings"] = FIXED_RESPONSE
    assert repo.review()["verdict"] == "pass"
    assert description in model.requests[-1].text
    model.script.clear()
    repo.stage({"conf.json": '{"length": 1}\n'})
    assert repo.review("--fail-on", "medium")["verdict"] == "blocked"


def test_the_model_is_asked_once_about_a_deletion(repo_with_missing_key, model):
    repo = repo_with_missing_key
    model.findings = [build_raw_finding("a.py", "return settings['size']")]
    repo.run_git("rm", "-q", "conf.json")
    assert [repo.review("--fail-on", level)["verdict"] for level in ("high", "low")] == ["blocked"] * 2
    assert len(model.requests) == 1


def test_the_model_is_told_that_a_commit_underneath_deleted_a_dependency(repo_with_missing_key, model):
    repo = repo_with_missing_key
    model.findings = [build_raw_finding("a.py", "return settings['size']", title="conf.json lacks the key")]
    repo.review()
    repo.run_git("rm", "-q", "conf.json")
    repo.run_git("commit", "-qm", "other", "--no-verify", "conf.json")
    repo.review()
    assert "conf.json (deleted)" in model.requests[1].text


def test_an_outage_during_a_recheck_keeps_the_finding_and_is_a_gap_only_for_new_code(
    repo_with_bug, finding_id, model
):
    model.script["findings"] = build_error_response(400)
    repo_with_bug.stage({"other.py": "A = 1\n"})
    report = repo_with_bug.review()
    assert (report["verdict"], [gap["path"] for gap in report["gaps"]]) == ("blocked", ["other.py"])


@pytest.mark.parametrize("junk", [{}, {"findings": [[1]]}, [[1]], {"verdict": 3}])
def test_a_cached_value_of_another_shape_is_a_miss(repo_with_bug, finding_id, model, junk):
    with closing(open_result_cache()) as store:
        store.set_many({key: junk for key in store._cache if key.startswith(("answer", "file-review"))})
    assert repo_with_bug.review("--fail-on", "low")["verdict"] == "blocked"
    assert len(model.requests) == 2


def test_a_long_unedited_unit_is_resent_only_around_its_change_and_the_edited_callee(repo, model):
    filler = "".join(f"    step_{number} = a + {number}\n" for number in range(150))
    base = SOURCE.replace("    four =", f"{filler}    four =")
    repo.commit({"a.py": base})
    changed_source = base.replace("four = a + 4", "four = a - 4")
    for source in (changed_source, changed_source.replace("return one, two", "return None")):
        repo.stage({"a.py": source})
        repo.review()
    first_text, second_text = (request.text for request in model.get_requests())
    assert "step_100" in first_text
    assert "step_100" not in second_text
    assert "three = first(a)" in second_text
    assert "four = a - 4" in second_text


def build_json_rows(count, value):
    return json.dumps([{"id": number, "state": value} for number in range(count)], indent=1)


def build_functions(count, value):
    return "".join(
        f"def f{number}(a):\n    return f{number // 2}(a) + {value}\n\n\n" for number in range(count)
    )


@pytest.mark.parametrize(("path", "build_text"), [("a.json", build_json_rows), ("a.py", build_functions)])
def test_reviewing_a_file_again_after_an_edit_in_every_row_completes(repo, model, path, build_text):
    """A quadratic comparison of the two reviews would pass the deadline."""
    for value in (1, 2):
        repo.stage({path: build_text(1000, value)})
        assert repo.review("--only", "correctness", "--deadline", "25")["verdict"] == "pass"
    assert len(model.requests) == 2


def test_a_finding_on_one_of_two_identical_units_survives_the_cache(repo, model):
    block = "a: 1\n" * 10 + "limit: {0}\n" + "a: 1\n" * 20
    repo.commit({"a.yaml": (block * 2).format(5)})
    repo.stage({"a.yaml": (block * 2).format(0)})
    model.findings = [build_raw_finding("a.yaml", "limit: 0")]
    for level in ("high", "low"):
        assert [finding["line"] for finding in repo.review("--fail-on", level)["findings"]] == [11, 42]
    assert len(model.requests) == 1


def test_a_finding_that_moved_to_a_line_of_punctuation_survives_another_edit(repo, model):
    source = "function f(a) {\n  let b = 1\n  g(\n    a / 0,\n    b\n  )\n}\n"
    repo.stage({"a.js": source})
    model.findings = [build_raw_finding("a.js", "a / 0,")]
    repo.review()
    model.script["findings"] = UNFIXED_RESPONSE
    source = source.replace("    a / 0,\n", "").replace("  )", "  );")
    for edited_source in (source, source.replace("b = 1", "b = 2")):
        repo.stage({"a.js": edited_source})
        assert repo.review()["verdict"] == "blocked"


@pytest.mark.parametrize("is_committed", [False, True])
def test_undoing_a_fix_in_another_file_reopens_the_unit_after_further_reviews(
    repo_with_missing_key, model, is_committed
):
    repo = repo_with_missing_key
    model.findings = [build_raw_finding("a.py", "return settings['size']", title="conf.json lacks the key")]
    repo.review()
    verdicts = []
    for response, key in [
        (FIXED_RESPONSE, '"size": 1'),
        (FIXED_RESPONSE, '"size": 2'),
        (None, '"length": 1'),
    ]:
        model.script["findings"] = response
        files = {"conf.json": f"{{{key}}}\n"}
        if is_committed:
            commit_underneath(repo, files)
        else:
            repo.stage(files)
        verdicts.append(repo.review("--fail-on", "medium")["verdict"])
    assert verdicts == ["pass", "pass", "blocked"]


def test_a_recheck_keeps_what_a_deep_review_read(repo_with_bug, model):
    repo_with_bug.stage(
        {
            "stats.py": BUGGY_SOURCE.replace(
                "math.fabs(max(values) - min(values))", "max(values) - min(values)"
            )
        }
    )
    commit_underneath(repo_with_bug, {"limit.txt": "1\n"})
    replies = iter(
        [build_message_response({"findings": [], "reads": [{"tool": "file", "target": "limit.txt"}]})]
    )
    model.script["findings"] = lambda _: next(replies, None)
    options = {"env": model.command_environment}
    repo_with_bug.review("--depth", "deep", **options)
    repo_with_bug.stage({"other.py": "A = 1\n"})
    repo_with_bug.review("--depth", "deep", **options)
    commit_underneath(repo_with_bug, {"limit.txt": "2\n"})
    repo_with_bug.review("--depth", "deep", **options)
    assert len(model.get_requests()) == 4


def test_the_review_after_an_outage_has_the_context_of_a_first_review(repo, model):
    source = "".join(f"VALUE_{number} = compute_the_value_with_index({number})\n" for number in range(200))
    repo.commit({"a.py": source})
    repo.stage({"a.py": source.replace("(100)", "(0)")})
    model.script["findings"] = build_error_response(400)
    repo.review()
    model.script.clear()
    repo.review()
    assert model.requests[-1].text == model.requests[0].text


def test_a_formatter_keeps_the_dependencies_of_every_top_level_unit(repo, model):
    filler = "".join(f"VALUE_{number} = {number}\n" for number in range(30))
    source = "from stock import count\n" + filler + "A = {}\n" + filler + "B = {}\n"
    repo.commit({"stock.py": "def count(name):\n    return 1\n", "a.py": source.format(0, 0)})
    for quote in "'\"":
        repo.stage({"a.py": source.format(f"count({quote}a{quote})", f"{quote}b{quote}")})
        repo.review()
    assert len(model.requests) == 1
    commit_underneath(repo, {"stock.py": "def count(name):\n    return None\n"})
    model.findings = [build_raw_finding("a.py", 'A = count("a")')]
    assert repo.review()["verdict"] == "blocked"


def test_a_misquoted_serious_finding_on_a_rechecked_unit_is_a_gap(repo_with_bug, finding_id, model):
    finding = build_raw_finding("stats.py", "not_in_the_code()", title="Another defect")
    model.script["findings"] = build_message_response({"findings": [finding]})
    repo_with_bug.stage({"other.py": "A = 1\n"})
    assert [gap["path"] for gap in repo_with_bug.review()["gaps"]] == ["stats.py"]


def test_the_finding_of_a_rewritten_line_survives_an_outage(repo_with_bug, finding_id, model):
    repo_with_bug.stage({"stats.py": BUGGY_SOURCE.replace("total / len", "total // len")})
    model.script["findings"] = build_error_response(400)
    assert repo_with_bug.review()["verdict"] == "incomplete"
    model.script["findings"] = UNFIXED_RESPONSE
    assert repo_with_bug.review()["verdict"] == "blocked"


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("confidence", [0.6, 0.9])
def test_a_working_tree_review_answers_the_commit(repo, model, newline, confidence):
    caller = "from stats import spread\n\n\ndef show():\n    return spread([{}])\n"
    repo.commit({"stats.py": ORIGINAL_SOURCE, "show.py": caller.format(1)})
    repo.write({"stats.py": BUGGY_SOURCE.replace("\n", newline), "show.py": caller.format(2)})
    model.findings = [{**BUG_FINDING, "confidence": confidence}]
    findings = repo.review("--working-tree")["findings"]
    model.requests.clear()

    # The first commit is partial, but leaves out nothing that its units depend on.
    for path in ("stats.py", "show.py"):
        repo.run_git("add", path)
        report = repo.review()
        assert (report["verdict"], model.requests) == ("blocked", [])
        assert [finding["id"] for finding in report["findings"]] == [finding["id"] for finding in findings]


def test_a_doubted_finding_is_verified_again_after_an_edit_to_its_unit(repo_with_bug, model):
    repo_with_bug.stage({"stats.py": GUARDED_SOURCE})
    model.findings = [{**BUG_FINDING, "confidence": 0.6}]
    model.verdict = "uncertain"
    assert repo_with_bug.review()["verdict"] == "pass"
    model.script["findings"] = UNFIXED_RESPONSE
    model.verdict = "confirmed"
    repo_with_bug.stage({"stats.py": BUGGY_SOURCE})
    assert repo_with_bug.review()["verdict"] == "blocked"
