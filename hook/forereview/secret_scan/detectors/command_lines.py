"""Splits command lines into words, and finds the passwords that short options and operands carry.

A long option such as `--password` names its value, so `key_values` reads it.
"""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from forereview.secret_scan.candidate import Binding
from forereview.secret_scan.heuristics import names
from forereview.secret_scan.regex import compile_regex


class _CommandSyntax(NamedTuple):
    command: str  # A pattern for the program and its subcommands.
    options: tuple[str, ...] = ()
    """The options whose value is the secret. If there are none, an operand is."""
    separators: str = ""
    """The characters that may separate a user's name from the secret within that value."""
    operand_index: int = -1
    role: int = names.PASSWORD
    is_attached: bool = False
    """Whether the value must be in the same word as the option."""


_COMMAND_SYNTAXES = (
    _CommandSyntax("curl", ("-u", "--user", "-U", "--proxy-user"), ":"),
    _CommandSyntax("lftp|smbclient|rpcclient", ("-u", "-U", "--user"), ",%"),
    _CommandSyntax("https? -a|https? --auth|xh -a", separators=":", operand_index=0),
    _CommandSyntax("etcdctl", ("--user",), ":"),
    _CommandSyntax(r"mysql[a-z]*|mariadb(?:-[a-z]+)?|7za?|unrar", ("-p",), is_attached=True),
    _CommandSyntax(
        "sshpass|mongo(?:sh|dump|restore|export|import)?|cqlsh|cypher-shell|useradd|twine upload", ("-p",)
    ),
    _CommandSyntax("(?:docker|podman|buildah|skopeo|oras|registry|az|oc|cf) login", ("-p",)),
    _CommandSyntax("[pP]s[eE]xec(?:64)?|security (?:unlock|create)-keychain", ("-p",)),
    _CommandSyntax("signtool", ("/p",)),
    _CommandSyntax("nmcli", ("password", "wifi-sec.psk")),
    _CommandSyntax("wpa_passphrase", operand_index=1),
    _CommandSyntax("redis-cli|valkey-cli", ("-a",)),
    _CommandSyntax("sqlcmd|bcp|ipmitool|mosquitto_[ps]ub|unzip|security import", ("-P",)),
    _CommandSyntax("zip -P|zip -[a-z]+ -P", operand_index=0),
    _CommandSyntax("ldap(?:search|add|modify|delete|passwd|whoami)", ("-w",)),
    _CommandSyntax("openssl", ("-pass", "-passin", "-passout", "-password"), ":"),
    _CommandSyntax("openssl enc|nuget push", ("-k", "-K")),
    _CommandSyntax("codecov", ("-t",), role=names.TOKEN),
    _CommandSyntax("secret set", ("-b", "--body", "--value")),
    _CommandSyntax("snmp-server community", operand_index=0),
    _CommandSyntax("net use", role=names.TOKEN),
    _CommandSyntax("sqlplus|expdp|impdp", separators="/", operand_index=0),
    _CommandSyntax("htpasswd -[a-zA-Z]*b[a-zA-Z]*|mosquitto_passwd -b|mc alias set"),
    _CommandSyntax("rabbitmqctl (?:add_user|change_password)|net user|user-secrets set", operand_index=1),
    _CommandSyntax("(?:vault|cargo) login|snyk auth", operand_index=0, role=names.TOKEN),
    _CommandSyntax("ConvertTo-SecureString", operand_index=0),
)
_COMMANDS = "|".join(syntax.command for syntax in reversed(_COMMAND_SYNTAXES))
# In an argument list, a quote and a comma follow the program.
_COMMAND = rf"\b({_COMMANDS})(?:\.exe)?(?: |[\x22'],)"
_PIPED_PASSWORD = (
    r"(?:echo(?: -n)?|printf) [\x22']?(?:[\w-]+:)?([^\s\x22'|]+)[\x22']? *\| *"
    r"(?:(?:sudo )?chpasswd|sudo -S|[^\n|]*?--(?:password-stdin|with-token)|passwd --stdin)"
)
_HERE_STRING_PASSWORD = (
    r"(?:chpasswd|sudo -S|--password-stdin|--with-token)[^\n<|;&]*<<< *[\x22']?(?:[\w-]+:)?([^\s\x22']+)"
)
# An `expect` or pexpect script answers a prompt on the next line.
_PROMPT = r"expect[ (][^\s\x22']*[\x22'][^\n\x22']*assword"
_PROMPTED_PASSWORD = (
    rf"{_PROMPT}[^\n\x22']*[\x22'][\s){{;]*[\w.]*send(?:line)?[ (](?:-- )?[\x22']([^\s\x22'\\]+)"
)
# Debian's installer.
_PRESEEDED_PASSWORD = r"/[\w-]*password(?:[_-]again)?[ \t]+password[ \t]+([^\s\x22']+)"
_PASSWORD_INPUTS = (_PIPED_PASSWORD, _HERE_STRING_PASSWORD, _PROMPTED_PASSWORD, _PRESEEDED_PASSWORD)
_NAME_AND_VALUE = r"--name[ =](\S+)(?:[^\n]|\\\r?\n)*?--value[ =][\x22']?([^\s\x22']+)"
HINT = (
    rf"(?:^|\W)(?:{_COMMANDS})[ .\x22']|chpasswd|sudo -S|-stdin|--with-token|--value"
    r"|send [\x22-]|sendline\(|d-i |debconf"
)

_MAX_COMMAND_LENGTH = 2000
# A command continues after a backslash, and an argument list after a comma.
_TERMINATOR = r"(?<![\\,\[])(?<![\\,\[]\r)\n|[|;<>\])]|&&"
_WORD = rf"""(?P<end>{_TERMINATOR})|(?:[^\s"'|;<>\])\\]|"[^"\s]*"|'[^'\s]*')+|"[^"\n]*"|'[^'\n]*'"""


class _ShellWord(NamedTuple):
    text: str
    start: int

    def remove_prefix(self, length: int) -> _ShellWord:
        """Return the word without its first `length` characters, and without quotes around the rest."""
        text = self.text[length:]
        unquoted = text.lstrip("\"'")
        return _ShellWord(unquoted.rstrip("\"',`"), self.start + length + len(text) - len(unquoted))


def find_command_credentials(text: str, data: bytes) -> Iterator[Binding]:
    for match in compile_regex("|".join(_PASSWORD_INPUTS)).finditer(data):
        start, end = match.span(match.lastindex)
        yield Binding(start, end, names.PASSWORD)
    for match in compile_regex(_NAME_AND_VALUE).finditer(data):
        if role := names.classify_name(match[1].decode()):
            yield Binding(match.start(2), match.end(2), role)
    for match, next_match in pairwise([*compile_regex(_COMMAND).finditer(data), None]):
        assert match is not None
        limit = min(len(text), match.end() + _MAX_COMMAND_LENGTH)
        if next_match:
            # Ending at the next command keeps the time linear.
            limit = min(limit, next_match.start())
        words = _split_words(text, match.end(), limit)
        for syntax in _COMMAND_SYNTAXES:
            if compile_regex(syntax.command).fullmatch(match[1]):
                for word in _select_secret_words(syntax, words):
                    yield from _bind_secret_word(syntax, word)


def _split_words(text: str, start: int, end: int) -> list[_ShellWord]:
    words = []
    for match in re.compile(_WORD).finditer(text, start, end):
        if match["end"]:
            break
        word = _ShellWord(match[0], match.start()).remove_prefix(0)
        if word.text:
            words.append(word)
    return words


def _select_secret_words(syntax: _CommandSyntax, words: list[_ShellWord]) -> Iterator[_ShellWord]:
    if not syntax.options:
        operands = [word for word in words if not word.text.startswith("-")]
        if operands and syntax.operand_index < len(operands):
            yield operands[syntax.operand_index]
        return
    for index, word in enumerate(words):
        for option in syntax.options:
            is_short_option = len(option) == 2
            # Short options combine, as in `curl -su`.
            is_combined = is_short_option and re.fullmatch(f"-[sSLkfiv]*{option[1]}", word.text)
            if word.text == option or is_combined:
                if not syntax.is_attached:
                    yield from words[index + 1 : index + 2]
            elif word.text.startswith(f"{option}="):
                yield word.remove_prefix(len(option) + 1)
            elif is_short_option and word.text.startswith(option) and option[0] == "-":
                yield word.remove_prefix(len(option))


def _bind_secret_word(syntax: _CommandSyntax, word: _ShellWord) -> Iterator[Binding]:
    if syntax.separators:
        separator = re.search(f"[{syntax.separators}]", word.text)
        if separator is None or word.text.startswith(("env:", "file:", "fd:")):
            return
        yield Binding(word.start, word.start + separator.start(), names.TOKEN, is_explicit=False)
        word = word.remove_prefix(separator.end())
        if syntax.separators == "/":
            word = word._replace(text=word.text.rpartition("@")[0] or word.text)
    # An operand may be a word of a sentence that mentions the command.
    is_explicit = bool(syntax.options or syntax.separators) or not word.text.isalpha()
    if not word.text.startswith("-"):
        yield Binding(word.start, word.start + len(word.text), syntax.role, is_explicit)
