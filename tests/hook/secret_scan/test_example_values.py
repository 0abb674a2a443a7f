"""Published keys and example values are not reported. Secrets of the same shape are."""

import pytest

from forereview.secret_scan.scanner import find_secrets
from tests.hook.secret_scan.credential_forms import encode_base64
from tests.support.tokens import generate_characters, generate_random_value

AZURITE = "Eby8vdM02xNOcqFlqUwJPLlmEtlCDXJ1OUzFT50uSRZ6IFsuFq2UVErCz4I6tq/K1SZFPTOtr/KBHBeksoGMGw=="


@pytest.mark.parametrize(
    ("line", "example", "secret"),
    [
        ("connection: AccountName=a;AccountKey={};", AZURITE, generate_characters(86) + "=="),
        ("totp_secret: {}", "JBSWY3DPEHPK3PXP", generate_random_value()),
        ("password: {}", encode_base64("password"), encode_base64(generate_characters(12))),
        ("password: {}", encode_base64("password123\n"), encode_base64("winter-in-Oslo")),
        (
            "Authorization: Basic {}",
            encode_base64("user:password"),
            encode_base64(f"user:{generate_characters(12)}"),
        ),
        (
            "Authorization: Basic {}",
            encode_base64("admin:changeme"),
            encode_base64(f"{generate_random_value()}:password"),
        ),
        ("url: postgres://app:{}@db.corp.io/a", "password123", "winter2031"),
        ("url: postgres://app:{}@db.corp.io/a", "Password2024", "password" + generate_characters(12)),
    ],
)
def test_the_secret_is_reported_and_the_example_is_not(line, example, secret):
    assert [len(find_secrets(line.format(value), "a.yml")) for value in (example, secret)] == [0, 1]
