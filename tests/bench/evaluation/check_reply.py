"""Check replies against their requests' schemas: python check_reply.py PATH...

A PATH is a NAME.reply file, or a directory, for which every request without a valid reply is listed.
This script uses only the standard library, because each export gets a copy of it.
"""

import json
import sys
from pathlib import Path

EXHAUSTIVE = "Every one of these values must occur in the reply."
"""The description of an `enum` schema whose values must all be used."""

_TYPES = {
    "object": (dict,),
    "array": (list,),
    "string": (str,),
    "integer": (int,),
    "number": (int, float),
    "boolean": (bool,),
    "null": (type(None),),
}


def find_reply_errors(prompt, reply):
    """Return a message for each way in which the text `reply` violates the schema in `prompt`."""
    try:
        value = json.loads(reply)
    except ValueError as error:
        return [f"the reply is not plain JSON: {error}"]
    schema = _extract_schema(prompt)
    used_values = []
    errors = _find_value_errors(value, schema, "reply", used_values)
    for expected_value in _list_exhaustive_values(schema):
        if expected_value not in used_values:
            errors.append(f"the reply omits finding {expected_value}")
    return errors


def _extract_schema(prompt):
    for line in reversed(prompt.split("\n")):
        if line.startswith('{"type": "object"'):
            return json.loads(line)
    return {"type": "object"}


def _list_exhaustive_values(schema):
    if schema.get("description") == EXHAUSTIVE:
        return schema["enum"]
    if "items" in schema:
        return _list_exhaustive_values(schema["items"])
    values = []
    for property_schema in schema.get("properties", {}).values():
        values += _list_exhaustive_values(property_schema)
    return values


def _find_value_errors(value, schema, location, used_values):
    """Return the errors in `value`. Append to `used_values` the values of exhaustive enums."""
    if "anyOf" in schema:
        if all(_find_value_errors(value, option, location, used_values) for option in schema["anyOf"]):
            return [f"{location} fits none of the schemas in `anyOf`"]
        return []
    type_names = schema.get("type", list(_TYPES))
    if isinstance(type_names, str):
        type_names = [type_names]
    if not any(type(value) in _TYPES[name] for name in type_names):
        return [f"{location} must be of type {' or '.join(type_names)}"]
    if "enum" in schema and value not in schema["enum"]:
        return [f"{location} must be one of {schema['enum']}"]
    if schema.get("description") == EXHAUSTIVE:
        used_values.append(value)

    errors = []
    if isinstance(value, list):
        for index, item in enumerate(value):
            errors += _find_value_errors(item, schema.get("items", {}), f"{location}[{index}]", used_values)
    if isinstance(value, dict):
        for name, property_schema in schema.get("properties", {}).items():
            if name in value:
                errors += _find_value_errors(value[name], property_schema, f"{location}.{name}", used_values)
            elif name in schema.get("required", ()):
                errors.append(f"{location}.{name} is missing")
    return errors


def _check_request(request_path):
    """Return the errors in the reply to the request at `request_path`."""
    reply_path = request_path.with_suffix(".reply")
    if not request_path.exists():
        return ["there is no such request"]
    if not reply_path.exists():
        return ["no reply yet"]
    pages = [request_path, *sorted(request_path.parent.glob(f"{request_path.stem}.page*"))]
    prompt = "".join(page.read_text("utf-8") for page in pages)
    return find_reply_errors(prompt, reply_path.read_text("utf-8-sig", "replace"))


def main(arguments):
    if not arguments:
        return __doc__
    exit_code = 0
    for path in map(Path, arguments):
        request_paths = [path.with_suffix(".request")]
        if path.is_dir():
            request_paths = sorted(path.glob("*.request"))
        for request_path in request_paths:
            for error in _check_request(request_path):
                print(f"{request_path}: {error}")
                exit_code = 1
    if exit_code == 0:
        print("OK")
    return exit_code


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
