"""Infers from a function's name which of its positional arguments is a credential."""

import re
from collections.abc import Sequence

from forereview.secret_scan.heuristics import names

# A pattern for `receiver.function` in lower case, and the position of the secret among the arguments.
_SECRET_POSITIONS = {
    r"\.(?:getconnection|mysqli?_connect|mysqli|pdo|sequelize|plainauth|clientsecretcredential)": 2,
    r"dbi\.connect|\.imap_open|objects\.create_(?:super)?user": 2,
    r"gomail\.new(?:plain)?dialer": 3,
    r"wifi(?:multi)?\.(?:begin|softap|addap)|yagmail\.smtp|\.(?:username_pw_set|x509certificate2)": 1,
    r"(?:bcrypt(?:js)?|argon2)\.(?:hash(?:sync|pw|password)?)|hash\.make|\.symmetricsecuritykey": 0,
    r"\.(?:(?:generate_|get_)?password_hash|make_password|hash_?password)": 0,
    r"(?:jwt|jsonwebtoken|jws)\.(?:sign|verify|encode|decode)|\.create(?:hmac|cipheriv|decipheriv)": 1,
    r"\.(?:oci_connect|userpassword)|keystore\.load|(?:auth|credentials)\.basic|aes\.(?:en|de)crypt": 1,
    r"hmac\.(?:new|digest)|aes\.(?:new|newcipher)|\.(?:fernet|secretkeyspec|hmacshakeyfor)": 0,
    r"\.(?:urlsafe(?:timed)?serializer|cookieparser|newcookiestore|hmac(?:sha)?256)": 0,
}
# Where `names.STRONG_HINT` does not match the call of such a function, this does.
# Requiring the start of a word keeps the prefilter's DFA small.
HINT = (
    r"(?i:login|sign_?in|connect\(|ftp\(|wifi|superuser|jwt|jws|hmac|cipheriv|keystore|aes\.|bind(?:_s)?\("
    r"|cookie(?:parser|store)|dialer\(|(?:^|\W)(?:getconnection|mysqli|pdo\(|sequelize|fernet|imap_open"
    r"|create_user|urlsafe(?:timed)?serializer|yagmail|x509certificate2|bcrypt|argon2\.|hash::make"
    r"|symmetricsecuritykey))"
)
_LOGIN_WORDS = frozenset("login signin authenticate authentication auth credential credentials bind".split())
_LOOKUP_WORDS = frozenset(
    "get getenv env environ environment fetch config lookup setdefault read load".split()
)
# These take a password after a user's name, at no fixed position.
_CONNECTION_WORDS = frozenset("connect connection ftp bind pw password superuser wifi".split())
_SETTER_WORDS = frozenset("set with use new api access client bearer auth password token secret".split())
_DEFINITION_WORDS = frozenset("define put putenv setenv set string".split())
# Browser automation and `expect` libraries type their last argument into a field or at a prompt.
_TYPING_FUNCTION = r"fill|type|send_?[kK]eys|SendKeys|set_?[vV]alue|press_?[sS]equentially"
_PASSWORD_FIELD = r"(?i)passw(?:or)?d|\bpwd?\b"
_ACCOUNT_NAME = r"""["'](?:root|admin|sa|[\w.+-]+@[\w-]+\.[\w.]+)["']"""
_CONVERSION = (
    r"(?i)\w*(?:decode|encode)\w*|from\w*|(?:secret)?(?:str|string|bytes?)|bytearray|unhexlify|atob|some|ok|of"
    r"|new|getbytes|sensitive|nonsensitive|tostring|ptr|field|listof|arrayof|aslist|freeze|coalesce|try|vec"
)
_FALLBACK = r"unwrap_or\w*|(?:get)?[oO]r(?:Else\w*|Default)?|(?:with)?[dD]efault\w*|equals"


def split_callee(callee: str) -> tuple[str, str]:
    """Return the source text of the receiver, and the function's name."""
    match = re.search(r"(?<!\w)(\w+)(?:<[^<>]*>)?\W*$", callee)
    if match is None:
        return "", ""
    return callee[: match.start()], match[1]


def classify_parameter(receiver: str, function: str, position: int, arguments: Sequence[str]) -> int:
    """Return the role of the argument at `position` in a call of a library's `function`."""
    receiver_name = "".join(re.findall(r"\w+", receiver)[-1:])
    qualified_name = f"{receiver_name}.{function}".lower()
    for pattern, secret_position in _SECRET_POSITIONS.items():
        if re.search(f"(?:{pattern})$", qualified_name):
            is_algorithm = re.fullmatch(r"\W*[A-Z]{2}\d{3}\W*", arguments[position])
            if position == secret_position and not is_algorithm:
                return names.PASSWORD
            return names.ORDINARY
    if _is_typed_password(receiver, function, position, arguments):
        return names.PASSWORD
    if function == "new":
        function = receiver_name
    words = names.split_words(function)
    if not words or words[0] in _LOOKUP_WORDS:
        return names.ORDINARY
    if position == 1 and (words[-1] in _LOGIN_WORDS or "password" in words[1:]) and "prompt" not in words:
        return names.PASSWORD
    follows_user = position > 0 and re.search(r"""(?i)^["']|user""", arguments[position - 1])
    if follows_user and not _CONNECTION_WORDS.isdisjoint((*words, receiver_name.lower())):
        if re.fullmatch(_ACCOUNT_NAME, arguments[position - 1]):
            return names.PASSWORD
        return names.TOKEN
    if follows_user and words[-1] == "credentials" and position == len(arguments) - 1:
        return names.PASSWORD
    is_setter_or_constructor = words[0] in _SETTER_WORDS or function[0].isupper()
    if len(arguments) == 1 and is_setter_or_constructor and not is_conversion(function):
        return names.classify_name(function)
    return names.ORDINARY


def _is_typed_password(receiver: str, function: str, position: int, arguments: Sequence[str]) -> bool:
    """Return whether the argument at `position` is typed into a field that is selected as a password."""
    if position != len(arguments) - 1 or not re.fullmatch(_TYPING_FUNCTION, function):
        return False
    if position > 0:
        selector = arguments[0]
    else:
        selector = receiver.rstrip(". \t\r\n").rpartition("\n")[2]
    return re.search(_PASSWORD_FIELD, selector) is not None


def is_lookup(function: str) -> bool:
    """Return whether `function` takes a name and a default value."""
    return not _LOOKUP_WORDS.isdisjoint(names.split_words(function))


def takes_name_and_value(function: str) -> bool:
    """Return whether `function` is known to take a name and then its value."""
    return is_lookup(function) or not _DEFINITION_WORDS.isdisjoint(names.split_words(function))


def is_conversion(function: str) -> bool:
    """Return whether `function` returns its argument in another type."""
    return re.fullmatch(_CONVERSION, function) is not None


def is_fallback(function: str) -> bool:
    """Return whether `function` compares its argument with the receiver, or substitutes it for that."""
    return re.fullmatch(_FALLBACK, function) is not None
