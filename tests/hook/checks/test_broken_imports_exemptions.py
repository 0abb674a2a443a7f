"""Imports that a framework, a build or a test may satisfy, and similar ones that are proved to fail."""

import json

import pytest

from tests.hook.checks.staging import review_staged_change

IMPORTER = {"app/page.js": 'import Card from "./card";\n'}
CARD = {"app/card.js": "export default 1;\n"}
TYPE_CHECKING_IMPORT = {
    "shop/cart.py": "import typing\n\nif typing.TYPE_CHECKING:\n    from .middleware.base import Base\n",
    "shop/middleware/base.py": "class Base: ...\n",
}
PACKAGE = {"shop/__init__.py": "", "shop/middleware/__init__.py": ""}
REMOVED_PACKAGE = {"shop/middleware/__init__.py": None, "shop/middleware/base.py": None}


def list_severities(repo, before, after):
    return [
        finding.severity
        for finding in review_staged_change(repo, before, after, only="broken-import").findings
    ]


def build_manifest(**scripts):
    return {"package.json": json.dumps({"scripts": scripts})}


@pytest.mark.parametrize(
    "name", ["card.gjs", "card.gts", "card.hbs", "card.marko", "card.md", "card.tv.tsx", "card/index.civet"]
)
def test_a_file_with_the_stem_satisfies_a_new_import(repo, name):
    assert list_severities(repo, {f"app/{name}": "x\n"}, IMPORTER) == []


@pytest.mark.parametrize("name", ["card.gjs", "card.imba", "card/index.gts"])
def test_a_module_may_be_converted_to_a_framework_file(repo, name):
    assert list_severities(repo, IMPORTER | CARD, {"app/card.js": None, f"app/{name}": "x\n"}) == []


@pytest.mark.parametrize(
    "name", ["card.test.js", "card.stories.mdx", "card.css", "card.html", "card.types.ts"]
)
def test_a_companion_file_does_not_replace_a_removed_module(repo, name):
    assert list_severities(repo, IMPORTER | CARD | {f"app/{name}": "x\n"}, {"app/card.js": None}) == ["high"]


@pytest.mark.parametrize(
    ("before", "module", "expected"),
    [
        ({}, "./$api", "medium"),
        ({}, "./gen/client", "medium"),
        ({}, "./order_pb.js", "medium"),
        ({}, "./aws-exports", "medium"),
        (build_manifest(build="graphql-codegen && vite build"), "./gql/types", "medium"),
        (build_manifest(icons="svgr assets --out-dir ./icons"), "./icons/cart", "medium"),
        (
            {"prisma/schema.prisma": 'generator client {\n  output = "../app/db"\n}\n'},
            "./db/client",
            "medium",
        ),
        (build_manifest(build="graphql-codegen && vite build"), "./card", "high"),
        (build_manifest(build="vite build"), "./parts/card", "high"),
        ({"app/card.test.js": ""}, "./card", "high"),
    ],
)
def test_a_module_that_may_be_generated_is_advisory(repo, before, module, expected):
    assert list_severities(repo, before, {"app/page.js": f'import "{module}";\n'}) == [expected]


@pytest.mark.parametrize(
    ("importer", "module", "expected"),
    [
        ("app/page.js", "shop/lib/tax", "medium"),
        ("plugin/test/lib/tax-test.js", "./tax", "medium"),
        ("app/page.js", "shop/lib/fees", "high"),
        ("app/page.js", "./lib/tax", "high"),
    ],
)
def test_a_module_below_another_root_is_advisory(repo, importer, module, expected):
    aliases = json.dumps({"compilerOptions": {"paths": {"shop/*": ["./app/*"]}}})
    before = {"jsconfig.json": aliases, "plugin/assets/lib/tax.js": ""}
    assert list_severities(repo, before, {importer: f'import "{module}";\ntest("total", run);\n'}) == [
        expected
    ]


@pytest.mark.parametrize(
    "statement", ["from .order import Order", "from . import order", "from .gen.client import Client"]
)
def test_a_python_module_that_may_be_generated_is_advisory(repo, statement):
    before = PACKAGE | {"shop/order.capnp": "struct Order {}\n"}
    assert list_severities(repo, before, {"shop/cart.py": f"{statement}\n"}) == ["medium"]


def test_an_unstaged_file_blocks_even_with_a_generated_name(repo):
    repo.write({"app/gen/client.js": ""})
    assert list_severities(repo, {}, {"app/page.js": 'import "./gen/client";\n'}) == ["high"]


@pytest.mark.parametrize(
    ("body", "expected"), [("app = Missing()\n", "medium"), ("def test_total():\n    pass\n", "high")]
)
def test_a_sample_project_below_the_tests_is_advisory(repo, body, expected):
    after = {"tests/apps/legacy/main.py": f"from shop import Missing\n{body}"}
    assert list_severities(repo, PACKAGE, after) == [expected]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (PACKAGE, REMOVED_PACKAGE),
        (PACKAGE, REMOVED_PACKAGE | {"shop/middleware.py": "class Base: ...\n"}),
        ({"shop/middleware/other.py": ""}, {"shop/middleware/base.py": None}),
        (
            PACKAGE | {"shop/middleware/__init__.py": "__path__ = extend_path(__path__)\n"},
            {"shop/middleware/base.py": None},
        ),
    ],
    ids=["package removed", "package became a module", "namespace package", "extended package"],
)
def test_a_removed_module_is_reported_under_type_checking(repo, before, after):
    assert list_severities(repo, before | TYPE_CHECKING_IMPORT, after) == ["high"]


def test_a_module_may_register_its_own_submodule(repo):
    module = {"shop/middleware.py": "import sys\nsys.modules[__name__ + '.base'] = sys\n"}
    assert list_severities(repo, PACKAGE | TYPE_CHECKING_IMPORT, REMOVED_PACKAGE | module) == []
