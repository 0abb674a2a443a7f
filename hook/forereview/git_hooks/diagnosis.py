"""Turning a probe's result into a status and a fix."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Literal, NamedTuple

from forereview.git_hooks.events import PRE_PUSH, HookEvent
from forereview.git_hooks.installation import Installation, read_text
from forereview.git_hooks.probe import PROBE_REF, PROBE_TIMEOUT_SECONDS, ProbeResult, run_probe

_RUN_INIT = "Run `forereview init`."
_MAX_OUTPUT_LENGTH = 300


class Diagnosis(NamedTuple):
    status: Literal["ok", "warning", "PROBLEM"]
    message: str
    is_offline: bool = False


def diagnose_hook(installation: Installation, event: HookEvent) -> Diagnosis:
    hook = f"the {event.name} hook"
    severity = _get_severity(installation, event)
    not_run = f"git does not run forereview in {hook}."
    file = installation.hooks_directory / event.name
    result = run_probe(installation, event)
    if result is None:
        return Diagnosis(severity, f"{not_run} {_find_known_cause(file, installation.git.env) or _RUN_INIT}")
    if result.calls:
        is_offline = all("--offline" in call.arguments for call in result.calls)
        if defect := _find_defect(event, result):
            return Diagnosis(severity, f"In {hook}, {defect}. {_RUN_INIT}", is_offline)
        return Diagnosis("ok", f"git runs forereview in {hook}", is_offline)
    if result.ran_older_version:
        message = f"git runs an older forereview in {hook}; `forereview init` upgrades it"
        return Diagnosis("ok", message, "--offline" in read_text(file))
    if cause := _find_known_cause(file, installation.git.env):
        return Diagnosis(severity, f"{not_run} {cause}")
    if result.exit_code is None:
        return Diagnosis(
            severity, f"forereview did not start within {PROBE_TIMEOUT_SECONDS} s in {hook}. {_RUN_INIT}"
        )
    if result.exit_code == 0:
        return Diagnosis(severity, f"{not_run} {_RUN_INIT}")
    output = " ".join(result.output.split())[-_MAX_OUTPUT_LENGTH:]
    if "forereview" in result.output:
        return Diagnosis(severity, f"{not_run} The hook failed: {output}")
    # The command may need the repository's files, and succeed in a real commit.
    message = (
        f"Not verified: a command before forereview in {hook} failed in a scratch repository ({output})."
    )
    return Diagnosis("warning", f"{message} {_RUN_INIT}")


def _get_severity(installation: Installation, event: HookEvent) -> Literal["warning", "PROBLEM"]:
    """A push hook that `init` never installed is a warning: a set-up with only a commit hook is valid."""
    if event == PRE_PUSH and not installation.get_launcher(event).exists():
        return "warning"
    return "PROBLEM"


def _find_defect(event: HookEvent, result: ProbeResult) -> str | None:
    if result.exit_code is None:
        return f"a command ran for more than {PROBE_TIMEOUT_SECONDS} s"
    if result.exit_code == 0:
        return "forereview's exit code is ignored, so nothing is blocked"
    if event == PRE_PUSH and not any(PROBE_REF in call.stdin for call in result.calls):
        return "forereview does not get every pushed ref on stdin"
    return None


def _find_known_cause(file: Path, environment: Mapping[str, str]) -> str | None:
    """Return why git or a hook manager would skip the hook `file`, and the fix."""
    if file.parent.name == "_" and not file.exists():
        return "husky is not installed in this work tree. Run `npx husky`, then `forereview init`."
    if file.is_file() and not os.access(file, os.X_OK):
        return f"{file} is not executable. Run `chmod +x` on it."
    first_line = read_text(file).partition("\n")[0]
    if os.name != "nt" and first_line.startswith("#!") and first_line.endswith("\r"):
        return f"The lines of {file} end in CRLF. Save it with LF."
    for name, value in (("HUSKY", "0"), ("LEFTHOOK", "0"), ("SKIP", "forereview")):
        if value in environment.get(name, "").split(","):
            return f"{name}={environment[name]} is set. Unset it."
    return None
