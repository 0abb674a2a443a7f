"""Finds the default values in variable substitutions and template tags."""

import re
from collections.abc import Iterator

from forereview.secret_scan.candidate import Binding
from forereview.secret_scan.heuristics import names
from forereview.secret_scan.regex import compile_regex

# The shell, Compose, Spring and OpenTelemetry.
_SUBSTITUTION = r"\$\{(?:env:)?([\w.-]+)(?::[-=]?|=)[\x22']?([^\s{}\x22'?+$][^\s{}\x22']*)[\x22']?\}"
# Jinja, Go templates, GitHub Actions and ERB.
_TAG = (
    r"(?:\{\{|<%=)([^\n{}%]*?)(?:\bdefault[ (]|\bd\(|\|\||\bor |\) \{|fetch\([^\n,)]+,)\s*"
    r"[\x22']([^\s\x22']+)[\x22']"
)
HINT = r"\$\{[\w.-]+[:=]|\{\{|<%="
_KEY = r"""([\w.-]+)["']?\s*[:=]\s*["'$]*$"""


def find_default_values(text: str, data: bytes) -> Iterator[Binding]:
    for pattern in (_SUBSTITUTION, _TAG):
        for match in compile_regex(pattern).finditer(data):
            start, end = match.span(2)
            variable_names = re.findall(r"[\w.-]+", text[max(match.start(), start - 200) : start])
            key_names = re.findall(_KEY, text[max(0, match.start() - 60) : match.start()])
            role = max(map(names.classify_name, [*variable_names, *key_names]), default=names.ORDINARY)
            if role != names.ORDINARY:
                yield Binding(start, end, role)
