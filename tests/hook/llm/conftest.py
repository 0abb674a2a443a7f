"""A scripted loopback server, and a guard against connections to any other address."""

import json
import os
import socket
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

import pytest

from forereview.core.messages import ModelRequest, ModelSpec
from forereview.llm.config import build_model_config
from forereview.llm.connection import open_connection
from forereview.model_review.passes import detection
from forereview.settings.environment import unset_unexpanded_variables
from forereview.settings.loader import load_settings
from tests.support.in_process import stub_missing_keyring
from tests.support.large_change import FUNCTION_BODY
from tests.support.model import HttpResponse

REQUEST = ModelRequest("Be exact.", "Review this.", {"type": "object"})


class ReceivedRequest(NamedTuple):
    path: str
    headers: dict
    raw: bytes

    @property
    def body(self):
        return json.loads(self.raw)


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        raw = self.rfile.read(int(self.headers.get("content-length", 0)))
        self.server.requests.append(
            ReceivedRequest(self.path, {k.lower(): v for k, v in self.headers.items()}, raw)
        )
        responses = self.server.responses
        response = responses.pop(0) if len(responses) > 1 else responses[0]
        if response is None:
            self.server.released.wait(30)
            return
        self.send_response(response.status)
        for header in (
            ("content-type", "application/json"),
            ("content-length", len(response.body)),
            *response.headers,
        ):
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(response.body)

    do_GET = do_POST

    def log_message(self, *_):
        pass


@contextmanager
def run_server():
    """Yield a server that sends its `responses` in order and repeats the last. None makes it hang."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as http_server:
        http_server.requests, http_server.responses, http_server.released = (
            [],
            [build_completion()],
            threading.Event(),
        )
        http_server.url = f"http://127.0.0.1:{http_server.server_port}"
        http_server.handle_error = lambda *_: None
        threading.Thread(target=http_server.serve_forever, args=(0.01,), daemon=True).start()
        yield http_server
        http_server.released.set()
        http_server.shutdown()


@pytest.fixture
def server():
    with run_server() as http_server:
        yield http_server


@pytest.fixture
def other_server():
    with run_server() as http_server:
        yield http_server


@pytest.fixture(autouse=True)
def allow_only_loopback(monkeypatch):
    """Reject any other host before a packet is sent, and fail the test."""
    get_address_info, rejected_hosts = socket.getaddrinfo, []

    def get_loopback_address_info(host, *args, **options):
        if host != "127.0.0.1":
            rejected_hosts.append(host)
            raise OSError("not loopback")
        return get_address_info(host, *args, **options)

    monkeypatch.setattr(socket, "getaddrinfo", get_loopback_address_info)
    for name in ("http_proxy", "https_proxy", "all_proxy"):
        monkeypatch.delenv(name, raising=False)
        monkeypatch.delenv(name.upper(), raising=False)
    yield
    assert not rejected_hosts


@pytest.fixture
def send_request(server, monkeypatch):
    def send_request(provider, request=REQUEST, model="some-model", effort="default", timeout=20, **env):
        for name, value in env.items():
            monkeypatch.setenv(name, value)
        settings = load_settings(
            lambda _: None,
            {"provider": provider, "endpoint": server.url, "model": model},
            "hook",
            False,
            os.environ,
        )
        unset_unexpanded_variables(os.environ)
        return open_connection(build_model_config(settings, os.environ), 20).provider.send(
            request, ModelSpec(model, effort), 500, timeout
        )

    with stub_missing_keyring():
        yield send_request


def build_json_response(document, status=200, **headers):
    return HttpResponse(
        status, json.dumps(document).encode(), tuple((k.replace("_", "-"), v) for k, v in headers.items())
    )


def build_completion(content='{"findings": []}', stop="stop", refusal=None, **usage):
    choice = {"message": {"role": "assistant", "content": content, "refusal": refusal}, "finish_reason": stop}
    return build_json_response(
        {"choices": [choice], "usage": {"prompt_tokens": 100, "completion_tokens": 10, **usage}}
    )


@pytest.fixture
def one_file_per_request(monkeypatch):
    """Lower the size limits, in this process, so that each file of `stage_large_files` needs a request."""
    for name in ("MAX_REQUEST_CHARACTERS", "MAX_SMALL_REQUEST_CHARACTERS"):
        monkeypatch.setattr(detection, name, len(FUNCTION_BODY) * 3 // 2)
