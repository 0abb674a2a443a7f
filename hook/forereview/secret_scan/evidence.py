"""Decides the level of evidence for a value from its role and its shape."""

import re

from forereview.secret_scan.candidate import GENERIC, MASK_ONLY, Binding, Candidate
from forereview.secret_scan.detectors.base64_text import decode_base64_text
from forereview.secret_scan.heuristics import names, passwords, paths, values

_MIN_LENGTH = 4
_MAX_PLACEHOLDER_LENGTH = 1024
_MIN_RANDOM_PASSWORD_LENGTH = 10
_MIN_RANDOM_TOKEN_LENGTH = 16


def evaluate_binding(text: str, binding: Binding, file_type: int) -> Candidate | None:
    """Return the candidate for the value of `binding`, or None if that value is no secret."""
    start, end, role, is_explicit = binding
    if text[start : min(start + 7, end)].lower().startswith(values.AUTH_SCHEMES):
        start = text.index(" ", start) + 1
    if end - start < _MIN_LENGTH:
        return None
    value = text[start:end]
    # A lexer's table of `tokens` holds regular expressions.
    if not is_explicit and "[" in value and "]" in value:
        return None
    if role == names.AMBIGUOUS and file_type == paths.CREDENTIALS:
        role = names.TOKEN

    min_length = _MIN_RANDOM_TOKEN_LENGTH
    if role == names.PASSWORD and is_explicit:
        min_length = _MIN_RANDOM_PASSWORD_LENGTH
    kind = "Password"
    level = MASK_ONLY
    if values.is_high_entropy(value, min_length):
        kind = "High-entropy secret"
        if role != names.AMBIGUOUS and not _encodes_placeholder(value):
            level = GENERIC
    elif _is_real_password(value, role, is_explicit, file_type):
        level = GENERIC
    elif not (is_explicit and _is_weak_secret(value, role)):
        return None
    if values.is_non_secret(value):
        return None
    if passwords.is_default_password(value):
        level = MASK_ONLY
    return Candidate(kind, level, [(start, end)])


def _is_real_password(value: str, role: int, is_explicit: bool, file_type: int) -> bool:
    if role == names.PASSWORD and is_explicit:
        if file_type == paths.CREDENTIALS and passwords.is_passphrase(value):
            return True
        return passwords.is_chosen_password(value) or passwords.is_app_password(value)
    return role >= names.TOKEN and passwords.has_symbol(value) and passwords.is_chosen_password(value)


def _is_weak_secret(value: str, role: int) -> bool:
    """Return whether a value that is too weak to report must still be masked."""
    has_digit = any(map(str.isdigit, value))
    if role == names.PASSWORD:
        # A capital or punctuation marks a message, as opposed to a passphrase.
        return " " not in value or has_digit or re.fullmatch("[a-z ]{16,}", value) is not None
    return role == names.TOKEN and len(value) >= passwords.MIN_LENGTH and " " not in value and has_digit


def _encodes_placeholder(value: str) -> bool:
    """Return whether `value` is the base64 of a placeholder such as "password" or "user:password"."""
    if len(value) > _MAX_PLACEHOLDER_LENGTH:
        return False
    decoded = decode_base64_text(value)
    if not decoded:
        return False
    if decoded.startswith("{"):
        return values.has_placeholder_word(decoded)
    user, _, password = decoded.removesuffix("\n").rpartition(":")
    # Some services take a token as the user's name, with any password.
    if values.is_high_entropy(user, 12):
        return False
    if values.has_placeholder_word(password) and not values.is_high_entropy(password, 12):
        return True
    return values.is_label(password) or passwords.is_default_password(password)
