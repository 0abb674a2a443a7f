"""Well-known credential formats."""

import pytest

from forereview.secret_scan.detectors.token_formats import TOKEN_FORMATS
from forereview.secret_scan.scanner import find_secrets
from tests.hook.secret_scan.assertions import assert_ignored, assert_reported
from tests.hook.secret_scan.token_samples import SHAPES, generate_sample
from tests.support.tokens import generate_aws_key_id, generate_github_token


def test_there_are_sixty_formats_and_each_has_a_sample():
    assert sorted(SHAPES) == sorted(token_format.kind for token_format in TOKEN_FORMATS)
    assert len(SHAPES) >= 60


@pytest.mark.parametrize("kind", SHAPES)
def test_each_format_is_identified_and_masked(kind):
    credential, secret = generate_sample(kind)
    for template in ("@", "see @ above\n", 'connect("@")'):
        assert_reported(template.replace("@", credential), secret, "a.py", kind=kind, severity="critical")


@pytest.mark.parametrize(
    "template", ["é😀\udc80 ~ é", r'"one\n~"', "q=a%20~", "https://bot:~@git.corp.io/r", "+~\r\n", "<b>~</b>"]
)
def test_a_token_is_reported_in_any_context(template):
    token = generate_github_token()
    assert_reported(template.replace("~", token), token, kind="GitHub token", severity="critical")


def test_a_format_takes_precedence_over_the_variable_name():
    token = generate_github_token()
    assert_reported(f'api_key = "{token}"', token, "a.py", kind="GitHub token", severity="critical")


def test_a_lock_file_is_searched_for_formats():
    token = generate_github_token()
    assert_reported(f"resolved {token}", token, "yarn.lock", kind="GitHub token", severity="critical")


def test_secrets_are_sorted_by_offset():
    text = f"{generate_aws_key_id()} {generate_github_token()},{generate_github_token(1)}"
    assert [secret.start for secret in find_secrets(text)] == [0, 21, 62]


@pytest.mark.parametrize(
    "text",
    [
        "ghp_" + "x" * 36,
        "ghp_" + "0" * 36,
        generate_github_token()[:-1],
        "A" + generate_aws_key_id(),
        generate_aws_key_id() + "A",
        generate_aws_key_id()[:13] + "EXAMPLE",
        "sk-ant-api03-" + "your-key-goes-here-" * 3,
        "hf_" + "loadPretrainedModelFromLocalFolder",
    ],
)
def test_a_malformed_or_example_token_is_ignored(text):
    assert_ignored(text)
