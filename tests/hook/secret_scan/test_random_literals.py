"""Random literals are masked whatever their name or position, and other text stays readable."""

import base64
import random
import re
import string
import uuid

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from forereview.core.change import Change, ChangedFile
from forereview.model_review.units import cut_units
from forereview.secret_scan.masker import Masker
from forereview.secret_scan.placeholders import exclude_placeholders, remove_placeholder_tags
from tests.support.tokens import ALNUM, generate_random_value

ALPHABETS = [
    ALNUM,
    string.ascii_letters,
    string.ascii_lowercase + string.digits,
    string.ascii_uppercase + "234567",
    "0123456789abcdef",
    "0123456789ABCDEF",
    ALNUM + "+/",
    ALNUM + "-_",
]
# In these templates a password with symbols is a whole value. "~" stands for the value.
VALUE_TEMPLATES = [
    ("a.py", 'def f():\n    return connect("svc", "~")\n'),
    ("a.py", "X = [b'~']\n"),
    ("a.py", "# was ~ until Monday\nx = 1\n"),
    ("a.js", "const x = `~`;\n"),
    ("a.ts", "export default { x: '~' };\n"),
    ("a.tsx", 'const A = () => <B c="~" />;\n'),
    ("a.go", 'package a\n\nvar x = map[int]string{1: "~"}\n'),
    ("a.rs", 'fn f() -> &\'static str { r#"~"# }\n'),
    ("A.java", 'class A { void f() { g("~"); } }\n'),
    ("a.c", '#define X "~"\n'),
    ("a.cpp", 'auto x = std::string("~");\n'),
    ("A.cs", 'class A { string x = @"~"; }\n'),
    ("a.rb", "X = { a: '~' }\n"),
    ("a.php", "<?php $x = ['a' => '~'];\n"),
    ("a.kt", 'val x = listOf("~")\n'),
    ("a.tf", 'locals {\n  x = "~"\n}\n'),
    ("a.json", '{"x": ["~"]}\n'),
    ("a.yaml", "x: ~\n"),
    ("a.yaml", "x:\n  - ~\n"),
    ("a.toml", 'x = "~"\n'),
    ("a.ini", "[a]\nname=~\n"),
    ("a.xml", "<x>~</x>\n"),
    ("a.sh", "run '~'\n"),
    ("a.sql", "INSERT INTO t VALUES ('~');\n"),
    ("Dockerfile", "ENV NAME=~\n"),
    ("a.md", "Use ~ to sign in.\n"),
]
EMBEDDING_TEMPLATES = [
    ("a.py", 'URL = "https://example.com/hooks/~?wait=true"\n'),
    ("a.py", 'URL = "https://example.com/?a=1&b=~"\n'),
    ("a.py", 'TEXT = """\nfirst\n~\n"""\n'),
    ("a.js", 'const x = "first\\n~\\n";\n'),
    ("a.go", 'package a\n\nvar x = "internal_service_~"\n'),
    ("a.csv", "1,~,boxed\n"),
]
TAGGED_PLACEHOLDER = r"\[MASKED:\w+\]"


def create_masker(key=b"key"):
    return Masker(Change((), (), (), {}), lambda: key)


def build_unit_text(path, text):
    return "\n".join(unit.text for unit in cut_units(ChangedFile(path, None, text), create_masker()))


def assert_masked(value, template):
    path, text = template
    unit_text = build_unit_text(path, text.replace("~", value))
    assert re.search(TAGGED_PLACEHOLDER, unit_text)
    fragments = {value[start : start + 10] for start in range(len(value) - 9)}
    assert [fragment for fragment in fragments if fragment in unit_text] == []


def generate_value(alphabet, length, seed):
    return "".join(random.Random(seed).choices(alphabet, k=length))


seeds = st.integers(0, 2**32)
all_templates = st.sampled_from(VALUE_TEMPLATES + EMBEDDING_TEMPLATES)


@settings(max_examples=600)
@given(st.sampled_from(ALPHABETS), st.integers(20, 100), seeds, all_templates)
def test_no_random_literal_reaches_a_unit(alphabet, length, seed, template):
    assert_masked(generate_value(alphabet, length, seed), template)


@settings(max_examples=200)
@given(st.integers(24, 64), seeds, st.sampled_from(VALUE_TEMPLATES))
def test_no_random_password_with_symbols_reaches_a_unit(length, seed, template):
    assert_masked(generate_value(ALNUM + "!@#%^&*()-_=+", length, seed), template)


@given(seeds, all_templates)
def test_no_uuid_and_no_base64_of_a_password_reaches_a_unit(seed, template):
    assert_masked(str(uuid.UUID(int=random.Random(seed).getrandbits(128))), template)
    url = f"postgres://app:Winter{seed}!Acme@db/main"
    assert_masked(base64.b64encode(url.encode()).decode(), template)


@given(st.text(st.sampled_from(ALNUM + "\"'`=/+-_ #\n\\"), max_size=200), st.sampled_from(["a.py", "a.yaml"]))
def test_masking_keeps_the_line_count(text, path):
    assert create_masker().mask_text(text, path).count("\n") == text.count("\n")


@pytest.mark.parametrize(
    "template",
    [
        "# the password was ~",
        'url = "postgres://~@db.corp.io"',
        "curl -u ~ corp.io",
        'auth = "~"',
        "~@db.io:5432",
    ],
)
def test_a_placeholder_is_not_masked_again(template):
    masker = create_masker()
    text = template.replace("~", "[MASKED:3f2a9c1b7d]")
    assert masker.mask_text(text, "a.py") == text
    assert masker.mask_credentials(text) == text


def test_a_value_is_not_replaced_inside_a_plain_placeholder():
    assert create_masker().placeholders.replace_values("[MASKED]", ["MASK"]) == "[MASKED]"


def test_only_the_placeholders_are_excluded_from_a_span():
    text = "ab[MASKED]cd[MASKED:3f2a9c1b7d]ef"
    spans = exclude_placeholders(text, [(0, len(text)), (4, 8), (20, 32)])
    assert [text[start:end] for start, end in spans] == ["ab", "cd", "ef", "e"]


def test_equal_values_get_equal_placeholders_and_different_values_different_ones():
    first, second = generate_random_value(1), generate_random_value(2)
    text = f'f("{first}", "{second}", "https://example.com/v1/{first}")\ntoken = "{second}"\n'
    placeholders = re.findall(TAGGED_PLACEHOLDER, create_masker().mask_text(text, "a.py"))
    assert [placeholders.index(placeholder) for placeholder in placeholders] == [0, 1, 0, 1]


def test_a_placeholder_depends_on_the_key_and_does_not_show_the_length():
    masked_texts = [create_masker(key).mask_text(generate_random_value()) for key in (b"one", b"two")]
    assert masked_texts[0] != masked_texts[1]
    assert len(create_masker().mask_text(generate_random_value() * 3)) == len(masked_texts[0])


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ('"https://example.com/services/~/messages"', '"https://example.com/services/[MASKED]/messages"'),
        ('"https://example.com/v1/hooks/~/json"', '"https://example.com/v1/hooks/[MASKED]/json"'),
        ('"session_~"', '"session_[MASKED]"'),
        ('"sha256:~"', '"sha256:[MASKED]"'),
    ],
)
def test_the_text_around_a_random_part_stays(line, expected):
    assert (
        remove_placeholder_tags(create_masker().mask_text(line.replace("~", generate_random_value()), "a.py"))
        == expected
    )


@pytest.mark.parametrize("path", ["a.py", "a.yaml", "a.md"])
@pytest.mark.parametrize(
    "line",
    [
        "getElementsByTagNameNS(XMLHttpRequestUpload, utf8ToBase64Url)",
        '"SkipOrgRoleSyncForAzureAD", "AWS_S3_BUCKET_NAME_V2", "x86_64-unknown-linux-gnu"',
        '"src/components/k8s/ClusterList.tsx", "@acme/i18n-utils", "golang.org/x/oauth2/jws"',
        '"migrations/3f2a9c1b7d4e_add_users.py"',
        '"2027-01-07T14:30:00.000Z", "%Y-%m-%dT%H:%M:%SZ", "v0.0.0-20231202071711-9a357b53e9c9"',
        r'"^[a-zA-Z0-9_.+-]+@[a-z0-9-]+\.[a-z]{2,}$", "<h3>{{name}}</h3>", "${prefix}-${i18n}"',
        "18446744073709551615, 3.141592653589793, 0xFFFFFFFFFFFFFFFF",
        '"0123456789abcdef", "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567", "00000000-0000-0000-0000-000000000000"',
        '"application/vnd.github+json", "Content-Type: text/html; charset=utf-8"',
    ],
)
def test_identifiers_paths_and_ordinary_strings_stay_readable(line, path):
    assert create_masker().mask_text(line, path) == line


def test_the_rest_of_a_partly_masked_password_is_masked():
    masker = create_masker()
    start, rest = masker.placeholders.create_placeholder("start"), ";x7#Kp$2m!Qz9&Lw4vB"
    assert rest[1:] not in masker.mask_random_literals(f'"password={start}{rest}"', "a.py")
