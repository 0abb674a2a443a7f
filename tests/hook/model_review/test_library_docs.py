"""Library documentation is sent only if it is enabled, and an outage does not affect the review."""

import json
import threading
from contextlib import closing
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

import pytest

from forereview.model_review.context.library_docs import MAX_LIBRARIES, load_library_docs
from forereview_cache.store import open_result_cache
from tests.support.context import open_staged_units
from tests.support.tokens import generate_github_token


class DocsHandler(BaseHTTPRequestHandler):
    def do_GET(self):
        name = dict(parse_qsl(urlsplit(self.path).query))["query"]
        self.server.requested_names.add(name)
        body = f"Manual of {name}.{self.server.page_suffix}"
        if "search" in self.path:
            body = json.dumps({"results": [{"id": "/vendor/library", "title": name}]})
        self.send_response(self.server.status)
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def docs_server():
    with ThreadingHTTPServer(("127.0.0.1", 0), DocsHandler) as server:
        server.requested_names = set()
        server.status = 200
        server.page_suffix = ""
        server.endpoint = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def stage_imports(repo, *names):
    repo.stage(
        {f"uses_{name}.py": f"import {name}\n\n\ndef f():\n    return {name}.run()\n" for name in names}
    )


def load_pages(repo, docs_server, is_dry_run=False):
    """Return the text of each page for the staged change of `repo`, by library."""
    with open_staged_units(repo) as (units, lookup), closing(open_result_cache()) as store:
        pages = load_library_docs(units, lookup, store, docs_server.endpoint, {}, is_dry_run)
    return {snippet.path: snippet.text.strip() for _, snippet in pages}


def test_only_third_party_names_are_requested(repo, docs_server):
    stage_imports(repo, "click", "json", "project")
    script = "import a from './private';\nimport b from '@scope/name/part';\na(b);\n"
    repo.stage({"project.py": "def run():\n    pass\n", "main.js": script})
    assert list(load_pages(repo, docs_server)) == ["@scope/name", "click"]
    assert docs_server.requested_names == {"@scope/name", "click"}


def test_pages_are_masked(repo, docs_server):
    token = generate_github_token()
    docs_server.page_suffix = f" {token}"
    stage_imports(repo, "click")
    page = load_pages(repo, docs_server)["click"]
    assert page.startswith("Manual of click.")
    assert token not in page


def test_dry_run_requests_nothing(repo, docs_server):
    stage_imports(repo, "click")
    assert load_pages(repo, docs_server, is_dry_run=True) == {}
    assert docs_server.requested_names == set()


def test_outage_omits_the_pages(repo, docs_server):
    docs_server.status = 500
    stage_imports(repo, "click")
    assert load_pages(repo, docs_server) == {}


def test_later_run_reads_the_same_pages_from_the_cache(repo, docs_server):
    stage_imports(repo, *(f"library_{index}" for index in range(MAX_LIBRARIES + 2)))
    pages = load_pages(repo, docs_server)
    docs_server.requested_names.clear()
    assert len(pages) == MAX_LIBRARIES
    assert load_pages(repo, docs_server) == pages
    assert docs_server.requested_names == set()


@pytest.mark.parametrize("is_enabled", [True, False])
def test_review_sends_pages_only_if_enabled(repo, model, docs_server, is_enabled):
    stage_imports(repo, "click")
    environment = {
        "FOREREVIEW_LIBRARY_DOCS": str(is_enabled).lower(),
        "FOREREVIEW_LIBRARY_DOCS_ENDPOINT": docs_server.endpoint,
    }
    repo.review(env=environment)
    assert ("Manual of click." in model.get_requests()[0].text) == is_enabled
    assert bool(docs_server.requested_names) == is_enabled
