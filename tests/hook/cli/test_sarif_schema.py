"""A SARIF report with every optional part in it fits the published schema."""

import json

from jsonschema import Draft4Validator

from tests.support.schemas import SARIF_SCHEMA, read_published_schema


def test_a_fix_a_suppression_and_a_related_location_fit_the_schema(repo_with_bug, finding_id):
    schema = Draft4Validator(json.loads(read_published_schema(SARIF_SCHEMA)))
    assert repo_with_bug.run_cli("accept", finding_id, "--reason", "It is never empty.").returncode == 0
    repo_with_bug.stage({"my notes.txt": f"{'<' * 7} ours\na\n{'=' * 7}\nb\n{'>' * 7} theirs\n"})
    report = json.loads(repo_with_bug.run_cli("review", "--format", "sarif").stdout)
    schema.validate(report)
    for part in ("fixes", "suppressions", "relatedLocations"):
        assert any(result.get(part) for result in report["runs"][0]["results"]), part
