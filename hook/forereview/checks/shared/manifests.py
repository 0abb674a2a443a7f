"""Parse package manifests, and query the result. Each parser is imported on first use."""

import json
import re
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element

MANIFEST_PARSE_ERRORS = (ValueError, RecursionError)
"""The exceptions that the `parse_*` functions raise for invalid text."""


def parse_toml(text: str) -> object:
    import tomllib

    if has_oversized_key(text):
        raise ValueError("a key has too many parts")
    return tomllib.loads(text)


def has_oversized_key(toml: str) -> bool:
    """Return whether `toml` has a dotted key of over 200 parts. tomllib's cost is quadratic in them."""
    key_part = r"""[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+'"""
    return re.search(rf"(?:\.[ \t]*+(?:{key_part})[ \t]*+){{200}}", toml) is not None


def parse_json(text: str) -> object:
    return json.loads(text)


def parse_ini(text: str) -> object:
    import configparser

    parser = configparser.ConfigParser(interpolation=None, strict=False)
    try:
        parser.read_string(text)
    except configparser.Error as error:
        raise ValueError(error) from None
    return {section: dict(parser[section]) for section in parser.sections()}


def parse_xml(text: str) -> Element:
    from xml.etree.ElementTree import ParseError, fromstring

    try:
        return fromstring(text)
    except ParseError as error:
        raise ValueError(error) from None


def get_nested_value(data: object, *keys: str) -> object:
    """Return the value at `keys` in `data`, or None if a key is absent or its parent is not a table."""
    for key in keys:
        if not isinstance(data, dict):
            return None
        data = data.get(key)
    return data


def get_nested_table(data: object, *keys: str) -> dict[str, Any]:
    """Return the table at `keys` in `data`, or an empty one if the value is absent or has another type."""
    value = get_nested_value(data, *keys)
    if isinstance(value, dict):
        return value
    return {}


def get_nested_list(data: object, *keys: str) -> list[Any]:
    """Return the list at `keys` in `data`, or an empty one if the value is absent or has another type."""
    value = get_nested_value(data, *keys)
    if isinstance(value, list):
        return value
    return []
