"""Classifies a name by what it says about the value that it governs."""

import re
from functools import lru_cache

# Roles, weakest first. An AMBIGUOUS name, such as `key`, may or may not denote a secret. A TOKEN is
# generated, so it must look random. People choose a PASSWORD, so it need not.
ORDINARY, AMBIGUOUS, TOKEN, PASSWORD = range(4)

_MAX_NAME_LENGTH = 128
_TRANSLATED_PASSWORDS = ("passwort", "kennwort", "wachtwoord", "senha", "contrasena", "contrasenia")
STEMS = "secret|token|pass|pw|psk|cred|key|auth|salt|encrypt|" + "|".join(_TRANSLATED_PASSWORDS)

_PASSWORD_SUFFIXES = ("password", "passwords", "passwd", "passphrase", "pwd", "secret")
_PASSWORD_WORDS = frozenset(
    "pw psk dbpass pgpass sshpass storepass keypass srcstorepass deststorepass requirepass masterauth "
    "rootpw bindpw passcode".split()
).union(_TRANSLATED_PASSWORDS)
_PASS_PREFIXES = frozenset(
    "db database user admin root smtp mail email ssh become sudo ftp sftp redis mysql pg postgres mongo "
    "ldap bind auth login proxy default key store keystore".split()
)
_TOKEN_SUFFIXES = (
    "token",
    "tokens",
    "secrets",
    "credential",
    "credentials",
    "creds",
    "auth",
    "authorization",
)
_KEY_PURPOSES = frozenset(
    "api access secret private priv auth app application client master signing sign encryption crypt aes "
    "hmac jwt license account service subscription consumer shared preshared admin deploy write".split()
)
# These follow the significant word without changing its meaning, as in SECRET_KEY_BASE.
_QUALIFIERS = frozenset(
    "value val str string base hex b bytes data prod production live dev staging test old new default "
    "primary secondary v confirm confirmation header plain plaintext wo".split()
)
_NON_SECRET_WORDS = frozenset(
    "public pub publishable site hash hashed digest checksum encrypted sealed example sample dummy fake "
    "mock page pagination continuation next cancel cancellation csrf xsrf idempotency cache".split()
)
# A name that ends in one of these is metadata of a credential, not its value.
_ATTRIBUTES = frozenset(
    "id ids uid uuid guid sid arn name names type url uri path file pattern regex re format chars sha "
    "fingerprint user username login email host domain endpoint bucket region account tenant project org "
    "version revision rev commit ref etag serial lineage thumbprint cert certificate ca secure dsn label "
    "description title address image tag integrity nonce iv kid n x y mac recipient private "
    "template alphabet charset characters prefix".split()
)
# Every name with the role TOKEN or PASSWORD contains a match where it is assigned. Most code has none.
STRONG_HINT = (
    r"(?i:secret|token|pass(?:w|phrase|code)|[a-z_.-]pass|pw|psk|cred|auth(?:[^o]|oriz|$)|encrypt"
    rf"|{'|'.join(_TRANSLATED_PASSWORDS)}"
    rf"|(?:{'|'.join(sorted(_KEY_PURPOSES))})[_-]?key|pass[\x22'\]:=_]|pass =)|[A-Z0-9][_-]KEY|PASS"
)
_VALUE_WORDS = frozenset("value values default defaults fallback initial current val text content".split())
_ENVIRONMENTS = frozenset("prod production live dev development staging".split())


@lru_cache(maxsize=4096)
def split_words(name: str) -> tuple[str, ...]:
    """Return the lower-case words of an identifier in camel, snake or kebab case."""
    words = re.findall("[A-Z]+(?=[A-Z][a-z]{2})|[A-Z]+[a-z]*|[a-z]+", name[-_MAX_NAME_LENGTH:])
    return tuple(word.lower() for word in words)


@lru_cache(maxsize=4096)
def classify_name(name: str) -> int:
    """Return the role of the value that `name` governs."""
    words = list(split_words(name))
    if len(words) == 2 and words[0] == "pass" and words[1] in _QUALIFIERS:
        return ORDINARY  # A verb, as in passValue.
    while words and words[-1] in _QUALIFIERS:
        words.pop()
    if not words or _NON_SECRET_WORDS.intersection(words[-3:]) or name in ("PWD", "OLDPWD"):
        return ORDINARY
    last_word = words[-1]
    previous_word = "".join(words[-2:-1])
    if last_word.endswith(_PASSWORD_SUFFIXES) or last_word in _PASSWORD_WORDS:
        return PASSWORD
    if last_word == "pass":
        if not previous_word or previous_word in _PASS_PREFIXES or name.isupper():
            return PASSWORD
        return TOKEN
    if "public" in words[:2]:
        return ORDINARY  # Bundlers publish variables such as NEXT_PUBLIC_MAPS_API_KEY.
    if last_word.endswith(_TOKEN_SUFFIXES) or words == ["encrypt"]:
        return TOKEN
    if last_word.endswith(("key", "keys")):
        purpose = last_word.rpartition("key")[0] or previous_word
        if purpose in ("gpg", "pgp"):
            return AMBIGUOUS  # Usually the fingerprint of a public key.
        if purpose == "secret":
            return PASSWORD
        if purpose in _KEY_PURPOSES or (previous_word and name.isupper()):
            return TOKEN
        return AMBIGUOUS
    if last_word in _ATTRIBUTES:
        return ORDINARY
    # The service may come last, as in API_KEY_BILLING.
    if name.isupper() and re.search("(?:PASSWORD|SECRET|API_?KEY|(?:ACCESS|API|AUTH)_TOKEN)_", name):
        return TOKEN
    if last_word == "salt" or previous_word in ("secret", "password", "token", "key"):
        return AMBIGUOUS
    return ORDINARY


def is_attribute_name(name: str) -> bool:
    """Return whether `name` denotes an identifier or a public value even among credentials."""
    words = split_words(name)
    return not words or words[-1] in _ATTRIBUTES or not _NON_SECRET_WORDS.isdisjoint(words)


def is_value_name(name: str) -> bool:
    """Return whether `name` is generic, so that a sibling or an enclosing name decides the role."""
    words = split_words(name)
    if len(words) == 1 and words[0] in _ENVIRONMENTS:
        return True
    return bool(words) and len(words) <= 2 and words[-1] in _VALUE_WORDS


def is_label_name(name: str) -> bool:
    """Return whether the value of `name` may name the value of a sibling, as in {name: ..., value: ...}."""
    words = split_words(name)
    return bool(words) and len(words) <= 2 and words[-1] in ("name", "key", "id", "env", "variable", "field")


def is_collection_name(name: str) -> bool:
    """Return whether `name` denotes several credentials, each under a key of any name."""
    return classify_name(name) >= TOKEN and split_words(name)[-1].endswith(("s", "oauth"))


def is_login_name(name: str) -> bool:
    """Return whether `name` may contain a user's name together with the password."""
    words = split_words(name)
    return bool(words) and words[-1] in ("auth", "credential", "credentials", "creds", "login", "userpwd")
