"""The base of the fake GitLab, Azure DevOps and Bitbucket servers: one pull request, `topic` into `main`."""

import itertools
import json
import re
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple
from urllib.parse import parse_qsl, urlsplit

TOKEN = "dummy-host-token"
BOT_LOGIN = "reviewer"


class HttpError(Exception):
    """Its argument is the status code of the response."""


def reject_unless(condition, status=400):
    if not condition:
        raise HttpError(status)


def route(method, pattern):
    def attach_route(function):
        function.route = (method, pattern)
        return function

    return attach_route


class Call(NamedTuple):
    method: str
    path: str
    query: dict
    body: dict
    response_headers: dict


@dataclass
class Note:
    id: int
    author: str
    body: str
    kind: str = "text"


@dataclass
class Thread:
    id: int
    position: dict | None = None
    """The position of an inline thread, in the host's format."""
    notes: list = field(default_factory=list)
    is_resolved: bool = False


class LoopbackHost:
    """A subclass defines the routes, `environment`, `max_comment_length` and the two status names."""

    def __init__(self, origin):
        self.origin = origin
        self.threads = []
        self.statuses = []
        """Pairs of a commit and a state."""
        self.approvers = set()
        self.calls = []
        self.rejected_calls = []
        self.is_read_only = self.is_draft = self.is_fork = False
        self.page_size = 100
        self.pushes = []
        self.ids = itertools.count(1)
        self._lock = threading.Lock()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _create_handler(self))
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def close(self):
        self._server.shutdown()
        self._server.server_close()

    def push(self, files):
        self.pushes.append(self.origin.commit(files))
        self.base = self.origin.run_git("rev-parse", "main")
        self.merge_base = self.origin.run_git("merge-base", "main", "topic")

    @property
    def head(self):
        return self.pushes[-1]

    @property
    def head_status(self):
        """The last status of the head."""
        return dict(self.statuses).get(self.head)

    @property
    def inline_threads(self):
        return [thread for thread in self.threads if thread.position]

    def list_bot_comments(self, is_inline=None):
        """Return the bodies of the bot's comments. Unless it is None, `is_inline` selects one kind."""
        notes = []
        for thread in self.threads:
            if is_inline in (None, bool(thread.position)):
                notes += thread.notes
        return [note.body for note in notes if (note.author, note.kind) == (BOT_LOGIN, "text")]

    def add_comment(self, author, body, thread=None, position=None, kind="text"):
        reject_unless(body.strip() and len(body) <= self.max_comment_length)
        if thread is None:
            self.threads.append(thread := Thread(next(self.ids), position))
        thread.notes.append(Note(next(self.ids), author, body, kind))
        return thread

    def get_thread(self, number):
        for thread in self.threads:
            if thread.id == int(number):
                return thread
        raise HttpError(404)

    def get_note(self, number):
        """Return the thread and the note with the ID `number`."""
        for thread in self.threads:
            for note in thread.notes:
                if note.id == int(number):
                    return thread, note
        raise HttpError(404)

    def update_note(self, note, body):
        reject_unless(note.author == BOT_LOGIN, 403)
        reject_unless(body.strip() and len(body) <= self.max_comment_length)
        note.body = body

    def get_page(self, items, number, size):
        """Return the items of page `number`, and whether more follow."""
        size = min(int(size), self.page_size)
        return items[(number - 1) * size : number * size], len(items) > number * size

    def authorize_call(self, call, authorization):
        reject_unless(authorization == f"Bearer {TOKEN}", 401)
        reject_unless(call.method == "GET" or not self.is_read_only, 403)

    def handle_call(self, call, authorization):
        with self._lock:
            self.calls.append(call)
            try:
                self.authorize_call(call, authorization)
                for function in vars(type(self)).values():
                    method, pattern = getattr(function, "route", ("", ""))
                    if method == call.method and (match := re.fullmatch(pattern, call.path)):
                        data = function(self, call, *match.groups())
                        return 204 if data is None else 200, data
                raise HttpError(404)
            except (HttpError, KeyError) as error:
                status = error.args[0] if isinstance(error, HttpError) else 400
                self.rejected_calls.append((call.method, call.path, status))
                return status, {"message": "rejected"}


def _create_handler(host):
    class Handler(BaseHTTPRequestHandler):
        def send_json_response(self):
            request_body = self.rfile.read(int(self.headers.get("content-length", 0)))
            address = urlsplit(self.path)
            call = Call(
                self.command,
                address.path,
                dict(parse_qsl(address.query)),
                json.loads(request_body or "{}"),
                {},
            )
            status, data = host.handle_call(call, self.headers.get("authorization"))
            content = b"" if data is None else json.dumps(data).encode()
            self.send_response(status)
            for name, value in {**call.response_headers, "content-length": str(len(content))}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(content)

        do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = send_json_response

        def log_message(self, *_):
            pass

    return Handler
