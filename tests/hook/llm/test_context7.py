"""Library documentation: only the name is sent, and any error yields empty text."""

import time

import pytest

from forereview.model_review.context.context7 import MAX_DOCUMENT_BYTES, fetch_library_docs
from tests.hook.llm.conftest import build_json_response
from tests.support.model import API_KEY, HttpResponse

LIBRARIES = [{"id": "/other/clicker", "title": "Clicker"}, {"id": "/pallets/click", "title": "Click"}]
LISTING = build_json_response({"results": LIBRARIES})


@pytest.mark.parametrize("listing", [LISTING, build_json_response(LIBRARIES)])
def test_the_library_with_the_exact_name_is_fetched(server, listing):
    server.responses = [listing, HttpResponse(200, b"Use @click.command.\n")]
    assert fetch_library_docs("click", server.url, "", 10) == "Use @click.command."
    assert [received.path for received in server.requests] == [
        "/v2/libs/search?libraryName=click&query=click",
        "/v2/context?libraryId=%2Fpallets%2Fclick&query=click&type=txt",
    ]
    assert "authorization" not in server.requests[0].headers


def test_long_documentation_is_truncated_at_a_line_break(server):
    server.responses = [LISTING, HttpResponse(200, "é line\n".encode() * 99_999)]
    documentation = fetch_library_docs("click", server.url, "", 10)
    assert MAX_DOCUMENT_BYTES - 10 < len(
        documentation.encode()
    ) <= MAX_DOCUMENT_BYTES and documentation.endswith("line")


def test_the_key_does_not_follow_a_redirect_to_another_origin(server, other_server):
    server.responses = [build_json_response({}, 302, location=f"{other_server.url}/moved")]
    other_server.responses = [build_json_response([])]
    fetch_library_docs("click", server.url, API_KEY, 10)
    assert server.requests[0].headers["authorization"] == f"Bearer {API_KEY}"
    assert "authorization" not in other_server.requests[0].headers


@pytest.mark.parametrize(
    "responses",
    [
        [build_json_response({}, 429)],
        [HttpResponse(200, b"<html>")],
        [build_json_response({"results": [3]})],
        [build_json_response({"results": LIBRARIES[:1]})],
        [LISTING, build_json_response({"error": "not ready"}, 202)],
        [LISTING, build_json_response({}, 500)],
        [LISTING, None],
    ],
)
def test_an_error_returns_empty_text_within_the_timeout(server, responses):
    server.responses, start_time = responses, time.monotonic()
    assert fetch_library_docs("click", server.url, "", 1) == "" and time.monotonic() - start_time < 10


@pytest.mark.parametrize("name", ["", "../private", "password = 1", "x" * 200])
def test_an_invalid_library_name_is_not_sent(server, name):
    assert (fetch_library_docs(name, server.url, "", 10), server.requests) == ("", [])
