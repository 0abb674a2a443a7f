"""Searches the files of the index for text."""

import os
import re
from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

from forereview.core.file_types import CODE_EXTENSIONS
from forereview.git import blobs
from forereview.git.command import Git, build_failure_error, decode_nul_separated

MAX_LINE_BYTES = 500
# Beyond this many texts, one pass over the blobs is faster than one `git grep` for each.
_MAX_SEPARATE_SEARCHES = 8
_MAX_MATCHER_BYTES = 2**28
# The patterns go to standard input, because one may be long, or a secret.
_GREP_COMMAND = ("grep", "--cached", "--no-recurse-submodules", "--no-color", "-z", "-F", "-f", "-")
_WORD_OPTIONS = ("-n", "--no-column", "-w")
_BYTE_ORDER_MARK_PATTERNS = b"\xff\n\xfe\n"


class WordSearchResult(NamedTuple):
    lines: dict[str, list[tuple[int, str]]]
    """For each path, the number and the text of each line that has one of the words."""
    undecoded_paths: set[str]
    """The files that git could not search, because they are UTF-16, UTF-32 or binary."""


def find_files_containing(git: Git, texts: Iterable[str]) -> list[str]:
    """Return the paths of the files that contain any of `texts`."""
    return decode_nul_separated(_run_grep(git, _encode_patterns(texts), "--text", "-l"))


def find_files_by_text(
    git: Git, blobs_by_path: Mapping[str, str], texts: Collection[str]
) -> dict[str, list[str]]:
    """Map each of `texts` to the paths that contain it. `blobs_by_path` lists the files of the index."""
    if len(texts) <= _MAX_SEPARATE_SEARCHES:
        return {text: find_files_containing(git, [text]) for text in texts}

    import re2

    options = re2.Options()
    options.literal = True
    options.log_errors = False
    options.max_mem = _MAX_MATCHER_BYTES
    matcher = re2.Set.SearchSet(options)
    texts_by_pattern_id = {}
    for text in texts:
        pattern_id = matcher.Add(text.encode(errors="replace"))
        texts_by_pattern_id[pattern_id] = text
    matcher.Compile()

    pattern_ids_by_blob = {}
    for blob_id, data in blobs.read_blobs(git, set(blobs_by_path.values())):
        pattern_ids_by_blob[blob_id] = matcher.Match(data) or ()
    paths_by_text: dict[str, list[str]] = {text: [] for text in texts}
    for path, blob_id in blobs_by_path.items():
        for pattern_id in pattern_ids_by_blob[blob_id]:
            paths_by_text[texts_by_pattern_id[pattern_id]].append(path)
    return paths_by_text


def search_words(git: Git, words: Collection[str], suffixes: Collection[str]) -> WordSearchResult:
    """Search the files that end in one of `suffixes` for `words`. The suffix "" selects every file."""
    patterns = _encode_patterns(words)
    if not patterns:
        return WordSearchResult({}, set())
    lines = {}
    if "" in suffixes:
        # Reading every binary as text would be slow, so only source files get the second search.
        lines = _parse_matches(_run_grep(git, patterns, "-I", *_WORD_OPTIONS, "--")).lines
        suffixes = [f".{extension}" for extension in CODE_EXTENSIONS]
    pathspecs = [f"*{suffix}" for suffix in suffixes]
    # `--text` overrides the `-diff` and `binary` attributes.
    output = _run_grep(git, patterns + _BYTE_ORDER_MARK_PATTERNS, "--text", *_WORD_OPTIONS, "--", *pathspecs)
    result = _parse_matches(output)
    return WordSearchResult(lines | result.lines, result.undecoded_paths)


def _parse_matches(output: bytes) -> WordSearchResult:
    result = WordSearchResult({}, set())
    for raw_path, line_number, line in re.findall(rb"([^\0]+)\0(\d+)\0([^\n]*)\n", output):
        path = os.fsdecode(raw_path)
        if b"\0" in line or b"\xff" in line or b"\xfe" in line:
            result.undecoded_paths.add(path)
        else:
            text = line[:MAX_LINE_BYTES].decode(errors="replace")
            result.lines.setdefault(path, []).append((int(line_number), text))
    for path in result.undecoded_paths:
        result.lines.pop(path, None)
    return result


def _encode_patterns(texts: Iterable[str]) -> bytes:
    return "".join(f"{text}\n" for text in texts if text).encode("utf-8", "replace")


def _run_grep(git: Git, patterns: bytes, *options: str) -> bytes:
    if not patterns:
        return b""
    # The C locale makes git match bytes, which need not be valid UTF-8.
    result = git.add_variables(LC_ALL="C").run_unchecked(*_GREP_COMMAND, *options, stdin=patterns)
    # Exit code 1 means that nothing matched.
    if result.returncode > 1:
        raise build_failure_error(result)
    return result.stdout
