"""A JSON client for one host's API, with timeouts, bounded retries and pagination."""

import json
import ssl
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from http import HTTPStatus
from typing import Any, NamedTuple
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

import httpx2

from forereview import __version__
from forereview.ci.hosts.base import HostError

MAX_ATTEMPTS = 3
TIMEOUT_SECONDS = 20
INITIAL_BACKOFF_SECONDS = 0.5
RETRY_TIMEOUT_SECONDS = 60
"""The total time that one client may spend on failed attempts and on delays between attempts."""
MAX_PAGES = 100
MAX_RESPONSE_BYTES = 32 * 2**20

# ValueError and RecursionError come from invalid JSON, and ImportError from a SOCKS proxy without socksio.
_REQUEST_ERRORS = (httpx2.HTTPError, httpx2.InvalidURL, OSError, ValueError, RecursionError, ImportError)


class JsonResponse(NamedTuple):
    data: Any
    headers: Mapping[str, str]
    """Names are case-insensitive."""
    next_link: str | None
    """The URL of the next page, from the `Link` header."""


class _FailedAttempt(NamedTuple):
    reason: str
    status: int = 0
    """The HTTP status code, or 0 if there was no usable response."""
    retry_after: float | None = None
    """The delay in seconds that the host requested."""

    @property
    def is_rate_limited(self) -> bool:
        if self.status == HTTPStatus.FORBIDDEN:
            return self.retry_after is not None
        return self.status == HTTPStatus.TOO_MANY_REQUESTS

    @property
    def is_transient(self) -> bool:
        return self.is_rate_limited or self.status == 0 or self.status >= HTTPStatus.INTERNAL_SERVER_ERROR

    def is_retryable(self, is_idempotent: bool) -> bool:
        # After a server error or a lost connection, the host may already have executed the request.
        return self.is_rate_limited or (self.is_transient and is_idempotent)


class HttpClient:
    """Sends requests to paths under one base URL. It is thread-safe, and a failure raises `HostError`."""

    def __init__(self, base_url: str, headers: Mapping[str, str]) -> None:
        self._base_url = base_url.rstrip("/")
        self._headers = {
            "accept": "application/json",
            "accept-encoding": "identity",
            "user-agent": f"forereview/{__version__}",
            **headers,
        }
        self._ssl_context = ssl.create_default_context()
        self._remaining_retry_seconds = float(RETRY_TIMEOUT_SECONDS)
        self._retry_lock = threading.Lock()

    def request_json(self, method: str, path: str, body: object = None) -> Any:
        """Send a request with `body` as JSON, and return the JSON of the response."""
        return self.send_request(method, path, body).data

    def iter_pages(
        self, path: str, get_next_url: Callable[[JsonResponse], str | None] = lambda page: page.next_link
    ) -> Iterator[Any]:
        """Yield the JSON of each page of `path`, until `get_next_url` returns no URL."""
        page_path = path
        for _ in range(MAX_PAGES):
            response = self.send_request("GET", page_path)
            yield response.data
            next_url = get_next_url(response)
            if not next_url:
                return
            # Use only the query. A host behind a proxy can report another address, which must not
            # receive the token.
            page_path = path.partition("?")[0] + "?" + next_url.partition("?")[2]
        raise HostError(f"GET {path} has over {MAX_PAGES} pages")

    def send_request(
        self, method: str, path: str, body: object = None, is_idempotent: bool = False
    ) -> JsonResponse:
        """Send a request with `body` as JSON, and retry it after a transient failure.

        A POST is retried only after a rate limit, unless `is_idempotent` is set.
        """
        is_idempotent = is_idempotent or method != "POST"
        call_name = f"{method} {path.partition('?')[0]}"
        if self._remaining_retry_seconds <= 0:
            raise HostError(f"{call_name}: not sent, because the host has not been responding")
        attempt = 1
        while True:
            start_time = time.monotonic()
            result = self._send_once(method, path, body)
            if isinstance(result, JsonResponse):
                return result
            if result.is_transient:
                self._deduct_retry_time(time.monotonic() - start_time)
            delay = max(result.retry_after or 0, INITIAL_BACKOFF_SECONDS * 2 ** (attempt - 1))
            can_retry = attempt < MAX_ATTEMPTS and result.is_retryable(is_idempotent)
            if not can_retry or delay > self._remaining_retry_seconds:
                raise HostError(f"{call_name}: {result.reason}", result.status)
            self._deduct_retry_time(delay)
            time.sleep(delay)
            attempt += 1

    def _deduct_retry_time(self, seconds: float) -> None:
        with self._retry_lock:
            self._remaining_retry_seconds -= seconds

    def _send_once(self, method: str, path: str, body: object) -> JsonResponse | _FailedAttempt:
        url = self._base_url + path
        headers = dict(self._headers)
        content = None
        if body is not None:
            # Unlike the `json` argument of httpx2, this escapes the lone surrogates that a path can contain.
            content = json.dumps(body).encode()
            headers["content-type"] = "application/json"
        try:
            # Each request has its own connection, so no cookie is stored and no POST meets a stale socket.
            with httpx2.stream(
                method,
                url,
                content=content,
                headers=headers,
                timeout=TIMEOUT_SECONDS,
                follow_redirects=False,  # A redirect could send the token to another address.
                proxy=_find_proxy(url),
                verify=self._ssl_context,
                trust_env=False,
            ) as response:
                if response.is_success:
                    return _read_json_response(response)
                status = response.status_code
                return _FailedAttempt(
                    f"the host returned {status}", status, _get_retry_after(response.headers)
                )
        except _REQUEST_ERRORS as error:
            # The error's message can quote a header, and so the token.
            return _FailedAttempt(f"no usable response ({type(error).__name__})")


def _find_proxy(url: str) -> str | None:
    """Return the proxy for `url` according to HTTP_PROXY, HTTPS_PROXY and NO_PROXY.

    httpx2's own lookup also reads ALL_PROXY, and fails on a SOCKS proxy there even if `url` bypasses it.
    """
    address = urlsplit(url)
    proxy = getproxies().get(address.scheme)
    if not proxy or proxy_bypass(address.netloc):
        return None
    if "://" not in proxy:
        return f"http://{proxy}"
    return proxy


def _read_json_response(response: httpx2.Response) -> JsonResponse:
    content = bytearray()
    for chunk in response.iter_raw():
        content += chunk
        if len(content) > MAX_RESPONSE_BYTES:
            raise ValueError(f"the response exceeds {MAX_RESPONSE_BYTES} bytes")
    next_link = response.links.get("next", {}).get("url")
    return JsonResponse(json.loads(content or b"null"), response.headers, next_link)


def _get_retry_after(headers: httpx2.Headers) -> float | None:
    """Return the delay in seconds that `headers` request before the next attempt, if any."""
    retry_after = headers.get("retry-after", "")
    if retry_after.isdecimal():
        return float(retry_after)
    reset_time = headers.get("x-ratelimit-reset", "")
    if headers.get("x-ratelimit-remaining") == "0" and reset_time.isdecimal():
        return max(float(reset_time) - time.time(), 0)
    return None
