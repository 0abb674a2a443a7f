"""Read the licence fields of package manifests."""

from collections.abc import Sequence

from forereview.checks.shared import manifests
from forereview.checks.shared.manifests import get_nested_list, get_nested_value

MANIFEST_NAMES = ("pyproject.toml", "setup.cfg", "package.json", "Cargo.toml", "composer.json", "pom.xml")
_TOML_PACKAGE_TABLES = (("project",), ("tool", "poetry"), ("package",), ("workspace", "package"))


def read_licence_names(file_name: str, text: str) -> list[str]:
    """Return the licences in the manifest `text`, as written. Return none if it does not parse."""
    if "icense" not in text:
        return []
    try:
        values = _read_licence_values(file_name, text)
    except manifests.MANIFEST_PARSE_ERRORS:
        return []
    return [value.strip() for value in values if isinstance(value, str)]


def _read_licence_values(file_name: str, text: str) -> Sequence[object]:
    if file_name == "pom.xml":
        return [node.text for node in manifests.parse_xml(text).iterfind("{*}licenses/{*}license/{*}name")]
    if file_name.endswith(".json"):
        return _read_json_manifest(manifests.parse_json(text))
    if file_name == "setup.cfg":
        metadata = get_nested_value(manifests.parse_ini(text), "metadata")
        fields = [get_nested_value(metadata, "license")]
        classifiers = str(get_nested_value(metadata, "classifiers")).split("\n")
    else:
        data = manifests.parse_toml(text)
        fields = [get_nested_value(data, *table, "license") for table in _TOML_PACKAGE_TABLES]
        classifiers = [str(classifier) for classifier in get_nested_list(data, "project", "classifiers")]
    for field in fields:
        value = get_nested_value(field, "text") or field
        if isinstance(value, str):
            return [value]
    return [
        classifier.rpartition("::")[2] for classifier in classifiers if classifier.startswith("License ::")
    ]


def _read_json_manifest(data: object) -> list[object]:
    """Return the licence field of npm or Composer: a string, an object with a `type`, or a list of either."""
    entries = get_nested_list(data, "license") or get_nested_list(data, "licenses")
    if not entries:
        entries = [get_nested_value(data, "license")]
    return [get_nested_value(entry, "type") or entry for entry in entries]
