"""Finds the credentials in URLs and in database drivers' connection strings."""

from collections.abc import Iterator

from forereview.secret_scan.candidate import GENERIC, MASK_ONLY, Binding, Candidate
from forereview.secret_scan.heuristics import names, passwords, values
from forereview.secret_scan.regex import compile_regex

_USER = r"[^\s:/\x22'`]*"
_PASSWORD = r"[^\s/\x22'`]+|[A-Za-z0-9+/=]{16,}|[A-Za-z][\w!#$%^&*+/.-]{7,40}"
URL_HINT = rf"://{_USER}:[^\s\x22'`]+@"
_URL = rf"://({_USER}):({_PASSWORD})@([\w.-]*)"

_MIN_RANDOM_LENGTH = 10
_MIN_RANDOM_LENGTH_ON_EXAMPLE_HOST = 12
_PORT_OR_VARIABLE = r"^\d+[/?#,]|^[\d:a-f]*\]|^[(\[]|^\$\w+$"
_EXAMPLE_HOST = (
    r"(?i)(?:^|\.)(?:example(?:\.\w+)?|test|invalid|localhost|(?:some|my)?(?:host(?:name)?|domain|proxy|server)"
    r"(?:\.com)?)$|^127\.|^0\.0\.0\.0$"
)

_ENCODED_USER = r"(?:btoa|encode|encode64|Buffer\.from)\(b?[\x22'][\w.@-]+:"
_ORACLE_CONNECT = r"[cC]onnect\([\x22']\w+/"
# These names are too vague anywhere but in the query of an API's URL.
_API_QUERY = r"://api\.[^\s\x22'`]*?[?&](?:key|appid)="
DRIVER_HINT = (
    r"@tcp\(|@unix\(|@[\w.-]+:\d|jdbc:oracle:|(?i:pwd|password)=\{|[?&;]sig=|://[\w:-]+@"
    rf"|{_ENCODED_USER}|{_ORACLE_CONNECT}|://api\."
)
# The group of each pattern is the secret.
_DRIVER_SYNTAXES = (
    (r"[\w.-]:([^\s\x22'`:]+)@(?:tcp|unix)\(", names.PASSWORD),  # Go's MySQL driver
    (r"(?:^|[\s\x22'=])[\w.-]+:([^\s\x22'`:/]+)@[a-z][\w.-]+:\d{2,5}\b", names.PASSWORD),  # A proxy
    (rf"{_ENCODED_USER}([^\s\x22':/]+)[\x22']", names.TOKEN),
    (rf"Basic [^\n]{{0,20}}?{_ENCODED_USER}([^\s\x22':/]+)[\x22']", names.PASSWORD),
    (rf"{_ORACLE_CONNECT}([^\s\x22'/]+)@", names.PASSWORD),
    (rf"{_API_QUERY}(\w+)", names.TOKEN),
    (r"jdbc:oracle:\w+:\w+/([^\s\x22'`@]+)@", names.PASSWORD),
    (
        r";\s*(?i:pwd|password)=\{([^{}\s]*[^\w{}\s.\[\]()'\x22][^{}\s]*|[A-Za-z0-9]*\d[A-Za-z0-9]*)\}",
        names.PASSWORD,
    ),  # ODBC
    (r"\bsv=\d{4}-[^\s\x22'`]*?[&;]sig=([\w%+/=]+)", names.TOKEN),  # Azure shared access signature
    # A token as the user's name. In a Sentry DSN that is a public key, and the path is a number.
    (r"://([\w-]{20,}):?(?:x-oauth-basic)?@[\w.:-]+(?:/[^\d\s]|[\s\x22']|$)", names.TOKEN),
)


def find_driver_credentials(data: bytes) -> Iterator[Binding]:
    for pattern, role in _DRIVER_SYNTAXES:
        for match in compile_regex(pattern).finditer(data):
            yield Binding(match.start(1), match.end(1), role)


def find_url_passwords(text: str, data: bytes) -> Iterator[Candidate]:
    for match in compile_regex(_URL).finditer(data):
        user, encoded_password, host = match.groups()
        start, end = match.span(2)
        password = _decode_percent_escapes(encoded_password)
        if len(password) < 3 or values.is_placeholder(text[start:end]) or values.is_label(password):
            continue
        is_example_host = compile_regex(_EXAMPLE_HOST).search(host) is not None
        min_length = _MIN_RANDOM_LENGTH
        if is_example_host:
            min_length = _MIN_RANDOM_LENGTH_ON_EXAMPLE_HOST
        is_random = values.is_high_entropy(password, min_length)
        is_chosen = passwords.has_symbol(password) and passwords.is_chosen_password(password.replace("/", ""))
        is_path = b"/" in encoded_password and not is_random and not is_chosen
        if is_path or compile_regex(_PORT_OR_VARIABLE).search(encoded_password):
            continue
        is_real = is_random or (not is_example_host and _is_real_password(user.decode(), password, host))
        level = MASK_ONLY
        if is_real and not passwords.is_default_password(password):
            level = GENERIC
        yield Candidate("Password in a URL", level, [(start, end)])


def _decode_percent_escapes(password: bytes) -> str:
    """Decode `password`, because percent escapes make any word look random."""
    decoded: bytes = compile_regex("%[0-9A-Fa-f]{2}").sub(
        lambda escape: bytes([int(escape[0][1:], 16)]), password
    )
    return decoded.decode(errors="replace")


def _is_real_password(user: str, password: str, host: bytes) -> bool:
    """Return whether a weak `password` protects something, and is not a default or an illustration."""
    if password == user or len(password) < 6:
        return False
    if values.is_label(compile_regex(r"\W").sub(b"_", password.encode()).decode()):
        return False
    return b"." in host or passwords.is_chosen_password(password)
