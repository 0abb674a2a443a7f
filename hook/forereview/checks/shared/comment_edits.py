"""Recognize, without a parser, an edit of a Python file that cannot change its code."""

import re

from forereview.core.change import ChangedFile

# Such a line may be inside a string, so it must not be able to end one.
_COMMENT_LINE = r"""[ \t]*+(?:#(?!.*(?:"{3}|'{3}|\r)).*)?"""


def changes_only_comments(file: ChangedFile) -> bool:
    """Return whether `file` is Python whose changed lines are all blank or comments."""
    if not (file.path.endswith(".py") and file.old_path.endswith(".py")):
        return False
    for hunk in file.hunks:
        lines = [*file.old_lines[hunk.old.start : hunk.old.stop], *file.lines[hunk.new.start : hunk.new.stop]]
        if not all(re.fullmatch(_COMMENT_LINE, line) for line in lines):
            return False
    return True
