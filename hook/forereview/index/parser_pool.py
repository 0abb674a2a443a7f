"""Parse the facts of many files. ast-grep holds the GIL, so a large batch is split among child processes."""

import json
import os
import subprocess
import sys
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from forereview.core.progress import ProgressCallback
from forereview.syntax.facts import FileFacts, deserialize_facts
from forereview.syntax.outline import DefinitionSpan, cache_definition_spans, find_definition_spans
from forereview.syntax.parse_errors import find_first_error
from forereview.syntax.parser import can_parse, parse_tree
from forereview.syntax.registry import get_language

MIN_CHARACTERS_PER_PROCESS = 700_000
MAX_PROCESSES = 8


class SourceFile(NamedTuple):
    path: str
    text: str


class _ParseResult(NamedTuple):
    facts: FileFacts
    definition_spans: list[DefinitionSpan]


def parse_facts(path: str, text: str) -> FileFacts:
    """Return the imports and top-level symbols of `text`, in the language of `path`."""
    language = get_language(path)
    if not (language and language.read_facts and can_parse(language.grammar, text)):
        return FileFacts([], {}, has_dynamic_exports=True)
    if language.grammar != "python":
        root = parse_tree(language.grammar, text)
        return language.read_facts(root)._replace(first_error=find_first_error(root))
    if "\r" in text:
        return _renumber_lines(parse_facts(path, text.replace("\r", "\n")), text)
    return language.read_facts(parse_tree(language.grammar, text))


def _renumber_lines(facts: FileFacts, text: str) -> FileFacts:
    """Convert the line numbers of `facts` from Python's, where a lone CR ends a line, to git's."""
    git_lines = [0]
    for line_number, line in enumerate(text.split("\n"), 1):
        git_lines += [line_number] * (line.count("\r") + 1)
    imports = [entry._replace(line=git_lines[entry.line]) for entry in facts.imports]
    symbols = {name: symbol._replace(line=git_lines[symbol.line]) for name, symbol in facts.symbols.items()}
    return facts._replace(imports=imports, symbols=symbols)


def parse_files(
    files: Sequence[SourceFile], report_progress: ProgressCallback, with_outlines: bool
) -> dict[str, FileFacts]:
    """Return the facts of `files` by path. `with_outlines` also caches their outlines, to save a parse."""
    shards = _split_into_shards(files)
    local_shard, *child_shards = shards
    results = {}
    with ThreadPoolExecutor(len(shards)) as executor:
        futures = {executor.submit(_parse_in_child, shard, with_outlines): shard for shard in child_shards}
        for parsed_count, file in enumerate(local_shard):
            report_progress("indexing", parsed_count * len(shards), len(files))
            results[file.path] = _parse_file(file, with_outlines)
        for future, shard in futures.items():
            try:
                results.update(future.result())
            except OSError, subprocess.CalledProcessError:
                # The disk is full, or the child was killed.
                for file in shard:
                    results[file.path] = _parse_file(file, with_outlines)
    if with_outlines:
        cache_definition_spans({(path, text): results[path].definition_spans for path, text in files})
    return {path: result.facts for path, result in results.items()}


def _split_into_shards(files: Sequence[SourceFile]) -> list[list[SourceFile]]:
    """Return one list of `files` per process, at least one, with similar total sizes."""
    total_size = sum(len(file.text) for file in files)
    process_count = min(total_size // MIN_CHARACTERS_PER_PROCESS, os.cpu_count() or 1, MAX_PROCESSES)
    process_count = max(process_count, 1)
    sorted_files = sorted(files, key=lambda file: len(file.text))
    return [sorted_files[start::process_count] for start in range(process_count)]


def _parse_file(file: SourceFile, with_outline: bool) -> _ParseResult:
    facts = parse_facts(file.path, file.text)
    if with_outline:
        return _ParseResult(facts, find_definition_spans(file.path, file.text))
    return _ParseResult(facts, [])


def _parse_in_child(files: Sequence[SourceFile], with_outlines: bool) -> dict[str, _ParseResult]:
    from tempfile import TemporaryFile

    # With pipes instead of files, each block of data would wait for the GIL.
    with TemporaryFile() as stdin, TemporaryFile() as stdout:
        stdin.write(json.dumps([files, with_outlines]).encode())
        stdin.seek(0)
        # -P keeps the repository, which is the working directory, off the import path.
        command = [sys.executable, "-P", "-m", __name__]
        subprocess.run(command, stdin=stdin, stdout=stdout, stderr=subprocess.DEVNULL, check=True)
        stdout.seek(0)
        response = json.load(stdout)
    return {path: _ParseResult(deserialize_facts(facts), spans) for path, (facts, spans) in response.items()}


def _run_child() -> None:
    """Parse the files that `_parse_in_child` sends on stdin, and print the results as JSON."""
    files, with_outlines = json.load(sys.stdin.buffer)
    print(json.dumps({path: _parse_file(SourceFile(path, text), with_outlines) for path, text in files}))


if __name__ == "__main__":
    _run_child()
