"""The checksums that providers build into their tokens. Each function takes the whole token."""

from binascii import crc32

_BASE62_DIGITS = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"


def compute_base62_checksum(payload: str) -> str:
    checksum = crc32(payload.encode())
    return "".join(_BASE62_DIGITS[checksum // 62**power % 62] for power in reversed(range(6)))


def verify_base62_checksum(token: str) -> bool:
    """GitHub and npm: the last 6 of the 36 characters after the prefix are the CRC-32 of the first 30."""
    body = token.partition("_")[2]
    # No checksum is documented for other lengths.
    return len(body) != 36 or body[30:] == compute_base62_checksum(body[:30])


def verify_hex_checksum(token: str) -> bool:
    """Atlassian: the last 8 characters are the CRC-32 of all before them."""
    return token[-8:].lower() == f"{crc32(token[:-8].encode()):08x}"


def verify_gitlab_checksum(token: str) -> bool:
    """GitLab: a routable token, which has a dot, ends in the CRC-32 of the rest in 7 base-36 digits."""
    if "." not in token:
        return True
    return token[-7:].isalnum() and int(token[-7:], 36) == crc32(token[:-7].encode())
