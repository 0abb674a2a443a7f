"""Masking for one change: a credential that is found in one of its files is masked in all of them."""

import copy
import json
import re
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, partial

from forereview.core.change import Change
from forereview.core.file_types import is_code_path
from forereview.core.lines import MappedLines, get_line_sequence
from forereview.secret_scan.masking import find_secret_values, mask_secrets, replace_spans
from forereview.secret_scan.placeholders import TaggedPlaceholders, has_placeholder

MIN_REPORTED_SECRET_LENGTH = 4
# A string literal that is not a key or a subscript.
_STRING_VALUE = re.compile(r"""(["'`])(.{4,}?)\1(?!\s*(?:[]:]|=>))""")


class Masker:
    """Immutable. `mask_text` and `mask_lines` mask credentials and every random-looking literal."""

    def __init__(self, change: Change, load_key: Callable[[], bytes]) -> None:
        self._change = change
        self.placeholders = TaggedPlaceholders(load_key)
        self._reported_values: tuple[str, ...] = ()

    @cached_property
    def _detected_values(self) -> frozenset[str]:
        values: set[str] = set()
        for file in self._change.files:
            if file.before:
                values |= find_secret_values(file.before, file.old_path)
            if file.after:
                values |= find_secret_values(file.after, file.path)
        return frozenset(values)

    def mask_text(self, text: str, path: str = "") -> str:
        return self.mask_reported_secrets(self.mask_stable_text(text, path))

    def mask_lines(self, text: str | None, path: str) -> Sequence[str]:
        return MappedLines(self.mask_stable_lines(text or "", path), self.mask_reported_secrets)

    def mask_stable_text(self, text: str, path: str = "") -> str:
        """Mask `text` for a cache key, which must not change when a reviewer reports a secret."""
        masked_text = mask_secrets(text, path, self._detected_values, self.placeholders.create_placeholder)
        return self.mask_random_literals(masked_text, path)

    def mask_stable_lines(self, text: str, path: str) -> Sequence[str]:
        """Return the lines of `mask_stable_text(text, path)`.

        Credentials are found in the whole text, since a few lines cannot show a private key. Random literals
        are found only in the lines that are read.
        """
        masked_text = mask_secrets(text, path, self._detected_values, self.placeholders.create_placeholder)
        return MappedLines(get_line_sequence(masked_text), partial(self.mask_random_literals, path=path))

    def mask_credentials(self, text: str, path: str = "") -> str:
        """Mask `text` for output. Its other random literals, such as a commit's ID, stay readable."""
        return self.mask_reported_secrets(mask_secrets(text, path, self._detected_values))

    def mask_random_literals(self, text: str, path: str) -> str:
        from forereview.secret_scan.detectors.random_literals import find_random_literals

        # A text without a path is prose, or is assembled from lines that were masked with theirs.
        spans = find_random_literals(text, is_code=is_code_path(path) or not path)
        return replace_spans(text, spans, self.placeholders.create_placeholder)

    def with_reported_secrets(self, quotes: Iterable[str]) -> Masker:
        """Return a masker that also masks the values in `quotes`, which a reviewer took for secrets."""
        values = set(self._reported_values)
        for quote in quotes:
            values.update(_extract_values(quote))
        masker = copy.copy(self)
        masker._reported_values = tuple(sorted(values, key=lambda value: (-len(value), value)))
        return masker

    def mask_reported_secrets(self, text: str) -> str:
        if not self._reported_values:
            return text
        return self.placeholders.replace_values(text, self._reported_values)


def _extract_values(quote: str) -> list[str]:
    """Return the string literals in `quote`, or else the right-hand side of each of its lines."""
    candidates = [match[2] for match in _STRING_VALUE.finditer(quote)]
    if not candidates:
        for line in quote.split("\n"):
            value = re.split(r"[=:]\s", line.strip(), maxsplit=1)[-1]
            candidates += [value, value.partition("=")[2]]
    values = []
    for value in candidates:
        if len(value) >= MIN_REPORTED_SECRET_LENGTH and not has_placeholder(value):
            # A request contains some text as JSON.
            values += [value, json.dumps(value, ensure_ascii=False)[1:-1]]
    return values
