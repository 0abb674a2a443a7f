"""Finds the secrets in a text.

A detector yields either a `Candidate`, if the value's format identifies it, or a `Binding`, if its context
does; `evidence` then turns the binding into a candidate. Throughout this package, `data` is `to_bytes(text)`,
which has the same offsets as `text`.
"""

from collections.abc import Callable, Iterator
from functools import cache, lru_cache
from typing import NamedTuple

from forereview.secret_scan.candidate import (
    ADVISORY,
    GENERIC,
    MASK_ONLY,
    PROVIDER,
    WELL_FORMED,
    Binding,
    Candidate,
    is_within,
)
from forereview.secret_scan.detectors import (
    base64_text,
    command_lines,
    connection_strings,
    default_values,
    key_values,
    literals,
    password_words,
    private_keys,
    prose,
    provider_tokens,
    sql,
)
from forereview.secret_scan.detectors.credential_files import find_file_credentials
from forereview.secret_scan.detectors.token_formats import GOOGLE_API_KEY, KEY_PAIRS, TOKEN_FORMATS
from forereview.secret_scan.evidence import evaluate_binding
from forereview.secret_scan.heuristics import paths, public_values
from forereview.secret_scan.heuristics.samples import find_sample_spans, is_example_field
from forereview.secret_scan.regex import compile_prefilter, to_bytes

_MAX_ENCODING_DEPTH = 2
# A hint is a cheap pattern. A detector runs only on a text in which its hint occurs.
_HINTS = (
    *(token_format.prefix for token_format in TOKEN_FORMATS),
    *(pair.identifier for pair in KEY_PAIRS),
    private_keys.HEADER,
    connection_strings.URL_HINT,
    connection_strings.DRIVER_HINT,
    base64_text.HINT,
    literals.HINT,
    command_lines.HINT,
    sql.HINT,
    default_values.HINT,
    prose.HINT,
)


class Secret(NamedTuple):
    kind: str
    start: int  # Code-point offsets of the value alone.
    end: int
    severity: str


def find_secrets(text: str, path: str = "") -> list[Secret]:
    """Return the secrets to report, in order and without overlaps. Waivers are not applied."""
    candidates = [
        candidate for candidate in _scan_text(text, path, include_weak=False) if candidate.level > MASK_ONLY
    ]
    if not candidates:
        return []
    return _assign_severities(text, path, _remove_overlaps(candidates))


def find_candidates(text: str, path: str) -> Iterator[Candidate]:
    """Yield everything that must be masked, in no order and perhaps overlapping."""
    return _scan_text(text, path, include_weak=True)


def _remove_overlaps(candidates: list[Candidate]) -> list[Candidate]:
    """Return `candidates` in text order. Of two that overlap, keep the one with the higher level."""
    selected: list[Candidate] = []
    for candidate in sorted(candidates, key=lambda candidate: (candidate.start, -candidate.level)):
        if not selected or candidate.start >= selected[-1].end:
            selected.append(candidate)
        elif candidate.level > selected[-1].level:
            selected[-1] = candidate
    return selected


def _assign_severities(text: str, path: str, candidates: list[Candidate]) -> list[Secret]:
    data = to_bytes(text)
    is_sample_file = paths.is_sample_path(path)
    sample_spans = []
    if paths.get_file_type(path) == paths.CODE and not is_sample_file:
        sample_spans = find_sample_spans(data, path)
    is_saved_page = is_sample_file and public_values.is_web_page(data)
    secrets = []
    for candidate in candidates:
        start = candidate.start
        is_sample = is_sample_file or is_within(sample_spans, start) or is_example_field(data, start)
        if candidate.level == ADVISORY or (is_sample and candidate.level < PROVIDER):
            severity = "medium"
        elif is_saved_page and candidate.kind.startswith(GOOGLE_API_KEY):
            severity = "medium"  # The site that the page was saved from serves it to every browser.
        elif candidate.level >= WELL_FORMED:
            severity = "critical"
        else:
            severity = "high"
        secrets.append(Secret(candidate.kind, start, candidate.end, severity))
    return secrets


def _scan_text(text: str, path: str, *, include_weak: bool, depth: int = 0) -> Iterator[Candidate]:
    """Yield the candidates in `text`, which was decoded from `depth` layers of base64.

    Without `include_weak`, skip the detectors whose candidates are only masked.
    """
    data = to_bytes(text)
    hints, formatted_candidates = _scan_formats(text)
    file_type = paths.get_file_type(path)
    # A format decides the level of its value: a public JWT is no finding under the name `api_key` either.
    formatted_starts = {candidate.start for candidate in formatted_candidates}
    candidates = list(formatted_candidates)
    if base64_text.HINT in hints and depth < _MAX_ENCODING_DEPTH:
        candidates += _find_encoded_candidates(text, data, include_weak, depth)
    if file_type != paths.LOCK:
        is_translation = paths.is_translation_path(path)
        for binding in _find_bindings(text, data, path, hints, formatted_starts, include_weak):
            if is_translation:
                binding = binding._replace(is_explicit=False)
            candidate = evaluate_binding(text, binding, file_type)
            if candidate is None:
                continue
            if candidate.start in formatted_starts:
                candidate = candidate._replace(level=MASK_ONLY)
            candidates.append(candidate)
        if include_weak:
            candidates += password_words.find_password_words(text, data, file_type, candidates)
    return _downgrade_public_values(text, data, candidates)


@lru_cache(maxsize=2)
def _scan_formats(text: str) -> tuple[frozenset[str], tuple[Candidate, ...]]:
    """Return the hints that occur, and the formatted candidates. Masking repeats the check's scan."""
    data = to_bytes(text)
    hints = _build_prefilter()(data)
    return hints, tuple(_find_formatted_candidates(text, data, hints))


def _find_formatted_candidates(text: str, data: bytes, hints: frozenset[str]) -> Iterator[Candidate]:
    """Yield the candidates that their own format identifies."""
    for token_format in TOKEN_FORMATS:
        if token_format.prefix in hints:
            yield from provider_tokens.find_tokens(token_format, text, data)
    for pair in KEY_PAIRS:
        if pair.identifier in hints:
            yield from provider_tokens.find_paired_secrets(pair, text, data)
    if private_keys.HEADER in hints:
        yield from private_keys.find_private_keys(text, data)
    if connection_strings.URL_HINT in hints:
        yield from connection_strings.find_url_passwords(text, data)


def _find_encoded_candidates(text: str, data: bytes, include_weak: bool, depth: int) -> Iterator[Candidate]:
    for decoded, spans in base64_text.find_encoded_texts(text, data):
        candidates = _scan_text(decoded, "", include_weak=include_weak, depth=depth + 1)
        strongest = max(candidates, key=lambda candidate: candidate.level, default=None)
        if strongest:
            yield Candidate(f"{strongest.kind}, in base64", strongest.level, spans)


def _find_bindings(
    text: str, data: bytes, path: str, hints: frozenset[str], formatted_starts: set[int], include_weak: bool
) -> list[Binding]:
    file_type = paths.get_file_type(path)
    bindings = list(find_file_credentials(text, data, path, file_type))
    # A name such as `key` gives no finding, except in a credential file.
    if literals.HINT in hints or include_weak or file_type == paths.CREDENTIALS:
        bindings += key_values.find_key_values(data, file_type, include_weak=include_weak)
    if connection_strings.DRIVER_HINT in hints:
        bindings += connection_strings.find_driver_credentials(data)
    if command_lines.HINT in hints:
        bindings += command_lines.find_command_credentials(text, data)
    if sql.HINT in hints:
        bindings += sql.find_sql_credentials(data)
    if default_values.HINT in hints:
        bindings += default_values.find_default_values(text, data)
    if prose.HINT in hints:
        bindings += prose.find_stated_passwords(data)
    if literals.HINT in hints:
        bound_starts = formatted_starts | {binding.start for binding in bindings if binding.is_explicit}
        bindings += literals.find_literals(text, data, path, bound_starts, include_weak=include_weak)
    return bindings


def _downgrade_public_values(text: str, data: bytes, candidates: list[Candidate]) -> Iterator[Candidate]:
    encrypted_spans = []
    if candidates and b"encryptedData" in data:
        encrypted_spans = public_values.find_encrypted_spans(data)
    for candidate in candidates:
        start, end = candidate.spans[0]
        is_encrypted = candidate.level < WELL_FORMED and is_within(encrypted_spans, start)
        is_public_token = candidate.level == GENERIC and public_values.has_public_prefix(text, start)
        is_public_key = candidate.level > MASK_ONLY and public_values.is_public_key(text, start, end)
        if is_encrypted or is_public_token or is_public_key:
            candidate = candidate._replace(level=MASK_ONLY)
        yield candidate


@cache
def _build_prefilter() -> Callable[[bytes], frozenset[str]]:
    return compile_prefilter(_HINTS)
