"""Identify the SPDX expression for a licence notice, a licence's full text, or its informal name."""

import re
from itertools import islice

# These two patterns apply to the original text.
_LINE_STARTING_WITH_GRANT = r"(?im)^\W*(?:licen[sc]ed|released|distributed) under"
_GPL_MENTION = r"(?i)general\s+public\s+licen|\b[al]?gpl"

# These patterns apply to the result of `_normalize_text`.
_GNU_NAME = (
    r"(?:version (?P<version>\d\S*) of the )?"
    r"(?:gnu (?P<variant>affero |lesser |library |)general public licen[sc]e"
    r"|(?:gnu )?(?P<acronym>[al]?gpl)(?=v?\d|\b))"
)
_GNU_FAMILY_BY_VARIANT = {"": "GPL", "affero ": "AGPL", "lesser ": "LGPL", "library ": "LGPL"}
_GRANT_PHRASE = (
    r"(?:under the terms (?:and conditions )?of|(?:licen[sc]ed|released|distributed) under) (?:the )?"
    r"|subject to the terms of the |under (?=version \d)"
)
_SELF_REFERENCE = r"(?:redistribute|modify) it $|\bthis (?:\w+ ){1,3}(?:is|are) (?:made available )?$"
_ALTERNATIVE_LICENCE = r"(?:\S+ ){2,8}or (?:under )?(?:the )?(?:mit|bsd|apache|gnu|gpl|lgpl)\b"
# A notice with an alternative, an exception or a negation has too many phrasings to be parsed.
_QUALIFIED_NOTICE = (
    r"special exception|(?:classpath|linking|library) exception|alternatively|dual licen|choice of|"
    r"(?:your|licensee s) (?:choice|election)|\beither (?:the|a|of)\b|commercial licen|\b(?:not|longer|"
    r"formerly|previously|originally|was|were) (?:be )?(?:licen[sc]ed|released|distributed) under"
)
_NAME_PATTERNS = (
    (r"apache (?:software )?licen[sc]e (?:version |v)?2\b", "Apache-2.0"),
    (r"mozilla public licen[sc]e (?:version |v ?)?2\.0", "MPL-2.0"),
    (r"mozilla public licen[sc]e (?:version |v ?)?1\.1", "MPL-1.1"),
    (r"eclipse public licen[sc]e (?:version |v ?)?2\.0", "EPL-2.0"),
    (r"eclipse public licen[sc]e (?:version |v ?)?1\.0", "EPL-1.0"),
    (r"business source licen[sc]e", "BUSL-1.1"),
    (r"server side public licen[sc]e", "SSPL-1.0"),
    (r"elastic licen[sc]e 2\.0", "Elastic-2.0"),
    (r"polyform noncommercial licen[sc]e", "PolyForm-Noncommercial-1.0.0"),
    (r"(?:creative commons )?attribution noncommercial 4\.0", "CC-BY-NC-4.0"),
    (r"(?:creative commons )?attribution noncommercial sharealike 4\.0", "CC-BY-NC-SA-4.0"),
    (r"(?:creative commons )?attribution noncommercial noderivatives 4\.0", "CC-BY-NC-ND-4.0"),
    (r"(?:creative commons )?attribution sharealike 4\.0", "CC-BY-SA-4.0"),
    (r"boost software licen[sc]e", "BSL-1.0"),
    (r"mit licen[sc]e", "MIT"),
    (r"isc licen[sc]e", "ISC"),
    (r"bsd 3 clause", "BSD-3-Clause"),
    (r"bsd 2 clause", "BSD-2-Clause"),
)
_BODY_PHRASES = (
    ("permission is hereby granted free of charge to any person obtaining a copy of this software", "MIT"),
    ("distribute this software for any purpose with or without fee is hereby granted provided", "ISC"),
    ("this is free and unencumbered software released into the public domain", "Unlicense"),
)
UNSPECIFIED_BSD = "BSD-2-Clause OR BSD-3-Clause"
_EXPRESSION_BY_SHORT_NAME = {
    "mit": "MIT",
    "bsd": UNSPECIFIED_BSD,
    "bsd license": UNSPECIFIED_BSD,
    "apache software license": "Apache-2.0",
}
_SPDX_EXPRESSION = r"\(*[\w.+-]+(?:\)* +(?i:or|and|with) +\(*[\w.+-]+)*\)*"
# Informal names that have the syntax of an SPDX expression.
_INFORMAL_NAME = r"(?i)gpl-?v|gpl\d|apache-?2$|^bsd$| later"


def _normalize_text(text: str) -> str:
    """Return the words of `text` in lower case, so that comment syntax and line wrapping do not matter."""
    return " ".join(re.findall(r"[a-z0-9]+(?:\.[0-9]+)?\+?", text.lower()))


def identify_notice(text: str) -> str | None:
    """Return the expression that the comment `text` grants. A mere mention of a licence gives None."""
    normalized_text = _normalize_text(text)
    if re.search(_QUALIFIED_NOTICE, normalized_text):
        return None
    identifiers = _identify_licence_bodies(normalized_text)
    for grant in re.finditer(_GRANT_PHRASE, normalized_text):
        following_text = normalized_text[grant.end() : grant.end() + 240]
        identifier = _identify_leading_name(following_text)
        if not identifier:
            continue
        if re.match(_ALTERNATIVE_LICENCE, following_text):
            return None
        # "Unlike libfoo, which is licensed under the GPL" refers to other code.
        preceding_text = normalized_text[max(grant.start() - 90, 0) : grant.start()]
        if re.search(_SELF_REFERENCE, preceding_text) or re.search(_LINE_STARTING_WITH_GRANT, text):
            identifiers.append(identifier)
    return " OR ".join(dict.fromkeys(identifiers)) or None


def identify_licence_text(text: str) -> str | None:
    """Return the expression for a licence file. Only its start is used: the rest may quote other licences."""
    head = text.lstrip()[:2500]
    if "commons clause license condition" in _normalize_text(head):
        return "LicenseRef-Commons-Clause"
    if identifier := _identify_title(head):
        return identifier
    expression = identify_notice(head)
    # A file that describes several licences may start with that of a bundled library.
    if expression and "GPL" not in expression and re.search(_GPL_MENTION, text):
        return None
    return expression


def _identify_title(head: str) -> str | None:
    """Return the licence that is named at the start of a paragraph in the first four lines of `head`."""
    for line in islice(re.finditer(r"(?m)^.*\w", head), 4):
        offset = line.start()
        # Within a wrapped sentence, a name at the start of a line is not a title.
        previous_line = head[:offset].removesuffix("\n").rpartition("\n")[2]
        if any(map(str.isalnum, previous_line)):
            continue
        title = _normalize_text(head[offset : offset + 200]).removeprefix("the ")
        if identifier := _identify_leading_name(title, is_title=True):
            return identifier
    return None


def convert_to_expression(value: str) -> str:
    """Return the expression for the `value` of a manifest's licence field, or "" if it is not recognized."""
    if "\n" in value:
        return identify_licence_text(value) or ""
    if re.fullmatch(r"[\w.+ -]+(?:/[\w.+ -]+)+", value):
        # Cargo's older syntax, as in `MIT/Apache-2.0`.
        value = value.replace("/", " OR ")
    if re.fullmatch(_SPDX_EXPRESSION, value) and not re.search(_INFORMAL_NAME, value):
        return value
    return _identify_informal_name(value) or ""


def _identify_informal_name(name: str) -> str | None:
    """Return the expression for the name of a single licence, such as `GPLv3+` or `MIT License`."""
    if re.search(r"\b(?:or(?! (?:any )?(?:later|newer))|and|with|exception)\b|/", name.lower()):
        return None
    normalized_name = _normalize_text(name).removeprefix("the ")
    if re.fullmatch(r"apache ?v?2(?:\.0)?", normalized_name):
        return "Apache-2.0"
    return _EXPRESSION_BY_SHORT_NAME.get(normalized_name) or _identify_leading_name(normalized_name)


def _identify_licence_bodies(normalized_text: str) -> list[str]:
    """Return the short licences whose terms appear in `normalized_text`."""
    identifiers = [identifier for phrase, identifier in _BODY_PHRASES if phrase in normalized_text]
    if "redistribution and use in source and binary forms" in normalized_text:
        if "endorse or promote" in normalized_text:
            identifiers.append("BSD-3-Clause")
        else:
            identifiers.append("BSD-2-Clause")
    return identifiers


def _identify_leading_name(normalized_text: str, is_title: bool = False) -> str | None:
    """Return the identifier of the licence whose name `normalized_text` starts with."""
    if match := re.match(_GNU_NAME, normalized_text):
        return _build_gnu_identifier(match, normalized_text[match.end() :], is_title)
    for pattern, identifier in _NAME_PATTERNS:
        if re.match(pattern, normalized_text):
            return identifier
    return None


def _build_gnu_identifier(match: re.Match[str], following_text: str, is_title: bool) -> str:
    """Return the identifier for a `match` of `_GNU_NAME`. A title does not specify "only" or "or later"."""
    if match["acronym"]:
        family = match["acronym"].upper()
    else:
        family = _GNU_FAMILY_BY_VARIANT[match["variant"]]
    version = match["version"] or _find_gnu_version(following_text)
    if not version:
        return family
    if "." not in version:
        version += ".0"
    identifier = f"{family}-{version}"
    if is_title:
        return identifier
    if re.search(r"or (?:at your option )?(?:any )?(?:later|newer|higher)|\d\+", following_text):
        return f"{identifier}-or-later"
    if " only" in following_text:
        return f"{identifier}-only"
    return identifier


def _find_gnu_version(text: str) -> str | None:
    version = r"([123](?:\.[01])?)\b"
    match = re.match(rf" ?v?{version}", text) or re.search(rf"\b(?:version |v){version}", text)
    if not match:
        return None
    return match[1]
