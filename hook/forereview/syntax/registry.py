"""Map file suffixes to languages. ast-grep panics on an unknown grammar, so only these are parsed."""

from posixpath import splitext

from forereview.syntax.languages.base import Language
from forereview.syntax.languages.c import CPP, C
from forereview.syntax.languages.csharp import CSHARP
from forereview.syntax.languages.go import GO
from forereview.syntax.languages.java import JAVA
from forereview.syntax.languages.javascript import JAVASCRIPT, TSX, TYPESCRIPT
from forereview.syntax.languages.kotlin import KOTLIN
from forereview.syntax.languages.php import PHP
from forereview.syntax.languages.python import PYTHON
from forereview.syntax.languages.ruby import RUBY
from forereview.syntax.languages.rust import RUST

_LANGUAGE_BY_SUFFIX = {
    **dict.fromkeys((".py", ".pyi", ".pyw"), PYTHON),
    **dict.fromkeys((".js", ".jsx", ".mjs", ".cjs"), JAVASCRIPT),
    **dict.fromkeys((".ts", ".mts", ".cts"), TYPESCRIPT),
    ".tsx": TSX,
    ".go": GO,
    ".rs": RUST,
    ".java": JAVA,
    ".c": C,
    # A `.h` file may be C or C++, and the C++ grammar parses nearly all C.
    **dict.fromkeys((".h", ".cc", ".cpp", ".cxx", ".c++", ".hh", ".hpp", ".hxx", ".ipp", ".tpp"), CPP),
    ".cs": CSHARP,
    **dict.fromkeys((".rb", ".rake"), RUBY),
    ".php": PHP,
    **dict.fromkeys((".kt", ".kts"), KOTLIN),
}


def get_language(path: str) -> Language | None:
    return _LANGUAGE_BY_SUFFIX.get(splitext(path)[1].lower())
