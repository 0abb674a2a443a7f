"""A word with the shape of a chosen password is masked where no known construct governs it."""

import pytest

from tests.hook.secret_scan.assertions import assert_ignored, assert_only_masked, list_masked_values

POSITIONS = [
    ("users.py", 'USERS = {"admin": "~"}\n'),
    ("login.html", '<input type="password" value="~">\n'),
    ("Login.jsx", "const [password, setPassword] = useState('~');\n"),
    ("sys.config", '[{app, [{password, <<"~">>}]}].\n'),
    ("access.txt", "| user | password |\n|---|---|\n| app | ~ |\n"),
    ("users.acl", "user app on >~ +@all\n"),
    ("user-data.yaml", "chpasswd:\n  list: |\n    root:~\n"),
    ("job.py", "run()  # admin uses ~ there\n"),
]


@pytest.mark.parametrize("password", ["Winter2026!Acme", "Sunfl0wer", "acmeProd_2024", "k1ngfisher!"])
@pytest.mark.parametrize(("path", "template"), POSITIONS)
def test_a_password_after_a_mention_of_an_account_is_masked(path, template, password):
    assert_only_masked(template.replace("~", password), password, path)


@pytest.mark.parametrize("password", ["Winter2026!Acme", "Gandalf@2025", "Tr0ub4dor&3x", "k1ngfisher!"])
def test_a_password_with_a_digit_and_a_symbol_needs_no_context(password):
    assert_only_masked(f'unlock("{password}")\n', password, "a.py")


def test_a_mention_counts_after_an_earlier_one_that_has_no_word_nearby():
    text = "admin\n" + "and so on\n" * 30 + "root Sunfl0wer\n" + "and so on\n" * 30 + "Sunfl0wer2\n"
    assert list_masked_values(text, "notes.txt") == ["Sunfl0wer"]


def test_an_unquoted_passphrase_is_masked_in_full():
    passphrase = "correct horse battery staple"
    assert_only_masked(f"password: {passphrase}\nport: 25\n", passphrase, "mail.yaml")


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.py", 'release = "Winter2026"'),
        ("a.py", "login(user, Model2026, width2*Scale1)"),
        ("a.sh", "npm install typescript@5 && cp Logo@2x.png Outer$1"),
        ("a.md", "The admin reads Client.js#L139, Issue#1234 and **Settings**, and What&#39;s new."),
        ("a.md", "The user Jane99@corp.io wrote it."),
    ],
)
def test_names_and_notation_stay_readable(path, text):
    assert_ignored(text, path)
