"""Decoding the JSON that a model writes."""

import json
from typing import Any

_PYTHON_TYPES_BY_SCHEMA_TYPE: dict[str, tuple[type, ...]] = {
    "object": (dict,),
    "array": (list,),
    "string": (str,),
    "integer": (int,),
    "number": (int, float),
    "boolean": (bool,),
    "null": (type(None),),
}


def decode_json(text: str) -> object:
    """Return the value of `text`, which may be in a Markdown code fence. Return None if it is invalid."""
    text = text.strip()
    if text.startswith("```"):
        text = text.partition("\n")[2].removesuffix("```")
    try:
        return json.loads(text)
    except ValueError, RecursionError:
        return None


def is_encodable(value: object) -> bool:
    """Return whether the SDKs can send `value`. A decoded reply may have a lone surrogate or a NaN."""
    try:
        json.dumps(value, ensure_ascii=False, allow_nan=False).encode()
    except ValueError, RecursionError:
        return False
    return True


def matches_schema(value: object, schema: dict[str, Any]) -> bool:
    """Return whether `value` satisfies the `type`, `enum`, `required`, `properties` and `items` keywords."""
    type_names = schema["type"]
    if isinstance(type_names, str):
        type_names = [type_names]
    if not any(type(value) in _PYTHON_TYPES_BY_SCHEMA_TYPE[name] for name in type_names):
        return False
    if isinstance(value, list):
        return all(matches_schema(item, schema["items"]) for item in value)
    if isinstance(value, dict):
        if not value.keys() >= set(schema.get("required", ())):
            return False
        properties = schema.get("properties", {})
        return all(matches_schema(value[name], properties[name]) for name in properties.keys() & value.keys())
    return "enum" not in schema or value in schema["enum"]
