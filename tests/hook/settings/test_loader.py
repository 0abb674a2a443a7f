"""Precedence, trust, and the error messages for invalid settings."""

import pytest

from forereview.core.errors import UserError
from forereview.settings.loader import PROJECT_CONFIG_PATH, get_user_config_path, load_settings


def load_layers(options=None, environment=None, project=None, pyproject=None, user=None):
    """Return the settings from these layers. `project`, `pyproject` and `user` are file contents."""
    if user:
        get_user_config_path().parent.mkdir(parents=True, exist_ok=True)
        get_user_config_path().write_text(user)
    files = {PROJECT_CONFIG_PATH: project, "pyproject.toml": pyproject}
    for path, content in files.items():
        if isinstance(content, str):
            files[path] = content.encode()
    return load_settings(files.get, options or {}, "hook", False, environment or {})


LAYERS = {
    "options": {"model": "options", "fail_on": None},
    "environment": {"FOREREVIEW_MODEL": "environment"},
    "project": 'model = "project"',
    "pyproject": '[tool.forereview]\nmodel = "pyproject"',
    "user": 'model = "user"',
}


@pytest.mark.parametrize("top_layer", LAYERS)
def test_a_layer_overrides_all_lower_layers(top_layer):
    names = list(LAYERS)
    assert load_layers(**{name: LAYERS[name] for name in names[names.index(top_layer) :]}).model == top_layer


@pytest.mark.parametrize(
    "line", ['provider = "anthropic"', 'endpoint = "https://a.test"', 'ENDPOINT = "https://a.test"']
)
@pytest.mark.parametrize("layer", ["project", "pyproject"])
def test_a_project_cannot_set_the_provider_or_endpoint(layer, line):
    with pytest.raises(UserError, match=r"toml:2: .* cannot be set by a project\. Move it to your user"):
        load_layers(**{layer: f"[tool.forereview]\n{line}"})


@pytest.mark.parametrize(
    ("layers", "field", "expected"),
    [
        ({"project": "max-cost = 50"}, "max_cost", 1),
        ({"project": "max-cost = 0.5"}, "max_cost", 0.5),
        ({"project": "max-cost = 50", "user": "max-cost = 3"}, "max_cost", 3),
        ({"project": "max-cost = 0", "options": {"max_cost": 7}}, "max_cost", 7),
        ({"pyproject": "[tool.forereview]\nMAX_COST_PER_DAY = 99"}, "max_cost_per_day", 10),
        ({"project": "offline = false", "user": "offline = true"}, "offline", True),
    ],
)
def test_a_project_can_lower_spending_but_not_raise_it(layers, field, expected):
    assert getattr(load_layers(**layers), field) == expected


MULTI_TABLE_PYPROJECT = (
    '[project.scripts]\nforereview = "a:b"\n[tool.ruff]\nexclude = []\n[tool.forereview]\nexclude = 3\n'
)


@pytest.mark.parametrize(
    ("layers", "location", "hint"),
    [
        ({"project": '# failon = 1\nfailon = "low"'}, "config.toml:2: `failon`", "Did you mean `fail-on`?"),
        ({"project": '\r\n\r\nfail-on = "hihg"\r\n'}, "config.toml:3:", "Did you mean `high`?"),
        ({"project": "zzz = 1"}, "config.toml:1:", "Use one of: "),
        ({"project": "use_cache = false"}, "config.toml:1:", "is not a setting"),
        ({"project": "max-cost-per-day = 1\nmax-cost = nan"}, "config.toml:2:", "Use a number from 0"),
        ({"project": 'exclude = ["model.py"]\nmodel = 3'}, "config.toml:2:", "Use a name in quotes"),
        ({"project": 'fail-on = "low"\nfail_on = "low"'}, "config.toml:2:", "Remove one"),
        ({"project": "verify = true\nfail-on = high\n"}, "config.toml:2: not valid TOML", 'fail-on = "high"'),
        ({"project": "verify = true\nonly = [\n"}, "config.toml:2: not valid TOML", 'fail-on = "high"'),
        ({"project": b"\0\xff\1"}, "config.toml:1: not valid TOML", 'fail-on = "high"'),
        ({"user": "\nconcurrency = 1.5"}, "config.toml:2:", "whole number from 1 to 32"),
        ({"pyproject": MULTI_TABLE_PYPROJECT}, "pyproject.toml:6:", "Use a list of strings"),
        ({"pyproject": "[tool]\nforereview = 3"}, "pyproject.toml:2:", "[tool.forereview]"),
        ({"environment": {"FOREREVIEW_FAILON": "low"}}, "FOREREVIEW_FAILON", "Did you mean `fail-on`?"),
        ({"environment": {"FOREREVIEW_OFFLINE": "maybe"}}, "FOREREVIEW_OFFLINE", "Use true or false"),
        ({"options": {"max_cost": "-1"}}, "--max-cost", "Use a number from 0"),
    ],
)
def test_an_error_has_a_location_and_a_hint(layers, location, hint):
    with pytest.raises(UserError) as raised:
        load_layers(**layers)
    assert raised.value.code == "settings"
    assert location in str(raised.value)
    assert hint in str(raised.value)


@pytest.mark.parametrize("layer", ["project", "pyproject"])
@pytest.mark.parametrize(
    "data",
    [
        '[tool.forereview]\r\nfail-on = "low"\r\n',
        '\ufeff[tool.forereview]\nfail-on = "low"',
        '[tool.forereview]\r\nfail-on = "low"'.encode("utf-16"),
        '[tool.forereview]\nFail_On = "LOW"',
        '[Tool.ForeReview]\nfail-on = "low"',
        "[ tool . 'forereview' ]\nfail-on = 'low'",
        'tool.forereview.fail-on = "low"',
        '[tool]\nforereview = { fail-on = "low" }',
        'tool = { forereview = { fail-on = "low" } }',
    ],
)
def test_every_encoding_and_table_syntax_is_accepted(layer, data):
    assert load_layers(**{layer: data}).fail_on == "low"


@pytest.mark.parametrize(
    "layers",
    [
        {"pyproject": "not toml ["},
        {"pyproject": 'dependencies = ["forereview"]\nnot toml ['},
        {"project": ""},
        {"environment": {"FOREREVIEW_UNRELATED": "1", "FOREREVIEW_MODEL": ""}},
    ],
)
def test_unrelated_files_and_variables_are_ignored(layers):
    assert load_layers() == load_layers(**layers)


@pytest.mark.parametrize("line", ['command = "a"', "prices = {}", 'library-docs-endpoint = "https://a.test"'])
def test_a_project_cannot_run_a_program_or_set_a_price(line):
    with pytest.raises(UserError, match="cannot be set by a project"):
        load_layers(project=line)


@pytest.mark.parametrize(
    ("line", "field", "expected"),
    [
        ('command = ["agent", "a b", ""]', "command", ("agent", "a b", "")),
        ("""command = 'agent -p "a, b" #1'""", "command", ("agent", "-p", "a, b", "#1")),
        ('prices = { "My-4.1" = { input = 1, output = 2.5 } }', "prices", (("My-4.1", 1, 2.5),)),
        ('provider = "openai"', "model", "gpt-6.2-sol"),
        ('provider = "lmstudio"', "model", ""),
        ('provider = "lmstudio"', "endpoint", ""),
        ('model = "hf.co/a/b:Q4_K_M"', "model", "hf.co/a/b:Q4_K_M"),
    ],
)
def test_provider_settings_are_parsed(line, field, expected):
    assert getattr(load_layers(user=line), field) == expected


@pytest.mark.parametrize(
    ("line", "hint"),
    [
        ('command = "./review.sh"', "relative path"),
        ("command = []", "a program and its arguments"),
        ("""command = 'a "b'""", "not closed"),
        ("prices = { a = 3 }", "input = 2"),
        ("prices = { a = { input = -1, output = 1 } }", "from 0"),
        ('model = "--yes"', "Use a name"),
        ('model = "a/../b"', "Use a name"),
        ('endpoint = "http://a.test:port"', "must be a URL"),
    ],
)
def test_invalid_provider_settings_are_rejected(line, hint):
    with pytest.raises(UserError, match=hint):
        load_layers(user=line)


def test_overriding_the_provider_drops_the_users_endpoint_and_model():
    user = 'provider = "llamacpp"\nendpoint = "https://a.test"\nmodel = "local"'
    settings = load_layers(user=user, environment={"FOREREVIEW_PROVIDER": "openai", "OPENAI_BASE_URL": ""})
    assert (settings.endpoint, settings.model) == ("", "gpt-6.2-sol")


@pytest.mark.parametrize(
    ("host", "endpoint"),
    [
        ("0.0.0.0", "http://127.0.0.1:11434"),
        (":5000", "http://127.0.0.1:5000"),
        ("a.test:5000", "http://a.test:5000"),
        ("https://a.test/", "https://a.test"),
    ],
)
def test_ollama_host_is_converted_to_an_endpoint(host, endpoint):
    assert load_layers(user='provider = "ollama"', environment={"OLLAMA_HOST": host}).endpoint == endpoint
