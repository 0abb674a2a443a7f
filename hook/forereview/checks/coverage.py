"""Find the source languages in a change to which no language-specific check applies."""

from collections.abc import Collection

from forereview.core.change import Change
from forereview.core.file_types import get_suffix

_SUFFIXES_BY_LANGUAGE = {
    "Astro": "astro",
    "C": "c h",
    "C#": "cs",
    "C++": "cc cpp cxx c++ hh hpp hxx ipp tpp",
    "Clojure": "clj cljs cljc",
    "Cython": "pyx pxd",
    "Dart": "dart",
    "Elixir": "ex exs",
    "Erlang": "erl hrl",
    "F#": "fs",
    "Glimmer": "gjs gts",
    "Go": "go",
    "Groovy": "groovy gradle",
    "Haskell": "hs",
    "HCL": "tf hcl",
    "Java": "java",
    "JavaScript": "js jsx mjs cjs",
    "Julia": "jl",
    "Kotlin": "kt kts",
    "Lua": "lua",
    "Nix": "nix",
    "Objective-C": "m mm",
    "OCaml": "ml mli",
    "Perl": "pl pm",
    "PHP": "php",
    "PowerShell": "ps1 psm1",
    "Python": "py pyi pyw",
    "R": "r",
    "Ruby": "rb rake",
    "Rust": "rs",
    "Scala": "scala",
    "Shell": "sh bash zsh",
    "Solidity": "sol",
    "SQL": "sql",
    "Svelte": "svelte",
    "Swift": "swift",
    "TypeScript": "ts tsx mts cts",
    "Vue": "vue",
    "Zig": "zig",
}
_LANGUAGE_BY_SUFFIX = {
    f".{suffix}": language
    for language, suffixes in _SUFFIXES_BY_LANGUAGE.items()
    for suffix in suffixes.split()
}
_RULES_BY_LANGUAGE = {
    "Python": {"broken-import", "broken-call", "python-syntax", "undefined-name"},
    "Go": {"broken-import", "source-syntax"},
    "Java": {"broken-import", "source-syntax"},
    "JavaScript": {"broken-import", "source-syntax"},
    "Rust": {"broken-import", "source-syntax"},
    "TypeScript": {"broken-import", "source-syntax"},
}


def find_unchecked_languages(change: Change, rules: Collection[str]) -> list[str]:
    """Return the sorted languages of the added or edited files to which none of `rules` applies.

    Rules that read any text, such as `secrets` and `conflict-marker`, do not count.
    """
    languages = set()
    for file in change.files:
        language = _LANGUAGE_BY_SUFFIX.get(get_suffix(file.path))
        is_edited = file.after is not None and file.after != file.before
        if language and is_edited and _RULES_BY_LANGUAGE.get(language, set()).isdisjoint(rules):
            languages.add(language)
    return sorted(languages, key=str.lower)
