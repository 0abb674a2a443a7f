"""Blobs that are filtered, UTF-16, or marked as binary."""

import pytest

from tests.hook.checks.staging import list_finding_locations

TAX = {"tax.py": "RATE = 1\n\n\ndef gross(net):\n    return net\n"}
CART = "# Totals.\nfrom tax import RATE, gross\n\ngross(1)\n"
CHANGED_TAX = {"tax.py": "def gross(net, rate):\n    return net\n"}
CART_FINDINGS = [("broken-call", "cart.py", 4), ("broken-import", "cart.py", 2)]


@pytest.mark.parametrize("path", ["vault.json", "vault.yml", "vault.toml", "vault.py", "vault.ts"])
@pytest.mark.parametrize(
    ("attributes", "text", "is_reported"),
    [("vault.* filter=seal\n", "{}\n", False), ("* -filter\n", "]: ) 0\n", True)],
)
def test_content_behind_a_filter_is_not_parsed(repo, path, attributes, text, is_reported):
    repo.run_git("config", "filter.seal.clean", "git hash-object --stdin | sed 's/^/]: ) /'")
    assert bool(list_finding_locations(repo, {".gitattributes": attributes}, {path: text})) == is_reported


@pytest.mark.parametrize(
    "text", ["U2FsdGVkX1abc\n", "version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 1\n"]
)
def test_ciphertext_and_pointers_are_recognized_without_an_attribute(repo, text):
    assert list_finding_locations(repo, {}, {"vault.json": text, "vault.py": text}) == []


def test_a_filtered_module_may_have_any_name(repo):
    before = TAX | {"cart.py": CART, "app.py": "import tax\n\nprint(tax.RATE)\n"}
    assert (
        list_finding_locations(
            repo, before, {".gitattributes": "tax.py filter=seal\n", "tax.py": "c2VhbGVk\n"}
        )
        == []
    )


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be", "utf-32-le"])
def test_an_unchanged_utf16_or_utf32_file_is_found_as_importer_and_caller(repo, encoding):
    cart = ("\ufeff" + CART.removeprefix("# Totals.\n").replace("from", "import os\nfrom")).encode(encoding)
    assert list_finding_locations(repo, TAX | {"cart.py": cart}, CHANGED_TAX) == CART_FINDINGS


@pytest.mark.parametrize("attribute", ["-diff", "binary"])
def test_source_that_is_marked_as_binary_is_found_as_importer_and_caller(repo, attribute):
    before = TAX | {"cart.py": CART, ".gitattributes": f"cart.py {attribute}\n"}
    assert list_finding_locations(repo, before, CHANGED_TAX) == CART_FINDINGS


def test_a_binary_with_a_source_suffix_is_not_an_importer(repo):
    before = {"tax.ts": "export {};\n", "segment.ts": b"\0\xff\nimport './tax';\n"}
    assert list_finding_locations(repo, before, {"tax.ts": None}) == []
