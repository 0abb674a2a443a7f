"""Passwords in URLs."""

import pytest

from tests.hook.secret_scan.assertions import assert_ignored, assert_only_masked, assert_reported
from tests.hook.secret_scan.token_samples import expand_shape


def build_url(password, user="app", host="db.corp.io"):
    return f'connect("postgres://{user}:{password}@{host}:5432/main")'


@pytest.mark.parametrize(
    ("shape", "parts"),
    [
        ("<a20>", {}),
        ("<a20>", {"user": ""}),
        ("<a20>", {"host": "localhost"}),
        ("<a8>%40<a8>", {}),
        ("<a8>@<a8>", {}),
        ("<a12>/<a12>", {}),
        ("winter2031", {}),
    ],
)
def test_a_real_password_is_reported(shape, parts):
    password = expand_shape(shape)
    assert_reported(build_url(password, **parts), password, "a.py", kind="Password in a URL", severity="high")


@pytest.mark.parametrize(
    ("password", "host"),
    [
        ("winter2031", "localhost"),
        ("winter2031", "db.example.com"),
        ("7%23qz%25%21K%23VW", "db.example.com"),
        ("winter", "db"),
        ("pass%23pass", "db.corp.io"),
    ],
)
def test_a_weak_example_password_is_only_masked(password, host):
    assert_only_masked(build_url(password, host=host), password, "a.py")


@pytest.mark.parametrize(
    "password",
    ["password", "my%20secret", "${DB_PASS}", "$DB_PASS", "{password}", "%s", "<password>", "****", ""],
)
def test_a_placeholder_is_ignored(password):
    assert_ignored(build_url(password), "a.py")


@pytest.mark.parametrize(
    "text", ["https://corp.io:8443/@scope/name", "https://corp.io:8443?to=a@b.io", "ssh://git@corp.io:22/r"]
)
def test_a_port_is_not_a_password(text):
    assert_ignored(text)
