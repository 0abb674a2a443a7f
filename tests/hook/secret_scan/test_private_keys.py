"""Private keys, in the ways that files hold them."""

import json

import pytest

from forereview.secret_scan.masking import find_secret_values, mask_secrets
from forereview.secret_scan.placeholders import PLACEHOLDER
from forereview.secret_scan.scanner import find_secrets
from tests.hook.secret_scan.assertions import assert_ignored
from tests.support.tokens import generate_private_key

KEY = generate_private_key()
HEADER, *BODY, FOOTER = LINES = KEY.splitlines()

LAYOUTS = {
    "file": KEY,
    "crlf": KEY.replace("\n", "\r\n"),
    "one line": KEY.replace("\n", " "),
    "json": json.dumps({"private_key": KEY}),
    "json in json": json.dumps(json.dumps({"pem": KEY})),
    "yaml": "tls: |\n" + "".join(f"  {line}\n" for line in LINES),
    "comment": "".join(f"# {line}\n" for line in LINES),
    "joined strings": " +\n".join(f'  "{line}\\n"' for line in LINES),
    "added in a diff": "".join(f"+{line}\n" for line in LINES),
    "removed in a diff": "".join(f"-{line}\n" for line in LINES),
    "no footer": "\n".join([HEADER, *BODY]),
    "encrypted": "\n".join([HEADER, "Proc-Type: 4,ENCRYPTED", "DEK-Info: AES-128-CBC,0F", "", *BODY, FOOTER]),
    "pkcs8": KEY.replace("RSA PRIVATE", "PRIVATE"),
    "ec": KEY.replace("RSA PRIVATE", "EC PRIVATE"),
    "openssh": KEY.replace("RSA PRIVATE", "OPENSSH PRIVATE"),
    "pgp": KEY.replace("RSA PRIVATE KEY", "PGP PRIVATE KEY BLOCK"),
    "putty": "\n".join([f"Private-Lines: {len(BODY)}", *BODY, "Private-MAC: 0f"]),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_key_is_reported_once_and_only_its_body_is_masked(layout):
    text = expected = LAYOUTS[layout]
    for line in BODY:
        expected = expected.replace(line, PLACEHOLDER)
    assert [(secret.kind, secret.severity) for secret in find_secrets(text)] == [("Private key", "critical")]
    assert mask_secrets(text) == expected


def test_two_keys_are_reported_separately():
    assert len(find_secrets(KEY + generate_private_key(1))) == 2


def test_an_excerpt_without_the_header_is_masked_by_the_values_of_its_file():
    assert (
        mask_secrets("\n".join(BODY[2:4]), known_secrets=find_secret_values(KEY))
        == f"{PLACEHOLDER}\n{PLACEHOLDER}"
    )


@pytest.mark.parametrize(
    "text",
    [
        KEY.replace("RSA PRIVATE KEY", "PUBLIC KEY"),
        KEY.replace("RSA PRIVATE KEY", "CERTIFICATE"),
        f"{HEADER}\n...\n{FOOTER}",
        f"{HEADER}\n{'X' * 64}\n{FOOTER}",
        f'if line == "{HEADER}":\n    return loadTraditionalPrivateKeyFromStringContent(line)',
    ],
    ids=["public key", "certificate", "elided", "filler", "parser"],
)
def test_armour_without_a_private_key_is_ignored(text):
    assert_ignored(text)
