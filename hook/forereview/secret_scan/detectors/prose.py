"""Finds the passwords that a comment or a note states in a sentence."""

from collections.abc import Iterator

from forereview.secret_scan.candidate import Binding
from forereview.secret_scan.heuristics import names, passwords
from forereview.secret_scan.regex import compile_regex

HINT = r"assword (?:is|for)[ :]|(?:ogin|redentials|reds): [\w.@-]+ ?[/:]"
_LABEL = (
    r"(?i:\bpassword (?:is:?|for [\w. -]{1,40}(?::| is))"
    r"|\b(?:login|credentials|creds): [\w.@-]+(?: /|/|:)) ?"
)
_STATEMENT = rf"(?m){_LABEL}\b([^\s\x22'`]+?)\.?[ \t\r]*$"


def find_stated_passwords(data: bytes) -> Iterator[Binding]:
    for match in compile_regex(_STATEMENT).finditer(data):
        # Most such sentences end in an ordinary word: "the password is incorrect".
        if passwords.is_chosen_password(match[1].decode()):
            yield Binding(match.start(1), match.end(1), names.PASSWORD)
