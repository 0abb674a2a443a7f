"""A scripted loopback server that implements the Messages API."""

import json
import re
import shlex
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import NamedTuple

API_KEY = "dummy-key"


class RecordedRequest(NamedTuple):
    """One request that the model received."""

    raw: bytes
    key: str

    @property
    def body(self):
        return json.loads(self.raw)

    @property
    def system(self):
        return self.body["system"][0]["text"]

    @property
    def text(self):
        content = self.body["messages"][0]["content"]
        if isinstance(content, list):
            return content[0]["text"]
        return content

    @property
    def kind(self):
        """The first property of the response schema, such as "findings", "verdicts" or "pairs"."""
        return next(iter(self.body["output_config"]["format"]["schema"]["properties"]))

    def get_tag_numbers(self, tag):
        """Return the `number` attribute of each `tag` element in the user message."""
        return [int(number) for number in re.findall(rf'^<{tag} number="(\d+)"', self.text, re.M)]

    @property
    def units(self):
        """The path and the text of each unit."""
        return [(path, text) for path, _, text in self._parse_units()]

    @property
    def definitions(self):
        """The name of each unit."""
        return [name for _, name, _ in self._parse_units() if name]

    def _parse_units(self):
        """Return the path, the name and the text of each unit. The text runs up to the next unit."""
        units = []
        for path, diff in re.findall(r'^<file path="([^"]*)"[^\n]*\n(.*?)\n</file>', self.text, re.M | re.S):
            for name, text in re.findall(r"^@ unit \d+ ?([^\n]*)\n(.*?)(?=^@|\Z)", diff, re.M | re.S):
                units.append((path, name, text.removesuffix("\n")))
        return units

    @property
    def context(self):
        """The role, the path and the name of each context snippet."""
        return re.findall(r'^<context role="(\w+)" path="([^"]*)"(?: definition="([^"]*)")?', self.text, re.M)


class HttpResponse(NamedTuple):
    status: int = 200
    body: bytes = b""
    headers: tuple = ()


def build_message_response(content, stop="end_turn", input_tokens=1000, output_tokens=100):
    """Return a successful response whose text is `content`, encoded as JSON unless it is a string."""
    text = content
    if not isinstance(content, str):
        text = json.dumps(content)
    blocks = [{"type": "thinking", "thinking": "", "signature": ""}, {"type": "text", "text": text}]
    usage = {"input_tokens": input_tokens, "output_tokens": output_tokens}
    body = {"type": "message", "role": "assistant", "content": blocks, "stop_reason": stop, "usage": usage}
    return HttpResponse(200, json.dumps(body).encode())


def build_error_response(status, text="no", **headers):
    body = json.dumps({"type": "error", "error": {"type": "api_error", "message": text}}).encode()
    return HttpResponse(
        status, body, tuple((name.replace("_", "-"), value) for name, value in headers.items())
    )


def build_raw_finding(path, quote, **fields):
    return {
        "path": path,
        "quote": quote,
        "category": "correctness",
        "severity": "high",
        "confidence": 0.9,
        "title": "It fails on an empty list",
        "explanation": "The length is zero, so the division raises.",
        "trigger": "an empty list",
        "replacement": None,
        **fields,
    }


class FakeModel:
    """Reports each of `findings` whose quote is in the request, and gives each the `verdict`.

    `script` maps a kind of request to a response, or to a function of the request that may return one.
    """

    def __init__(self):
        self.findings = []
        self.verdict = "confirmed"
        self.same_concern = False
        self.script = {}
        self.requests = []
        self.request_received = threading.Event()
        self.released = threading.Event()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _build_handler_class(self))
        self._server.handle_error = lambda *_: None  # Some tests disconnect the client on purpose.
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    @property
    def environment(self):
        return {"ANTHROPIC_BASE_URL": self.url, "ANTHROPIC_API_KEY": API_KEY}

    @property
    def command_environment(self):
        """The variables that route requests to this server through the `command` provider."""
        program = Path(__file__).with_name("model_command.py")
        command = [sys.executable, "-I", "-S", str(program), str(self._server.server_port)]
        return {"FOREREVIEW_PROVIDER": "command", "FOREREVIEW_COMMAND": shlex.join(command)}

    def get_requests(self, kind="findings"):
        return [request for request in self.requests if request.kind == kind]

    def wait_for_release(self, _):
        """Delay the default response until `released` is set. Use it as a value of `script`."""
        self.released.wait(120)

    def build_response(self, request):
        response = self.script.get(request.kind)
        if callable(response):
            response = response(request)
        if response:
            return response
        if request.kind == "verdicts":
            fields = {"verdict": self.verdict, "reason": "The caller allows it."}
            verdicts = [{"finding": number, **fields} for number in request.get_tag_numbers("finding")]
            return build_message_response({"verdicts": verdicts})
        if request.kind == "pairs":
            pairs = [
                {"pair": number, "same": self.same_concern} for number in request.get_tag_numbers("pair")
            ]
            return build_message_response({"pairs": pairs})
        findings = [finding for finding in self.findings if _contains_quote(request, finding)]
        return build_message_response({"findings": findings})

    def close(self):
        self.released.set()
        self._server.shutdown()
        self._server.server_close()


def _contains_quote(request, finding):
    first_line = finding["quote"].split("\n")[0]
    return any(path == finding["path"] and first_line in text for path, text in request.units)


def _convert_prompt_to_body(prompt):
    """Return a Messages API body for the `command` provider's `prompt`, whose last line has the schema."""
    text, _, last_line = prompt.rstrip().rpartition("\n")
    schema = json.loads(last_line[last_line.index("{") :])
    return json.dumps(
        {"messages": [{"content": text}], "output_config": {"format": {"schema": schema}}}
    ).encode()


def _build_handler_class(model):
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            raw = self.rfile.read(int(self.headers["content-length"]))
            is_command = self.path == "/command"
            if is_command:
                raw = _convert_prompt_to_body(raw.decode())
            request = RecordedRequest(raw, self.headers.get("authorization", "").removeprefix("Bearer "))
            model.requests.append(request)
            model.request_received.set()
            response = model.build_response(request)
            if is_command and response.status == 200:
                response = response._replace(body=json.loads(response.body)["content"][-1]["text"].encode())
            self.send_response(response.status)
            for name, value in (("content-type", "application/json"), *response.headers):
                self.send_header(name, value)
            self.send_header("content-length", str(len(response.body)))
            self.end_headers()
            self.wfile.write(response.body)

        def log_message(self, *_):
            pass

    return Handler
