"""Properties of masking that hold for any text."""

import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from forereview.secret_scan.masking import find_secret_values, mask_secrets
from forereview.secret_scan.placeholders import PLACEHOLDER
from forereview.secret_scan.scanner import find_secrets
from tests.hook.secret_scan.token_samples import SHAPES, generate_sample
from tests.support.tokens import (
    generate_aws_key_id,
    generate_github_token,
    generate_private_key,
    generate_random_value,
)

limit_examples = settings(max_examples=100)
paths = st.sampled_from(["", "a.py", "a.yaml", ".env", "yarn.lock"])
FRAGMENTS = [
    *"\"'`\\=:;,&@ \n\r\f\u2028é",
    *("password", "token", 'password="', "secret=", "Bearer ", "://app:", "@corp.io", "hunter2", PLACEHOLDER),
    *(
        generate_github_token(),
        generate_aws_key_id(),
        generate_random_value(),
        *generate_private_key().splitlines()[:2],
    ),
]
fragment_mixes = st.lists(st.sampled_from(FRAGMENTS) | st.text(max_size=3), max_size=25).map("".join)


@limit_examples
@given(fragment_mixes, st.sampled_from(list(SHAPES)), st.integers(0, 50), fragment_mixes, paths)
def test_a_token_is_masked_in_any_context(before, kind, seed, after, path):
    credential, secret = generate_sample(kind, seed)
    assert secret not in mask_secrets(f"{before} {credential} {after}", path)


@limit_examples
@given(fragment_mixes, paths)
def test_masking_preserves_the_line_count(text, path):
    masked = mask_secrets(text, path)
    assert masked.count("\n") == text.count("\n")
    assert len(masked.splitlines()) == len(text.splitlines())


@limit_examples
@given(fragment_mixes, paths)
def test_masking_is_idempotent_and_leaves_nothing_to_report(text, path):
    masked = mask_secrets(text, path)
    assert mask_secrets(masked, path) == masked
    assert find_secrets(masked, path) == []


@limit_examples
@given(
    st.lists(st.sampled_from(["token", "password", "self.key", "get(secret)", "=", ":", ",", "\n", "é"])),
    st.sampled_from(["a.py", "a.js", "a.go"]),
)
def test_text_without_a_secret_is_unchanged(tokens, path):
    text = " ".join(tokens)
    assert mask_secrets(text, path) == text


def test_a_placeholder_after_an_auth_scheme_is_not_masked_again():
    assert mask_secrets(f"secret=Bearer {generate_random_value()}", ".env") == f"secret=Bearer {PLACEHOLDER}"


def test_a_line_break_inside_a_value_is_preserved():
    assert mask_secrets('password = "hunter\rtwo"') == f'password = "{PLACEHOLDER}\r{PLACEHOLDER}"'


def test_a_repeat_of_a_secret_is_masked():
    value = generate_random_value()
    assert (
        mask_secrets(f'token = "{value}"\nsend("x{value}")')
        == f'token = "{PLACEHOLDER}"\nsend("x{PLACEHOLDER}")'
    )


def test_a_password_that_is_a_word_is_masked_only_where_it_is_assigned():
    assert (
        mask_secrets('password = "postgres"\nimport postgres')
        == f'password = "{PLACEHOLDER}"\nimport postgres'
    )


@pytest.mark.parametrize(
    "value", [generate_random_value(), generate_random_value() * 20], ids=["short", "long"]
)
def test_a_known_secret_from_another_text_is_masked(value):
    known_secrets = find_secret_values(f'token = "{value}"', "a.py")
    for indent in ("", " ", "  ", "   "):
        assert mask_secrets(f"{indent}{value}.", known_secrets=known_secrets) == f"{indent}{PLACEHOLDER}."


def test_thousands_of_secrets_are_all_masked():
    text = " ".join(generate_github_token(seed) for seed in range(2000))
    assert mask_secrets(text) == " ".join([PLACEHOLDER] * 2000)


@pytest.mark.parametrize("path", ["a.py", ".env", ""])
@pytest.mark.parametrize(
    "repeated_text", ["token=a;", "?token=abcd&", "key_id=", 'token="', "://a:b@", "-eyJ"]
)
def test_time_is_linear_in_the_length_of_a_line(repeated_text, path):
    def measure_seconds(count):
        start = time.process_time()
        mask_secrets(repeated_text * count, path)
        return time.process_time() - start

    # Eight times the text costs 64 times as much if it is quadratic. The constant absorbs a coarse clock.
    assert measure_seconds(2400) < 24 * measure_seconds(300) + 0.1
