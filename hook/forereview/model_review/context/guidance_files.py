"""Find the files in which a project instructs reviewers, coding agents and contributors, and their scopes."""

import re
from enum import IntEnum
from typing import NamedTuple

from forereview.core.errors import UserError
from forereview.core.text import split_lines
from forereview.git.snapshots import Snapshot
from forereview.model_review.context.front_matter import parse_front_matter, parse_globs
from forereview.settings.globs import PathPredicate, compile_globs


class Audience(IntEnum):
    """Whom a file addresses, in order of priority."""

    REVIEWER = 0
    AGENT = 1
    CONTRIBUTOR = 2


class GuidanceFile(NamedTuple):
    audience: Audience
    path: str
    directory: str = ""
    """The prefix of the paths that the file covers: empty, or a directory with a trailing slash."""
    glob_key: str = ""
    """The front matter key whose globs narrow the scope."""


# Each pattern matches the part of a path that follows the directory which the file covers.
_FILE_PATTERNS = (
    (r"\.cursor/rules/.+\.mdc", Audience.AGENT, "globs"),
    (r"\.claude/rules/.+\.md", Audience.AGENT, "paths"),
    (r"\.github/instructions/.+\.instructions\.md", Audience.AGENT, "applyTo"),
    (r"\.github/copilot-instructions\.md|\.claude/claude\.md", Audience.AGENT, ""),
    (r"review\.md|\.cursor/bugbot\.md", Audience.REVIEWER, ""),
    (r"(?:agents|agents\.override|claude|gemini)\.md|\.cursorrules", Audience.AGENT, ""),
    (r"contributing\.md", Audience.CONTRIBUTOR, ""),
)
_ROOT_ALIASES = (".github/", "docs/", ".claude/")


def list_guidance_files(policy: Snapshot) -> list[GuidanceFile]:
    """Return the files of `policy` that have a conventional name, by audience and then deepest first."""
    files = []
    for path in policy.files:
        if not path.lower().endswith((".md", ".mdc", ".cursorrules")):
            continue
        for pattern, audience, glob_key in _FILE_PATTERNS:
            if match := re.search(rf"(?i)(?:^|(?<=/))(?:{pattern})$", path):
                directory = path[: match.start()]
                if directory.lower() in _ROOT_ALIASES:
                    directory = ""
                files.append(GuidanceFile(audience, path, directory, glob_key))
                break
    # Codex reads AGENTS.override.md instead of the AGENTS.md beside it.
    overridden_paths = {
        file.path.lower().removesuffix("override.md") + "md"
        for file in files
        if file.path.lower().endswith("agents.override.md")
    }
    files = [file for file in files if file.path.lower() not in overridden_paths]
    return sorted(files, key=lambda file: (file.audience, -file.directory.count("/"), file.path))


def compile_scope(file: GuidanceFile, text: str) -> PathPredicate:
    """Return a predicate for the paths under `file.directory` to which the front matter of `text` applies."""
    fields = parse_front_matter(split_lines(text)).fields
    if "code-review" in fields.get("excludeAgent", ""):
        return lambda _: False
    if not fields or fields.get("alwaysApply", "").strip("\"'").lower() == "true":
        return lambda _: True
    globs = parse_globs(fields.get(file.glob_key, ""))
    if not globs:
        # Cursor and Copilot attach a rule without globs only on request.
        is_unconditional = file.glob_key == "paths"
        return lambda _: is_unconditional
    try:
        matches = compile_globs(globs)
    except UserError:
        return lambda _: True
    return lambda path: matches(path.removeprefix(file.directory)) or matches(path)
