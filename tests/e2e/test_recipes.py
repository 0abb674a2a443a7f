"""The action and the recipes pass their hosts' validators, and the action's script passes on its inputs."""

import re
import shutil
import sys
from pathlib import Path

import pytest
import yaml

from tests.support.isolation import require_programs

PROJECT_ROOT = Path(__file__).parents[2]
ACTION = yaml.safe_load((PROJECT_ROOT / "action.yml").read_text())
SCHEMAS = {
    "action.yml": "github-actions",
    "docs/recipes/github.yml": "github-workflows",
    "docs/recipes/gitea.yml": "github-workflows",
    "docs/recipes/gitlab.yml": "gitlab-ci",
    "docs/recipes/azure.yml": "azure-pipelines",
    "docs/recipes/bitbucket.yml": "bitbucket-pipelines",
}


@pytest.mark.parametrize(("path", "schema"), SCHEMAS.items())
def test_the_file_matches_the_schema_of_its_host(repo, path, schema):
    options = [f"--builtin-schema=vendor.{schema}"]
    if schema in ("gitlab-ci", "azure-pipelines"):
        options += [f"--data-transform={schema}", "--regex-variant=nonunicode"]
    result = repo.run(sys.executable, "-m", "check_jsonschema", *options, PROJECT_ROOT / path)
    assert result.returncode == 0, result.stdout + result.stderr


@pytest.mark.parametrize("host", ["github", "gitea"])
@pytest.mark.parametrize("action", ["OWNER/forereview@REF", "./action"])
def test_actionlint_passes_the_workflow(repo, host, action):
    """actionlint checks the inputs only for a local action."""
    require_programs("actionlint")
    recipe = (PROJECT_ROOT / f"docs/recipes/{host}.yml").read_text().replace("OWNER/forereview@REF", action)
    repo.write(
        {
            ".github/workflows/review.yml": recipe,
            "action/action.yml": (PROJECT_ROOT / "action.yml").read_text(),
        }
    )
    result = repo.run("actionlint")
    assert result.returncode == 0, result.stdout + result.stderr


def test_no_expression_is_interpolated_into_a_script():
    assert not any("${{" in step.get("run", "") for step in ACTION["runs"]["steps"])


def run_review_step(repo, tmp_path, python, **inputs):
    require_programs("bash")
    program = tmp_path / "forereview-venv/bin/python"
    program.parent.mkdir(parents=True)
    program.write_text(f'#!/bin/sh\nexec {python} "$@"\n')
    program.chmod(0o755)
    [step] = [step for step in ACTION["runs"]["steps"] if step.get("name") == "Review"]
    env = {**dict.fromkeys(("REPORTS", "SKIP_IF_KEY_MISSING", "SHARD", "ARGS"), ""), **inputs}
    assert env.keys() < step["env"].keys()
    return repo.run(
        shutil.which("bash"), "-eo", "pipefail", "-c", step["run"], env={**env, "RUNNER_TEMP": str(tmp_path)}
    )


@pytest.mark.parametrize(
    ("inputs", "options"),
    [
        ({"SKIP_IF_KEY_MISSING": "false"}, []),
        ({"SKIP_IF_KEY_MISSING": "true", "SHARD": "1/4"}, ["--skip-if-key-missing", "--shard=1/4"]),
        ({"REPORTS": "sarif=a b.sarif\n\njson=c\n"}, ["--report=sarif=a b.sarif", "--report=json=c"]),
        ({"ARGS": "--only\n.* $(false);"}, ["--only", ".*", "$(false);"]),
    ],
)
def test_inputs_become_options_and_nothing_else(repo, tmp_path, inputs, options):
    result = run_review_step(repo, tmp_path, r"printf '%s\n'", **inputs)
    assert result.stdout.splitlines() == ["-I", "-m", "forereview", "ci", *options]


def test_a_module_in_the_code_under_review_is_not_run(repo, tmp_path):
    repo.write(dict.fromkeys(("forereview.py", "argparse.py"), "raise SystemExit(99)\n"))
    result = run_review_step(repo, tmp_path, f"'{sys.executable}'", ARGS="--help")
    assert result.returncode == 0
    assert "--skip-if-key-missing" in result.stdout


@pytest.mark.parametrize("path", ["action.yml", "docs/recipes/github.yml", "docs/recipes/gitea.yml"])
def test_no_action_runs_on_node_20(path):
    first_node_24_versions = {"checkout": 5, "cache": 5, "setup-python": 6}
    actions = re.findall(r"uses: actions/([\w-]+)\S*@v(\d+)", (PROJECT_ROOT / path).read_text())
    assert actions
    for name, version in actions:
        assert int(version) >= first_node_24_versions[name]


@pytest.mark.parametrize("event_name", ["issue_comment", "pull_request_target"])
def test_the_cache_is_not_saved_where_it_is_read_only(event_name):
    [step] = [step for step in ACTION["runs"]["steps"] if "cache/save" in step.get("uses", "")]
    assert f"github.event_name != '{event_name}'" in step["if"].split(" && ")


@pytest.mark.parametrize("requirement", ["Protect variable", "Premium"])
def test_the_gitlab_recipe_states_its_requirements(requirement):
    assert requirement in (PROJECT_ROOT / "docs/recipes/gitlab.yml").read_text()
