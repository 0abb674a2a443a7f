"""Making one hook file run the launcher, and restoring that file."""

import os
import re
import shutil
from contextlib import suppress
from pathlib import Path

from forereview.git.blobs import read_tree_file
from forereview.git_hooks.events import PRE_PUSH, HookEvent
from forereview.git_hooks.installation import Installation, read_text
from forereview.git_hooks.marked_blocks import BEGIN_MARKER, insert_block, remove_blocks
from forereview.git_hooks.scripts import LFS_PUSH_BLOCK, SCRIPT_HEADER, build_wrapper_block

_SHELL_SHEBANG = re.compile(r"#![^\r\n]*[/ ](sh|bash|dash|ksh|zsh)([ \t][^\r\n]*)?(\n|\Z)")
# A sibling of `hooks`, so that a moved hook keeps its file name and its relative paths.
_MOVED_HOOKS_DIRECTORY = "hooks.forereview"
_FORWARDER = SCRIPT_HEADER + (
    f'moved_hook="$(git rev-parse --git-common-dir)/{_MOVED_HOOKS_DIRECTORY}/{{name}}"\n'
    '[ ! -x "$moved_hook" ] || exec "$moved_hook" "$@"\n'
)
# What forereview 0.1 wrote as a whole hook file.
_VERSION_1_SCRIPT = re.compile(
    r"#!/bin/sh\n# Written by `forereview init`\.\npython=.*\nif .*\n(    .*\n){3}fi\n"
    r'exec "\$python" -P -m forereview (review|review --offline|message --hook "\$@")\n'
)


def attach_launcher(installation: Installation, file: Path, event: HookEvent, runner: str = "") -> bool:
    """Make `file` run the launcher of `event`. Return False if `file` cannot be edited or moved.

    `runner` is the shell command through which a hook manager runs `file`, if git does not run it.
    """
    is_private = installation.is_private(file)
    script = _read_original_script(installation, file)
    if not _can_edit(file, script, runner):
        if not is_private:
            return False
        _move_hook(installation, file)
        script = _FORWARDER.format(name=file.name)

    if event == PRE_PUSH and script.startswith(SCRIPT_HEADER) and not runner:
        script = insert_block(script, build_wrapper_block(event) + LFS_PUSH_BLOCK)
    elif is_private and script == SCRIPT_HEADER:
        script = read_text(installation.get_launcher(event))
    else:
        script = insert_block(script, build_wrapper_block(event, runner))
    is_new = not file.exists()
    if installation.write_text(file, script) and installation.is_in_work_tree(file):
        installation.add_message("Commit the changed hook files. They do nothing in a clone without `init`.")
    if is_new or not (runner or os.access(file, os.X_OK)):
        file.chmod(0o755)
    return True


def detach_launcher(installation: Installation, file: Path) -> None:
    if file.is_symlink() or not file.is_file():
        return
    script = _read_original_script(installation, file)
    if script == read_text(file):
        return
    if _is_block_committed(installation, file):
        installation.add_message(f"Kept the committed block in {file}, which other clones may use.")
        return
    for name in (file.stem, file.name):
        if script == _FORWARDER.format(name=name):
            _restore_moved_hook(installation, name, file)
            return
    if script == SCRIPT_HEADER:
        installation.delete_file(file)
    else:
        installation.write_text(file, script)


def is_version_1_script(file: Path) -> bool:
    return bool(_VERSION_1_SCRIPT.fullmatch(read_text(file)))


def _read_original_script(installation: Installation, file: Path) -> str:
    """Return the script without what `init` added. SCRIPT_HEADER means that `init` created all of it."""
    if not os.path.lexists(file):
        return SCRIPT_HEADER
    # In a directory that several repositories share, the others still depend on a version 1 script.
    is_local = installation.is_private(file) or installation.is_in_work_tree(file)
    if is_local and is_version_1_script(file):
        return SCRIPT_HEADER
    return remove_blocks(read_text(file))


def _can_edit(file: Path, script: str, runner: str) -> bool:
    if file.is_symlink() or file.is_dir():
        return False
    if runner or script.startswith(SCRIPT_HEADER):
        return True
    # Editing a hook that is not executable would be useless, and making it executable would enable it.
    if not os.access(file, os.X_OK) or "\0" in script:
        return False
    return not script.startswith("#!") or bool(_SHELL_SHEBANG.match(script))


def _is_block_committed(installation: Installation, file: Path) -> bool:
    if not installation.is_in_work_tree(file):
        return False
    path = file.relative_to(installation.root).as_posix()
    return BEGIN_MARKER.encode() in (read_tree_file(installation.git, "HEAD", path) or b"")


def _move_hook(installation: Installation, file: Path) -> None:
    directory = installation.common_directory / _MOVED_HOOKS_DIRECTORY
    directory.mkdir(exist_ok=True)
    file.replace(directory / file.name)
    installation.add_message(f"Moved {file} to {directory}, from where it still runs")
    # The hook may load files beside it. Windows can refuse to create a symbolic link.
    for sibling in file.parent.iterdir():
        with suppress(OSError):
            (directory / sibling.name).symlink_to(os.path.relpath(sibling, directory))


def _restore_moved_hook(installation: Installation, name: str, file: Path) -> None:
    directory = installation.common_directory / _MOVED_HOOKS_DIRECTORY
    if not os.path.lexists(directory / name):
        installation.delete_file(file)
        return
    (directory / name).replace(file)
    installation.add_message(f"Restored {file}")
    for entry in directory.iterdir():
        if not entry.is_symlink() or str(entry.readlink()) != os.path.relpath(
            file.parent / entry.name, directory
        ):
            return
    shutil.rmtree(directory)
