"""Values that are assigned to secret-like names. In the tables, "~" stands for the value."""

import pytest

from tests.hook.secret_scan.assertions import assert_ignored, assert_only_masked, assert_reported
from tests.hook.secret_scan.token_samples import expand_shape
from tests.support.tokens import generate_random_value

KIND = "High-entropy secret"


@pytest.mark.parametrize(
    ("path", "line"),
    [
        ("a.py", 'API_KEY = "~"'),
        ("a.py", "token: str | None = '~'"),
        ("a.py", 'SECRET_KEY = (\n    b"~"\n)'),
        ("a.py", 'secret = """~"""'),
        ("a.py", 'connect(key=name,password="~")'),
        ("a.py", 'connect(token=name,password="~")'),
        ("a.py", 'config["client_secret"] = "~"'),
        ("a.py", 'os.getenv("API_TOKEN", "~")'),
        ("a.py", 'headers = {"Authorization": "Bearer ~"}'),
        ("a.py", 'get("https://corp.io/v1?api_key=~&page=2")'),
        ("a.py", "# token = ~"),
        ("a.js", "const apiKey = `~`;"),
        ("a.js", "const token = process.env.TOKEN || '~';"),
        ("a.ts", 'private readonly accessToken: string = "~";'),
        ("a.go", 'apiKey := "~"'),
        ("a.go", 'var jwtSecret = []byte("~")'),
        ("a.go", 'const token string = "~"'),
        ("a.rs", 'const API_KEY: &\'static str = "~";'),
        ("A.java", 'source.setPassword("~");'),
        ("A.java", 'properties.put("db.password", "~");'),
        ("A.java", r'String body = "{\"password\": \"~\"}";'),
        ("A.kt", 'val clientSecret = "~"'),
        ("A.cs", 'var link = "Server=db;Password=~;Pooling=true";'),
        ("a.c", '#define API_KEY "~"'),
        ("a.c", 'char password[] = "~";'),
        ("a.rb", "{ :secret_key_base => '~' }"),
        ("a.php", "define('DB_PASSWORD', '~');"),
        ("a.tf", 'access_key = "~"'),
        ("a.sql", "ALTER ROLE app PASSWORD '~';"),
        ("a.sh", "export API_TOKEN=~"),
        ("a.sh", "deploy --password=~ --fast"),
        ("a.sh", 'curl -H "Authorization: Bearer ~" "$URL"'),
        ("a.sh", "curl corp.io?sort_key=name&token=~"),
        (".env.local", "DB_PASS=~\r\n"),
        (".npmrc", "//registry.corp.io/:_authToken=~"),
        ("Dockerfile", "ENV API_KEY=~"),
        ("a.yaml", "db:\n  password: ~ # rotate\n"),
        ("Dockerfile", "ENV API_KEY ~"),
        ("a.sh", "deploy --password ~"),
        (".netrc", "machine corp.io login app password ~"),
        ("a.yaml", "- name: DB_PASSWORD\n  value: ~"),
        ("a.yaml", '- name: "API_TOKEN"\n  value: "~"'),
        ("a.yaml", "token: >-\n  ~\n"),
        ("a.json", '{"clientSecret":"~"}'),
        ("a.toml", 'api-key = "~"'),
        ("a.ini", "aws_secret_access_key = ~"),
        ("a.properties", "spring.datasource.password=~"),
        ("a.xml", "<password>~</password>"),
        ("a.config", '<add key="ApiKey" value="~" />'),
        ("a.html", "[![cover](https://corp.io/b.svg?token=~)](https://corp.io)"),
        ("", "refused: user=app,token=~,retry=no"),
    ],
)
def test_a_random_value_is_reported(path, line):
    value = generate_random_value()
    assert_reported(line.replace("~", value), value, path, kind=KIND, severity="high")


@pytest.mark.parametrize(
    "shape", ["<h32>", "<b40>", "<b42>==", "<h8>-<h4>-<h4>-<h4>-<h12>", "<a6>#<a4>!<a6>", "<a5000>"]
)
def test_a_random_value_may_have_any_alphabet_and_length(shape):
    value = expand_shape(shape)
    assert_reported(f"API_KEY={value}\n", value, ".env", kind=KIND, severity="high")


@pytest.mark.parametrize(
    ("path", "line", "value"),
    [
        ("a.py", 'password = "~"', "hunter2"),
        ("a.py", 'password = "~"', "Password@123"),
        ("a.json", '{"license_key": "~"}', "Unicode-DFS-2015"),
        ("a.py", 'passphrase = "~"', "correct horse battery staple"),
        ("a.yaml", "password: ~", "letmein"),
        ("a.json", '{"license_key": "~"}', "android-sdk-2021"),
        ("a.py", 'key = "~"', generate_random_value()),
    ],
)
def test_a_weak_value_or_an_ambiguous_name_is_only_masked(path, line, value):
    assert_only_masked(line.replace("~", value), value, path)


@pytest.mark.parametrize(
    ("path", "line"),
    [
        ("a.py", 'password = os.environ["DB_PASSWORD"]'),
        ("a.py", 'token = os.getenv("GITHUB_TOKEN")'),
        ("a.py", "connect(password=b64_pw2,token=x509_v3_tkn_sha256)"),
        ("a.py", 'password = f"{prefix}-{suffix}"'),
        ("a.py", 'print("password: " + shown + "!")'),
        ("a.py", 'print("password=" + shown + "!")'),
        ("a.py", 'query = "password=\'" + typed + "\'"'),
        ("a.py", "def login(password: SecretStr, token: str = None): ..."),
        ("a.js", "const apiKey = process.env.API_KEY;"),
        ("a.js", "reset();password=typed;send()"),
        ("a.js", "headers.authorization = `Bearer ${token}`"),
        ("a.go", 'token := os.Getenv("TOKEN")'),
        ("a.rb", "password = ENV.fetch('DB_PASSWORD')"),
        ("a.php", '$password = "$typed";'),
        ("a.tf", "password = var.db_password"),
        ("a.sh", "PASSWORD=$(cat /run/secrets/db)"),
        ("a.sh", "PASSWORD=`cat db`"),
        ("a.sh", 'PASSWORD="$1"'),
        ("a.sh", "PASSWORD=${DB_PASSWORD:-}"),
        ("a.sh", "PASSWORD=$dbPass"),
        ("a.yaml", "token: ${{ secrets.DEPLOY_TOKEN }}"),
        ("a.yaml", "password: !secret db_password"),
        ("a.yaml", "password: *shared"),
        ("a.yaml", "secret: |\n  Signs each cookie."),
        ("a.sh", "login --password --verbose"),
        ("a.yaml", 'password: "{{ vault_db }}"'),
        ("", "password = settings.DB_PASSWORD"),
        ("", 'PASSWORD=os.environ["DB"]'),
    ],
)
def test_an_expression_is_ignored(path, line):
    assert_ignored(line, path)


@pytest.mark.parametrize(
    "line",
    [
        'api_key = "your-api-key-here"',
        'api_key = "<API KEY>"',
        'password = "changeme"',
        'password = "********"',
        'password = "Wrong password"',
        'PASSWORD = "password"',
        'secret = "APP_SIGNING_SECRET"',
        'private_key = "/etc/ssl/k3y_2031.pem"',
        'password = "$2b$12$<a53>"',
        'token = "sha256:<h64>"',
        'password_hash = "<h64>"',
        'public_key = "<b43>="',
        'api_key = "pk_live_<a24>"',
        'next_page_token = "<a32>"',
        'key_id = "<a32>"',
        'commit = "<h40>"',
        'token = r"[-!#$%&*+.^_|0-9a-zA-Z]+"',
        'SERVER_AUTH = "1.3.6.1.5.5.7.3.1"',
        'passValue("<a20>")',
        '__all__ = ["X448PrivateKey", "MLDSA44Ed25519PublicKey"]',
    ],
)
def test_a_placeholder_a_hash_or_a_public_value_is_ignored(line):
    assert_ignored(expand_shape(line), "a.py")


def test_a_hash_in_a_lock_file_is_ignored():
    assert_ignored(expand_shape('"js-tokens": "<b43>="'), "web/package-lock.json")
