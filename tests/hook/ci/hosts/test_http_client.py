"""Retries, limits, pagination, proxies and certificates, on a server with queued responses."""

import ssl
import threading
import time
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from ipaddress import ip_address
from types import SimpleNamespace

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from forereview.ci.hosts import http_client
from forereview.ci.hosts.base import HostError
from tests.support.isolation import CLOSED_ADDRESS

NOW = 1_800_000_000
SUCCESS = (200, {}, b"[1]")
DISCONNECT = (0, {}, b"")


def build_response(status, **headers):
    return status, {name.replace("_", "-"): str(value) for name, value in headers.items()}, b'"dummy-token"'


def create_client(base_url):
    return http_client.HttpClient(base_url, {"authorization": "dummy-token"})


def write_self_signed_certificate(path):
    """Write a certificate for 127.0.0.1, followed by its private key, to `path`."""
    key = ec.generate_private_key(ec.SECP256R1())
    name = x509.Name.from_rfc4514_string("CN=loopback")
    now = datetime.now(UTC)
    builder = x509.CertificateBuilder(
        issuer_name=name,
        subject_name=name,
        public_key=key.public_key(),
        serial_number=1,
        not_valid_before=now - timedelta(days=1),
        not_valid_after=now + timedelta(days=1),
    )
    addresses = x509.SubjectAlternativeName([x509.IPAddress(ip_address("127.0.0.1"))])
    certificate = builder.add_extension(addresses, critical=False).sign(key, hashes.SHA256())
    encoding = serialization.Encoding.PEM
    key_data = key.private_bytes(encoding, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    path.write_bytes(certificate.public_bytes(encoding) + key_data)


@pytest.fixture
def certificate_path(request, tmp_path):
    """None, unless a test enables TLS through an indirect parameter."""
    if not getattr(request, "param", False):
        return None
    path = tmp_path / "certificate.pem"
    write_self_signed_certificate(path)
    return path


@pytest.fixture
def host(monkeypatch, certificate_path):
    """A server that sends `responses` in order, then repeats the last. Delays are recorded, not slept."""
    state = SimpleNamespace(responses=[], paths=[], request_headers=[], delays=[])

    class Handler(BaseHTTPRequestHandler):
        def send_queued_response(self):
            self.rfile.read(int(self.headers.get("content-length", 0)))
            status, headers, body = state.responses[min(len(state.paths), len(state.responses) - 1)]
            state.paths.append(self.path)
            state.request_headers.append(self.headers)
            if status:
                self.send_response_only(status)
                for name, value in {"content-length": len(body), **headers}.items():
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write(body)

        do_GET = do_POST = do_PATCH = send_queued_response

    clock = SimpleNamespace(sleep=state.delays.append, monotonic=time.monotonic, time=lambda: NOW)
    monkeypatch.setattr(http_client, "time", clock)
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        if certificate_path:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(certificate_path)
            server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        state.address = f"127.0.0.1:{server.server_port}"
        state.client = create_client(f"http://{state.address}")
        yield state
        server.shutdown()


@pytest.mark.parametrize(
    ("method", "first_response", "delay"),
    [
        ("GET", build_response(502), 0.5),
        ("GET", DISCONNECT, 0.5),
        ("GET", (200, {}, b"<html>"), 0.5),
        ("GET", (200, {"content-length": 9}, b"[1"), 0.5),
        ("PATCH", build_response(500), 0.5),
        ("POST", build_response(429), 0.5),
        ("POST", build_response(429, retry_after=7), 7),
        ("POST", build_response(403, retry_after=7), 7),
        ("POST", build_response(403, x_ratelimit_remaining=0, x_ratelimit_reset=NOW + 9), 9),
    ],
)
def test_a_transient_failure_is_retried(host, method, first_response, delay):
    host.responses = [first_response, SUCCESS]
    assert host.client.request_json(method, "/a") == [1]
    assert host.delays == [delay]


@pytest.mark.parametrize(
    ("method", "response", "request_count"),
    [
        ("GET", build_response(503), http_client.MAX_ATTEMPTS),
        ("GET", build_response(404), 1),
        ("GET", build_response(403, x_ratelimit_remaining=12, x_ratelimit_reset=NOW + 9), 1),
        ("GET", build_response(403, x_ratelimit_remaining=0, x_ratelimit_reset=NOW + 3600), 1),
        *(
            (method, build_response(status, location="/b"), 1)
            for method in ("GET", "POST")
            for status in (301, 302, 307)
        ),
        ("POST", build_response(502), 1),
        ("POST", build_response(503, retry_after=1), 1),
        ("POST", DISCONNECT, 1),
    ],
)
def test_the_final_error_names_the_call_but_not_the_token(host, method, response, request_count):
    host.responses = [response]
    with pytest.raises(HostError, match=f"^{method} /a: ") as caught:
        host.client.request_json(method, "/a?b=c")
    assert caught.value.status == response[0]
    assert len(host.paths) == request_count
    assert "dummy-token" not in str(caught.value)


def test_an_idempotent_post_is_retried(host):
    host.responses = [build_response(502), SUCCESS]
    assert host.client.send_request("POST", "/graphql", {}, is_idempotent=True).data == [1]


def test_all_calls_share_one_retry_timeout(host):
    host.responses = [build_response(429, retry_after=25)]
    for _ in range(5):
        with pytest.raises(HostError):
            host.client.request_json("GET", "/a")
    assert host.delays == [25, 25]


def test_an_empty_response_is_none(host):
    host.responses = [(204, {}, b"")]
    assert host.client.request_json("PATCH", "/a", {}) is None


def test_the_next_page_is_requested_from_the_same_host_whatever_the_link(host):
    link = f'<http://{CLOSED_ADDRESS}/z?page=9>; rel="last", <http://{CLOSED_ADDRESS}/z?page=2>; rel="next"'
    host.responses = [(200, {"Link": link}, b"[0]"), SUCCESS]
    assert list(host.client.iter_pages("/a?page=1")) == [[0], [1]]
    assert host.paths == ["/a?page=1", "/a?page=2"]


def test_endless_pagination_is_an_error(host):
    host.responses = [(200, {"link": '</a?page=2>; rel="next"'}, b"[]")]
    with pytest.raises(HostError, match="pages"):
        list(host.client.iter_pages("/a"))


def test_an_oversized_response_is_an_error(host, monkeypatch):
    monkeypatch.setattr(http_client, "MAX_RESPONSE_BYTES", 2)
    host.responses = [SUCCESS]
    with pytest.raises(HostError, match="no usable response"):
        host.client.request_json("GET", "/a")


def test_a_request_has_the_token_and_no_cookie(host):
    host.responses = [(200, {"set-cookie": "session=1"}, b"[]")]
    host.client.request_json("GET", "/a")
    host.client.request_json("GET", "/a")
    assert host.request_headers[-1]["authorization"] == "dummy-token"
    assert "cookie" not in host.request_headers[-1]


@pytest.mark.parametrize("token", ["dummy-token\nx", "dummy-token\N{SNOWMAN}"])
def test_an_invalid_token_is_not_quoted_in_the_error(host, token):
    client = http_client.HttpClient(f"http://{host.address}", {"authorization": token})
    with pytest.raises(HostError) as caught:
        client.request_json("POST", "/a")
    assert "dummy-token" not in str(caught.value)


@pytest.mark.parametrize("scheme", ["http://", ""])
def test_the_proxy_variable_is_used(host, monkeypatch, scheme):
    monkeypatch.setenv("http_proxy", scheme + host.address)
    monkeypatch.setenv("no_proxy", "")
    host.responses = [SUCCESS]
    assert create_client(f"http://{CLOSED_ADDRESS}").request_json("GET", "/a") == [1]
    assert host.paths == [f"http://{CLOSED_ADDRESS}/a"]


@pytest.mark.parametrize(
    "variables",
    [
        {"http_proxy": f"http://{CLOSED_ADDRESS}", "no_proxy": "127.0.0.1"},
        {"all_proxy": f"socks5://{CLOSED_ADDRESS}", "no_proxy": ""},
    ],
)
def test_a_proxy_that_does_not_apply_is_ignored(host, monkeypatch, variables):
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    host.responses = [SUCCESS]
    assert create_client(f"http://{host.address}").request_json("GET", "/a") == [1]


@pytest.mark.parametrize("scheme", ["socks5", "unknown"])
def test_an_unusable_proxy_is_a_host_error(host, monkeypatch, scheme):
    monkeypatch.setenv("http_proxy", f"{scheme}://{CLOSED_ADDRESS}")
    monkeypatch.setenv("no_proxy", "")
    with pytest.raises(HostError, match="no usable response"):
        create_client(f"http://{host.address}").request_json("POST", "/a")


@pytest.mark.parametrize("certificate_path", [True], indirect=True)
def test_a_private_certificate_is_trusted_only_through_ssl_cert_file(host, monkeypatch, certificate_path):
    host.responses = [SUCCESS]
    with pytest.raises(HostError, match="no usable response"):
        create_client(f"https://{host.address}").request_json("GET", "/a")
    assert host.paths == []
    monkeypatch.setenv("SSL_CERT_FILE", str(certificate_path))
    assert create_client(f"https://{host.address}").request_json("GET", "/a") == [1]
