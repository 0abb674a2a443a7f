"""Template syntax in data files, which a build or a deployment replaces before anything parses them."""

import re
from collections.abc import Iterator

_PLACEHOLDER = "|".join(
    (
        r"\$?\{\{.{0,200}?\}\}+",  # Jinja, Go, Handlebars
        r"[$#%@~]\{(?:[^{}\n]|\{[^{}\n]*\}){1,200}\}#?",  # shell, Gradle, Terraform, Ruby, Octopus
        r"\$\([^()\n]{1,200}\)",  # Make, Azure Pipelines
        r"\$!?[A-Za-z_][\w.]*\$?",  # envsubst, Velocity, .NET templates
        r"@@?[A-Za-z_][\w.:-]*@@?",  # Maven, Autoconf, CMake
        r"%%?[A-Za-z_][\w.:()-]*%%?",  # Windows, Symfony, TeamCity
        r"%\(\w+\)[a-z]",  # Python's % operator
        r"\{\$?[A-Za-z_][\w.]*\}",  # str.format, Smarty
        r"__[A-Za-z][\w.]{0,100}?__",
        r"<[%?].{0,200}?[%?]>",  # ERB, EJS, PHP
        r"<< ?[A-Za-z_.][\w. -]*>>|<[A-Za-z][\w. -]*>",
        r"\[\[ [$.A-Za-z][^\]\n]{0,200} \]\]|\[%.{0,200}?%\]",  # Levant, Copier, Template Toolkit
        r"\(\([A-Za-z_][\w./:-]*\)\)",  # Concourse, BOSH
    )
)
# A condition or a loop: the text has no single expansion. Preprocessors, Velocity, FreeMarker, Terraform,
# Razor, Jinja comments, and Jinja with other delimiters.
_DIRECTIVE = (
    r"(?m)^[ \t]*(?:(?://)?#(?:ifn?def \w+$|(?:if|foreach|set) ?\(|endif$|include [\"<])"
    r"|</?#[a-z]+|%\{~? ?(?:if|for) "
    r"|@(?:if|for|foreach) ?\(|\{#[- ]|\[%[-+ ]|% ?(?:if|for) .*:$)"
)


def has_directive(text: str) -> bool:
    return re.search(_DIRECTIVE, text) is not None


def starts_with_placeholder(text: str) -> bool:
    return re.match(_PLACEHOLDER, text) is not None


def generate_expansions(text: str) -> Iterator[str]:
    """Yield `text` with a number for each placeholder, then the same without placeholder-only lines."""
    expanded, substitution_count = re.subn(_PLACEHOLDER, "1", text)
    if not substitution_count:
        return
    yield expanded
    reduced_text, substitution_count = re.subn(rf"(?m)^[ \t]*+(?:{_PLACEHOLDER})[ \t]*$", "", text)
    if substitution_count:
        yield re.sub(_PLACEHOLDER, "1", reduced_text)
