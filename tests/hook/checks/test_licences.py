"""Licence declarations, and their compatibility with the project's licence."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from forereview.checks.licences.check import RULE
from forereview.checks.licences.compatibility import Compatibility, LicenceContext, check_compatibility
from forereview.checks.licences.declarations import SPDX_TAG, find_declarations
from forereview.core.errors import UserError
from tests.hook.checks.staging import list_finding_locations, review_staged_change

MIT_PROJECT = {"LICENSE": "MIT License\n\nCopyright (c) Ann\n"}
GPL_TEXT = "\n     GNU GENERAL PUBLIC LICENSE\n      Version 3, 29 June 2007\n"
GPL_NOTICE = """\
# This program is free software: you can redistribute it and/or modify it under the terms of
# the GNU General Public License as published by the Free Software Foundation, either
# version 3 of the License, or (at your option) any later version.
"""
BSD = "Redistribution and use in source and binary forms [...] Neither the name [...] endorse or promote"
POM = "<project><licenses><license><name>{}</name></license></licenses></project>"


def build_tag(expression):
    return f"# {SPDX_TAG} {expression}\n"


@pytest.mark.parametrize(
    ("added_licence", "project_licence", "expected"),
    [
        ("GPL-3.0-only", "MIT", Compatibility.CONFLICT),
        ("agpl-3.0+", "Apache-2.0 OR MIT", Compatibility.CONFLICT),
        ("MIT AND GPL-2.0", "ISC", Compatibility.CONFLICT),
        ("Apache-2.0", "GPL-2.0-only", Compatibility.CONFLICT),
        ("GPL-2.0-only", "GPL-3.0-or-later", Compatibility.CONFLICT),
        ("CC-BY-NC-4.0", "GPL-3.0-only", Compatibility.CONFLICT),
        ("BUSL-1.1", "MIT", Compatibility.CONFLICT),
        ("Apache-2.0", "GPL-2.0", Compatibility.UNCERTAIN),
        ("MPL-2.0 OR GPL-3.0-only", "MIT", Compatibility.UNCERTAIN),
        ("GPL-2.0-only WITH Classpath-exception-2.0", "MIT", Compatibility.UNCERTAIN),
        ("GPL-3.0-only", "LGPL-3.0-only", Compatibility.UNCERTAIN),
        ("GPL-3.0-or-later WITH Bison-exception-2.2", "MIT", Compatibility.COMPATIBLE),
        ("Apache-2.0 WITH LLVM-exception", "GPL-2.0-only", Compatibility.COMPATIBLE),
        ("MIT OR GPL-3.0-only", "MIT", Compatibility.COMPATIBLE),
        ("Apache-2.0", "GPL-2.0-or-later", Compatibility.COMPATIBLE),
        ("GPL-3.0-only", "LicenseRef-Ours", Compatibility.COMPATIBLE),
        ("BSL-1.0", "MIT", Compatibility.COMPATIBLE),
        ("GPL-3.0-only OR", "MIT", Compatibility.COMPATIBLE),
    ],
)
def test_only_an_undisputed_incompatibility_is_a_conflict(added_licence, project_licence, expected):
    assert check_compatibility(added_licence, LicenceContext([project_licence])).compatibility == expected


@pytest.mark.parametrize(
    ("path", "text", "expression"),
    [
        ("a.c", f"/* {SPDX_TAG} (MIT OR GPL-2.0+) */\n", "(MIT OR GPL-2.0+)"),
        ("a.md", f"<!-- {SPDX_TAG} CC-BY-NC-4.0 -->\n", "CC-BY-NC-4.0"),
        ("a.py", GPL_NOTICE, "GPL-3.0-or-later"),
        ("a.py", GPL_NOTICE.replace("GNU", "GNU Lesser"), "LGPL-3.0-or-later"),
        ("a.go", '// Licensed under the Apache License, Version 2.0 (the "License");\n', "Apache-2.0"),
        ("a.js", "/*\n This file is licensed under the AGPLv3.\n*/\n", "AGPL-3.0"),
        ("v/COPYING", GPL_TEXT, "GPL-3.0"),
        ("LICENSE.txt", BSD, "BSD-3-Clause"),
        ("LICENSE.txt", f"Ours is GPL. One library has these terms: {BSD}", None),
        ("pyproject.toml", '[project]\nlicense = {text = "GPLv3+"}\n', "GPL-3.0-or-later"),
        ("pyproject.toml", '[project]\nclassifiers = ["License :: OSI Approved :: MIT License"]', "MIT"),
        ("setup.cfg", "[metadata]\nlicense = Apache 2.0\n", "Apache-2.0"),
        ("package.json", '{"license": "(MIT AND GPL-3.0)"}', "(MIT AND GPL-3.0)"),
        ("composer.json", '{"license": ["MIT", "GPL-3.0-only"]}', "MIT OR GPL-3.0-only"),
        ("Cargo.toml", '[package]\nlicense = "MIT/Apache-2.0"', "MIT OR Apache-2.0"),
        ("pom.xml", POM.format("The Apache Software License, Version 2.0"), "Apache-2.0"),
        ("pom.xml", POM.format("GPLv2 with Classpath Exception"), None),
        ("package.json", '{"license": "SEE LICENSE IN EULA"}', None),
        ("package.json", '{"license": ', None),
        ("a.py", "# We avoid readline, which is licensed under the GNU General Public License.\n", None),
        ("a.py", f'TAG = "{SPDX_TAG} GPL-3.0-only"\n', None),
        ("a.js", "// Released under the GPL v2 or the MIT license\n", None),
        ("config.guess", GPL_NOTICE + "#\n# As a special exception, you may use other terms.\n", None),
        ("README.md", GPL_NOTICE, None),
        ("license.py", f"TEXT = '''{GPL_TEXT}'''", None),
    ],
)
def test_a_declaration_is_read_and_a_mention_is_not(path, text, expression):
    expected = []
    if expression:
        expected.append(expression)
    assert [declaration.expression for declaration in find_declarations(path, text)] == expected


@pytest.mark.parametrize(
    ("before", "after", "expected_locations"),
    [
        (*RULE.example, [("archive.py", 1)]),
        ({"COPYING": GPL_TEXT}, {"package.json": '{\n"license": "MIT"}'}, [("package.json", 2)]),
        ({"COPYING": GPL_TEXT}, {"LICENSE.zlib": MIT_PROJECT["LICENSE"]}, []),
        ({**MIT_PROJECT, "v/COPYING": GPL_TEXT}, {"v/a.py": build_tag("GPL-2.0-or-later")}, []),
        (MIT_PROJECT, {"a.py": "x = 1\n\n" + GPL_NOTICE}, [("a.py", 4)]),
        (
            MIT_PROJECT,
            {"v/COPYING": GPL_TEXT, "v/a.py": GPL_NOTICE, "b.py": GPL_NOTICE},
            [("b.py", 2), ("v/COPYING", 2)],
        ),
        (
            MIT_PROJECT,
            {"LICENSE": GPL_TEXT, "a.py": GPL_NOTICE, "package.json": '{"license":"GPL-3.0"}'},
            [("LICENSE", 2)],
        ),
        ({**MIT_PROJECT, "a.py": build_tag("MIT OR GPL-3.0")}, {"a.py": build_tag("GPL-3.0")}, [("a.py", 1)]),
        ({"x": "x"}, {**MIT_PROJECT, "a.py": GPL_NOTICE}, [("a.py", 2)]),
        (MIT_PROJECT, {"a.py": f'x = """\n{GPL_NOTICE}"""\n'}, []),
        (MIT_PROJECT, {"tests/fixtures/a.py": GPL_NOTICE, "tests/p/LICENSE": GPL_TEXT}, []),
        ({**MIT_PROJECT, "a.py": GPL_NOTICE}, {"a.py": build_tag("GPL-3.0-only")}, []),
        ({**MIT_PROJECT, "v/COPYING": GPL_TEXT}, {"v/deep/a.py": GPL_NOTICE}, []),
        ({"LICENSE": "All rights reserved.\n"}, {"a.py": GPL_NOTICE}, []),
        ({"COPYING": GPL_TEXT}, {"a.py": GPL_NOTICE, "b.py": build_tag("Apache-2.0")}, []),
    ],
)
def test_an_added_licence_is_compared_with_the_licence_in_the_base(repo, before, after, expected_locations):
    assert list_finding_locations(repo, before, after, only="licence") == [
        ("licence", *location) for location in expected_locations
    ]


def test_weak_copyleft_is_advisory_and_links_to_the_project_licence(repo):
    (finding,) = review_staged_change(
        repo, MIT_PROJECT, {"a.py": build_tag("MPL-2.0")}, only="licence"
    ).findings
    assert (finding.blocking, finding.related[0].path) == (False, "LICENSE")


def test_an_allow_list_replaces_the_built_in_rules_and_implies_the_project_licence(repo):
    after = {
        "a.py": build_tag("MIT"),
        "b.py": build_tag("ISC"),
        "c.py": GPL_NOTICE,
        "d.py": build_tag("ISC OR Zlib"),
    }
    options = {"only": "licence", "allowed-licences": "zlib,GPL-3.0-only"}
    assert list_finding_locations(repo, MIT_PROJECT, after, **options) == [("licence", "b.py", 1)]


@pytest.mark.parametrize(
    ("entry", "expected_hint"), [("Apache2", "`Apache-2.0`"), ("MIT OR ISC", "separate entry")]
)
def test_an_invalid_allow_list_entry_gives_a_hint(repo, entry, expected_hint):
    with pytest.raises(UserError, match=expected_hint):
        review_staged_change(
            repo, MIT_PROJECT, {"a.py": "x = 1\n"}, **{"only": "licence", "allowed-licences": entry}
        )


def test_a_branch_cannot_declare_itself_compatible(repo):
    repo.commit(MIT_PROJECT)
    repo.run_git("tag", "base")
    repo.commit({"LICENSE": GPL_TEXT})
    repo.commit({"a.py": GPL_NOTICE})
    assert repo.run_cli("--offline", "--only", "licence", "--base", "base").returncode == 1


FRAGMENTS = st.sampled_from(
    ["MIT", "GPL-2.0+", " OR ", " AND ", " WITH ", "(", ")", " ", "\n", "/*", GPL_NOTICE, "é"]
)


@settings(max_examples=200, deadline=None)
@given(st.sampled_from(["a.py", "LICENSE", "setup.cfg"]), st.lists(FRAGMENTS, max_size=8).map("".join))
def test_a_declaration_in_any_text_has_a_valid_line_and_can_be_checked(path, text):
    if path == "setup.cfg":
        text = f"[metadata]\nlicense = {text}"
    else:
        text = build_tag(text)
    for declaration in find_declarations(path, text):
        assert 1 <= declaration.line <= len(text.splitlines())
        check_compatibility(declaration.expression, LicenceContext(["MIT"]))
