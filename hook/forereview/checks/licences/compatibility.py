"""Decide whether a project can include code under an SPDX expression. Only undisputed cases are conflicts."""

import re
from collections.abc import Iterable, Sequence
from enum import IntEnum
from functools import cache
from typing import Any, NamedTuple

from license_expression import AND, OR, ExpressionError, Licensing, get_license_index

from forereview.core.errors import UserError, find_closest_match

_PERMISSIVE_PREFIXES = (
    "mit",
    "bsd-",
    "0bsd",
    "isc",
    "apache-",
    "zlib",
    "unlicense",
    "cc0-",
    "bsl-",
    "psf-",
    "python-",
)
_WEAK_COPYLEFT_PREFIXES = ("lgpl", "mpl-", "epl-", "cddl-", "cpl-", "ms-rl", "cc-by-sa-", "eupl-", "osl-")
_RESTRICTED_USE_PREFIXES = (
    "cc-by-nc",
    "busl-",
    "sspl-",
    "elastic-",
    "polyform-",
    "fsl-",
    "licenseref-commons-clause",
)
# With one of these exceptions, a file may be distributed under the terms of the project that contains it.
_PERMISSIVE_EXCEPTION_PREFIXES = (
    "autoconf-",
    "bison-",
    "libtool-",
    "gcc-",
    "linux-syscall-",
    "font-",
    "texinfo-",
    "bootloader-",
)


class Compatibility(IntEnum):
    """Ordered from best to worst."""

    COMPATIBLE = 0
    UNCERTAIN = 1
    CONFLICT = 2


class CompatibilityResult(NamedTuple):
    compatibility: Compatibility
    reason: str = ""


class LicenceTerm(NamedTuple):
    """One licence of an expression, in lower case."""

    name: str
    version_range: str = ""
    """Either "only", "or-later", or "" if the identifier does not specify it."""
    exception: str = ""

    @property
    def is_permissive(self) -> bool:
        return self.name.startswith(_PERMISSIVE_PREFIXES)

    @property
    def is_weak_copyleft(self) -> bool:
        return self.name.startswith(_WEAK_COPYLEFT_PREFIXES)

    @property
    def is_strong_copyleft(self) -> bool:
        return self.name.startswith(("gpl", "agpl"))

    def matches_name(self, other: LicenceTerm) -> bool:
        """Return whether this term has the name of `other`, with or without the version."""
        return self.name == other.name or self.name == other.name.partition("-")[0]


class LicenceContext(NamedTuple):
    """The licences that an added licence is compared with."""

    project_licences: Sequence[str]
    """The expressions of the project, and of the directories above the file."""
    existing_licences: Sequence[str] = ()
    """The expressions that already apply to the file, or were reported for a directory above it."""
    allowed_terms: Sequence[LicenceTerm] = ()
    """The `allowed-licences` setting. If it is not empty, it replaces the built-in rules."""
    is_project_wide: bool = False
    """Whether the added licence is declared for the entire project."""


_COMPATIBLE = CompatibilityResult(Compatibility.COMPATIBLE)


def check_compatibility(expression: str, context: LicenceContext) -> CompatibilityResult:
    """Return whether `expression` can be added in `context`. An invalid expression is compatible."""
    tree = _parse_expression(expression)
    if tree is None:
        return _COMPATIBLE
    return _check_node(tree, context)


@cache
def _parse_expression(expression: str) -> Any:
    """Return the syntax tree of `expression`, or None if it is invalid."""
    try:
        return Licensing().parse(expression)
    except ExpressionError, IndexError, AssertionError, TypeError, RecursionError:
        # The library raises the built-in errors for malformed input such as `()`.
        return None


def _convert_symbol(symbol: Any) -> LicenceTerm:
    if exception := getattr(symbol, "exception_symbol", None):
        return _convert_symbol(symbol.license_symbol)._replace(exception=exception.key.lower())
    identifier = re.sub(r"\+$", "-or-later", symbol.key.lower())
    name = identifier.removesuffix("-only").removesuffix("-or-later")
    return LicenceTerm(name, version_range=identifier[len(name) + 1 :])


def _parse_terms(expressions: Iterable[str]) -> list[LicenceTerm]:
    terms: list[LicenceTerm] = []
    for expression in expressions:
        tree = _parse_expression(expression)
        if tree is not None:
            terms += map(_convert_symbol, tree.get_literals())
    return terms


def _check_node(node: Any, context: LicenceContext) -> CompatibilityResult:
    if isinstance(node, AND):
        return max(_check_node(operand, context) for operand in node.args)
    if isinstance(node, OR):
        return min(_check_node(operand, context) for operand in node.args)
    return _check_term(_convert_symbol(node), context)


def _check_term(term: LicenceTerm, context: LicenceContext) -> CompatibilityResult:
    if any(map(term.matches_name, _parse_terms(context.existing_licences))):
        return _COMPATIBLE
    if context.allowed_terms:
        return _check_against_allow_list(term, context.allowed_terms)
    project_terms = _parse_terms(context.project_licences)
    result = _check_against_project(term, project_terms)
    is_copyleft_project = project_terms and all(other.is_strong_copyleft for other in project_terms)
    if result == _COMPATIBLE and context.is_project_wide and is_copyleft_project and term.is_permissive:
        reason = "Copyleft code can be relicensed under it only with the consent of all its authors."
        return CompatibilityResult(Compatibility.UNCERTAIN, reason)
    return result


def _check_against_project(term: LicenceTerm, project_terms: list[LicenceTerm]) -> CompatibilityResult:
    """Return the best result of `term` against any one of `project_terms`."""
    # The text of the GPL does not specify whether later versions apply, so prefer a manifest that does.
    names_with_range = {other.name for other in project_terms if other.version_range}
    results = [
        _check_pair(term, other)
        for other in project_terms
        if other.version_range or other.name not in names_with_range
    ]
    return min(results, default=_COMPATIBLE)


def _check_pair(term: LicenceTerm, project_term: LicenceTerm) -> CompatibilityResult:
    is_open_source = (
        project_term.is_permissive or project_term.is_weak_copyleft or project_term.is_strong_copyleft
    )
    if term.name == project_term.name or not is_open_source:
        return _COMPATIBLE
    if term.exception.startswith(_PERMISSIVE_EXCEPTION_PREFIXES):
        return _COMPATIBLE
    if term.name.startswith(_RESTRICTED_USE_PREFIXES) or term.exception == "commons-clause":
        reason = "It restricts commercial or competing use, which the project allows."
        return CompatibilityResult(Compatibility.CONFLICT, reason)
    if project_term.is_strong_copyleft:
        return _check_against_gpl(term, project_term)
    if term.is_strong_copyleft and not term.exception:
        reason = "It is strong copyleft: a work that includes this code must be under it as a whole."
        if project_term.is_permissive:
            return CompatibilityResult(Compatibility.CONFLICT, reason)
        return CompatibilityResult(Compatibility.UNCERTAIN, reason)
    if (term.is_strong_copyleft or term.is_weak_copyleft) and project_term.is_permissive:
        reason = "It is limited copyleft: this code and changes to it must stay under it."
        return CompatibilityResult(Compatibility.UNCERTAIN, reason)
    return _COMPATIBLE


def _check_against_gpl(term: LicenceTerm, project_term: LicenceTerm) -> CompatibilityResult:
    if term.name.startswith(("epl-", "cddl-", "cpl-", "mpl-1")):
        reason = "Its copyleft is generally held to be incompatible with the GPL's."
        return CompatibilityResult(Compatibility.UNCERTAIN, reason)
    if project_term.name == "gpl-2.0" and term.name in ("apache-2.0", "gpl-3.0", "agpl-3.0", "lgpl-3.0"):
        gpl2_term = project_term
        reason = "It can be combined with version 3 of the GPL, but not with version 2."
    elif term.name == "gpl-2.0" and project_term.name in ("gpl-3.0", "agpl-3.0"):
        gpl2_term = term
        reason = "Code under version 2 of the GPL alone cannot be combined with version 3."
    else:
        return _COMPATIBLE
    if gpl2_term.version_range == "or-later" or term.exception == "llvm-exception":
        return _COMPATIBLE
    if gpl2_term.version_range == "only" and not term.exception and not project_term.exception:
        return CompatibilityResult(Compatibility.CONFLICT, reason)
    return CompatibilityResult(Compatibility.UNCERTAIN, reason)


def _check_against_allow_list(term: LicenceTerm, allowed_terms: Sequence[LicenceTerm]) -> CompatibilityResult:
    if any(_is_allowed_by(term, allowed_term) for allowed_term in allowed_terms):
        return _COMPATIBLE
    return CompatibilityResult(Compatibility.CONFLICT, "It is not in the `allowed-licences` setting.")


def _is_allowed_by(term: LicenceTerm, allowed_term: LicenceTerm) -> bool:
    if not term.matches_name(allowed_term):
        return False
    # "Or later" includes the version that it names, so it satisfies "only". The reverse is not true.
    if term.version_range == "only" and allowed_term.version_range == "or-later":
        return False
    if term.exception == allowed_term.exception:
        return True
    # Every exception but the Commons Clause only adds permissions.
    return not allowed_term.exception and term.exception != "commons-clause"


def parse_allowed_licences(entries: Iterable[str]) -> list[LicenceTerm]:
    """Return the terms of the `allowed-licences` setting. Raise `UserError` for an invalid entry."""
    spdx_identifiers = _load_spdx_identifiers()
    allowed_terms = []
    for entry in entries:
        terms = _parse_terms([entry])
        if len(terms) != 1:
            raise _build_entry_error(
                entry, 'Use a separate entry for each licence, as in ["MIT", "Apache-2.0"].'
            )
        term = terms[0]
        for name in (term.name, term.exception):
            is_custom = name == "unlicensed" or name.startswith("licenseref-")
            if name and not is_custom and name not in spdx_identifiers:
                raise _build_entry_error(entry, _suggest_identifier(name, spdx_identifiers))
        allowed_terms.append(term)
    return allowed_terms


def _load_spdx_identifiers() -> dict[str, str]:
    """Return each SPDX identifier, keyed by its lower-case form."""
    identifiers = {}
    for licence in get_license_index():
        for identifier in (licence.get("spdx_license_key"), *licence.get("other_spdx_license_keys", ())):
            if identifier and not identifier.startswith("LicenseRef"):
                identifiers[identifier.lower()] = identifier
    return identifiers


def _suggest_identifier(name: str, spdx_identifiers: dict[str, str]) -> str:
    suggestion = "See https://spdx.org/licenses/."
    if closest_name := find_closest_match(name, spdx_identifiers):
        suggestion = f"Did you mean `{spdx_identifiers[closest_name]}`?"
    return f"{suggestion} Write a custom licence as `LicenseRef-NAME`."


def _build_entry_error(entry: str, hint: str) -> UserError:
    return UserError(
        "settings", f"`allowed-licences` contains `{entry}`, which is not an SPDX identifier. {hint}"
    )
