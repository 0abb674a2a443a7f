"""Python calls that a signature change breaks, and similar ones that still work."""

import pytest

from tests.hook.checks.staging import list_finding_locations

GROSS = "def gross({}):\n    pass\n"
CART = "class Cart:\n    def __init__({}):\n        pass\n"
METHOD = "class Cart:\n    {}\n    def add({}):\n        pass\n\n    def fill(self):\n        self.add(1)\n"
RATE_ADDED = GROSS.format("net"), GROSS.format("net, rate")
ADD = "class Cart:\n    def add({}):\n        pass\n"
ADD_CHANGED = ADD.format("self, a"), ADD.format("self")
INIT_CHANGED = CART.format("self"), CART.format("self, a")
IMPORT_CART = "from tax import Cart\n"
SUBCLASS = IMPORT_CART + "class Bag(Cart):\n"

CASES = {
    "a new required parameter": (*RATE_ADDED, "from tax import gross\ngross(1)\n", ["app.py:2"]),
    "a removed default": (GROSS.format("net=0"), GROSS.format("net"), "import tax\ntax.gross()\n", ["app.py:2"]),
    "a renamed keyword": (GROSS.format("net"), GROSS.format("sum: int"), "import tax as t\nt.gross(net=1)\n", ["app.py:2"]),
    "keyword only": (GROSS.format("a, b"), GROSS.format("a, *, b"), "from tax import *\ngross(1, 2)\n", ["app.py:2"]),
    "a local import": (*RATE_ADDED, "def f():\n    from tax import gross\n    gross(1)\n", ["app.py:3"]),
    "a constructor": (CART.format("self"), CART.format("self, a"), "from tax import Cart\nCart()\n", ["app.py:2"]),
    "a method": (METHOD.format("", "self, a"), METHOD.format("", "self"), "", ["tax.py:7"]),
    "a static method": (METHOD.format("", "self, a"), METHOD.format("@staticmethod", "self, a"), "", ["tax.py:7"]),
    "a new default": (GROSS.format("net"), GROSS.format("net, rate=1"), "import tax\ntax.gross(1)\n", []),
    "a call that still matches": (GROSS.format("a, b=1"), GROSS.format("a, b"), "import tax\ntax.gross(1, b=2)\n", []),
    "unpacked arguments": (*RATE_ADDED, "import tax\ntax.gross(*[1, 2])\n", []),
    "a decorator": (RATE_ADDED[0], "@inject\n" + RATE_ADDED[1], "import tax\ntax.gross(1)\n", []),
    "a wrapper": (RATE_ADDED[0], RATE_ADDED[1] + "gross = id(gross)\n", "import tax\ntax.gross(1)\n", []),
    "another function of the same name": (*RATE_ADDED, "from other import gross\ngross(1)\n", []),
    "a local name": (*RATE_ADDED, "from tax import gross\ndef f(gross):\n    gross(1)\n", []),
    "an expected error": (*RATE_ADDED, "import tax\nwith raises(TypeError):\n    tax.gross(1)\n", []),
    "an existing error": (*RATE_ADDED, "import tax\ntax.gross()\n", []),
    "an alias": (*RATE_ADDED, "from tax import gross as g\ng(1)\n", ["app.py:2"]),
    "a cache": (*("@functools.cache\n" + text for text in RATE_ADDED), "import tax\ntax.gross(1)\n", ["app.py:2"]),
    "another error caught": (*RATE_ADDED, "import tax\ntry:\n tax.gross(1)\nexcept OSError as e:\n pass\n", ["app.py:3"]),
    "errors caught by a variable": (*RATE_ADDED, "import tax\ntry:\n tax.gross(1)\nexcept ERRORS:\n pass\n", []),
    "a test of a path": (*RATE_ADDED, "import tax\ndef f(p):\n if os.path.isdir(p):\n  tax.gross(1)\n", ["app.py:4"]),
    "a local instance": (*ADD_CHANGED, IMPORT_CART + "def f():\n c = Cart()\n c.add(1)\n", ["app.py:4"]),
    "a new instance": (*ADD_CHANGED, IMPORT_CART + "Cart().add(1)\n", ["app.py:2"]),
    "a reassigned variable": (*ADD_CHANGED, IMPORT_CART + "def f():\n c = Cart()\n c = wrap(c)\n c.add(1)\n", []),
    "a parameter": (*ADD_CHANGED, IMPORT_CART + "def f(c):\n if not c:\n  c = Cart()\n c.add(1)\n", []),
    "a patched instance": (*ADD_CHANGED, IMPORT_CART + "c = Cart()\nc.add = print\nc.add(1)\n", []),
    "a subclass": (*ADD_CHANGED, SUBCLASS + " def f(self):\n  self.add(1)\n", ["app.py:4"]),
    "an override": (*ADD_CHANGED, SUBCLASS + " def add(self, a):\n  self.add(1)\n", []),
    "a mixin": (*ADD_CHANGED, IMPORT_CART + "class Bag(Mixin, Cart):\n def f(self):\n  self.add(1)\n", []),
    "a loop over classes": (*ADD_CHANGED, SUBCLASS + " def f(self):\n  for cls in kinds:\n   cls.add(1, 2)\n", []),
    "an inner self": (*ADD_CHANGED, SUBCLASS + " def f(self):\n  return lambda self: self.add(1)\n", []),
    "super": (*INIT_CHANGED, SUBCLASS + " def __init__(self):\n  super().__init__()\n", ["app.py:4"]),
    "an inherited constructor": (*INIT_CHANGED, SUBCLASS + " pass\nBag()\n", ["app.py:4"]),
    "a generated constructor": (*INIT_CHANGED, IMPORT_CART + "@dataclass\nclass Bag(Cart):\n pass\nBag()\n", []),
}  # fmt: skip


@pytest.mark.parametrize(("old", "new", "caller", "expected_locations"), CASES.values(), ids=CASES)
def test_only_a_call_that_must_fail_is_reported(repo, old, new, caller, expected_locations):
    findings = list_finding_locations(
        repo, {"tax.py": old, "app.py": caller}, {"tax.py": new}, only="broken-call"
    )
    assert [f"{path}:{line}" for _, path, line in findings] == expected_locations


def test_a_reexported_function_is_resolved(repo):
    before = {"shop/__init__.py": "from .tax import gross\n", "app.py": "import shop\n\nshop.gross(1)\n"}
    findings = list_finding_locations(
        repo, before | {"shop/tax.py": RATE_ADDED[0]}, {"shop/tax.py": RATE_ADDED[1]}
    )
    assert findings == [("broken-call", "app.py", 3)]
