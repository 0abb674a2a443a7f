"""Distinguishes a password that a person chose for real use from a default or an illustration."""

import re

from forereview.secret_scan.heuristics.values import compute_word_score, is_sequential
from forereview.secret_scan.regex import compile_regex, to_bytes

MIN_LENGTH = 8
_MAX_LENGTH = 64
_SYMBOLS = frozenset("!@#$%^&*+?~")
_DEFAULT_WORDS = (
    "password passwort passwd pass pwd secret token key admin root user guest test dev local demo default "
    "postgres mysql mongo redis rabbit minio change me my super strong very not so insecure foo bar baz "
    "qwerty abc db app"
)
_LEETSPEAK = str.maketrans("@40$53", "aaosse")
# Versions, dates, sizes, algorithms, format strings and colours also mix letters with digits.
_NOTATION = (
    r"(?i)\d\.\d|^\d{4}-\d\d-\d\d|^#[0-9a-f]+$|%[\d.]*[sdxf]|[\\|<>{}\[\]()/,;=]"
    r"|^[&*%.-]"
    r"|sha-?\d|md5|aes-?\d|base\d\d|utf-?\d|int\d\d|x509|pkcs|oauth\d|argon2|pbkdf2|25519|[hre]s256"
)


def is_default_password(value: str) -> bool:
    """Return whether `value` is only generic words and a number, as "password123" and "P@ssw0rd!" are."""
    stem = re.sub(r"[\d\W_]*$", "", value[:_MAX_LENGTH]).lower()
    pattern = rf"(?:{'|'.join(_DEFAULT_WORDS.split())}|[\d\W_])+"
    return any(re.fullmatch(pattern, spelling) for spelling in (stem, stem.translate(_LEETSPEAK)))


def is_chosen_password(value: str) -> bool:
    """Return whether `value` mixes character classes as password policies require."""
    if not _is_password_shaped(value):
        return False
    has_digit = any(map(str.isdigit, value))
    has_both_cases = not value.islower() and not value.isupper()
    if has_symbol(value):
        return has_digit or (has_both_cases and has_symbol(value[:-1]))
    # Without a symbol, lower-case words with separators are the name of a resource: "db-creds-v2".
    # A word with one digit is a numbered name: "replica2".
    if has_both_cases:
        return has_digit
    return value.isalnum() and sum(map(str.isdigit, value)) > 1


def is_passphrase(value: str) -> bool:
    """Return whether `value` is long enough to be a password without digits or symbols."""
    return len(value) >= 12 and _is_password_shaped(value)


def is_app_password(value: str) -> bool:
    """Return whether `value` is four groups of four random letters, as Google's app passwords are."""
    return re.fullmatch("[a-z]{4}(?: [a-z]{4}){3}", value) is not None and compute_word_score(value) < 0.7


def has_symbol(value: str) -> bool:
    return not _SYMBOLS.isdisjoint(value)


def _is_variable(value: str) -> bool:
    """Return whether `value` starts with a sigil, unless a word and a number follow, as in "@Winter26"."""
    return value.startswith(("$", "@")) and re.match(r".[A-Z][a-z]+\d\d", value) is None


def _is_password_shaped(value: str) -> bool:
    return (
        MIN_LENGTH <= len(value) <= _MAX_LENGTH
        and " " not in value
        and value.isprintable()
        and "\N{REPLACEMENT CHARACTER}" not in value
        and sum(character.isascii() and character.isalpha() for character in value) >= 3
        and compile_regex(_NOTATION).search(to_bytes(value)) is None
        and not _is_variable(value)
        and not is_sequential(value)
        and not is_default_password(value)
    )
