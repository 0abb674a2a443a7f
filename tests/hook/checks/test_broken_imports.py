"""Python, JavaScript and Java imports that a change breaks, and similar ones that still work."""

import json

import pytest

from tests.hook.checks.staging import review_staged_change

PACKAGE = {"shop/__init__.py": "", "shop/tax.py": "RATE = 1\n\n\ndef gross(net):\n    return net\n"}
NO_RATE = {"shop/tax.py": "def gross(net):\n    return net\n"}
MODULE = {"src/tax.ts": "export const RATE = 1;\nexport default function gross() {}\n"}
ALIASES = {"tsconfig.json": '{ // aliases\n"compilerOptions": {"paths": {"@/*": ["./src/*"],}}}'}
COMMONJS_MODULE = {"lib/tax.js": "exports.gross = function () {};\nexports.net = function () {};\n"}
NO_GROSS = {"lib/tax.js": "exports.net = function () {};\n"}
JAVA_CLASSES = {
    "src/main/java/shop/Tax.java": "package shop;\n\npublic class Tax {}\n",
    "src/main/java/app/App.java": "package app;\n\nimport shop.Tax;\nimport java.util.List;\n\nclass App {}\n",
}
NO_EXPORT = {"src/tax.ts": "export default function gross() {}\n"}


def build_tsconfig(pattern, target):
    return json.dumps({"compilerOptions": {"paths": {pattern: [target]}}})


def build_cart(text):
    return {"shop/cart.py": text}


BROKEN_CASES = {
    "a removed name": (PACKAGE | build_cart("from .tax import RATE\n"), NO_RATE, "shop/cart.py:1", "no longer has"),
    "a name among many": (PACKAGE | build_cart("from shop.tax import (\n gross,\n RATE,\n)\n"), NO_RATE, "shop/cart.py:3", "RATE"),
    "a name that a script imports": (PACKAGE | {"bin/run.py": "from shop.tax import RATE\n"}, NO_RATE, "bin/run.py:1", "RATE"),
    "a name behind a star": (
        PACKAGE | {"shop/__init__.py": "from .tax import *\n", "app.py": "from shop import RATE\n"},
        NO_RATE, "app.py:1", "RATE",
    ),
    "an attribute": (PACKAGE | build_cart("from . import tax\n\nprint(tax.RATE)\n"), NO_RATE, "shop/cart.py:3", "RATE"),
    "a removed module": (PACKAGE | build_cart("import shop.tax\n"), {"shop/tax.py": None}, "shop/cart.py:1", "deletes it"),
    "a removed submodule": (PACKAGE | build_cart("from . import tax\n"), {"shop/tax.py": None}, "shop/cart.py:1", "deletes it"),
    "a renamed module": (
        PACKAGE | build_cart("from .tax import RATE, gross\n"),
        {"shop/tax.py": None, "shop/vat.py": PACKAGE["shop/tax.py"]}, "shop/cart.py:1", "renames it to shop/vat.py",
    ),
    "a removed top-level module": ({"tax.py": "A = 1\n", "app.py": "import tax\n"}, {"tax.py": None}, "app.py:1", "deletes"),
    "a moved importer": (
        PACKAGE | build_cart("from .tax import RATE\n"),
        build_cart(None) | {"shop/web/cart.py": "from .tax import RATE\n"}, "shop/web/cart.py:1", "no longer resolves",
    ),
    "a new import of no module": (PACKAGE, build_cart("from .fees import A\n"), "shop/cart.py:1", "is not a module"),
    "a new import of no name": (PACKAGE, build_cart("def f():\n    from .tax import FEE\n"), "shop/cart.py:2", "has no `FEE`"),
    "a src layout": (
        {f"src/{path}": text for path, text in PACKAGE.items()},
        {"tests/test_a.py": "from shop.fees import A\n"}, "tests/test_a.py:1", "is not a module",
    ),
    "a flat layout": ({"tax.py": "A = 1\n"}, {"app.py": "from tax import B\n"}, "app.py:1", "has no `B`"),
    "Python's letter case": (PACKAGE, build_cart("from .Tax import RATE\r\n"), "shop/cart.py:1", "letter case"),
    "a removed export": (
        MODULE | {"src/a.ts": "import { RATE as R } from './tax.js';\n"},
        {"src/tax.ts": "export default function gross() {}\n"}, "src/a.ts:1", "no longer has `RATE`",
    ),
    "a removed default": (
        MODULE | {"src/a.ts": "import gross from './tax';\n"},
        {"src/tax.ts": "export const RATE = 1;\n"}, "src/a.ts:1", "default",
    ),
    "a re-export": (MODULE, {"src/index.ts": "export { FEE } from './tax';\n"}, "src/index.ts:1", "has no `FEE`"),
    "an alias": (MODULE | ALIASES, {"src/a.tsx": "import { A } from '@/fees';\n"}, "src/a.tsx:1", "is not a module"),
    "an index file": (
        {"tax/index.js": "module.exports = 1;\n", "a.js": "require('./tax');\n"},
        {"tax/index.js": None}, "a.js:1", "deletes it",
    ),
    "an unnamed index file": (
        {"index.js": "module.exports = 1;\n", ".npmrc": "", "test/a.js": "require('..');\n"},
        {"index.js": None}, "test/a.js:1", "deletes it",
    ),
    "a required name": (COMMONJS_MODULE | {"a.js": "const { gross } = require('./lib/tax');\n"}, NO_GROSS, "a.js:1", "gross"),
    "a called member": (COMMONJS_MODULE | {"a.js": "const tax = require('./lib/tax');\ntax.gross();\n"}, NO_GROSS, "a.js:2", "gross"),
    "a removed image": ({"a.png": b"\0", "a.jsx": "import a from './a.png';\n"}, {"a.png": None}, "a.jsx:1", "deletes"),
    "JavaScript's letter case": (MODULE, {"src/a.js": "import './Tax';\n"}, "src/a.js:1", "letter case"),
    "a namespace in two projects": (
        {"a/setup.py": "", "a/src/acme/tax.py": "RATE = 1\n", "b/setup.py": "", "b/src/acme/cart.py": "from acme.tax import RATE\n"},
        {"a/src/acme/tax.py": "VAT = 1\n"}, "b/src/acme/cart.py:1", "no longer has",
    ),
    "a package in a namespace": ({"acme/shop/__init__.py": ""}, {"a.py": "import acme.shop.fees\n"}, "a.py:1", "is not a module"),
    "a try for another error": (PACKAGE | build_cart("try:\n from .tax import RATE\nexcept KeyError:\n pass\n"), NO_RATE, "shop/cart.py:2", "RATE"),
    "a barrel behind an alias": (
        MODULE | {"tsconfig.json": build_tsconfig("#shop", "./src"), "src/index.ts": "export * from './tax';\n", "a.ts": "import { RATE } from '#shop';\n"},
        {"src/index.ts": "export {};\n"}, "a.ts:1", "RATE",
    ),
    "a sibling package": (
        MODULE | {"package.json": '{"name": "@s/tax", "exports": {".": "./src/tax.ts"}}', "web/a.ts": "import { RATE } from '@s/tax';\n",
                  "web/package.json": '{"dependencies": {"@s/tax": "workspace:*"}}'},
        NO_EXPORT, "web/a.ts:1", "RATE",
    ),
    "the last export": (MODULE | {"a.ts": "import { RATE } from './src/tax';\n"}, {"src/tax.ts": "const RATE = 1;\n"}, "a.ts:1", "RATE"),
    "a comment on exports": ({"t.ts": "// It exports A\nexport const A = 1;\n"}, {"a.ts": "import { B } from './t';\n"}, "a.ts:1", "`B`"),
    "a name taken as the default": ({"t.ts": "export const A = 1;\n"}, {"a.ts": "import A from './t';\n"}, "a.ts:1", "default"),
    "a CSS module": ({"a.module.css": "a {}\n", "a.jsx": "import s from './a.module.css';\n"}, {"a.module.css": None}, "a.jsx:1", "deletes"),
    "a component beside its style": (MODULE | {"src/tax.scss": "", "a.ts": "import './src/tax';\n"}, {"src/tax.ts": None}, "a.ts:1", "deletes"),
    "sources in a directory named build": ({"src/build/a.ts": ""}, {"src/b.ts": "import './build/c';\n"}, "src/b.ts:1", "is not a module"),
    "a project that ignores what it compiles": ({".gitignore": "*.js\n*.d.ts\n"}, {"a.ts": "import './b';\n"}, "a.ts:1", "is not a module"),
    "a removed class": (JAVA_CLASSES, {"src/main/java/shop/Tax.java": None}, "src/main/java/app/App.java:3", "deletes it"),
}  # fmt: skip

VALID_CASES = {
    "a library": (PACKAGE, build_cart("import numpy\nfrom os import nothing\n")),
    "an existing error": (PACKAGE | build_cart("from .fees import A\n"), build_cart("from .fees import A, B\n")),
    "a guarded import": (PACKAGE, build_cart("try:\n    from .fast import A\nexcept ImportError:\n    A = 1\n")),
    "an import for another host": (PACKAGE, build_cart("import sys\nif sys.platform == 'x':\n    from .x import A\n")),
    "a star from outside": (PACKAGE | {"shop/tax.py": "from numpy import *\n"}, build_cart("from .tax import A\n")),
    "dynamic attributes": (PACKAGE | {"shop/tax.py": "def __getattr__(n): ...\n"}, build_cart("from .tax import A\n")),
    "names bound in other ways": (
        PACKAGE | {"shop/tax.py": "for A in []: pass\nwith open('') as B: (C, D) = E = 1\ndef f():\n global F\n"},
        build_cart("from .tax import A, B, C, D, E, F, __doc__\n"),
    ),
    "a re-exported name": (
        PACKAGE | build_cart("from .tax import RATE\n"),
        {"shop/tax.py": "from .rates import RATE\n", "shop/rates.py": "RATE = 1\n"},
    ),
    "ignored build output": (PACKAGE | {".gitignore": "stamp.py\n"}, build_cart("from .stamp import A\n")),
    "ignored output of another kind": ({".gitignore": "api.ts\nparser.js\n"}, {"a.tsx": "import './api';\nimport './parser';\n"}),
    "an extension": (PACKAGE | {"shop/fast.pyx": ""}, build_cart("from . import fast\n")),
    "a declared extension": (PACKAGE | {"setup.py": "print('shop._c')\n"}, build_cart("from ._c import A\n")),
    "protocol buffers": (PACKAGE, build_cart("from . import order_pb2\n")),
    "a module that became a package": (
        PACKAGE | build_cart("from .tax import RATE\n"), {"shop/tax.py": None, "shop/tax/__init__.py": "RATE = 2\n"},
    ),
    "a copy that became a dependency": (
        {"six.py": "A = 1\n", "app.py": "import six\n"}, {"six.py": None, "requirements.txt": "six\n"},
    ),
    "a module named for its library": (
        {"app/redis.py": "A = 1\n", "requirements.txt": "redis\n"}, {"app/main.py": "from redis import Redis\n"},
    ),
    "a fixture": (PACKAGE, {"tests/fixtures/a.py": "from shop.fees import A\n"}),
    "a package": (MODULE | ALIASES, {"src/a.ts": "import { a } from 'react';\nimport b from '@scope/b';\n"}),
    "every kind of export": (
        {"a.ts": "export type T = 1;\nexport interface I {}\nexport enum E {}\nexport const { x, y: z } = o;\n"
                 "export declare function f(): void;\nexport * as n from 'n';\nexport * from './c';\n",
         "c.ts": "const w = 1;\nexport { w as v };\n"},
        {"b.ts": "import { type T, I, E, x, z, f, n, v } from './a';\n"},
    ),
    "a bundle": (MODULE, {"a.js": "require('./dist/tax');\nimport('./tax.svg?raw');\n"}),
    "a file for each platform": ({"a.ios.js": ""}, {"b.js": "import a from './a';\n"}),
    "a computed export": ({"a.js": "module.exports = make();\n"}, {"b.mjs": "import { x } from './a.js';\n"}),
    "an optional require": ({}, {"a.js": "try { require('./local'); } catch (e) {}\n"}),
    "a shared namespace": ({"google/cloud/mine.py": ""}, {"a.py": "from google.cloud import storage\n"}),
    "an extended path": (PACKAGE | {"shop/__init__.py": "__path__ = extend_path(__path__)\n"}, build_cart("import shop.plugin\n")),
    "a changed search path": ({"conf.py": "A = 1\n"}, {"bin/a.py": "sys.path.insert(0, 'x')\nfrom conf import B\n"}),
    "an import from itself": (PACKAGE, build_cart("class A:\n    def f(self):\n        from shop.cart import A\n")),
    "a test that is known to fail": (PACKAGE, build_cart("@pytest.mark.xfail\ndef test_a():\n    from .tax import A\n")),
    "a bundler's alias": (ALIASES | {"vite.config.ts": "f({ '@/ui': './ui' });\n"}, {"a.js": "import '@/ui/b';\n"}),
    "a package that fits an alias": (
        {"tsconfig.json": build_tsconfig("@s/*", "./libs/*"), "package.json": '{"dependencies": {"@s/ui": "1"}}'}, {"a.ts": "import '@s/ui';\n"},
    ),
    "one alias in two parts": (
        MODULE | {"tsconfig.json": '{"references": [{"path": "./a.json"}, {"path": "./b.json"}]}',
                  "a.json": build_tsconfig("@/*", "./src/*"), "b.json": build_tsconfig("@/*", "./web/*")},
        {"src/a.ts": "import '@/tax';\n"},
    ),
    "the aliases of a referenced project": (
        MODULE | {"tsconfig.json": '{"extends": "./a.json", "references": [{"path": "./web/b.json"}]}',
                  "a.json": build_tsconfig("@/*", "./src/*"), "web/b.json": build_tsconfig("@/*", "./*")},
        {"src/a.ts": "import '@/tax';\n"},
    ),
    "configDir": (
        MODULE | {"tsconfig.json": '{"extends": "./conf/a"}', "conf/a.json": build_tsconfig("@/*", "${configDir}/src/*")}, {"a.ts": "import '@/tax';\n"},
    ),
    "a declaration file": ({"t.js": "export {};\n", "t.d.ts": "export type T = 1;\n"}, {"a.ts": "import type { T } from './t.js';\n"}),
    "a name for one platform": (MODULE | {"src/tax.ios.ts": "export const A = 1;\n"}, {"a.ts": "import { A } from './src/tax';\n"}),
    "types in JSDoc": (
        {"t.js": "/**\n * @typedef {{\n *  a: { b: 1 }\n *  c: 2\n * }} T\n */\n/** @typedef {1} U */\n/** @callback V */\nexport {};\n"},
        {"a.ts": "import type { T, U, V } from './t.js';\n"},
    ),
    "a quoted name": ({"t.js": "export { a as 'a-b' };\n"}, {"a.js": "import { 'a-b' as c } from './t.js';\n"}),
    "a class in a Kotlin file of another name": (JAVA_CLASSES, {"src/main/java/shop/Tax.java": None, "src/Money.kt": "package shop\nclass Tax\n"}),
    "a class that became Kotlin": (
        JAVA_CLASSES, {"src/main/java/shop/Tax.java": None, "src/main/kotlin/shop/Tax.kt": "class Tax\n"},
    ),
}  # fmt: skip


def list_findings(repo, before, after):
    return review_staged_change(repo, before, after, only="broken-import").findings


@pytest.mark.parametrize(
    ("before", "after", "expected_location", "expected_title"), BROKEN_CASES.values(), ids=BROKEN_CASES
)
def test_a_broken_import_blocks(repo, before, after, expected_location, expected_title):
    (finding,) = list_findings(repo, before, after)
    assert f"{finding.path}:{finding.line}" == expected_location
    assert expected_title in finding.title
    assert finding.blocking


@pytest.mark.parametrize(("before", "after"), VALID_CASES.values(), ids=VALID_CASES)
def test_a_valid_import_is_not_reported(repo, before, after):
    assert list_findings(repo, before, after) == ()


@pytest.mark.parametrize(
    ("importer", "unstaged_path"),
    [
        (build_cart("from .fees import A\n"), "shop/fees.py"),
        (build_cart("from . import fees\n"), "shop/fees.py"),
        (build_cart("from shop.fees.flat import A\n"), "shop/fees/flat.py"),
        ({"app.py": "import fees\n"}, "fees.py"),
        ({"app.ts": "import { A } from './fees';\n"}, "fees/index.ts"),
    ],
)
@pytest.mark.parametrize("is_intent_to_add", [False, True])
def test_the_suggested_command_stages_an_untracked_module(repo, importer, unstaged_path, is_intent_to_add):
    repo.commit(PACKAGE)
    repo.stage(importer)
    repo.write({unstaged_path: "export const A = 1;\n" if unstaged_path.endswith(".ts") else "A = 1\n"})
    if is_intent_to_add:
        repo.run_git("add", "-N", unstaged_path)
    (finding,) = repo.review("--offline")["findings"]
    assert finding["remedy"] == "mechanical"
    repo.run_git(*finding["command"].split()[1:], cwd="shop")
    assert repo.review("--offline")["findings"] == []


def test_a_moved_name_lists_its_old_and_new_definitions(repo):
    after = NO_RATE | {"shop/rates.py": "\nRATE = 1\n"}
    (finding,) = list_findings(repo, PACKAGE | build_cart("from .tax import RATE\n"), after)
    assert [location[:2] for location in finding.related] == [("shop/tax.py", 1), ("shop/rates.py", 2)]
    assert finding.remedy == "decision"


def test_fix_corrects_the_letter_case(repo):
    (finding,) = list_findings(repo, MODULE, {"a.ts": "import './Src/Tax';\n"})
    assert repo.run_cli("fix", finding.id, "--yes").returncode == 0
    assert repo.read("a.ts") == "import './src/tax';\n"


def test_a_finding_in_an_untouched_file_can_be_accepted(repo):
    (finding,) = list_findings(repo, PACKAGE | build_cart("from .tax import RATE\n"), NO_RATE)
    repo.run_cli("accept", finding.id)
    assert repo.review("--offline")["exit"] == 0


def test_a_mass_removal_finds_the_one_importer(repo):
    modules = {f"shop/part{number}.py": f"A = {number}\n" for number in range(60)}
    before = PACKAGE | modules | build_cart("import os\nfrom .part7 import A")
    (finding,) = list_findings(repo, before, dict.fromkeys(modules))
    assert (finding.path, finding.line) == ("shop/cart.py", 2)


def test_a_large_tree_is_indexed_by_several_processes(repo):
    padding = "# filler\n" * 50_000
    repo.commit({f"shop/m{n}.py": f"from .tax import FEE{n}\n{padding}" for n in range(4)} | PACKAGE)
    assert len(repo.review("--all-files", "--offline", "--only", "broken-import")["findings"]) == 4
