"""The constructs that enclose a literal, in any syntax, and the role that they give it."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

from forereview.secret_scan.constructs import signatures
from forereview.secret_scan.heuristics import names


class Key(NamedTuple):
    """A variable, mapping key, keyword argument, attribute or block label."""

    name: str
    read_siblings: Callable[[], Mapping[str, str]] = dict
    """Returns the other keys of the same mapping, with their values."""


class Argument(NamedTuple):
    """An argument of a call."""

    callee: str  # The source text before the argument list.
    position: int
    arguments: Sequence[str]  # The source text of each.
    parameter: str = ""  # The parameter's name, if the callee is defined in the same file.


class Element(NamedTuple):
    """An element of a list, a tuple or an array of `length` elements."""

    position: int
    length: int
    previous: str  # The source text of the previous element.


class Operand(NamedTuple):
    """The right side of a comparison or of a fallback such as `or`."""

    left: str
    is_fallback: bool


type Construct = Key | Argument | Element | Operand


class ResolvedRole(NamedTuple):
    """The `role` and `is_explicit` of a `Binding`."""

    role: int
    is_explicit: bool = True


NO_ROLE = ResolvedRole(names.ORDINARY)
_STRING_NAME = r"""[:@]?["'`]?(-{0,2}[\w./:-]{1,100})["'`]?"""


def resolve_role(constructs: Iterable[Construct]) -> ResolvedRole:
    """Return the role of a literal, given the `constructs` that enclose it, innermost first."""
    inner_constructs: list[Construct] = []
    is_under_other_key = False
    for construct in constructs:
        role: ResolvedRole | None
        if is_under_other_key:
            return _resolve_collection(construct)
        match construct:
            case Key():
                role = _resolve_key(construct, inner_constructs)
                is_under_other_key = role is None and not names.is_value_name(construct.name)
            case Argument():
                role = _resolve_argument(construct, inner_constructs)
            case Element():
                role = _resolve_element(construct)
            case Operand():
                role = _resolve_operand(construct)
        if role is not None:
            return role
        inner_constructs.append(construct)
    return NO_ROLE


def extract_last_name(source: str) -> str:
    """Return the last identifier in `source`, or "" if it has none."""
    words: list[str] = re.findall(r"[A-Za-z_][\w-]*", source[-160:])
    if not words:
        return ""
    return words[-1]


# The functions below return None to leave the decision to the next enclosing construct.


def _resolve_key(key: Key, inner_constructs: Sequence[Construct]) -> ResolvedRole | None:
    elements = [construct for construct in inner_constructs if isinstance(construct, Element)]
    if elements and names.is_login_name(key.name) and elements[0].length == 2:
        if elements[0].position == 1:
            return ResolvedRole(names.PASSWORD)
        return ResolvedRole(names.TOKEN, is_explicit=False)
    if role := names.classify_name(key.name):
        return ResolvedRole(role, is_explicit=not elements)
    if names.is_value_name(key.name):
        labels = [value for name, value in key.read_siblings().items() if names.is_label_name(name)]
        if role := _classify_strings(labels):
            return ResolvedRole(role, is_explicit=not elements)
        return None
    # The private parameters of a JSON Web Key.
    if key.name in ("d", "p", "q", "dp", "dq", "qi", "k") and "kty" in key.read_siblings():
        return ResolvedRole(names.TOKEN)
    if names.is_attribute_name(key.name):
        return NO_ROLE
    return None


def _resolve_collection(construct: Construct) -> ResolvedRole:
    """Return the role of a value that is under an ordinary key within `construct`."""
    if isinstance(construct, Key):
        is_secret_data = construct.name in ("data", "stringData") and (
            construct.read_siblings().get("kind", "").strip("\"'") == "Secret"
        )
        if is_secret_data or names.is_collection_name(construct.name):
            return ResolvedRole(names.TOKEN, is_explicit=False)
    return NO_ROLE


def _resolve_argument(argument: Argument, inner_constructs: Sequence[Construct]) -> ResolvedRole | None:
    receiver, function = signatures.split_callee(argument.callee)
    is_keyword = bool(inner_constructs) and isinstance(inner_constructs[-1], Key)
    if is_keyword:
        # In `option("--password", default=...)`, any positional string may be the name.
        if role := _classify_strings(argument.arguments[: argument.position]):
            return ResolvedRole(role)
        return None
    if role := names.classify_name(argument.parameter):
        return ResolvedRole(role)
    if role := signatures.classify_parameter(receiver, function, argument.position, argument.arguments):
        return ResolvedRole(role, is_explicit=role == names.PASSWORD and not inner_constructs)
    if signatures.is_fallback(function):
        return _resolve_operand(Operand(receiver, is_fallback=function != "equals"))
    neighbours = list(argument.arguments[: argument.position][-1:])
    # Swift puts the name last: setValue(_, forHTTPHeaderField:).
    neighbours += [
        text.partition(":")[2].strip() for text in argument.arguments if re.match(r"for\w+:", text)
    ]
    if role := _classify_strings(neighbours):
        return ResolvedRole(
            role, is_explicit=signatures.takes_name_and_value(function) and not inner_constructs
        )
    if signatures.is_conversion(function) or (signatures.is_lookup(function) and argument.position > 0):
        return None
    return NO_ROLE


def _resolve_element(element: Element) -> ResolvedRole | None:
    is_option_value = element.previous.lstrip("\"'").startswith("--")
    if not is_option_value and element.length != 2:
        return None
    if role := _classify_strings([element.previous]):
        return ResolvedRole(role, is_explicit=is_option_value)
    return None


def _resolve_operand(operand: Operand) -> ResolvedRole | None:
    if role := names.classify_name(extract_last_name(operand.left)):
        return ResolvedRole(role, is_explicit=operand.is_fallback or role == names.PASSWORD)
    if operand.is_fallback:
        return None
    return NO_ROLE


def _classify_strings(sources: Iterable[str]) -> int:
    """Return the strongest role among the `sources` that are a single name."""
    matches = [re.fullmatch(_STRING_NAME, source) for source in sources]
    return max((names.classify_name(match[1]) for match in matches if match), default=names.ORDINARY)
