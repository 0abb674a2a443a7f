"""Runs git in bytes mode, unaffected by the user's diff settings and without the repository's hooks."""

import os
import re
import subprocess
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import BinaryIO, NamedTuple

from forereview.core.errors import UserError
from forereview_launcher.search_paths import get_user_environment

# A partial clone may fetch in the middle of a diff.
TIMEOUT_SECONDS = 120

# These affect plumbing commands too: they override -U0, and make pathspecs match the wrong files.
_IGNORED_VARIABLES = {
    "GIT_DIFF_OPTS",
    "GIT_LITERAL_PATHSPECS",
    "GIT_GLOB_PATHSPECS",
    "GIT_NOGLOB_PATHSPECS",
    "GIT_ICASE_PATHSPECS",
}
_DIRECTORY_VARIABLES = {"GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY"}
_LOCATION_VARIABLES = {*_DIRECTORY_VARIABLES, "GIT_INDEX_FILE"}
# Reading a repository must not run its programs.
_BASE_COMMAND = ("git", "-c", "core.fsmonitor=false")
_DISABLE_HOOK_FILES = ("-c", f"core.hooksPath={os.devnull}")
# These trigger post-index-change or reference-transaction. core.hooksPath does not stop a config hook.
_HOOK_TRIGGERS = {"add", "apply", "commit", "fetch", "read-tree", "update-index", "update-ref", "write-tree"}


class Git(NamedTuple):
    """The working directory and the environment in which git runs.

    Only this package calls the methods that take git's arguments.
    """

    cwd: Path
    env: Mapping[str, str]

    def add_variables(self, **variables: str) -> Git:
        """Return a copy whose environment also has `variables`."""
        return Git(self.cwd, {**self.env, **variables})

    def use_default_index(self) -> Git:
        """Return a copy that reads the repository's own index, even during `git commit PATH`."""
        return Git(self.cwd, {name: value for name, value in self.env.items() if name != "GIT_INDEX_FILE"})

    def forbid_transports(self) -> Git:
        """Return a copy that cannot contact a remote, not even to fetch a blob of a partial clone."""
        return self.add_variables(GIT_ALLOW_PROTOCOL="")

    def run_unchecked(
        self, *args: str, stdin: bytes = b"", keep_hooks_path: bool = False
    ) -> subprocess.CompletedProcess[bytes]:
        """Run git and return the result, whatever its exit code.

        With `keep_hooks_path`, `core.hooksPath` is not overridden, so that the command can report it.
        """
        if keep_hooks_path:
            command = [*_BASE_COMMAND, *args]
        else:
            command = self._build_command(args)
        try:
            return subprocess.run(
                command, input=stdin, capture_output=True, cwd=self.cwd, env=self.env, timeout=TIMEOUT_SECONDS
            )
        except FileNotFoundError:
            raise UserError("git", "git was not found. Install it, or put it on PATH.") from None
        except subprocess.TimeoutExpired:
            raise UserError(
                "git",
                f"git timed out after {TIMEOUT_SECONDS} s. In a partial clone, "
                "run `git diff --cached` once to fetch the missing blobs.",
            ) from None

    def run_checked(self, *args: str, stdin: bytes = b"") -> bytes:
        """Run git and return its standard output. Raise `UserError` if it fails."""
        result = self.run_unchecked(*args, stdin=stdin)
        if result.returncode:
            raise build_failure_error(result)
        return result.stdout

    def run_uninterruptible(self, *args: str, stdin: bytes) -> None:
        """Run git in its own session, so that a signal to this process cannot leave a stale index lock."""
        command = self._build_command(args)
        with subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            cwd=self.cwd,
            env=self.env,
            start_new_session=True,
        ) as process:
            stdout, stderr = process.communicate(stdin)
        if process.returncode:
            raise build_failure_error(
                subprocess.CompletedProcess(command, process.returncode, stdout, stderr)
            )

    def read_output(self, *args: str, stdin: bytes = b"") -> str:
        """Run git and return its decoded standard output, without the final line feed."""
        return os.fsdecode(self.run_checked(*args, stdin=stdin)).removesuffix("\n")

    def read_fields(self, *args: str) -> list[str]:
        """Run git and return the NUL-terminated fields of its output. `args` must include `-z`."""
        return decode_nul_separated(self.run_checked(*args))

    def start_process(self, *args: str) -> subprocess.Popen[bytes]:
        """Start git with pipes for its standard input and output."""
        return subprocess.Popen(
            self._build_command(args),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            cwd=self.cwd,
            env=self.env,
        )

    def start_with_hooks(self, *args: str, output: BinaryIO) -> subprocess.Popen[bytes]:
        """Start git with its hooks enabled, in a new process group. Both streams go to `output`."""
        return subprocess.Popen(
            [*_BASE_COMMAND, *args],
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            cwd=self.cwd,
            env=self.env,
            start_new_session=True,
        )

    def _build_command(self, args: Sequence[str]) -> list[str]:
        """Return the command line for `args`, with every hook disabled."""
        command = [*_BASE_COMMAND, *_DISABLE_HOOK_FILES]
        if not _HOOK_TRIGGERS.isdisjoint(args):
            # By name, because git 2.54 ignores hook.EVENT.enabled.
            for name in list_config_hooks(self):
                command += ["-c", f"hook.{name}.enabled=false"]
        return [*command, *args]


def create_git(directory: Path, environment: Mapping[str, str], inherit_location: bool) -> Git:
    """Return a `Git` that runs in the absolute `directory`, with variables derived from `environment`.

    With `inherit_location`, keep the variables that select a repository and an index. A hook needs them.
    """
    variables = {}
    for name, value in get_user_environment(dict(environment)).items():
        if name in _IGNORED_VARIABLES or (name in _LOCATION_VARIABLES and not inherit_location):
            continue
        if name in _DIRECTORY_VARIABLES:
            # Later commands run in the root of the work tree, where a relative path would be wrong.
            value = os.path.abspath(directory / value)
        variables[name] = value
    return Git(directory, {**variables, "GIT_TERMINAL_PROMPT": "0", "GIT_OPTIONAL_LOCKS": "0"})


def read_git_version(git: Git) -> tuple[int, int]:
    """Return git's major and minor version."""
    major, minor = re.findall(r"\d+", git.read_output("version"))[:2]
    return int(major), int(minor)


def list_config_hooks(git: Git) -> dict[str, list[tuple[str, str]]]:
    """Map the NAME of each `hook.NAME.KEY` in git's config to its (KEY, value) pairs, in order."""
    result = git.run_unchecked("config", "--null", "--get-regexp", r"^hook\..+\.")
    hooks: dict[str, list[tuple[str, str]]] = {}
    for entry in decode_nul_separated(result.stdout):
        full_key, _, value = entry.partition("\n")
        name, _, key = full_key.removeprefix("hook.").rpartition(".")
        hooks.setdefault(name, []).append((key, value))
    return hooks


def build_failure_error(result: subprocess.CompletedProcess[bytes]) -> UserError:
    return UserError("git", f"git failed: {extract_error_message(result)}")


def extract_error_message(result: subprocess.CompletedProcess[bytes]) -> str:
    """Return the most relevant line of the standard error in `result`, or else its exit code."""
    lines = result.stderr.decode(errors="replace").strip().splitlines()
    if not lines:
        return f"exit code {result.returncode}"
    for line in lines:
        if line.startswith(("fatal:", "error:")):
            return line.removeprefix("fatal: ").removeprefix("error: ")
    return lines[0]


def encode_nul_separated(paths: Iterable[str]) -> bytes:
    return b"".join(os.fsencode(path) + b"\0" for path in paths)


def decode_nul_separated(output: bytes) -> list[str]:
    return os.fsdecode(output).split("\0")[:-1]


def encode_lines(lines: Iterable[str]) -> bytes:
    return os.fsencode("".join(f"{line}\n" for line in lines))
