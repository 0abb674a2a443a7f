import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from forereview.change_health.dependencies import find_added_dependencies
from forereview.core.change import ChangedFile

POM = '<project xmlns="http://maven.apache.org/POM/4.0.0"><dependencies>{}</dependencies></project>'
JAR = "<dependency><groupId>org.a</groupId><artifactId>{}</artifactId></dependency>"
CASES = [
    (
        "requirements.txt",
        "Foo_Bar==1\n",
        "foo-bar==2\nrich[x]>=1 ; os_name=='nt'\n# old\n-r a.txt\n",
        ["rich"],
    ),
    ("requirements/dev.in", None, "-e git+https://x.test/a#egg=lib\nhttps://x.test/b\nb-1.whl\n", ["lib"]),
    ("requirements-dev.txt", None, "six==1 \\\n  --hash=sha256:00\n", ["six"]),
    ("pyproject.toml", "", '[project]\nname="me"\noptional-dependencies.all=["me[a]", "b>1"]', ["b"]),
    ("pyproject.toml", "", '[dependency-groups]\ndev=["a", {include-group="x"}]', ["a"]),
    ("pyproject.toml", "", '[tool.poetry.group.x.dependencies]\npython="3"\na="1"', ["a"]),
    ("pyproject.toml", "", "project = 3", []),
    ("setup.cfg", "", "[options]\ninstall_requires =\n  a>1; os_name=='nt'\n  b\n", ["a", "b"]),
    ("web/package.json", '{"dependencies":{"a":"1"}}', '{"devDependencies":{"a":"2","@s/b":"1"}}', ["@s/b"]),
    ("composer.json", "{}", '{"require":{"php":"8","a/b":"1"}}', ["a/b"]),
    ("Cargo.toml", "", "[target.x.dependencies]\na={package='b'}\n[dev-dependencies]\nc='1'", ["b", "c"]),
    ("go.mod", "require x/a v1\n", "require (\n x/a v2\n x/b v1 // indirect\n)\nexclude x/c v1\n", ["x/b"]),
    ("pom.xml", POM.format(JAR.format("a")), POM.format(JAR.format("a") + JAR.format("b")), ["org.a:b"]),
    ("build.gradle", "", "api 'a:b:1'\n// api 'c:d:1'\nruntimeOnly group: 'e', name: 'f'", ["a:b", "e:f"]),
    ("build.gradle.kts", "", 'testImplementation(platform("a:b:$v"))\napi(libs.c)', ["a:b", "libs.c"]),
    ("Gemfile", "gem 'a', '1'\n", "gem 'a', '2'\n  gem \"b\"\n# gem 'c'\n", ["b"]),
    ("notes.txt", None, "rich\n", []),
    ("package.json", '{"dependencies":{"a":"1"}}', None, []),
    ("package.json", "{}", "{", None),
    ("Cargo.toml", "[", "[dependencies]\na='1'", None),
    ("setup.cfg", "", "a", None),
    ("pom.xml", None, "<project>", None),
]


@pytest.mark.parametrize(("path", "before", "after", "names"), CASES)
def test_only_new_names_are_additions(path, before, after, names):
    assert find_added_dependencies(ChangedFile(path, before, after)) == names


@settings(max_examples=150, deadline=None)
@given(st.sampled_from(CASES), st.integers(0, 80), st.text(max_size=5))
def test_a_blank_line_adds_no_dependency_even_to_a_corrupt_manifest(case, offset, noise):
    path, _, after, _ = case
    after = after or ""
    text = after[:offset] + noise + after[offset:] + "\n"
    assert not find_added_dependencies(ChangedFile(path, text, text + "\n"))
