"""The paths that the include and exclude globs select."""

import pytest

from forereview.core.errors import UserError
from forereview.settings.globs import build_path_filter, compile_globs
from forereview.settings.schema import Settings

PATHS = ["a.py", "src/b.py", "src/c.js", "lib/src/d.js"]


@pytest.mark.parametrize(
    ("globs", "expected"),
    [
        ({}, PATHS),
        ({"exclude": ("*.js",)}, ["a.py", "src/b.py"]),
        ({"exclude": ("src/",)}, ["a.py"]),
        ({"exclude": ("./src",)}, ["a.py", "lib/src/d.js"]),
        ({"exclude": ("*.js", "!./src/c.js")}, ["a.py", "src/b.py", "src/c.js"]),
        ({"include": ("src/**",), "exclude": ("*.js",)}, ["src/b.py"]),
        ({"include": ("./",)}, PATHS),
        ({"include": (".",)}, PATHS),
        ({"user_exclude": ("*.py",), "exclude": ("!a.py",)}, ["src/c.js", "lib/src/d.js"]),
    ],
)
def test_globs_have_gitignore_semantics(globs, expected):
    assert list(filter(build_path_filter(Settings(**globs)), PATHS)) == expected


def test_composed_and_decomposed_accents_match():
    assert compile_globs(("priv\xe9/",))("prive\u0301/a.py") and compile_globs(("prive\u0301/",))(
        "priv\xe9/a.py"
    )


@pytest.mark.parametrize("glob", ["src\\", "!", "[z-a]"])
def test_an_invalid_glob_is_a_settings_error(glob):
    with pytest.raises(UserError, match="Write globs as in") as raised:
        compile_globs(("*.py", glob))
    assert f"`{glob}`" in str(raised.value)
