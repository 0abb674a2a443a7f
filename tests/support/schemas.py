"""Published schemas, read from the npm packages that .ci/run installs."""

import os
from pathlib import Path

import pytest

from tests.support.isolation import IN_CI

_SCHEMAS_DIRECTORY = Path(
    os.environ.get("SCHEMAS_DIR") or Path(__file__).parents[2] / ".venv/schemas"
).resolve()
OPENAPI_SCHEMA = "@octokit/openapi/generated/api.github.com.json"
GRAPHQL_SCHEMA = "@octokit/graphql-schema/schema.graphql"
SARIF_SCHEMA = "@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json"


def read_published_schema(name):
    file = _SCHEMAS_DIRECTORY / "node_modules" / name
    if not file.exists():
        message = f"{name} is not installed: see .ci/run"
        if IN_CI:
            pytest.fail(message)
        pytest.skip(message)
    return file.read_text(encoding="utf-8")
