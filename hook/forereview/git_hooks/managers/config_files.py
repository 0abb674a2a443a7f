"""Parsing a hook manager's YAML, TOML or JSON config."""

import re
import tomllib
from pathlib import Path
from typing import Any

import yaml

from forereview.git_hooks.installation import read_text


def parse_config(text: str, suffix: str) -> dict[str, Any]:
    """Return the top-level mapping, or {} if `text` is invalid: the hook manager reports that itself."""
    text = text.removeprefix("\ufeff")
    if suffix.startswith(".json"):
        text = re.sub(r"(?m)^\s*//.*$", "", text).replace("\t", " ")
    try:
        if suffix == ".toml":
            config = tomllib.loads(text)
        else:
            config = yaml.safe_load(text)
    except ValueError, yaml.YAMLError:
        return {}
    if not isinstance(config, dict):
        return {}
    return config


def read_config(file: Path) -> dict[str, Any]:
    return parse_config(read_text(file), file.suffix)


def get_mappings(config: dict[str, Any], key: str) -> list[dict[str, Any]]:
    """Return the mappings in the list at `key`, and ignore any other value."""
    items = config.get(key)
    if not isinstance(items, list):
        return []
    return [item for item in items if isinstance(item, dict)]
