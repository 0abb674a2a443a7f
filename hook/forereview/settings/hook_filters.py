"""The path and type filters that pre-commit and prek apply to forereview's hook."""

import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from pathlib import PurePosixPath
from typing import Any

from forereview.settings.globs import PathPredicate

_HOOK_IDS = ("forereview", "forereview-offline")


def parse_hook_filters(name: str, text: str) -> PathPredicate:
    """Return a predicate for the paths that the configuration file `name`, with content `text`, excludes.

    Raise `ValueError` if the file or one of its patterns is invalid.
    """
    # Most configurations have no filter, and importing the YAML parser takes longer than the checks.
    if not any(key in text for key in ("exclude", "files", "types")):
        return lambda path: False

    includes = []
    excludes = []
    try:
        for section in _list_sections(_parse_document(name, text)):
            if section.get("files"):
                includes.append(_compile_pattern(section["files"]))
            if section.get("exclude"):
                excludes.append(_compile_pattern(section["exclude"]))
            if any(section.get(key) for key in ("types", "types_or", "exclude_types")):
                includes.append(_compile_type_filter(section))
    except (AttributeError, TypeError, KeyError, RecursionError, re.PatternError) as error:
        raise ValueError(error) from error

    def is_excluded(path: str) -> bool:
        return any(matches(path) for matches in excludes) or not all(matches(path) for matches in includes)

    return is_excluded


def _parse_document(name: str, text: str) -> Any:
    if name.endswith(".toml"):
        import tomllib

        return tomllib.loads(text)

    import yaml

    try:
        return yaml.safe_load(text) or {}
    except yaml.YAMLError as error:
        raise ValueError(error) from error


def _list_sections(document: Any) -> Iterator[Any]:
    """Yield the top level, whose filters apply to every hook, and the entries of forereview's hooks."""
    yield document
    for repository in document.get("repos") or ():
        for hook in repository.get("hooks") or ():
            if hook.get("id") in _HOOK_IDS or "forereview review" in str(hook.get("entry")):
                yield hook


def _compile_type_filter(hook: Any) -> PathPredicate:
    """Return a predicate for the text files that `types`, `types_or` and `exclude_types` of `hook` select."""
    from identify.identify import tags_from_filename

    required_tags = set(hook.get("types") or ())
    alternative_tags = set(hook.get("types_or") or ())
    excluded_tags = set(hook.get("exclude_types") or ())

    def is_selected(path: str) -> bool:
        tags = {"file", "text", *tags_from_filename(path)}
        if alternative_tags and tags.isdisjoint(alternative_tags):
            return False
        return required_tags <= tags and tags.isdisjoint(excluded_tags)

    return is_selected


def _compile_pattern(pattern: Any) -> PathPredicate:
    """Compile a regular expression, or prek's table of one or more globs."""
    if isinstance(pattern, str):
        expression = re.compile(pattern)
        return lambda path: expression.search(path) is not None

    globs = pattern["glob"]
    if isinstance(globs, str):
        globs = [globs]
    expanded_globs = [expanded for glob in globs for expanded in _expand_braces(glob)]
    # In prek's globs, `*` also matches a slash.
    return lambda path: any(
        fnmatchcase(path, glob) or PurePosixPath(path).full_match(glob) for glob in expanded_globs
    )


def _expand_braces(glob: str) -> list[str]:
    match = re.search(r"\{([^{}]*)\}", glob)
    if match is None:
        return [glob]
    globs = []
    for alternative in match[1].split(","):
        globs += _expand_braces(glob[: match.start()] + alternative + glob[match.end() :])
    return globs
