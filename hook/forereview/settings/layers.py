"""Parse one layer of settings: a TOML file, the environment, or the command's options."""

import re
from collections.abc import Callable, Mapping
from typing import Any

from forereview.core.errors import UserError, find_closest_match, format_suggestion
from forereview.core.text import decode_text
from forereview.settings.schema import SETTING_PARSERS, USER_ONLY_SETTINGS

SettingsLayer = dict[str, Any]
"""The parsed values that one source sets, by field of `Settings`."""

_VARIABLE_PREFIX = "FOREREVIEW_"
_TABLE_HEADER_PATTERN = r"""(?im)^[ \t\["']*tool[ \t"']*\.[ \t"']*forereview[ \t"']*[].=]"""
_TABLE_KEY_PATTERN = r"""(?im)(^|[{,])[ \t"']*forereview[ \t"']*[.=]"""


def parse_options(options: Mapping[str, object]) -> SettingsLayer:
    """Parse the command-line or API `options`. A value of None is unset."""
    raw_values = {key: value for key, value in options.items() if value is not None}
    return _parse_layer(raw_values, lambda key: "--" + key.replace("_", "-"), is_trusted=True)


def parse_environment(environment: Mapping[str, str]) -> SettingsLayer:
    """Parse the FOREREVIEW_ variables of `environment`."""
    raw_values = {}
    for name, value in environment.items():
        if not name.startswith(_VARIABLE_PREFIX) or not value.strip():
            continue
        raw_key = name.removeprefix(_VARIABLE_PREFIX)
        key = raw_key.lower().replace("_", "-")
        if key == "cache-dir":
            continue
        # Unrelated variables may share the prefix, so an unknown name is an error only if it is a near miss.
        if key in SETTING_PARSERS or find_closest_match(key, SETTING_PARSERS, cutoff=0.85):
            raw_values[raw_key] = value
    return _parse_layer(raw_values, lambda key: _VARIABLE_PREFIX + key, is_trusted=True)


def parse_config_file(file_name: str, data: bytes | None, is_trusted: bool) -> SettingsLayer:
    """Parse `data`, the content of a config.toml. User-only settings require `is_trusted`."""
    if not data:
        return {}
    text = decode_text(data)
    raw_values = _parse_toml(file_name, text)
    # Users copy the table header along with the settings when they move them out of pyproject.toml.
    tool_table = _get_tool_table(raw_values)
    if len(raw_values) == 1 and isinstance(tool_table, dict):
        raw_values = tool_table

    def format_location(key: str) -> str:
        return f"{file_name}:{_find_key_line(key, text, 0)}: `{key}`"

    return _parse_layer(raw_values, format_location, is_trusted)


def parse_pyproject(data: bytes | None) -> SettingsLayer:
    """Parse the `tool.forereview` table of `data`, the content of a pyproject.toml."""
    text = decode_text(data or b"")
    # A file without that table is not parsed, so its syntax errors are not reported.
    if "forereview" not in text.lower():
        return {}
    table_match = re.search(_TABLE_HEADER_PATTERN, text) or re.search(_TABLE_KEY_PATTERN, text)
    if not table_match:
        return {}
    raw_values = _get_tool_table(_parse_toml("pyproject.toml", text))
    if raw_values is None:
        return {}
    table_offset = table_match.start()
    if not isinstance(raw_values, dict):
        line = text.count("\n", 0, table_offset) + 1
        raise UserError(
            "settings", f"pyproject.toml:{line}: `tool.forereview` must be a table: [tool.forereview]."
        )

    def format_location(key: str) -> str:
        return f"pyproject.toml:{_find_key_line(key, text, table_offset)}: `{key}`"

    return _parse_layer(raw_values, format_location, is_trusted=False)


def _parse_layer(
    raw_values: Mapping[str, object], format_location: Callable[[str], str], is_trusted: bool
) -> SettingsLayer:
    """Validate `raw_values`. `format_location` returns the start of the error message for a key."""
    layer: SettingsLayer = {}
    for raw_key, value in raw_values.items():
        key = raw_key.lower().replace("_", "-")
        field = key.replace("-", "_")
        try:
            if key not in SETTING_PARSERS:
                raise ValueError(f"is not a setting. {format_suggestion(key, SETTING_PARSERS)}")
            if key in USER_ONLY_SETTINGS and not is_trusted:
                raise ValueError("cannot be set by a project. Move it to your user settings.")
            if field in layer:
                raise ValueError("is set twice. Remove one.")
            # A glob with a wrongly decoded character would silently exclude nothing.
            if "\ufffd" in str(value):
                raise ValueError("contains a character in another encoding. Save the file as UTF-8.")
            layer[field] = SETTING_PARSERS[key](value)
        except ValueError as error:
            raise UserError("settings", f"{format_location(raw_key)} {error}") from None
    return layer


def _get_tool_table(document: Mapping[str, object]) -> object:
    """Return the value of `tool.forereview` in `document`, in any letter case, or None."""
    for name, tools in document.items():
        if name.lower() == "tool" and isinstance(tools, dict):
            for tool, table in tools.items():
                if tool.lower() == "forereview":
                    return table
    return None


def _parse_toml(file_name: str, text: str) -> dict[str, Any]:
    import tomllib

    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        reason, _, position = str(error).partition(" (at ")
        if match := re.match(r"line (\d+)", position):
            line = int(match[1])
        else:
            line = text.rstrip().count("\n") + 1
        hint = _get_syntax_hint("".join(text.split("\n")[line - 1 : line]))
        raise UserError("settings", f"{file_name}:{line}: not valid TOML: {reason}. {hint}") from None


def _get_syntax_hint(line: str) -> str:
    if re.search("[\u2018-\u201e]", line):
        return 'That line has curly quotes. Write straight ones: fail-on = "high"'
    if "\xa0" in line:
        return "That line has a non-breaking space. Type its spaces again."
    if "\r" in line:
        return "Its lines end in a bare CR. Save it with LF or CRLF."
    if "\\" in line:
        return "That line has a backslash. Write / between directories, on Windows too."
    return 'Write settings like: fail-on = "high"'


def _find_key_line(key: str, text: str, start: int) -> int:
    """Return the line number of `key` in `text` after offset `start`, or else that of `start`."""
    key_pattern = rf"""[ \t"']*{re.escape(key)}[ \t"']*[].=]"""
    at_line_start = rf"(?m)^\[*{key_pattern}"
    in_dotted_key_or_inline_table = rf"(?m)^[^#\n]*?[.{{,]{key_pattern}"
    for pattern in (at_line_start, in_dotted_key_or_inline_table):
        if match := re.compile(pattern).search(text, start):
            return text.count("\n", 0, match.end()) + 1
    return text.count("\n", 0, start) + 1
