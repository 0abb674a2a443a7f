"""A program that the user names: the prompt goes to its standard input, and its output is the reply."""

import json
import os
import subprocess
import sys
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from forereview.core.messages import ModelReply, ModelRequest, ModelSpec, ProviderError, TokenCounts
from forereview.llm.config import ModelConfig
from forereview.llm.providers.schemas import format_schema_instruction
from forereview_launcher.search_paths import get_user_environment

BYTES_PER_TOKEN = 4
_SUPERVISOR_PATH = str(Path(__file__).with_name("command_supervisor.py"))
# These variables would lead the program to the repository.
_HIDDEN_VARIABLE_PREFIXES = ("GIT_", "PRE_COMMIT", "PREK_", "PWD", "OLDPWD")


class _ProcessResult(NamedTuple):
    status: str
    """The exit code, "timeout", "overflow" or "not started"."""
    stdout: str
    stderr: str


class CommandProvider:
    def __init__(self, command: tuple[str, ...], environment: Mapping[str, str]) -> None:
        if not command:
            raise ProviderError('there is no program to run: set `command = ["program", "argument"]`', "stop")
        self._name = os.path.basename(command[0])
        self._command = [_find_program(command[0], environment), *command[1:]]
        self._environment = {}
        for name, value in get_user_environment(dict(environment)).items():
            if not name.startswith(_HIDDEN_VARIABLE_PREFIXES):
                self._environment[name] = value

    def send(self, request: ModelRequest, model: ModelSpec, max_tokens: int, timeout: float) -> ModelReply:
        prompt = f"{request.system}\n\n{request.user}\n\n{format_schema_instruction(request)}\n"
        result = self._run_program(prompt, model, timeout)
        output_tokens = len(result.stdout.encode()) // BYTES_PER_TOKEN
        tokens = TokenCounts(request.size // BYTES_PER_TOKEN, output=output_tokens)
        self._require_success(result, tokens)
        text = self._extract_reply(result.stdout, tokens).strip()
        if not text:
            raise ProviderError(f"`{self._name}` printed nothing", "retry", tokens)
        return ModelReply(text, tokens)

    def _run_program(self, prompt: str, model: ModelSpec, timeout: float) -> _ProcessResult:
        environment = self._environment | {"FOREREVIEW_MODEL": model.name, "FOREREVIEW_EFFORT": model.effort}
        job = {"command": self._command, "prompt": prompt, "timeout": timeout, "environment": environment}
        with (
            suppress(OSError, ValueError),
            subprocess.Popen(
                [sys.executable, "-I", "-S", _SUPERVISOR_PATH],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                # Ctrl-C must not terminate the supervisor before it has terminated the program.
                start_new_session=True,
            ) as supervisor,
        ):
            assert supervisor.stdin and supervisor.stdout
            supervisor.stdin.write(json.dumps(job).encode() + b"\n")
            supervisor.stdin.flush()
            return _ProcessResult(**json.loads(supervisor.stdout.read()))
        raise ProviderError(f"`{self._name}` could not be run to its end", "none")

    def _require_success(self, result: _ProcessResult, tokens: TokenCounts) -> None:
        if result.status == "timeout":
            raise ProviderError(f"`{self._name}` did not answer before the deadline", "stop")
        if result.status == "overflow":
            raise ProviderError(f"`{self._name}` printed too much to be a reply", "none")
        if result.status == "not started":
            message = f"`{self._name}` could not be started ({result.stderr})"
            raise ProviderError(message, "stop", TokenCounts())
        if result.status != "0":
            message = f"`{self._name}` exited with {result.status}"
            if last_line := _get_last_line(result.stderr) or _get_last_line(result.stdout):
                message += f" ({last_line})"
            raise ProviderError(message, "none", tokens)

    def _extract_reply(self, stdout: str, tokens: TokenCounts) -> str:
        """Return the reply in `stdout`. Agent programs wrap it in a JSON envelope with their statistics."""
        try:
            envelope = json.loads(stdout)
        except ValueError, RecursionError:
            return stdout
        if not isinstance(envelope, dict):
            return stdout
        reply = (
            envelope.get("structured_output") or envelope.get("result") or envelope.get("response") or stdout
        )
        if not isinstance(reply, str):
            reply = json.dumps(reply)
        if envelope.get("is_error"):
            raise ProviderError(f"`{self._name}` reported an error ({_get_last_line(reply)})", "none", tokens)
        return reply


def create_command_provider(config: ModelConfig, key: str) -> CommandProvider:
    return CommandProvider(config.command, config.environment)


def _find_program(program: str, environment: Mapping[str, str]) -> str:
    """Return the absolute path of `program`. Relative PATH entries lie in the repository, and are ignored."""
    suffixes = [""]
    if os.name == "nt":
        suffixes = [*environment.get("PATHEXT", ".EXE").split(";"), ""]
    for directory in ("", *os.get_exec_path(environment)):
        for suffix in suffixes:
            path = os.path.join(directory, program + suffix)
            if os.path.isabs(path) and os.path.isfile(path) and os.access(path, os.X_OK):
                return path
    raise ProviderError(f"the program `{program}` was not found: give its full path in `command`", "stop")


def _get_last_line(text: str) -> str:
    return text.strip().rpartition("\n")[2][:300]
