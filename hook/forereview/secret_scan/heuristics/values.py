"""Classifies a value by its shape: high-entropy, made of words, a placeholder, a label or a reference."""

import re
from collections.abc import Iterable
from itertools import pairwise
from operator import add

from forereview.secret_scan.placeholders import has_placeholder
from forereview.secret_scan.regex import compile_regex, to_bytes

AUTH_SCHEMES = ("bearer ", "basic ", "token ")
"""The prefixes of an Authorization header's value, which are not part of the secret."""

# Examining only this much of a value keeps a megabyte-long one cheap.
_SAMPLE_LENGTH = 128

# Each letter, then the letters that commonly follow it in English and in identifiers.
_FOLLOWERS = (
    "abcdgiklmnprstuvwxy baeijlorsuy cacehiklortu dabdeilorsu eabcdefglmnpqrstvwxy faefilortu gaeghilnrsu "
    "haeiort iabcdefglmnoprstvxz jeos kaeisw ladeilostuy mabeimopsu nacdefgiklnostuvy oabcdfgiklmnoprstuvw "
    "paehiloprstuy qu racdegikmnorstuvy sacehiklopstuwy tacehiloprstuy uabceilmnprst vaei waehinor xcept "
    "ynpst ze"
)


def _list_case_variants(words: Iterable[str]) -> list[str]:
    """Return each of the lower-case `words` as it is, in upper case and capitalised."""
    variants = []
    for word in words:
        variants += [word, word.upper(), word.title()]
    return variants


def _build_word_bigrams() -> frozenset[str]:
    bigrams = []
    for row in _FOLLOWERS.split():
        bigrams += [row[0] + letter for letter in row[1:]]
    return frozenset(_list_case_variants(bigrams))


def _build_sequential_bigrams() -> frozenset[str]:
    """Return each printable ASCII character followed by itself or by its successor."""
    bigrams = []
    for code in range(32, 127):
        bigrams += [chr(code) * 2, chr(code) + chr(code + 1)]
    return frozenset(bigrams)


_WORD_BIGRAMS = _build_word_bigrams()
_SEQUENTIAL_BIGRAMS = _build_sequential_bigrams()

_PLACEHOLDER_WORDS = (
    "example",
    "sample",
    "placeholder",
    "your",
    "dummy",
    "fake",
    "redacted",
    "changeme",
    "xxxxx",
)
# Only whole-word spellings count: a random token could contain "yOuR".
_PLACEHOLDER_MARKERS = (
    *_list_case_variants(_PLACEHOLDER_WORDS),
    "0" * 12,
    # The start of the Azure storage emulator's published key, and the usual example of a TOTP seed.
    "Eby8vdM02xNOcqFlqUwJPLlm",
    "JBSWY3DPEHPK3PXP",
)

_TEMPLATE = (
    r"\$\{|^\$\(|\$\([\w ./-]+\)|\{\{|\{%|<%|#\{|%\(\w+\)|\{[\w.\[\]'\x22():!]*\}|<[\w .:/-]+>|\\\("
    r"|\.\.\.|\*\*\*|(?i:xxx)$|(?i:^xxx)"
    r"|^\$[A-Za-z_][a-z_]*\d?$|^\$[A-Z_\d]+$|^\$(?:env:|[a-z]+[A-Z][a-z])|\$[A-Z]+_[A-Z]"
    r"|^%\w+%$|^@\w+@$|^__\w+__$|%[sv](?:$|\W)|^\[.*\]$|^<.*>$|^\{.*\}$"
    r"|(?i:(?:^|[^a-z])(?:change|replace|insert|enter|todo|tbd|fixme|here)(?:me|this|it)?(?:$|[ _-]))"
)
_REFERENCE = (
    r"^[a-z][a-z0-9+.-]*://|^(?:arn|urn|env|file|vault|ref):|^(?:\.\.?|~)/|^[A-Za-z]:\\|^(?:/[a-z_.][a-z0-9_.-]*){2}"
    r"|^@Microsoft\.\w+\("
    r"|\.(?:pem|key|crt|pub|p12|pfx|jks|json|ya?ml|toml|txt|env|html|js|py)$"
    r"|^[a-z]+(?:\.[a-z_]+){2,}\.\w+$"
    r"|^[a-z0-9_./-]+#[a-z]+-[a-z0-9_.-]+$|^[A-Z]+(?:_[A-Z0-9]+)+$|^[\w.+-]+@[a-z0-9.-]+\.[a-z]{2,}$"
)
_HASH_OR_PUBLIC = (
    r"^(?:sha|md)\d+[-:=$]|^h1:|^\$(?:2[abxy]?|[156y]|apr1|argon2\w+|scrypt|pbkdf2[\w-]*)\$|^(?:pbkdf2|scrypt)\w*[$:]"
    r"|^AAAA[BCE][23][NV]|^(?:pk_(?:live|test)_|pk\.eyJ|phc_|age1|sb_publishable_)|^MIIBIjAN|^MIGfMA0|^MFkwEwYH"
    r"|^0x[0-9A-Fa-f]{40}$|^pub[0-9a-f]{32}$|^price_[A-Za-z0-9]{24}$"
)
# SOPS and Jasypt, dotenvx, Spring Cloud, Ansible Vault, Vault Transit, AWS KMS, Jenkins, Sealed Secrets.
_CIPHERTEXT = (
    r"^ENC[\[(]|^encrypted:|^\{cipher\}|^\$ANSIBLE_VAULT|^vault:v\d|^AQICAH|^\{AQAA|^Ag[A-D][\w+/]{300}"
)
# Regular expressions, format strings, versions and object identifiers, and CUE's type names.
_NOTATION = (
    r"a-zA-Z|A-Za-z|\(\?[:=!<P]|\[[^\]]*(?:a-z|A-Z|a-f|0-9)[^\]]*\]|%0\dd"
    r"|(?:^v?|-)\d+\.\d+\.\d+(?:$|[.+/-])|^#[A-Za-z]+$"
)
_WORD = "(?:[A-Z]?[a-z0-9]{1,12}|[A-Z0-9]{1,6})"
_SLUG = rf"^{_WORD}(?:[-_.]{_WORD})+$"


def compute_word_score(value: str) -> float:
    """Return the fraction of the bigrams in `value` that are common in words: 0.8 in names, 0.2 in tokens."""
    sample = value[:_SAMPLE_LENGTH]
    bigram_count = sum(len(run) - 1 for run in re.findall("[A-Za-z0-9]+", sample))
    if not bigram_count:
        return 1.0
    return _count_bigrams(sample, _WORD_BIGRAMS) / bigram_count


def is_sequential(value: str) -> bool:
    """Return whether `value` is mostly runs such as "abcdef", "12345" or "aaaa"."""
    sample = value[:_SAMPLE_LENGTH].lower()
    return 2 * _count_bigrams(sample, _SEQUENTIAL_BIGRAMS) > len(sample)


def _count_bigrams(sample: str, bigrams: frozenset[str]) -> int:
    """Count the adjacent characters that are in `bigrams`. `map` keeps this hot loop out of bytecode."""
    return sum(map(bigrams.__contains__, map(add, sample, sample[1:], strict=False)))


def is_high_entropy(value: str, min_length: int) -> bool:
    """Return whether `value` looks randomly generated, and has at least `min_length` characters."""
    sample = value[:_SAMPLE_LENGTH]
    return (
        len(value) >= min_length
        and " " not in sample
        and sample.isascii()
        and sample.isprintable()
        and len(set(sample)) >= min(9, len(sample) * 2 // 3)
        and sum(map(str.isalpha, sample)) >= 3
        and compute_word_score(sample) < 0.55
        and not is_sequential(sample)
        and not _is_slug(sample)
    )


def _is_slug(value: str) -> bool:
    """Return whether `value` is short words and numbers, such as "android-sdk-2021"."""
    if not _matches_pattern(_SLUG, value):
        return False
    # Unlike a slug, a UUID alternates between letters and digits within each part.
    transition_count = 0
    for first, second in pairwise(value):
        if first.isalnum() and second.isalnum() and first.isdigit() != second.isdigit():
            transition_count += 1
    return transition_count <= 3


def has_placeholder_word(value: str) -> bool:
    return any(marker in value for marker in _PLACEHOLDER_MARKERS)


def is_placeholder(value: str) -> bool:
    """Return whether `value` substitutes for a secret: a template, a variable or an instruction."""
    return (
        has_placeholder(value)
        or len(set(value)) < 2
        or has_placeholder_word(value)
        or _matches_pattern(_TEMPLATE, value)
    )


def is_non_secret(value: str) -> bool:
    """Return whether `value` is a placeholder, label, reference, hash, ciphertext, public key or regex."""
    if is_placeholder(value) or is_label(value):
        return True
    return any(
        _matches_pattern(pattern, value) for pattern in (_REFERENCE, _HASH_OR_PUBLIC, _CIPHERTEXT, _NOTATION)
    )


def is_label(value: str) -> bool:
    """Return whether `value` is a label such as "password", "new_password1" or "Wrong password"."""
    return _matches_pattern(
        r"(?i)^(?:[a-z_.:/-]*(?:pass(?:w(?:or)?d|phrase)?|pwd?|secret|token|key)s?(?:[_.:-][a-z_.:-]*)?\d?"
        r"|(?:.* )?pass(?:word|phrase)\W*(?: .*)?|.* (?:password|passphrase|secret)\W*"
        r"|true|false|none|null|nil|undefined|string|required|optional|inherit|hidden"
        r"|ascii|utf-?8|base64|(?-i:\w*[a-z](?:Key|Token)))$",
        value,
    )


def _matches_pattern(pattern: str, value: str) -> bool:
    return compile_regex(pattern).search(to_bytes(value)) is not None
