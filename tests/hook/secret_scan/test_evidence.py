"""What blocks, what is advisory, what is only masked, and what is ignored."""

import base64
import hmac
import time
import zlib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from forereview.secret_scan.heuristics.paths import is_credential_file
from forereview.secret_scan.scanner import find_candidates, find_secrets
from tests.hook.secret_scan.assertions import assert_ignored, list_masked_values
from tests.hook.secret_scan.credential_forms import FORMS, PASSWORD_TEMPLATES, build_jwt, encode_base64
from tests.hook.secret_scan.false_positives import ADVISORY, NON_SECRETS, SEALED_SECRET
from tests.hook.secret_scan.token_samples import expand_shape
from tests.support.tokens import (
    append_checksum,
    generate_characters,
    generate_github_token,
    generate_private_key,
    generate_random_value,
)


def list_severities(text, path):
    return [secret.severity for secret in find_secrets(text, path)]


def is_blocked(text, path, value):
    secrets = find_secrets(text, path)
    return any(value in text[secret.start : secret.end] for secret in secrets if secret.severity != "medium")


@pytest.mark.parametrize("form", FORMS, ids=lambda form: form.name)
def test_a_credential_form_blocks_and_is_masked(form):
    assert is_blocked(form.text, form.path, form.value)
    assert any(form.value in value for value in list_masked_values(form.text, form.path))


def test_a_form_blocks_in_a_file_with_crlf_and_other_scripts():
    missed = []
    for name, path, text, value in FORMS:
        saved_text = text.replace("\r\n", "\n").replace("\n", "\r\n").replace("shop", "shöp")
        if not is_blocked(saved_text, path, value):
            missed.append(name)
    assert missed == []


def test_a_password_too_weak_to_block_is_still_masked():
    missed = []
    for name, path, template in PASSWORD_TEMPLATES:
        if not any(
            "hunter2" in value for value in list_masked_values(template.replace("~", "hunter2"), path)
        ):
            missed.append(name)
    assert missed == []


@pytest.mark.parametrize(
    "fragment",
    [
        'DB_AUTH = ("app", "~")',
        '    key = config("DB_PASSWORD", default="~")',
        '{"name": "DB_PASSWORD", "value": "~"},',
        "    - name: DB_PASSWORD\n      value: ~",
        'variable "db_password" {\n  default = "~"',
        "connection refused: host=db user=app password=~",
        "app:~@tcp(db:3306)/main",
        "it runs `curl -u admin:~ https://corp.io`",
        "mysqldump -p~ shop",
        "IDENTIFIED BY '~'",
        "${DB_PASSWORD:~}",
    ],
)
def test_a_chosen_password_is_masked_in_a_fragment(fragment):
    assert list_masked_values(fragment.replace("~", "letmein")) == ["letmein"]


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.py", 'FIELDS = ["password", "email"]'),
        ("a.py", 'password = form.get("login_field")'),
        ("a.py", 'parser.add_argument("--password", action="store", dest="phrase")'),
        ("a.py", 'if field == "password":\n    kind = "masked"'),
        ("a.py", 'check(password, salt.encode("ascii")); PASSWORD = "app.auth.hashers.Md5"'),
        ("a.js", 't("password", "Kennwort"); emit("login", "clicked");'),
        ("a.html", '<input name="password" type="text" class="wide">'),
        ("a.sh", "mysql -p shop < dump.sql; sshpass -e ssh web1"),
        ("a.py", 'password = "[MASKED:abcdefgh]"; auth = ("app", "[MASKED:abcdefgh]")'),
        (".env", "DB_PASSWORD=[MASKED:abcdefgh]"),
        ("a.sh", "curl -u admin:[MASKED:abcdefgh] corp.io; mysql -p[MASKED:abcdefgh]"),
    ],
)
def test_ordinary_strings_and_placeholders_are_ignored(path, text):
    assert_ignored(text, path)


@pytest.mark.parametrize("name", NON_SECRETS)
def test_a_known_false_positive_is_not_reported(name):
    path, text = NON_SECRETS[name]
    assert find_secrets(text, path) == []


@pytest.mark.parametrize("name", ADVISORY)
def test_sample_data_is_advisory(name):
    path, text = ADVISORY[name]
    assert list_severities(text, path) == ["medium"]


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("sealed.yaml", SEALED_SECRET + "  template:\n    password: <a24>\n"),
        ("firebase.js", 'x = { authDomain: "shop.firebaseapp.com", geminiKey: "AIza<w35>" };'),
        ("client.py", '"""Usage."""\ntoken = "<a32>"\n"""More."""\n'),
        ("src/main/java/com/example/demo/App.java", 'class App { String token = "<a32>"; }'),
    ],
)
def test_a_secret_next_to_an_exempt_value_blocks(path, text):
    assert list_severities(expand_shape(text), path) in (["high"], ["critical"])


def test_a_private_key_is_advisory_only_in_a_test():
    assert list_severities(generate_private_key(), "tests/certs/server.key") == ["medium"]
    assert list_severities(generate_private_key(), "certs/server.key") == ["critical"]


def append_crc(payload, encode):
    return payload + encode(zlib.crc32(payload.encode()))


def encode_base36(number):
    return "".join(
        "0123456789abcdefghijklmnopqrstuvwxyz"[number // 36**power % 36] for power in range(6, -1, -1)
    )


@pytest.mark.parametrize(
    "token",
    [
        generate_github_token(),
        "npm_" + append_checksum(generate_characters(30)),
        append_crc("ATBB" + generate_characters(24), "{:08X}".format),
        append_crc("ATATT3" + generate_characters(177) + "=", "{:08X}".format),
        append_crc("glpat-" + generate_characters(27) + ".0r", encode_base36),
    ],
    ids=lambda token: token[:4],
)
def test_a_checksum_decides_whether_a_token_blocks_in_a_test(token):
    corrupted = token[:10] + token[10:20].swapcase() + token[20:]
    assert list_severities(token, "tests/test_a.py") == ["critical"]
    assert list_severities(corrupted, "tests/test_a.py") == ["medium"]
    assert list_severities(corrupted, "a.py") == ["critical"]


def test_a_jwt_signed_with_an_example_key_is_no_finding():
    message = build_jwt({"sub": "1234567890"}).rpartition(".")[0]

    def sign_message(key):
        signature = base64.urlsafe_b64encode(hmac.digest(key.encode(), message.encode(), "sha256"))
        return f"{message}.{signature.decode().rstrip('=')}"

    assert list_severities(sign_message("your-256-bit-secret"), "a.py") == []
    assert list_severities(sign_message(generate_random_value()), "a.py") == ["critical"]


def test_wrapped_and_nested_base64_is_decoded():
    inner = encode_base64(f"a note of some length, with the token {generate_github_token()}")
    wrapped = base64.encodebytes(f"first line\nblob: {inner}\n".encode()).decode()
    assert list_masked_values(wrapped) == wrapped.split()
    assert list_severities(wrapped, "tests/blob.txt") == ["critical"]


@pytest.mark.parametrize(
    "path",
    [
        ".dev.vars",
        "a/terraform.tfstate.backup",
        "config/master.key",
        ".env.local",
        ".aws/credentials",
        ".docker/config.json",
        "secrets/db",
        "ID_RSA",
        ".pgpass",
    ],
)
def test_a_credential_file_is_recognised_by_its_path(path):
    assert is_credential_file(path)


@pytest.mark.parametrize("path", ["config.json", "secrets.py", "src/token.rs", "bin/rotate-token", "env.js"])
def test_a_file_with_a_similar_name_is_not_a_credential_file(path):
    assert not is_credential_file(path)


@settings(max_examples=300, derandomize=True, deadline=None)
@given(
    st.sampled_from(FORMS),
    st.sampled_from(FORMS),
    st.integers(0, 120),
    st.integers(0, 120),
    st.text(max_size=3),
)
def test_spans_are_within_one_line_of_any_spliced_text(first, second, prefix_length, suffix_start, noise):
    text = first.text[:prefix_length] + noise + second.text[suffix_start:]
    for candidate in find_candidates(text, first.path):
        for start, end in candidate.spans:
            assert 0 <= start < end <= len(text)
            assert "\n" not in text[start:end]


@pytest.mark.parametrize(
    ("path", "repeated_text"),
    [
        ("a.sh", "curl -u a:b "),
        ("a.sh", "echo a | "),
        ("a.sql", "INSERT INTO a (password) VALUES ('"),
        ("a.yaml", "{{ password | default "),
        ("a.yaml", "encryptedData: "),
        ("a.json", f'{{"name": "password", "value": "{generate_random_value()}"}},\n'),
        ("a.js", f'login(a, "{generate_random_value()}");'),
    ],
)
def test_time_is_linear_in_the_size_of_the_text(path, repeated_text):
    def measure_seconds(count):
        start = time.process_time()
        list(find_candidates("[" + repeated_text * count, path))
        return time.process_time() - start

    # Eight times the text costs 64 times as much if it is quadratic. The constant absorbs a coarse clock.
    assert measure_seconds(1600) < 24 * measure_seconds(200) + 0.1
