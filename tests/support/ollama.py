"""A real Ollama on loopback, with a model too small to review anything."""

import json
import os
import shutil
import socket
import subprocess
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.error import HTTPError
from urllib.request import ProxyHandler, Request, build_opener

import psutil

from tests.support.isolation import build_isolated_environment, require_programs, skip_or_fail_in_ci
from tests.support.model import HttpResponse

CONTEXT_LENGTHS = {"large-context": 8192, "small-context": 1024, "odd-context": 300}
"""The names under which the model is served, and their context lengths in tokens."""
TOOL_CALLER = "tool-caller"
"""The name under which the model has `_TOOL_TEMPLATE`. Ollama rejects tools under the other names."""
_EXAMPLE_PROMPT = "<|im_start|>user\nNext<|im_end|>\n<|im_start|>assistant\n"
_EXAMPLE_CALL = 'CALL {"name": "read", "arguments": {"target": "stats.py"}}<|im_end|>\n'
# The model was not trained to call tools, but it copies these examples unless a grammar prevents that.
_TOOL_TEMPLATE = (
    "{{ if .Tools }}{{ end }}{{ range .Messages }}<|im_start|>{{ .Role }}\n{{ .Content }}"
    "{{ if .ToolCalls }}CALL "
    '{{ range .ToolCalls }}{"name": "{{ .Function.Name }}", "arguments": {{ .Function.Arguments }}}{{ end }}'
    "{{ end }}<|im_end|>\n{{ end }}" + f"{_EXAMPLE_PROMPT}{_EXAMPLE_CALL}" * 4 + _EXAMPLE_PROMPT
)


@contextmanager
def serve_ollama(home):
    """Start Ollama with the home directory `home`, and yield its URL. .ci/run downloads the weights."""
    require_programs("ollama")
    weights = Path(os.environ.get("SMALL_MODEL_DIR", "")).resolve()
    if not (weights / "model.safetensors").exists():
        skip_or_fail_in_ci("SMALL_MODEL_DIR does not name a directory of weights")
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
    env = {
        name: value
        for name, value in {**os.environ, **build_isolated_environment(home)}.items()
        if value is not None
    }
    env |= {"OLLAMA_HOST": f"127.0.0.1:{port}", "OLLAMA_NO_CLOUD": "1"}
    with (home / "ollama.log").open("wb") as log:
        server = psutil.Popen(
            [os.path.realpath(shutil.which("ollama")), "serve"], env=env, stdout=log, stderr=log
        )
    try:
        _wait_for_port(port)
        source = weights
        for name, context_length in CONTEXT_LENGTHS.items():
            parameters = {"num_ctx": context_length, "num_thread": 1, "temperature": 0}
            lines = [f"FROM {source}", *(f"PARAMETER {key} {value}" for key, value in parameters.items())]
            _create_model(name, lines, home, env)
            source = name
        lines = [
            "FROM small-context",
            "PARAMETER num_ctx 560",
            "PARAMETER repeat_penalty 1",
            f'TEMPLATE """{_TOOL_TEMPLATE}"""',
        ]
        _create_model(TOOL_CALLER, lines, home, env)
        yield f"http://127.0.0.1:{port}"
    finally:
        for process in (*server.children(recursive=True), server):
            with suppress(psutil.NoSuchProcess):
                process.kill()
        server.wait()
        shutil.rmtree(home / ".ollama", ignore_errors=True)


def _create_model(name, modelfile_lines, home, env):
    (home / "Modelfile").write_text("\n".join(modelfile_lines))
    subprocess.run(
        ["ollama", "create", name], cwd=home, env=env, check=True, capture_output=True, timeout=120
    )


def _wait_for_port(port):
    for _ in range(300):
        with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
            return
        time.sleep(0.1)
    raise AssertionError("Ollama did not start")


def forward_request(url, body):
    """Post `body` to the matching API at `url`, with at most 400 output tokens."""
    path = "/v1/chat/completions"
    limit_name = "max_tokens"
    if "system" in body:
        path = "/v1/messages"
    elif "input" in body:
        path = "/v1/responses"
        limit_name = "max_output_tokens"
    data = json.dumps({**body, limit_name: min(body[limit_name], 400)}).encode()
    try:
        response = build_opener(ProxyHandler({})).open(
            Request(url + path, data, {"content-type": "application/json"}), timeout=240
        )
    except HTTPError as error:
        response = error
    with response:
        return HttpResponse(response.status, response.read())
