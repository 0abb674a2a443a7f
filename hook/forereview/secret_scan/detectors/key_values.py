"""Reads `name = value` and its variants: dotenv, INI, properties, headers, queries, options, directives.

These need no parser, so they are also read in comments, in strings and in fragments of any language.
"""

from collections.abc import Iterator
from typing import NamedTuple

from forereview.secret_scan.candidate import Binding
from forereview.secret_scan.heuristics import names, passwords, paths, values
from forereview.secret_scan.heuristics.line_prefixes import has_open_quote, is_comment
from forereview.secret_scan.regex import compile_regex

_QUOTE = r"\\?[\x22'`]"
_ASSIGNMENT = rf"(?:{_QUOTE}\]?|\])?[ \t]*(?:=>|[:?|]*=|:|<-)"
_TYPED_ASSIGNMENT = r"(?::[ \t]*[&\w][\w.\[\]<>|?&' ]*|[ \t]+(?:string|As String)|\[\d*\])[ \t]*="
_YAML_BLOCK = r":[ \t]*[|>][+-]?\r?\n"
_QUOTED = r"(?:\x22\x22)?\x22(?:[^\x22\\\n]|\\.)+\x22|'(?:[^'\\\n]|\\.)+'|`[^`\n]+`|\\\x22[^\x22\\\n]+\\\x22"
# Only the start of the value: its end depends on the context, and matching past that point is quadratic.
_UNQUOTED = r"(?:(?i:bearer|basic|token) )?[^\s\x22'`=:(\[{<>,;][^\s\x22'`]{3}"
# In code, nearly every unquoted value is an expression. Few have a digit, a symbol or irregular case.
_UNQUOTED_IN_CODE = r"(?:(?i:bearer|basic|token) )?[\w+/-]{1,16}(?:[0-9!@#]|[a-z][A-Z])"
_NAME_GROUP = 1
_DIRECTIVE_GROUP = 2
_QUOTED_GROUP = 3

_END_IN_CONFIG = r"[\s\x22'`]|,[a-z][a-zA-Z._-]{0,64}="
_END_IN_TEXT = rf"{_END_IN_CONFIG}|[,;][\w-]{{1,64}}[=:]|\]\(|</|\\n"
_END_IN_STRING = r"[\s\x22'`&;\\]|\]\(|</"
_PASSPHRASE = r"([a-z]{4,20}(?: [a-z]{3,20}){3,11})[ \t]*(?:\r?\n|$)"

_CONFIG_FILE_TYPES = (paths.CONFIG, paths.CREDENTIALS)
_MAX_PREFIX_LENGTH = 256
_NAME_CHARACTERS = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"
_EXPRESSION = r"^[!&*@$]?[A-Za-z_][\w.:>$-]*[(\[]|^[\w$]+(?:(?:\??\.|::|->)[A-Za-z_]\w*)+$|^[!&*][A-Za-z_-]+$"


class _KeyContext(NamedTuple):
    """The text that precedes an unquoted value on its line."""

    line_prefix: bytes
    name: str
    operator: bytes

    @property
    def is_embedded(self) -> bool:
        """Whether the assignment is part of a query, a connection string or a command-line option."""
        if self.operator != b"=":
            return False
        return self.line_prefix.endswith((b";", b"?", b"&", b'"', b"'")) or self.name.startswith("-")


def find_key_values(data: bytes, file_type: int, *, include_weak: bool) -> Iterator[Binding]:
    """Yield the bindings in `data`. Without `include_weak`, some that can only be masked are omitted."""
    pattern = compile_regex(_build_pattern(file_type, include_weak))
    position = 0
    while match := pattern.search(data, position):
        stem_start, name_end = match.span(_NAME_GROUP)
        prefix_start = max(0, stem_start - _MAX_PREFIX_LENGTH)
        prefix = data[prefix_start:stem_start].rstrip(_NAME_CHARACTERS)
        name = data[prefix_start + len(prefix) : name_end][-128:].decode()
        start, end = match.span(match.lastindex)
        # A string, or the value of an ordinary name, may contain an assignment of its own.
        position = start
        role = names.classify_name(name)
        if role == names.ORDINARY:
            continue
        line_prefix = prefix.rpartition(b"\n")[2]
        if match.lastindex == _QUOTED_GROUP:
            is_command_substitution = file_type != paths.CODE and data.startswith(b"`", start)
            is_assignment = match[_DIRECTIVE_GROUP] is None or _is_directive(line_prefix, name)
            is_explicit = is_assignment and not is_command_substitution
            binding = _read_quoted_value(data, Binding(start, end, role, is_explicit))
            yield _select_password(data, binding, name)
            continue

        key = _KeyContext(line_prefix, name, operator=data[name_end:start])
        if not _can_start_unquoted_literal(data, start, key, file_type):
            continue
        binding = _read_unquoted_value(data, Binding(start, end, role), key, file_type)
        position = max(binding.end, start)
        if _is_expression(data[binding.start : binding.end]):
            continue
        if binding.is_explicit or not key.operator.isspace() or _is_last_operand(data, binding, line_prefix):
            yield _select_password(data, binding, name)


def _build_pattern(file_type: int, include_weak: bool) -> str:
    unquoted = _UNQUOTED
    before_unquoted = rf"(?:{_YAML_BLOCK}|: !!str|{_ASSIGNMENT}|[ \t](?:0 )?)"
    if file_type == paths.CODE:
        before_unquoted = _ASSIGNMENT
        if not include_weak:
            unquoted = _UNQUOTED_IN_CODE
    return (
        rf"((?i:{names.STEMS})[\w-]*)(?:"
        rf"(?:{_ASSIGNMENT}|{_TYPED_ASSIGNMENT}|([ \t]))[ \t]*(?:\(?\r?\n[ \t]*)?[bfruLN@]?({_QUOTED})"
        rf"|{before_unquoted}[ \t]*({unquoted}))"
    )


def _read_quoted_value(data: bytes, quoted: Binding) -> Binding:
    """Return `quoted` without its quotes."""
    start = quoted.start
    end = quoted.end
    if data.startswith(b"\\", start):
        return quoted._replace(start=start + 2, end=end - 2)
    # In `"password: " + name + "!"` the quotes close one string and open the next.
    content = data[start + 1 : end - 1].strip(b"\"'")
    if content[:1] in b" ,)" or content[0] == content[-1] in b"+.":
        quoted = quoted._replace(is_explicit=False)
    quote_length = 1
    if data.startswith(b'"""', start):
        quote_length = 3
    return quoted._replace(start=start + quote_length, end=end - 1)


def _can_start_unquoted_literal(data: bytes, start: int, key: _KeyContext, file_type: int) -> bool:
    if key.operator == b":" and key.line_prefix.endswith(b"${") and data.startswith(b"?", start):
        return False  # The error message in `${PASSWORD:?message}`.
    return file_type != paths.CODE or _is_text_in_code(data, start, key.line_prefix, key.operator)


def _read_unquoted_value(data: bytes, binding: Binding, key: _KeyContext, file_type: int) -> Binding:
    """Return `binding` with the end of its value, which depends on what the assignment is part of."""
    is_config = file_type in _CONFIG_FILE_TYPES
    terminator = _END_IN_TEXT
    if key.is_embedded:
        terminator = _END_IN_STRING
    elif is_config:
        terminator = _END_IN_CONFIG
    search_start = binding.start
    if _has_auth_scheme(data, binding.start):
        search_start = data.index(b" ", binding.start) + 1
    match = compile_regex(terminator).search(data, search_start)
    end = len(data)
    if match:
        end = match.start()
    value = data[binding.start : end]
    if is_config and not key.operator.isspace() and binding.role == names.PASSWORD:
        passphrase = compile_regex(_PASSPHRASE).match(data, binding.start)
        if passphrase:
            value = passphrase[1]
    if b"[MASKED" not in value and (not is_config or value.endswith((b",", b";"))):
        value = value.rstrip(b",;.:)]}\\")

    is_explicit = _is_explicit_assignment(key, value, file_type) or passwords.has_symbol(value[1:-1].decode())
    is_option = value.startswith(b"-")
    return Binding(binding.start, binding.start + len(value), binding.role, is_explicit and not is_option)


def _is_explicit_assignment(key: _KeyContext, value: bytes, file_type: int) -> bool:
    """Return whether the syntax shows that the unquoted `value` is a literal that is assigned to `key`."""
    is_config = file_type in _CONFIG_FILE_TYPES
    if key.operator.isspace():
        return key.name.startswith("-") or (is_config and _is_directive(key.line_prefix, key.name))
    if b"\n" in key.operator:
        return False
    if key.operator == b"=":
        if file_type == paths.CODE:
            return bool(key.line_prefix.strip()) and not is_comment(key.line_prefix)
        if key.name.isupper() or _is_connection_string(key.line_prefix) or _is_word_and_number(value):
            return True
    return (is_config and not is_comment(key.line_prefix)) or key.is_embedded


def _select_password(data: bytes, binding: Binding, name: str) -> Binding:
    """Narrow `auth = "user:password"` to the password, unless the user's name is the secret."""
    if names.is_login_name(name):
        match = compile_regex(r"([\w.@-]+):([^\s:/]+)").fullmatch(data, binding.start, binding.end)
        if match and not values.is_high_entropy(match[1].decode(), 16):
            return Binding(match.start(2), binding.end, names.PASSWORD, is_explicit=False)
    return binding


def _is_text_in_code(data: bytes, start: int, line_prefix: bytes, operator: bytes) -> bool:
    """Return whether the unquoted value at `start` is in a comment or a string, and so is no expression."""
    if _has_auth_scheme(data, start) or is_comment(line_prefix):
        return True
    # A line of a configuration file within a multi-line string.
    if not line_prefix.strip() and compile_regex(r"[A-Za-z0-9]{16,}\r?\n").match(data, start):
        return True
    if operator != b"=":
        return False
    # A line of a multi-line string has no opening quote.
    return (
        has_open_quote(line_prefix)
        or line_prefix.endswith((b"?", b"&"))
        or _is_connection_string(line_prefix)
    )


def _is_connection_string(line_prefix: bytes) -> bool:
    return compile_regex(r"(?i)\b(?:host|user|username|dbname)=[\w.-]+[ ,]$").search(line_prefix) is not None


def _is_directive(line_prefix: bytes, name: str) -> bool:
    """Return whether a space after `name` assigns, as in a Dockerfile's ENV, a .netrc or redis.conf."""
    if line_prefix.endswith((b" :", b"{:")):
        return True  # A keyword in Clojure or Lisp.
    words = line_prefix.split()
    return name.startswith("--") or not words or words[0] in (b"ENV", b"machine", b"login", b"#define")


def _is_last_operand(data: bytes, binding: Binding, line_prefix: bytes) -> bool:
    """Return whether the name and the value end a command, and are not in a sentence or a table's row."""
    if b"\t" in line_prefix.lstrip():
        return False
    return compile_regex(r"[ \t;]*(?:[\r\n\\&|#]|$)").match(data, binding.end) is not None


def _is_word_and_number(value: bytes) -> bool:
    return compile_regex(r"[A-Za-z]{4,}\d+").fullmatch(value) is not None


def _has_auth_scheme(data: bytes, start: int) -> bool:
    return data[start : start + 7].decode().lower().startswith(values.AUTH_SCHEMES)


def _is_expression(value: bytes) -> bool:
    if not compile_regex(_EXPRESSION).search(value):
        return False
    # Some tokens have dots.
    return not values.is_high_entropy(value.decode(), 24) or values.compute_word_score(value.decode()) >= 0.35
