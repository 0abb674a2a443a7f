"""Infers from the start of a line, without a parser, whether what follows is in a comment or a string."""


def is_comment(line_prefix: bytes) -> bool:
    return line_prefix.lstrip().startswith((b"#", b"//"))


def has_open_quote(line_prefix: bytes) -> bool:
    return any(line_prefix.count(quote) % 2 for quote in b"\"'`")
