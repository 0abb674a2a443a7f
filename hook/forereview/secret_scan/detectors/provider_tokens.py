"""Finds credentials of a well-known format, and the secrets that are issued together with an identifier."""

from collections.abc import Iterator

from forereview.secret_scan.candidate import MASK_ONLY, PROVIDER, WELL_FORMED, Candidate
from forereview.secret_scan.detectors import checksums, token_formats
from forereview.secret_scan.detectors.token_formats import KeyPair, TokenFormat
from forereview.secret_scan.heuristics.values import (
    compute_word_score,
    has_placeholder_word,
    is_high_entropy,
    is_sequential,
)
from forereview.secret_scan.regex import compile_regex

# A token may follow an escape that ends in a letter or digit, as in "\n" or "%20".
_BOUNDARY = r"(?:^|[^A-Za-z0-9]|\\[nrt]|%[0-9A-Fa-f]{2})"
_MAX_PAIR_DISTANCE = 200

# Anyone can generate these locally for a test or a manual, so a valid one proves no account.
_SELF_ISSUED_KINDS = (token_formats.ENCODED_PRIVATE_KEY, "age secret key", "Grafana service account token")
_CHECKSUM_VERIFIERS = {
    "GitHub token": checksums.verify_base62_checksum,
    "npm token": checksums.verify_base62_checksum,
    "GitLab token": checksums.verify_gitlab_checksum,
    "Bitbucket app password": checksums.verify_hex_checksum,
    "Atlassian API token": checksums.verify_hex_checksum,
}


def find_tokens(token_format: TokenFormat, text: str, data: bytes) -> Iterator[Candidate]:
    boundary = ""
    if token_format.starts_word:
        boundary = _BOUNDARY
    pattern = compile_regex(f"{boundary}({token_format.prefix}{token_format.body})")
    for match in pattern.finditer(data):
        start, end = match.span(pattern.groups)
        token = text[start:end]
        if data[end : end + 1].isalnum() and data[end - 1 : end] != b"=":
            continue
        # The end of a token is past its prefix, which often is a word.
        if has_placeholder_word(token) or compute_word_score(token[-32:]) > 0.75:
            continue
        yield Candidate(token_format.kind, _evaluate_token(token_format.kind, token), [(start, end)])


def _evaluate_token(kind: str, token: str) -> int:
    if is_sequential(token[-32:]):
        return MASK_ONLY
    if kind == token_formats.JWT:
        from forereview.secret_scan.detectors.jwt_claims import evaluate_jwt

        return evaluate_jwt(token)
    if kind in _SELF_ISSUED_KINDS:
        return WELL_FORMED
    if kind in _CHECKSUM_VERIFIERS and not _CHECKSUM_VERIFIERS[kind](token):
        return WELL_FORMED
    return PROVIDER


def find_paired_secrets(pair: KeyPair, text: str, data: bytes) -> Iterator[Candidate]:
    """Yield the values that have the shape of `pair.secret` and are near a `pair.identifier`."""
    pattern = compile_regex(rf"(?:^|[^\w+/-])({pair.secret})(?:$|[^\w+/=%-])")
    position = 0
    for identifier in compile_regex(rf"\b{pair.identifier}").finditer(data):
        if has_placeholder_word(text[slice(*identifier.span())]):
            continue
        position = max(position, identifier.start() - _MAX_PAIR_DISTANCE)
        limit = identifier.end() + _MAX_PAIR_DISTANCE
        while match := pattern.search(data, position, limit):
            start, position = match.span(1)
            value = text[start:position]
            is_commit_id = len(value) == 40 and value.islower()
            if (
                position < limit
                and is_high_entropy(value, 16)
                and not has_placeholder_word(value)
                and not is_commit_id
            ):
                yield Candidate(pair.kind, pair.level, [(start, position)])
