"""Searching the snapshot by bare text, for the tools. A result depends only on the masked text."""

import posixpath
import re
from collections.abc import Collection, Iterator

from forereview.core.file_types import CODE_EXTENSIONS, is_code_path, is_test_path
from forereview.core.unit import ReviewUnit
from forereview.model_review.context.symbols import SymbolLookup
from forereview.secret_scan.masker import Masker
from forereview.secret_scan.placeholders import split_at_placeholders

MAX_DECLARATIONS = 20
_CODE_SUFFIXES = tuple(f".{extension}" for extension in sorted(CODE_EXTENSIONS))
_DECLARATION = re.compile(
    r"\b(?:def|func|fn|function|fun|class|struct|interface|type|enum|trait)\s+(?:\([^)]*\)\s*)?(?:\w+\.)?(\w+)"
    r"|^\s*(?!(?:return|else|await|new|throw|yield|if|while|for|go|defer|case|raise|assert|with|not|and|or)\b)"
    r"(?:[\w<>\[\],*&:?]+ +){1,6}[*&]*(?:\w+::)?(\w+) ?\([^;]*$|^\s*(\w+)\([^()]*\)(?::[^=]*)? \{$"
    r"|\b(?:const|let|var) (\w+)[^=]*=.*(?:=>|function)|\b(\w+) ?[:=] ?(?:async )?function\b"
    r"|\babstract [^(=]*?(\w+)\("
)


class CodeSearch:
    """Not thread-safe."""

    def __init__(self, lookup: SymbolLookup, masker: Masker) -> None:
        self._lookup = lookup
        self._masker = masker

    def find_lines(self, text: str, directory: str = "") -> Iterator[ReviewUnit]:
        """Yield each line under `directory` that has `text` as whole words, in source files first."""
        directory = posixpath.normpath(directory.strip("/"))
        for path, line_number, _ in self._find_candidates(text):
            is_in_directory = directory == "." or f"{path}/".startswith(f"{directory}/")
            if is_in_directory and (snippet := self._cut_visible_line(path, line_number, text)):
                yield snippet

    def find_definitions(self, name: str, max_characters: int) -> list[ReviewUnit]:
        """Return the definitions of `name`. For `Owner.member`, prefer the files that declare `Owner`."""
        *owners, word = re.findall(r"\w+", name) or [""]
        owner_paths = set()
        if owners:
            owner_paths = {path for path, _ in self._find_declarations(owners[-1])}
        declarations = self._find_declarations(word, owner_paths)

        definitions: dict[tuple[str, str], ReviewUnit] = {}
        for path, line_number in declarations:
            qualified_name = self._lookup.snippets.get_source(path).outline.get_region(line_number - 1).name
            if get_last_word(qualified_name) == word:
                definition = self._lookup.snippets.get_definition(path, qualified_name, max_characters)
            else:
                # The outline has no region for an abstract method.
                definition = self._cut_visible_line(path, line_number, word)
            if definition:
                definitions.setdefault((path, qualified_name), definition)
        exact_matches = [unit for unit in definitions.values() if f".{unit.name}".endswith(f".{name}")]
        return exact_matches or list(definitions.values())

    def _find_declarations(self, word: str, preferred_paths: Collection[str] = ()) -> list[tuple[str, int]]:
        """Return the path and number of the lines that declare `word`, in `preferred_paths` if any does."""
        declarations: list[tuple[str, int]] = []
        candidates = self._find_candidates(word, _CODE_SUFFIXES)
        for path, line_number, line in sorted(candidates, key=lambda item: item[0] not in preferred_paths):
            is_past_preferred = (
                declarations and declarations[0][0] in preferred_paths and path not in preferred_paths
            )
            if is_past_preferred or len(declarations) == MAX_DECLARATIONS:
                break
            match = _DECLARATION.search(line[:200])
            if match and word in match.groups() and self._cut_visible_line(path, line_number, word):
                declarations.append((path, line_number))
        return declarations

    def _find_candidates(
        self, text: str, suffixes: tuple[str, ...] = ("",)
    ) -> Iterator[tuple[str, int, str]]:
        """Yield the path, number and unmasked text of each line that may have `text`."""
        # Git requires a word boundary at both ends, even after the bracket of `call(`.
        match = re.search(r"\w(.*\w)?", text)
        if match is None:
            return
        lines_by_path = self._lookup.index.find_mentions([match[0]], suffixes)
        for path in sorted(
            lines_by_path, key=lambda path: (not is_code_path(path), is_test_path(path), path)
        ):
            if self._lookup.snippets.is_sendable(path):
                for line_number, line in lines_by_path[path]:
                    yield path, line_number, line

    def _cut_visible_line(self, path: str, line_number: int, text: str) -> ReviewUnit | None:
        """Return the line if it has `text` outside masked values. Another hit would reveal their content."""
        snippet = self._lookup.snippets.cut_snippet(path, "", [line_number - 1], 1000)
        if snippet is None:
            return None
        # NUL stands for a masked value. It is no word boundary, because that would depend on the value.
        visible_text = "\0".join(split_at_placeholders(self._masker.mask_reported_secrets(snippet.text)))
        pattern = re.escape(text)
        if re.match(r"\w", text):
            pattern = rf"(?<![\w\0]){pattern}"
        if re.match(r"\w", text[-1]):
            pattern = rf"{pattern}(?![\w\0])"
        if re.search(pattern, visible_text):
            return snippet
        return None


def get_last_word(name: str) -> str:
    """Return the last identifier in `name`: `save` for `Store.save()`."""
    words: list[str] = re.findall(r"\w+", name) or [""]
    return words[-1]
