"""Recognize vendored code: a copy of another project's files."""

import re
from posixpath import dirname

from forereview.git.attributes import GitAttributes

_VENDOR_DIRECTORY = (
    r"[._]?(?:vendor(?:s|ed)?|(?:third|3rd)[-_]?party|extern(?:als?)?|deps|dependencies|bundled)_?"
    r"|node_modules|bower_components|jspm_packages|site-packages|godeps|pods|carthage|subprojects|\.yarn"
)
# Web projects copy libraries into the directories that they serve.
_SERVED_DIRECTORY = r"public|static|wwwroot|webroot|assets/(?:[^/]+/)?(?:libs?|plugins)"
_LIBRARY_ROOT = rf"(?i)(?:[^/]*/)*?(?:{_VENDOR_DIRECTORY}|{_SERVED_DIRECTORY})/[^/]+"
_MINIFIED_SUFFIX = r"[.-]min\.(?:[cm]?js|css)$"


def find_library_root(attributes: GitAttributes, path: str) -> str | None:
    """Return the directory, or the single file, of the vendored library that `path` is in, if any."""
    vendored_attribute = attributes.get_value(path, "linguist-vendored")
    if vendored_attribute in ("unset", "false"):
        return None
    if match := re.match(_LIBRARY_ROOT, path):
        return match[0]
    if vendored_attribute in ("set", "true"):
        return dirname(path)
    if re.search(_MINIFIED_SUFFIX, path):
        return path
    return None
