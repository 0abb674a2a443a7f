"""Loading prompts, and the formats that all passes share: tags, schemas and JSON replies."""

import json
from functools import cache
from pathlib import Path

from forereview.core.messages import ProviderError
from forereview.llm.json_text import decode_json
from forereview.llm.passes import JsonObject

MALFORMED_REPLY_MESSAGE = "the model's reply was not the JSON that was asked for"


@cache
def load_prompt(name: str) -> str:
    return (Path(__file__).with_name("prompts") / f"{name}.md").read_text("utf-8")


def build_object_schema(**properties: JsonObject) -> JsonObject:
    """Strict modes want every property required, and no other allowed."""
    return {
        "type": "object",
        "properties": properties,
        "required": [*properties],
        "additionalProperties": False,
    }


def build_array_schema(**properties: JsonObject) -> JsonObject:
    """Return an array schema whose items end in the last of `properties` that is not free text.

    Claude models after 5.5 may end an array after one item if the item's last property is free text.
    """
    short_names = [name for name, schema in properties.items() if not _is_free_text(schema)]
    last_name = short_names[-1]
    properties[last_name] = properties.pop(last_name)
    return {"type": "array", "items": build_object_schema(**properties)}


def _is_free_text(schema: JsonObject) -> bool:
    return "string" in schema["type"] and "enum" not in schema


def format_tag(name: str, body: str, **attributes: object) -> str:
    """Every line of `body` starts with a mark or is JSON, so nothing in it can pass for a tag."""
    attribute_text = "".join(
        f" {key}={format_json(str(value))}" for key, value in attributes.items() if value != ""
    )
    return f"<{name}{attribute_text}>\n{body}\n</{name}>"


def format_json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False).encode("utf-8", "replace").decode()


def parse_json_object(reply: str) -> JsonObject:
    """Servers may ignore the schema, so the shape is checked here. Nothing is repaired."""
    document = decode_json(reply)
    if not isinstance(document, dict):
        raise ProviderError(MALFORMED_REPLY_MESSAGE)
    return document


def parse_json_items(reply: str, name: str, optional: bool = False) -> list[JsonObject]:
    items = parse_json_object(reply).get(name)
    if isinstance(items, list) and all(isinstance(item, dict) for item in items):
        return items
    if optional:
        return []
    raise ProviderError(MALFORMED_REPLY_MESSAGE)
