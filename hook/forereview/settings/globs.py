"""The include and exclude globs, in the syntax of .gitignore."""

import re
from collections.abc import Callable
from unicodedata import normalize

from forereview.core.errors import UserError
from forereview.settings.schema import Settings

type PathPredicate = Callable[[str], bool]


def build_path_filter(settings: Settings) -> PathPredicate:
    """Return a predicate for the paths that `settings` include and do not exclude."""
    # The user's globs are matched separately, so a project can narrow what is read but never widen it.
    includes = [compile_globs(globs) for globs in (settings.include, settings.user_include) if globs]
    excludes = [compile_globs(globs) for globs in (settings.exclude, settings.user_exclude) if globs]

    def is_selected(path: str) -> bool:
        return all(matches(path) for matches in includes) and not any(matches(path) for matches in excludes)

    return is_selected


def compile_globs(globs: tuple[str, ...]) -> PathPredicate:
    """Return a predicate for the paths that match `globs`. Raise `UserError` if a glob is invalid."""
    if not globs:
        return lambda _: False

    from pathspec import GitIgnoreSpec

    patterns = []
    for glob in globs:
        # To git a backslash is an escape, so a Windows path would silently match nothing.
        if re.search(r"\\[\w.*]", glob):
            raise UserError(
                "settings", f"`{glob}` has a backslash. Write / between directories, on Windows too."
            )
        line = _normalize_unicode(_convert_dot_prefix(glob))
        try:
            patterns += [*GitIgnoreSpec.from_lines([line], backend="simple").patterns]
        except ValueError, re.error:
            raise UserError("settings", f"`{glob}` is not a glob. Write globs as in .gitignore.") from None
    spec = GitIgnoreSpec(patterns, backend="simple")
    return lambda path: spec.match_file(_normalize_unicode(path))


def _normalize_unicode(text: str) -> str:
    """Return `text` in NFC. A file name from macOS may have an accent as a combining character."""
    return normalize("NFC", text)


def _convert_dot_prefix(glob: str) -> str:
    """Return `glob` with `./src` converted to git's `/src`, and `.` converted to `*`."""
    if glob in (".", "./"):
        return "*"
    return re.sub(r"^(!?)\./", r"\1/", glob)
