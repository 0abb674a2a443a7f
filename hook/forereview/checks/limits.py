"""The size limits of the checks, and the reporting of files that exceed them."""

import re

from forereview.core.change import MAX_DIFFED_BYTES, MAX_PARSED_BYTES, Change, ChangedFile, SkippedFile
from forereview.core.file_types import get_suffix
from forereview.syntax.grammars import get_grammar_for_path
from forereview.syntax.parser_crashes import crashes_parser

_MIB = 2**20

DATA_FORMAT_BY_SUFFIX = {
    **dict.fromkeys((".json", ".jsonc", ".ipynb"), "JSON"),
    **dict.fromkeys((".yaml", ".yml"), "YAML"),
    ".toml": "TOML",
}
# Each format takes up to about a second to parse at this length.
MAX_DATA_LENGTH = {"JSON": 16 * _MIB, "YAML": 2 * _MIB, "TOML": _MIB}
PARSER_CRASH_REASON = (
    "the parser fails on its deep nesting or unclosed comments: fix that, or exclude the file"
)


def is_python(path: str, text: str) -> bool:
    is_script = "." not in path.rpartition("/")[2] and re.match(r"#!.*\bpython[\d.]*\b", text)
    return path.endswith((".py", ".pyi", ".pyw")) or bool(is_script)


def get_max_text_length(file: ChangedFile) -> int:
    """Return the length of the longer version of `file`. A check that compares them must parse both."""
    return max(len(file.before or ""), len(file.after or ""))


def add_limit_skips_and_gaps(change: Change) -> Change:
    """Return `change` with a skip for each oversized file, and a gap for each that crashes the parser."""
    skipped = list(change.skipped)
    gaps = list(change.gaps)
    for file in change.files:
        if not file.after or file.after == file.before:
            continue
        if reason := _describe_exceeded_limit(file, file.after):
            skipped.append(SkippedFile(file.path, f"in part: {reason}"))
        # Only project rules parse YAML and Markdown, and that check reports its gaps itself.
        grammar = get_grammar_for_path(file.path)
        if grammar and grammar not in ("yaml", "markdown") and crashes_parser(grammar, file.after):
            gaps.append(SkippedFile(file.path, PARSER_CRASH_REASON))
    return change._replace(skipped=tuple(skipped), gaps=tuple(gaps))


def _describe_exceeded_limit(file: ChangedFile, text: str) -> str:
    """Return which analysis skips `file` because of its size, or "". `text` is its new text."""
    if get_max_text_length(file) <= MAX_DIFFED_BYTES:
        return ""

    from forereview.syntax.registry import get_language

    data_format = DATA_FORMAT_BY_SUFFIX.get(get_suffix(file.path))
    if data_format and len(text) > MAX_DATA_LENGTH[data_format]:
        return f"{data_format} over {MAX_DATA_LENGTH[data_format] // _MIB} MiB is not parsed"
    language = get_language(file.path)
    if get_max_text_length(file) > MAX_PARSED_BYTES and (language or is_python(file.path, text)):
        return f"code over {MAX_PARSED_BYTES // _MIB} MiB is not parsed"
    if len(text) > MAX_DIFFED_BYTES and language and language.read_facts:
        return f"imports and calls are not followed in code over {MAX_DIFFED_BYTES // _MIB} MiB"
    return ""
