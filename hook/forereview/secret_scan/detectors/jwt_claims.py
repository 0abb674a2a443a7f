"""Decides from its claims and its signature what a JSON Web Token is evidence of."""

import hmac
import json
import time
from base64 import urlsafe_b64encode

from forereview.secret_scan.candidate import ADVISORY, MASK_ONLY, PROVIDER, WELL_FORMED
from forereview.secret_scan.detectors.base64_text import decode_base64_text

_EXAMPLE_KEYS = (b"secret", b"your-256-bit-secret", b"a-string-secret-at-least-256-bits-long")


def evaluate_jwt(token: str) -> int:
    """Return the level of evidence for `token`."""
    try:
        claims = json.loads(decode_base64_text(token.split(".")[1]))
    except ValueError, RecursionError:
        return WELL_FORMED
    issuer = claims.get("iss")
    # Supabase's anonymous key is shipped to browsers, and its local development keys are published.
    if issuer == "supabase-demo" or claims.get("role") == "anon" or _is_signed_with_example_key(token):
        return MASK_ONLY
    expiry = claims.get("exp")
    if isinstance(expiry, int | float) and expiry < time.time():
        return ADVISORY
    if issuer == "supabase":
        return PROVIDER
    return WELL_FORMED


def _is_signed_with_example_key(token: str) -> bool:
    message, _, signature = token.encode().rpartition(b".")
    return any(
        urlsafe_b64encode(hmac.digest(key, message, "sha256")).rstrip(b"=") == signature
        for key in _EXAMPLE_KEYS
    )
