"""Fake credentials, assembled at run time so that no file in the repository holds one."""

import base64
import random
import string
import textwrap
import zlib

ALNUM = string.ascii_letters + string.digits


def generate_characters(count: int, alphabet: str = ALNUM, seed: int = 0) -> str:
    return "".join(random.Random(f"{count} {alphabet} {seed}").choices(alphabet, k=count))


def append_checksum(payload: str) -> str:
    """Return `payload` followed by its CRC-32 in six base-62 digits, as in GitHub's and npm's tokens."""
    digits = string.digits + string.ascii_uppercase + string.ascii_lowercase
    checksum = zlib.crc32(payload.encode())
    return payload + "".join(digits[checksum // 62**power % 62] for power in range(5, -1, -1))


def generate_github_token(seed: int = 0) -> str:
    return "ghp_" + append_checksum(generate_characters(30, seed=seed))


def generate_aws_key_id(seed: int = 0) -> str:
    return "AKIA" + generate_characters(16, string.ascii_uppercase + "234567", seed)


def generate_random_value(seed: int = 0) -> str:
    """Return a high-entropy value of no known format."""
    return generate_characters(32, seed=seed)


def generate_private_key(seed: int = 0) -> str:
    """Return a PEM block of random bytes, with a final line break."""
    body = base64.b64encode(random.Random(seed).randbytes(398)).decode()
    label = "RSA PRIVATE KEY"
    return "\n".join([f"-----BEGIN {label}-----", *textwrap.wrap(body, 64), f"-----END {label}-----", ""])
