"""Finds the passwords in SQL statements, wherever the SQL is written."""

import re
from collections.abc import Iterator

from forereview.secret_scan.candidate import Binding
from forereview.secret_scan.heuristics import names
from forereview.secret_scan.regex import compile_regex

HINT = r"(?i:identified\s|password\s+(?:\\?'|for\s)|insert into)|PASSWORD\(|\bcrypt\('"

_STRING = r"[NE]?\\?['\x22]([^'\x22\\\n]+)\\?['\x22]"
_PASSWORD_CLAUSE = (
    rf"(?i:identified\s+(?:(?:with|via)\s+\S+\s+)?by\s+)(?:{_STRING}|([\w#$!]*\d[\w#$!]*))"
    rf"|(?i:set\s+password\s+for\s+\S+\s*=\s*){_STRING}"
    rf"|(?i:(?:with|login|encrypted|(?:role|user)\s+\S+)\s+password\s+)\\?'([^'\\\n]+)\\?'"
    rf"|\b(?:PASSWORD|crypt)\({_STRING}"
)
_INSERT = r"(?i)insert into\s+[^\s(]+\s*\(([^()]+)\)\s*values\s*"
_ROW = r"(?:\s*,)?\s*\(((?:'[^']*'|\([^()]*\)|[^'()])*)\)"
_FIELD = r"(?:'[^']*'|\([^()]*\)|[^,'()])+"


def find_sql_credentials(data: bytes) -> Iterator[Binding]:
    for match in compile_regex(_PASSWORD_CLAUSE).finditer(data):
        start, end = match.span(match.lastindex)
        yield Binding(start, end, names.PASSWORD)
    yield from _find_inserted_credentials(data)


def _find_inserted_credentials(data: bytes) -> Iterator[Binding]:
    """Yield the strings that an INSERT statement puts in a column whose name denotes a credential."""
    position = 0
    while statement := compile_regex(_INSERT).search(data, position):
        position = statement.end()
        roles = [names.classify_name(column) for column in statement[1].decode().split(",")]
        if max(roles) < names.TOKEN:
            continue
        while row := compile_regex(_ROW).match(data, position):
            position = row.end()
            for role, field in zip(roles, compile_regex(_FIELD).finditer(data, *row.span(1)), strict=False):
                string = re.fullmatch(rb"\s*N?'([^'\n]+)'\s*", field[0])
                if string and role >= names.TOKEN:
                    yield Binding(field.start() + string.start(1), field.start() + string.end(1), role)
