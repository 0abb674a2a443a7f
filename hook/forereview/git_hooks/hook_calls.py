"""Intercepts `forereview review` during a hook probe, or when the launcher script will run it anyway."""

import json
import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import TextIO

from forereview.git_hooks.events import PROBE_VARIABLE, REVIEW_EVENTS, has_default_options


def intercept_review(
    arguments: Sequence[str], environment: Mapping[str, str], working_directory: str, stdin: TextIO
) -> int | None:
    """Return the exit code, or None if the review with `arguments` is to run."""
    if "--help" in arguments or "--version" in arguments:
        return None
    if calls_file := environment.get(PROBE_VARIABLE):
        input_text = ""
        if "--push" in arguments:
            input_text = stdin.read()
        with open(calls_file, "a", encoding="utf-8") as stream:
            print(json.dumps({"arguments": list(arguments), "stdin": input_text}), file=stream)
        # Never a pass: the probe also checks that this exit code stops git.
        return 1
    if has_default_options(arguments) and _is_inside_launcher(environment, working_directory):
        return 0
    return None


def _is_inside_launcher(environment: Mapping[str, str], working_directory: str) -> bool:
    """Return whether this work tree's launcher started the calling hook, and so runs the review itself."""
    for event in REVIEW_EVENTS:
        with suppress(KeyError, OSError):
            if os.path.samefile(environment[event.guard_variable], working_directory):
                return True
    return False
