"""The public Python API."""

import json
import pkgutil
import sys
from pathlib import Path

import jsonschema
import pytest
from pydantic import TypeAdapter

import forereview
from forereview.reports.shapes import ReviewData

SCHEMA = Path(__file__).parents[2] / "docs" / "review.schema.json"


def test_the_api_returns_the_json_report_which_matches_the_schema(repo_with_bug, finding_id):
    json_report = repo_with_bug.review()
    data = forereview.review(repo_with_bug.root)
    assert {**data, "exit": 1} == json_report
    jsonschema.validate(data, json.loads(SCHEMA.read_bytes()))
    assert TypeAdapter(ReviewData).validate_python(data, strict=True) == data
    assert forereview.health(repo_with_bug.root) == data["health"]
    assert forereview.commit_message(repo_with_bug.root, prefix="A-1").startswith(
        "A-1 update average and spread"
    )


def test_the_published_schema_is_current():
    assert json.loads(SCHEMA.read_bytes()) == TypeAdapter(ReviewData).json_schema()


def test_settings_are_keywords_and_a_bad_one_raises(repo_with_bug):
    assert forereview.review(repo_with_bug.root, fail_on="never")["verdict"] == "pass"
    assert forereview.review(repo_with_bug.root, fail_on="never", score_above=4)["verdict"] == "blocked"
    with pytest.raises(forereview.UserError, match="offline"):
        forereview.review(repo_with_bug.root, ofline=True)


@pytest.mark.parametrize("api_function", [forereview.review, forereview.health])
@pytest.mark.parametrize("scope", [{"head": "HEAD~1"}, {"base": ""}, {"base": "HEAD", "working_tree": True}])
def test_an_invalid_scope_raises_user_error(repo, api_function, scope):
    repo.commit({"a.py": "a = 1\n"})
    with pytest.raises(forereview.UserError):
        api_function(repo.root, **scope)


def test_importing_the_package_loads_nothing_else(repo):
    code = "import sys; loaded = set(sys.modules); import forereview; print(set(sys.modules) - loaded)"
    assert repo.run(sys.executable, "-c", code).stdout == "{'forereview'}\n"


def test_no_submodule_shadows_a_function_of_the_api():
    submodule_names = {module.name for module in pkgutil.iter_modules(forereview.__path__)}
    assert submodule_names.isdisjoint(forereview.__all__)
