"""Reads the files in which a column header or the file name marks a value as a secret."""

import re
from collections.abc import Iterator

from forereview.secret_scan.candidate import Binding
from forereview.secret_scan.heuristics import names, paths
from forereview.secret_scan.regex import compile_regex

# File name, and a pattern whose group is the password of one record.
_RECORD_SYNTAXES = {
    **dict.fromkeys((".pgpass", "pgpass.conf"), r"(?m)^[^#\n:]*:[^\n:]*:[^\n:]*:[^\n:]*:([^\r\n]+)"),
    "userlist.txt": r"(?m)^\x22[^\x22\n]+\x22[ \t]+\x22([^\x22\n]+)\x22",
    ".passwd-s3fs": r"(?m):([^\s:]+)\r?$",
    **dict.fromkeys(("chap-secrets", "pap-secrets"), r"(?m)^[^#\s]+[ \t]+\S+[ \t]+\x22?([^\s\x22]+)"),
    "sasl_passwd": r"(?m)^[^#\s]+[ \t]+[^\s:]+:(\S+)",
    **dict.fromkeys((".netrc", "_netrc"), r"\bpassword\s+(\S+)"),
}
_ASSIGNMENT = (
    r"(?m)(?:^[ \t]*(?:export )?|\x22)([\w.-]+)\x22?[ \t]*[=:][ \t]*"
    r"[\x22']?((?:\w+:)?[\w+/=-]{20,})(?:[\s\x22',]|$)"
)
_GENERATED_PASSWORD = r'"type": ?"random_password"(?s:.*?)"result": ?"([^"\n]+)"'
_SINGLE_VALUE = r"\s*+(\S++)\s*+"
_CSV_FIELD = r'(?:^|[,\t])(?:"([^"]*)"|([^,\t\r]*))'
_MAX_HEADER_LENGTH = 2000


def find_file_credentials(text: str, data: bytes, path: str, file_type: int) -> Iterator[Binding]:
    name = path.rpartition("/")[2].lower()
    if name.endswith((".csv", ".tsv")):
        yield from _find_csv_credentials(text)
    if file_type != paths.CREDENTIALS:
        return
    if name in _RECORD_SYNTAXES:
        for match in compile_regex(_RECORD_SYNTAXES[name]).finditer(data):
            yield Binding(match.start(1), match.end(1), names.PASSWORD)
        return
    if paths.is_secret_file(path) or name.endswith(".key"):
        match = re.fullmatch(_SINGLE_VALUE, text)
        if match:
            yield Binding(match.start(1), match.end(1), names.PASSWORD)
            return
    if ".tfstate" in name:
        # The other values with an ordinary name are generated identifiers.
        for match in compile_regex(_GENERATED_PASSWORD).finditer(data):
            yield Binding(match.start(1), match.end(1), names.PASSWORD)
    else:
        # Here a random value is a secret under any name.
        for match in compile_regex(_ASSIGNMENT).finditer(data):
            is_mixed_case = not match[2].islower() and not match[2].isupper()
            if is_mixed_case and not names.is_attribute_name(match[1].decode()):
                yield Binding(match.start(2), match.end(2), names.TOKEN, is_explicit=False)


def _find_csv_credentials(text: str) -> Iterator[Binding]:
    """Yield the fields of each column whose header names a credential. `csv` does not give offsets."""
    header_start = len(text) - len(text.lstrip("\r\n"))
    header = text[header_start : header_start + _MAX_HEADER_LENGTH].partition("\n")[0]
    roles = [names.classify_name(field[0]) for field in re.finditer(_CSV_FIELD, header)]
    if max(roles) < names.TOKEN:
        return
    for line in re.compile(r"\n([^\n]+)").finditer(text, header_start):
        for role, field in zip(roles, re.finditer(_CSV_FIELD, line[1]), strict=False):
            if role >= names.TOKEN:
                start, end = field.span(field.lastindex or 0)
                yield Binding(line.start(1) + start, line.start(1) + end, role)
