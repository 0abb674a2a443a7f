"""lefthook. Each hook file that it generates sources the `rc` file, which holds the wrapper blocks.

A lefthook job would not do: it runs beside the formatters under `parallel`, and before `stage_fixed`.
"""

import json
import re
from pathlib import Path
from typing import Any

from forereview.git.command import Git
from forereview.git_hooks.events import ALL_EVENTS, REVIEW_EVENTS, HookEvent
from forereview.git_hooks.installation import Installation, read_text
from forereview.git_hooks.managers import lefthook_config
from forereview.git_hooks.managers.config_files import get_mappings, read_config
from forereview.git_hooks.managers.lefthook_config import RC_EXPRESSION, RC_FILE_NAME, find_config
from forereview.git_hooks.scripts import build_wrapper_block

_RC_LINE = r"^\[ -f (?P<rc>.+) \] && \. (?P=rc)\n\n"
_GENERATED_SCRIPT = re.compile(rf"({_RC_LINE})?^call_lefthook\(\)", re.MULTILINE)


def is_configured(root: Path) -> bool:
    return bool(find_config(root, "lefthook") or find_config(root, "lefthook-local"))


def install_hook(installation: Installation, event: HookEvent) -> bool:
    if not is_configured(installation.root):
        return False
    # The work trees share their hook files, and lefthook regenerates them from any of them.
    for root in _list_work_trees(installation):
        if is_configured(root):
            lefthook_config.add_local_rc(installation, root)
    lines = ["case ${0##*/} in\n"]
    for known_event in ALL_EVENTS:
        lines.append(f"{known_event.name})\n{build_wrapper_block(known_event)};;\n")
    lines += ["esac\n", _build_rc_line(_find_user_rc(installation))]
    installation.write_text(installation.launcher_directory / RC_FILE_NAME, "".join(lines))
    return _set_rc(installation, installation.hooks_directory / event.name, RC_EXPRESSION)


def uninstall_hooks(installation: Installation) -> None:
    user_rc = _find_user_rc(installation)
    for file in installation.hooks_directory.glob("*"):
        if RC_EXPRESSION in read_text(file):
            _set_rc(installation, file, user_rc)
    for root in _list_work_trees(installation):
        lefthook_config.remove_local_rc(installation, root)


def prepare_probe(installation: Installation, scratch_git: Git) -> None:
    for name in ("lefthook", "lefthook-local"):
        if file := find_config(installation.root, name):
            config = read_config(file)
            hooks = {event.name: _filter_commands(config.get(event.name)) for event in REVIEW_EVENTS}
            (scratch_git.cwd / f"{name}.json").write_text(json.dumps(hooks, default=str))


def _filter_commands(hook: object) -> dict[str, Any]:
    """Return the section `hook` with only the commands and jobs that mention forereview."""
    if not isinstance(hook, dict):
        return {}
    commands = {}
    if isinstance(hook.get("commands"), dict):
        commands = {name: value for name, value in hook["commands"].items() if "forereview" in str(value)}
    jobs = [job for job in get_mappings(hook, "jobs") if "forereview" in str(job)]
    return {**hook, "commands": commands, "jobs": jobs, "scripts": {}, "setup": []}


def _list_work_trees(installation: Installation) -> list[Path]:
    return sorted({*installation.repository.list_worktrees(), installation.root})


def _find_user_rc(installation: Installation) -> str | None:
    if rc := lefthook_config.read_user_rc(installation.root):
        return rc
    # An `rc` from `extends` or `remotes` shows only in the generated hook files.
    for file in (*installation.hooks_directory.glob("*"), installation.launcher_directory / RC_FILE_NAME):
        text = read_text(file)
        match = re.search(_RC_LINE, text, re.MULTILINE)
        if match and match["rc"] != RC_EXPRESSION and (file.name == RC_FILE_NAME or "call_lefthook" in text):
            return match["rc"]
    return None


def _build_rc_line(rc: str | None) -> str:
    return f"[ -f {rc} ] && . {rc}\n\n" if rc else ""


def _set_rc(installation: Installation, file: Path, rc: str | None) -> bool:
    """Edit `file` as `lefthook install` would for `rc`. Return False if lefthook did not generate it."""
    script = read_text(file)
    match = _GENERATED_SCRIPT.search(script)
    if match is None:
        return False
    start, end = match.span()
    installation.write_text(file, f"{script[:start]}{_build_rc_line(rc)}call_lefthook(){script[end:]}")
    return True
