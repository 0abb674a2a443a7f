import pytest

from tests.hook.checks.staging import review_staged_change

EXISTING_TEST = "def test_a():\n    pass\n"
NEW_TEST = "def test_new():\n    pass\n"
SKIP_DECORATOR = "import pytest\n@pytest.mark.skip\n"
SKIP_CALL = "    import pytest\n    pytest.skip()\n"
BASE_FILES = {
    "shop/__init__.py": "",
    "shop/tax.py": "RATE = 1\nOLD = 1\n",
    "shop/cart.py": "from . import tax\n",
    "app.py": "from shop.tax import RATE\n",
    "other.py": "tax = 1\n",
    "tests/test_tax.py": EXISTING_TEST,
    "lib/a.js": "exports.a = 1;\n",
    "lib/a.test.js": "it('adds', () => require('./a'));\n",
}
CASES = [
    ("blast-radius", {"shop/tax.py": "RATE = 2\n"}, 2, "shop/tax.py is imported by app.py, shop/cart.py"),
    ("blast-radius", {"lib/a.js": "exports.a = 2;\n"}, 1, "lib/a.js is imported by lib/a.test.js"),
    ("blast-radius", {"a.go": "package a\n"}, None, None),
    ("public-surface", {"shop/tax.py": "import os\nRATE = _X = 1\n"}, 1, "shop/tax.py loses OLD"),
    ("public-surface", {"lib/a.js": "exports.a = 1;\nexports.b = 1;\n"}, 0, "lib/a.js gains b"),
    ("tests-lost", {"tests/test_tax.py": "X = 1\n"}, 1, "tests/test_tax.py loses test_a"),
    (
        "tests-lost",
        {"tests/test_tax.py": "X = 1\n", "tests/test_b.py": f"{EXISTING_TEST}\n\nY = 2\n"},
        0,
        None,
    ),
    ("tests-lost", {"lib/a.test.js": "it.skip('adds', () => 1);\n"}, 1, "lib/a.test.js:1 skips a test"),
    (
        "tests-lost",
        {"tests/test_tax.py": SKIP_DECORATOR + EXISTING_TEST},
        1,
        "tests/test_tax.py:2 skips a test",
    ),
    (
        "tests-lost",
        {"tests/test_tax.py": EXISTING_TEST + SKIP_CALL + NEW_TEST},
        1,
        "tests/test_tax.py:4 skips a test",
    ),
    ("tests-lost", {"tests/test_tax.py": SKIP_DECORATOR + NEW_TEST + EXISTING_TEST}, 0, None),
    ("tests-lost", {"tests/test_b.py": f"import pytest\npytest.skip()\n{NEW_TEST}{SKIP_CALL}"}, 0, None),
    ("untested-source", {"other.py": "tax = 2\n"}, 1, "other.py"),
    ("untested-source", {"other.py": "tax = 2\n", "tests/test_b.py": EXISTING_TEST}, 0, "tests/test_b.py"),
    ("untested-source", {"README.md": "Shop\n"}, None, None),
    ("dependencies", {"requirements.txt": "attrs>=1\n"}, 1, "requirements.txt adds attrs"),
]


@pytest.mark.parametrize(("name", "change", "amount", "evidence"), CASES)
def test_an_indicator_reports_its_amount_and_evidence(repo, name, change, amount, evidence):
    review = review_staged_change(repo, BASE_FILES, change)
    (indicator,) = (indicator for indicator in review.health if indicator.name == name)
    assert indicator.amount == amount
    assert indicator.evidence == tuple(filter(None, [evidence]))
    assert indicator.sentence.startswith("Not measured") == (amount is None)
    assert review.verdict == "pass"


def test_the_terminal_shows_health_on_request_from_the_cache_too(repo):
    review_staged_change(repo, BASE_FILES, {"other.py": "tax = 2\n"})
    assert repo.run_cli("--offline").stdout.count("\n") == 1
    assert "1 source file changed, and no test." in repo.run_cli("--offline", "--health").stdout


@pytest.mark.parametrize(
    ("changed_path", "importer_path", "statement"),
    [
        ("shop/tax.py", "app.py", "from shop import (\n    cart,\n    tax as vat,  # Rates.\n)\n"),
        ("shop/__init__.py", "shop/web/app.py", "from .. import VERSION\n"),
        ("lib/tax.js", "app.js", "const tax = require(\n  './lib/tax'\n);\n"),
        ("lib/index.js", "lib/web/app.js", "require('..');\n"),
    ],
)
def test_blast_radius_counts_wrapped_and_unnamed_imports(repo, changed_path, importer_path, statement):
    before = {"shop/__init__.py": "", changed_path: "a = 1\n", importer_path: statement}
    health = review_staged_change(repo, before, {changed_path: "a = 2\n"}).health
    (indicator,) = [item for item in health if item.name == "blast-radius"]
    assert indicator.evidence == (f"{changed_path} is imported by {importer_path}",)
