"""The shell text of the hooks.

A launcher is a script in the git directory that starts forereview. A wrapper block, at the top of an existing
hook, passes control to the launcher, which runs that hook again. So `exit`, `exec` and reads of stdin in the
existing hook cannot bypass the review, and the hook keeps its `$0`.
"""

import os
import shlex
import sys
from collections.abc import Sequence
from pathlib import Path

from forereview.git_hooks.events import PROBE_VARIABLE, HookEvent
from forereview.git_hooks.marked_blocks import END_MARKER, mark_block

LAUNCHER_PATH = "forereview/hooks"
LAUNCHER_DIRECTORY_EXPRESSION = f"$(git rev-parse --git-common-dir)/{LAUNCHER_PATH}"
# On Windows, pre-commit resolves a legacy hook's shebang itself, and finds no /bin/sh.
_SHEBANG = "#!/usr/bin/env sh\n" if os.name == "nt" else "#!/bin/sh\n"
SCRIPT_HEADER = f"{_SHEBANG}# Created by `forereview init`.\n"

_WRAPPER_BLOCK = """\
# This does nothing unless `forereview init` was run in this clone.
forereview_launcher="{directory}/{event}"
if [ -f "$forereview_launcher" ] && [ ! "${{{guard}-}}" -ef . ]; then
    exec /bin/sh "$forereview_launcher" --wrap "{runner}" "$0" "$@"
fi
"""

# git-lfs never replaces a hook file, and `git lfs track` does not report that. Without its pre-push command,
# a push has pointers and no objects. git-lfs sets this key on its first use in a repository.
LFS_PUSH_BLOCK = mark_block("""\
# git-lfs cannot install its own hook while this file exists.
if command -v git-lfs >/dev/null && git config --local lfs.repositoryformatversion >/dev/null; then
    pushed_refs=$(command -p cat)
    printf '%s\\n' "$pushed_refs" | git lfs pre-push "$@" || exit
    exec <<EOF
$pushed_refs
EOF
fi
""")

# -E and -P keep PYTHONPATH and the current directory off sys.path. -I would also break `pip install --user`.
_LAUNCHER = """\
if [ ! "${{{guard}-}}" -ef . ]; then
python={python}
if [ ! -x "$python" ]; then
    echo "forereview is no longer at $python." >&2
    echo "Install it and run 'forereview init' again, or 'forereview uninstall'." >&2
    exit 2
fi

runner= hook=
if [ "${{1-}}" = --wrap ]; then
    runner=$2 hook=$3
    shift 3
else
    # If this script is the hook file, commands that were appended to it are the existing hook.
    while read -r line; do last_line=$line; done < "$0"
    [ "$last_line$line" = "{end_marker}" ] || hook=$0
fi

run_forereview() {{
    {skip_condition} && exit 0
    exec "$python" -E -P -m forereview {arguments}
}}

repair_hooks() {{
    [ -n "${{{probe}-}}" ] || "$python" -E -P -m forereview init --repair </dev/null
}}

mentions_launcher() {{
    command -p grep -q {launcher_path}/ "$1"
}}

run_existing_hook() {{
    [ -n "$hook" ] && [ -z "${{{probe}-}}" ] || return 0
    {environment} $runner "$hook" "$@"
    status=$?
    # A hook manager may have regenerated the file.
    mentions_launcher "$hook" || repair_hooks
    return $status
}}

{body}fi
"""

# pre-commit and prek run NAME.legacy before their own hooks. It runs only after they regenerate NAME.
_RUN_LAST = """\
case ${hook:-$0} in *.legacy)
    hook=${hook:-$0}
    hook=${hook%.legacy}
    unset PRE_COMMIT_RUNNING_LEGACY PREK_RUNNING_LEGACY
esac
run_existing_hook "$@" || exit
run_forereview "$@"
"""

_RUN_FIRST = """\
[ -n "$hook" ] || run_forereview "$@"
case $hook in *.legacy) repair_hooks ;; esac
# A forced reinstall of a hook manager removes forereview from the commit hook.
commit_hook=${hook%/*}/pre-commit
[ ! -f "$commit_hook" ] || mentions_launcher "$commit_hook" || repair_hooks
input=$(command -p cat)
print_input() { [ -z "$input" ] || printf '%s\\n' "$input"; }
print_input | (run_forereview "$@") || exit
print_input | run_existing_hook "$@"
"""


def build_wrapper_block(event: HookEvent, runner: str = "") -> str:
    """Return a block that names no machine path. `runner` is the command that runs the hook file, if any."""
    text = _WRAPPER_BLOCK.format(
        directory=LAUNCHER_DIRECTORY_EXPRESSION, event=event.name, guard=event.guard_variable, runner=runner
    )
    return mark_block(text)


def build_launcher(event: HookEvent, offline: bool, skipped_hook_ids: Sequence[str]) -> str:
    """Return the launcher, which also works as a hook file. It names its interpreter, to suit a bare PATH."""
    environment = [f'{event.guard_variable}="$PWD"']
    if skipped_hook_ids:
        environment.append(f'SKIP="${{SKIP:+$SKIP,}}{",".join(skipped_hook_ids)}"')
    offline_option = ""
    if offline:
        environment.append("FOREREVIEW_OFFLINE=true")
        offline_option = " --offline"
    text = _LAUNCHER.format(
        guard=event.guard_variable,
        end_marker=END_MARKER,
        probe=PROBE_VARIABLE,
        python=shlex.quote(Path(sys.executable).as_posix()),
        skip_condition=event.skip_condition or "false",
        arguments=event.arguments.format(offline=offline_option),
        environment=" ".join(environment),
        launcher_path=LAUNCHER_PATH,
        body=_RUN_LAST if event.runs_last else _RUN_FIRST,
    )
    return SCRIPT_HEADER + mark_block(text)
