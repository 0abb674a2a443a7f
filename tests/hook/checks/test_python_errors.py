"""Python syntax errors and undefined names."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from forereview.checks.python_errors import check, python2, ruff
from tests.hook.checks.staging import list_finding_locations, review_staged_change

OPTIONS = {"only": ["python-syntax", "undefined-name"]}
PYTHON2_PROJECT = {"old.py": 'print "hello"\n'}
PYTHON3_PROJECT = {"pyproject.toml": '[project]\nrequires-python = ">=3.11"\n'}
FUTURE_ANNOTATIONS = "from __future__ import annotations\n"


@pytest.mark.parametrize(
    ("before", "text", "rule", "line"),
    [
        ({}, "def f(:\n    pass\n", "python-syntax", 1),
        ({"a.py": "x = 1\n"}, "x = 1\nif x:\nx = 2\n", "python-syntax", 3),
        ({}, "x = (1,\n", "python-syntax", 1),
        ({}, "x = 1\nbreak\n", "python-syntax", 2),
        ({}, 'print "hello"\n', "python-syntax", 1),
        (PYTHON2_PROJECT | PYTHON3_PROJECT, 'print "hi there"\n', "python-syntax", 1),
        (PYTHON2_PROJECT, "def f()\n    pass\n", "python-syntax", 1),
        ({}, "\ufeffx = 1\r\nprint(y)\r\n", "undefined-name", 2),
        ({"a.py": "import os\nx = 1\nos.sync()\n"}, "x = 1\nos.sync()\n", "undefined-name", 2),
        ({}, "sys.exit()\nsys.exit()\n", "undefined-name", 1),
        ({}, "def f(x: Path): ...\n", "undefined-name", 1),
        (PYTHON3_PROJECT, "x = unicode(1)\n", "undefined-name", 1),
        ({}, "lib_version = 2\nif lib_version > 1:\n    go()\n", "undefined-name", 3),
        ({"a.py": "print(host)\n"}, "print(host)\nprint(guest)\n", "undefined-name", 2),
        (
            PYTHON2_PROJECT,
            "try:\n  print 0777, 1L\nexcept OSError, e:\n  print e, lost\n",
            "undefined-name",
            4,
        ),
    ],
)
def test_a_new_error_is_reported(repo, before, text, rule, line):
    assert list_finding_locations(repo, before, {"a.py": text}, **OPTIONS) == [(rule, "a.py", line)]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ({"a.py": "def f(:\n"}, {"a.py": "x = 1\ndef f(:\n"}),
        ({"a.py": "def f(:\n    host\n"}, {"a.py": "def f():\n    return host\n"}),
        ({"a.py": "print(host)\n"}, {"a.py": "x = host\nprint(host)\n"}),
        ({"site/a.py": "APPS.append(1)\n"}, {"site/b.py": "APPS.extend([2, 3])\n"}),
        (PYTHON2_PROJECT, {"a.py": "print xrange(3), `4`\n", "b.py": "def f((a, b)):\n    pass\n"}),
        ({}, {"a.py": "#!/usr/bin/python2\nprint 'x'\n"}),
        ({}, {"a.py": "import sys\nif sys.version_info < (3,):\n    text = unicode\n"}),
        ({}, {"a.py": "from os import *\nsync()\n", "b.py": "go()  # noqa: F821\n"}),
        ({}, {"a.py": "globals().update(a=1)\nprint(a)\n", "b.py": "print(_('hi'), get_ipython())\n"}),
        ({}, {"docs/conf.py": "tags.add('x')\n", "b.py": "# Databricks notebook source\nspark.stop()\n"}),
        (
            {},
            {
                "a.py": FUTURE_ANNOTATIONS + "def f(x: Path): ...\n",
                "b.py": "def f(x: 'Path'):\n    y: Item = x\n",
            },
        ),
        ({}, {"a.py": "for n in range(3):\n    if n:\n        print(last)\n    last = n\n"}),
        ({}, {"a.py": "def f():\n    x = 1\n    g = lambda: x\n    g()\n    del x\n"}),
        ({}, {"{{cookiecutter.name}}/a.py": "import {{ name }}\n", "b.py": "{% if x %}\n{% endif %}\n"}),
        ({}, {"tests/fixtures/a.py": "def f(:\n", "tests/data/b.py": "go()\n"}),
        ({"ruff.toml": 'builtins = ["host"]\n'}, {"a.py": "host()\n"}),
        ({".flake8": "[flake8]\nper-file-ignores =\n  site/*:E501,F821\n"}, {"site/a.py": "host()\n"}),
        ({"app/__init__.py": "import builtins\nbuiltins.host = 1\n"}, {"app/a.py": "host()\n"}),
        ({}, {"a.py": "x = __BUILD_ID__\n", "test_a.py": "def f():\n    return a\nprint(f.__code__)\n"}),
        ({}, {"a.py": "try:\n    x = xrange(3)\nexcept (OSError,\n  KeyError), e:\n    print(e)\n"}),
        (PYTHON2_PROJECT, {"a.py": "x = 'C:\\users'\n", "b.py": "def f(\n  a,\n  True=True): a.False\n"}),
        (PYTHON2_PROJECT, {"a.py": "try:\n    x = 1\nexcept OSError as e:\n    pass\nprint(e)\n"}),
        ({}, {"a.py": "type Pair[T] = tuple[T, T]\n"}),
    ],
)
def test_an_existing_or_unproved_error_is_not_reported(repo, before, after):
    review = review_staged_change(repo, before, after, **OPTIONS)
    assert (list(review.findings), list(review.gaps)) == ([], [])


@pytest.mark.parametrize("rule", check.CHECK.rules, ids=lambda rule: rule.name)
def test_the_example_of_each_rule_is_reported(repo, rule):
    assert [name for name, _, _ in list_finding_locations(repo, *rule.example, **OPTIONS)] == [rule.name]


def test_columns_count_code_points_and_the_project_cannot_configure_ruff(repo, monkeypatch):
    monkeypatch.setenv("RUFF_OUTPUT_FILE", str(repo.root / "report"))
    after = {"ruff.toml": 'exclude = ["*"]\n', "a.py": 'x = "😀é" + lost\n', "b.py": "y = 1\n"}
    (finding,) = review_staged_change(repo, {}, after, **OPTIONS).findings
    assert (finding.column, finding.end_column) == (12, 16)


def test_a_merge_does_not_report_errors_from_the_other_branch(repo):
    middle = "".join(f"v{n} = {n}\n" for n in range(9))
    repo.commit({"a.py": middle})
    repo.run_git("checkout", "-qb", "other")
    repo.commit({"a.py": middle + "theirs()\n"})
    repo.run_git("checkout", "-q", "main")
    repo.commit({"a.py": "x = 1\n" + middle})
    repo.run_git("merge", "--no-commit", "other")
    repo.stage({"a.py": "x = ours\n" + middle + "theirs()\n"})
    findings = repo.review("--offline", "--only", "undefined-name")["findings"]
    assert [finding["title"] for finding in findings] == ["`ours` is not defined"]


def test_a_ruff_failure_is_recorded_as_a_gap(repo, monkeypatch):
    monkeypatch.setattr(ruff, "_find_executable", lambda: str(repo.root / "absent"))
    review = review_staged_change(repo, {}, {"a.py": "never_seen_before = 1\n"}, **OPTIONS)
    assert [gap.path for gap in review.gaps] == ["a.py"]


@settings(max_examples=50, deadline=None)
@given(st.lists(st.sampled_from(["print ", "except A", ", e:", "`", "\n", "07L", "raise A", "'", " "])))
def test_the_python2_rewrite_preserves_the_line_count(parts):
    text = "".join(parts)
    assert python2.rewrite_as_python3(text).count("\n") == text.count("\n")


@pytest.mark.parametrize(
    ("startup", "name", "is_reported"),
    [
        ("from icecream import install\ninstall()\n", "ic", False),
        ("import snoop\nsnoop.install()\n", "pp", False),
        ("import icecream\nicecream.install(ic='show')\n", "show", False),
        ("from icecream import ic\nic(1)\n", "ic", True),
        ("from icecream import install\ninstall()\n", "emit", True),
    ],
)
def test_a_library_may_install_builtins(repo, startup, name, is_reported):
    findings = list_finding_locations(repo, {"startup.py": startup}, {"a.py": f"{name}(1)\n"}, **OPTIONS)
    assert bool(findings) == is_reported


@pytest.mark.parametrize(
    ("path", "is_reported"),
    [
        ("deploy/jupyterhub_config.py", False),
        ("jupyter_notebook_config.py", False),
        ("ipython_kernel_config.py", False),
        ("shop_config.py", True),
    ],
)
def test_jupyter_binds_c_in_its_configuration_files(repo, path, is_reported):
    assert (
        bool(list_finding_locations(repo, {}, {path: "c.ServerApp.port = 8888\n"}, **OPTIONS)) == is_reported
    )


def test_undefined_names_in_one_module_share_one_search(repo, tmp_path, monkeypatch):
    trace = tmp_path / "trace"
    monkeypatch.setenv("GIT_TRACE", str(trace))
    source = "".join(f"print(missing{index})\n" for index in range(30))
    assert len(list_finding_locations(repo, {}, {"a.py": source})) == 30
    assert trace.read_text().count("git grep") < 10
