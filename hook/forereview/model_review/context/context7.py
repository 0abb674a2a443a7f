"""A library's documentation, from Context7. Only the library's name is sent."""

import json
import re
import time

import httpx2

from forereview.llm.providers.errors import MALFORMED_BODY_ERRORS

MAX_DOCUMENT_BYTES = 4000
MAX_LISTING_BYTES = 1 << 18
_LIBRARY_NAME = re.compile(r"@?\w[\w./-]{0,99}", re.ASCII)


def fetch_library_docs(library: str, endpoint: str, api_key: str, timeout: float) -> str:
    """Return the documentation of `library`, which is untrusted text. Return "" on any error or timeout."""
    if not _LIBRARY_NAME.fullmatch(library):
        return ""
    deadline = time.monotonic() + timeout
    headers = {"User-Agent": "forereview"}
    if api_key:
        headers["Authorization"] = f"Bearer {api_key}"
    try:
        # The client drops the Authorization header when a redirect leaves the origin.
        with httpx2.Client(
            base_url=endpoint, headers=headers, timeout=timeout, follow_redirects=True
        ) as client:
            library_id = _find_library_id(client, library, deadline)
            if not library_id:
                return ""
            query = {"libraryId": library_id, "query": library, "type": "txt"}
            body = _read_body(client, "v2/context", query, MAX_DOCUMENT_BYTES + 1, deadline)
    except (httpx2.HTTPError, httpx2.InvalidURL, OSError, *MALFORMED_BODY_ERRORS):
        return ""
    if len(body) > MAX_DOCUMENT_BYTES:
        body = body.rpartition(b"\n")[0]
    return body.decode("utf-8", "ignore").strip()


def _find_library_id(client: httpx2.Client, library: str, deadline: float) -> str:
    query = {"libraryName": library, "query": library}
    results = json.loads(_read_body(client, "v2/libs/search", query, MAX_LISTING_BYTES, deadline))
    if isinstance(results, dict):
        results = results["results"]
    # The search always has results, and another library's documentation would mislead the reviewer.
    for result in results:
        names = (
            result["id"],
            result["id"].rpartition("/")[2],
            result.get("title") or result.get("name") or "",
        )
        if _normalize_name(library) in map(_normalize_name, names):
            return str(result["id"])
    return ""


def _normalize_name(name: str) -> str:
    return re.sub(r"[\W_]|\.js$|^github\.com/", "", name.lower())


def _read_body(
    client: httpx2.Client, path: str, query: dict[str, str], max_bytes: int, deadline: float
) -> bytes:
    body = b""
    with client.stream("GET", path, params=query) as response:
        # 202 means that the library is not indexed yet.
        if response.status_code != 200:
            return b""
        for chunk in response.iter_bytes():
            # The client's timeout applies to each read, so it does not bound a slow response.
            if time.monotonic() > deadline:
                raise TimeoutError
            body += chunk
            if len(body) >= max_bytes:
                break
    return body[:max_bytes]
