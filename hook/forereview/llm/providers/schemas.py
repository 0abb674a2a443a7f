"""A request's schema, for services that cannot take it as it is."""

import json
from typing import Any

from forereview.core.messages import ModelRequest


def format_schema_instruction(request: ModelRequest) -> str:
    return (
        f"Answer with one JSON object that fits this schema, and nothing else:\n{json.dumps(request.schema)}"
    )


def convert_type_lists(schema: Any) -> Any:
    """Return `schema` with `anyOf` for each list of types, which Gemini and LM Studio can refuse."""
    if not isinstance(schema, dict):
        return schema
    if isinstance(type_names := schema.get("type"), list):
        return {"anyOf": [{"type": type_name} for type_name in type_names]}
    return {key: convert_type_lists(value) for key, value in schema.items()}
