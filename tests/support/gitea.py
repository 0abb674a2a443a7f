"""A real Gitea server on loopback. The tests act as its runner, so events and job tokens are real."""

import base64
import itertools
import json
import os
import re
import secrets
import shutil
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.parse import urlencode
from urllib.request import HTTPCookieProcessor, ProxyHandler, Request, build_opener

from tests.support.isolation import require_programs

PASSWORD = "dummy-password"
USERS = ("owner", "maintainer", "reader", "stranger")
SETTINGS_TEMPLATE = """\
RUN_USER = {user}
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = {port}
ROOT_URL = http://127.0.0.1:{port}/
OFFLINE_MODE = true
DISABLE_SSH = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
[security]
INSTALL_LOCK = true
PASSWORD_HASH_ALGO = pbkdf2_v1
[api]
MAX_RESPONSE_ITEMS = 5
[cron.update_checker]
ENABLED = false
[mirror]
ENABLED = false
"""


@contextmanager
def serve_gitea():
    require_programs("gitea")
    import pwd

    # It refuses to run as root, and `nobody` can reach neither pytest's directories nor, perhaps, the binary.
    user = pwd.getpwnam("nobody") if os.getuid() == 0 else pwd.getpwuid(os.getuid())
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as directory:
        with socket.create_server(("127.0.0.1", 0)) as listener:
            port = listener.getsockname()[1]
        settings = Path(directory, "app.ini")
        settings.write_text(SETTINGS_TEMPLATE.format(user=user.pw_name, port=port))
        command = [
            shutil.copy(shutil.which("gitea"), directory),
            "--work-path",
            directory,
            "--config",
            settings,
        ]
        env = {"HOME": directory, "USER": user.pw_name, "PATH": os.environ["PATH"] + os.pathsep + os.defpath}
        options = {"cwd": directory, "env": env, "user": user.pw_uid, "stderr": subprocess.STDOUT}
        for path in (directory, settings):
            os.chown(path, user.pw_uid, -1)
        account = ["--username=admin", f"--password={PASSWORD}", "--email=admin@example.com", "--admin"]
        for arguments in (["migrate"], ["admin", "user", "create", *account]):
            result = subprocess.run([*command, *arguments], stdout=subprocess.PIPE, timeout=120, **options)
            assert result.returncode == 0, result.stdout
        with Path(directory, "web.log").open("wb") as log:
            server = subprocess.Popen([*command, "web"], stdout=log, **options)
        try:
            yield Gitea(f"http://127.0.0.1:{port}")
        finally:
            server.kill()
            server.wait()


def poll_until_truthy(function):
    """Return the first truthy result of `function`. Retry after an `OSError`, such as an HTTP error."""
    for _ in range(600):
        with suppress(OSError):
            if result := function():
                return result
        time.sleep(0.1)
    raise AssertionError("Gitea did not reach the expected state within 60 s")


class Gitea:
    def __init__(self, url):
        self.url = url
        self.numbers = itertools.count(1)
        poll_until_truthy(lambda: self._send_request("GET", "/api/healthz"))
        for name in USERS:
            account = {"username": name, "password": PASSWORD, "email": f"{name}@example.com"}
            self.call_api("admin", "POST", "/admin/users", **account, must_change_password=False)

    def call_api(self, user, method, path, /, **body):
        login = base64.b64encode(f"{user}:{PASSWORD}".encode()).decode()
        return self._send_request(method, f"/api/v1{path}", body or None, {"authorization": f"Basic {login}"})

    def create_token(self, user):
        scopes = ["write:repository", "write:issue", "read:user", "read:organization"]
        return self.call_api(user, "POST", f"/users/{user}/tokens", name=secrets.token_hex(4), scopes=scopes)[
            "sha1"
        ]

    def get_remote_url(self, repository, user="owner", password=PASSWORD):
        return f"{self.url.replace('//', f'//{user}:{password}@')}/{repository}.git"

    def register_runner(self, repository):
        """Return a function that waits for the next job of `repository`, and returns its `github` context."""
        service = "/api/actions/runner.v1.RunnerService"
        token = self.call_api("owner", "POST", f"/repos/{repository}/actions/runners/registration-token")[
            "token"
        ]
        request = {"name": "test", "token": token, "labels": ["ubuntu-latest"]}
        runner = self._send_request("POST", f"{service}/Register", request)["runner"]
        headers = {"x-runner-uuid": runner["uuid"], "x-runner-token": runner["token"]}
        return lambda: poll_until_truthy(
            lambda: self._send_request("POST", f"{service}/FetchTask", {}, headers).get("task")
        )["context"]

    def reply_in_browser(self, user, page, comment, body):
        """The API has no call for the reply button of a thread."""
        browser = build_opener(ProxyHandler({}), HTTPCookieProcessor)

        def submit_form(source, target, **form):
            with browser.open(self.url + source, timeout=60) as response:
                token = re.search(r"csrfToken: '([^']*)'", response.read().decode())
            data = urlencode({"_csrf": token[1] if token else "", **form}).encode()
            browser.open(self.url + target, data, timeout=60).close()

        submit_form("/user/login", "/user/login", user_name=user, password=PASSWORD)
        position = {"path": comment["path"], "line": comment["position"], "side": "proposed"}
        form = {"origin": "timeline", "single_review": "true", "reply": comment["pull_request_review_id"]}
        submit_form(page, f"{page}/files/reviews/comments", content=body, **position, **form)

    def _send_request(self, method, path, body=None, headers=None):
        data = None if body is None else json.dumps(body).encode()
        request = Request(
            self.url + path, data, {"content-type": "application/json", **(headers or {})}, method=method
        )
        with build_opener(ProxyHandler({})).open(request, timeout=60) as response:
            return json.loads(response.read() or b"null")
