"""`forereview message`, and its prepare-commit-msg hook."""

import sys

import pytest

BASE_FILES = {
    "shop/tax.py": "def gross(net):\n    return net\n\n\ndef old():\n    pass\n",
    "README.md": "Shop\n",
}
EDITED_SOURCE = BASE_FILES["shop/tax.py"].replace("return net", "return net * 2")
SOURCE_WITH_CLASS = BASE_FILES["shop/tax.py"] + "\n\nclass Rate:\n    def of(self):\n        pass\n"
TEST_FILES = {"tests/test_tax.py": "def test_gross():\n    pass\n"}


@pytest.mark.parametrize(
    ("previous_subject", "change", "subject"),
    [
        ("Start", {"shop/tax.py": EDITED_SOURCE}, "Update gross in tax.py"),
        ("start", {"shop/tax.py": SOURCE_WITH_CLASS, "README.md": "More\n"}, "add Rate to tax.py"),
        ("Start", {"shop/tax.py": None, "shop/vat.py": BASE_FILES["shop/tax.py"]}, "Rename tax.py to vat.py"),
        ("Start", {f"pictures/{'long' * 20}{index}.png": b"\0" for index in range(30)}, "Add 30 files"),
        ("feat: start", {"shop/tax.py": SOURCE_WITH_CLASS}, "feat: add Rate to tax.py"),
        ("fix(a): start", {"shop/tax.py": EDITED_SOURCE, **TEST_FILES}, "fix(shop): update gross in tax.py"),
        (
            "fix: start",
            {"shop/tax.py": "def gross(net):\n    return net\n"},
            "refactor: remove old from tax.py",
        ),
        ("fix: start", {"shop/tax.py": f"RATE = 1\n{BASE_FILES['shop/tax.py']}"}, "feat: add RATE to tax.py"),
        ("fix: start", {"pnpm-lock.yaml": "a: 1\n"}, "build: add pnpm-lock.yaml"),
        ("fix: Start", {"README.md": "More\n"}, "docs: Update README.md"),
        ("fix: start", TEST_FILES, "test: add test_tax.py"),
    ],
)
def test_the_subject_follows_the_repositorys_convention(repo, previous_subject, change, subject):
    repo.commit(BASE_FILES, previous_subject)
    repo.stage(change)
    assert repo.run_cli("message").stdout.partition("\n")[0] == subject


def test_the_body_lists_the_files_and_the_health_indicators(fresh_interpreter, repo, model):
    repo.commit(BASE_FILES, "Start")
    repo.stage({"shop/tax.py": EDITED_SOURCE.partition("\n\n\n")[0] + "\n", "requirements.txt": "attrs\n"})
    assert repo.run_cli("message", "--prefix", "SHOP-7").stdout == (
        "SHOP-7 Update gross in tax.py\n\n- shop/tax.py: update gross; remove old\n- add requirements.txt\n\n"
        "0 public names added, 1 removed.\n1 dependency added.\n"
    )
    assert model.requests == []


@pytest.mark.parametrize(
    ("options", "subject"),
    [
        ([], "Update README.md"),
        (["-sv"], "Update README.md"),
        (["-m", "Mine"], "Mine"),
        (["--amend"], "Start"),
    ],
)
def test_the_hook_fills_only_an_empty_message(repo, options, subject):
    repo.commit(BASE_FILES, "Start")
    repo.run_cli("init", "--message")
    repo.stage({"README.md": "More\n"})
    repo.run_git("commit", *options, env={"GIT_EDITOR": f'"{sys.executable}" -c pass'})
    assert repo.run_git("log", "-1", "--format=%s") == subject
