"""Commands for a throwaway repository, such as that of the demo or of the hook probe."""

import subprocess
from collections.abc import Mapping
from pathlib import Path
from typing import BinaryIO

from forereview.git.command import Git, create_git

_IDENTITY_OPTIONS = ("-c", "user.name=forereview", "-c", "user.email=forereview@example.invalid")
_COMMIT_COMMAND = (*_IDENTITY_OPTIONS, "commit", "--quiet", "--no-gpg-sign")
_DRY_RUN_PUSH_COMMAND = ("push", "--quiet", "--dry-run", "--no-signed", "--no-recurse-submodules")


def init_repository(directory: Path, environment: Mapping[str, str], *, use_template: bool) -> Git:
    """Create a repository in the existing `directory`. The user's template may add hooks to it."""
    git = create_git(directory, environment, inherit_location=False)
    if use_template:
        git.run_checked("init", "--quiet")
    else:
        git.run_checked("init", "--quiet", "--template=")
    return git


def stage_all_files(git: Git) -> None:
    """Stage every file, whatever the user's ignore patterns and line-ending settings are."""
    git.run_checked("-c", "core.safecrlf=false", "add", "--all", "--force")


def commit_without_hooks(git: Git, message: str) -> None:
    git.run_checked(*_COMMIT_COMMAND, "--no-verify", "--message", message)


def start_commit_with_hooks(git: Git, message: str, output: BinaryIO) -> subprocess.Popen[bytes]:
    """Start a commit that runs the hooks. Both output streams go to `output`."""
    return git.start_with_hooks(*_COMMIT_COMMAND, "--message", message, output=output)


def start_dry_run_push_with_hooks(git: Git, ref: str, output: BinaryIO) -> subprocess.Popen[bytes]:
    """Start a dry-run push of HEAD to `ref` in the same repository. Both output streams go to `output`."""
    return git.start_with_hooks(*_IDENTITY_OPTIONS, *_DRY_RUN_PUSH_COMMAND, ".", f"HEAD:{ref}", output=output)
