"""Texts that resemble credentials and must not block. "<a24>" stands for 24 random characters."""

from tests.hook.secret_scan.credential_forms import build_jwt, encode_base64
from tests.hook.secret_scan.token_samples import expand_shape
from tests.support.tokens import generate_private_key

SEALED_SECRET = "kind: SealedSecret\nspec:\n  encryptedData:\n    password: <b88>\n"

# These are no finding at all.
_NON_SECRETS = [
    ("Firebase web key", "firebase.js", 'const config = {\n  apiKey: "AIza<w35>",\n  authDomain: "shop.firebaseapp.com",\n};\n'),
    ("Firebase Android key", "app/google-services.json", '{"mobilesdk_app_id": "1:2:android:3", "api_key": [{"current_key": "AIza<w35>"}]}'),
    ("Firebase variable", ".env", "VITE_FIREBASE_API_KEY=AIza<w35>\n"),
    ("Maps script", "index.html", '<script src="https://maps.googleapis.com/maps/api/js?key=AIza<w35>"></script>'),
    ("DocSearch key", "site.config.js", "x = { algolia: { appId: '<u10>', apiKey: '<h32>', indexName: 'shop' } };"),
    ("public variable", ".env", "NEXT_PUBLIC_MAPS_API_KEY=<a32>\n"),
    ("Sentry DSN", "app.py", 'init(dsn="https://<h32>@o1.ingest.sentry.io/42")'),
    ("Supabase anonymous key", ".env", f"SUPABASE_KEY={build_jwt({'iss': 'supabase', 'role': 'anon'})}\n"),
    ("key ID in a signed URL", "page.html", "https://b.s3.amazonaws.com/a?X-Amz-Credential=AKIA<u16>%2F2026"),
    ("SealedSecret", "sealed.yaml", SEALED_SECRET),
    ("SealedSecret in JSON", "sealed.json", '{"spec": {"encryptedData": {"token": "<b88>"}}}'),
    ("SOPS", "secrets.yaml", "password: ENC[AES256_GCM,data:<b24>,iv:<b43>=,tag:<b22>==,type:str]\n"),
    ("Ansible Vault", "vars.yml", "password: !vault |\n  $ANSIBLE_VAULT;1.1;AES256\n  <h80>\n"),
    ("Travis", ".travis.yml", "deploy:\n  api_key:\n    secure: <b171>=\n"),
    ("Pulumi", "Pulumi.prod.yaml", "config:\n  shop:dbPassword:\n    secure: <b60>\n"),
    ("dotenvx", ".env", 'DOTENV_PUBLIC_KEY="<h66>"\nAPI_TOKEN="encrypted:<b120>"\n'),
    ("Spring Cloud", "application.yml", "password: '{cipher}<h64>'\n"),
    ("Jasypt", "application.properties", "db.password=ENC(<b43>=)\n"),
    ("password hash", "users.sql", "INSERT INTO users (name, password) VALUES ('ops', '$2b$12$<a53>');"),
    ("htpasswd hash", ".htpasswd", "ops:$apr1$<a8>$<a22>\n"),
    ("identifiers in dotenv", ".env", "CLIENT_ID=<a32>\nGIT_SHA=<h40>\nPORT=8080\n"),
    ("identifiers in a state file", "terraform.tfstate", '{"lineage": "<h32>", "id": "<a24>", "private": "<b40>"}'),
    ("default passwords", ".env", "POSTGRES_PASSWORD=postgres\nADMIN_PASSWORD=admin123\nDB_PASS=P@ssw0rd!\n"),
    ("secret reference", "deploy.yaml", "- name: DB_PASSWORD\n  valueFrom:\n    secretKeyRef:\n      name: db-<l10>\n      key: password\n"),
    ("secret name", "values.yaml", "existingSecret: shop-db-v2\nsecretName: tls-<l10>\n"),
    ("neighbouring entry", "task.json", '[{"name": "DB_PASSWORD", "value": ""}, {"name": "BUILD", "value": "<a24>"}]'),
    ("neighbouring variable", "main.tf", 'variable "db_password" {}\nvariable "zone" { default = "<a24>" }\n'),
    ("user of an auth pair", "a.py", 'get(url, auth=("svc2026Shop", password))'),
    ("lookup by ID", "a.py", 'secret = client.get_secret("<a24>")'),
    ("subscript", "a.py", 'token = tokens["<a24>"]'),
    ("commit beside a token", "a.py", 'checkout(token=token, revision="<h40>")'),
    ("pinned action", ".github/workflows/ci.yml", "- uses: corp/auth@<h40>\n  with:\n    token: ${{ secrets.TOKEN }}\n"),
    ("module version", "go.mod", "require corp.io/apps/secret v0.0.0-<d14>-<h12>\n"),
    ("module checksum", "go.work.sum", "corp.io/lib v1.0.6 h1:AA<a33> \n"),
    ("table row", "dump.sql", "<h8>\t\\N\tpassword\t<h32>\t1\n"),
    ("port options", "run.sh", "docker run -p 8080:80 -u 1000:1000 shop\nmkdir -p Build2026\nmysql -P3306 -p shop2026db\n"),
    ("variables in commands", "run.sh", 'curl -u "$USER:$PASS" "$URL"\nmysql -p"$MYSQL_PWD"\nsshpass -p "${PW}" ssh a\n'),
    ("SQL parameters", "a.py", "run(\"CREATE USER a IDENTIFIED BY '%s'\"); run(f\"ALTER ROLE a PASSWORD '{new}'\")"),
    ("required variable", "compose.yaml", "password: ${DB_PASSWORD:?must_be_set_2026}\n"),
    ("encoded text", "a.yaml", f"banner: {encode_base64('Welcome to the shop, please sign in')}\n"),
    ("translation", "config/locales/de.yml", "password: Kennwort2026\n"),
    ("algorithm", "a.py", 'jwt.decode(token, "HS256"); PASSWORD_HASHER = "Argon2idHasher"'),
    ("licence identifiers", "index.json", '{"license_key": "ms-d3d120n7-1.1.0", "spdx_license_keys": ["LGPL-2.1+"]}'),
    ("lexer", "lexer.py", 'tokens = {"root": [(r"0[bB][01][01_]*[lL]?", Number)]}'),
    ("type name", "schema.cue", "clientSecret: #CredentialValue\n"),
    ("Key Vault reference", "appsettings.json", '{"ClientSecret": "@Microsoft.KeyVault(SecretUri=https://v.vault.azure.net/secrets/s/<h32>)"}'),
    ("GPG fingerprint", "Dockerfile", "ENV GPG_KEY <h40>\n"),
    ("Helm checksum", "deploy.yaml", "annotations:\n  checksum/secret: <h64>\n"),
    ("required variable with a message", "compose.yaml", "URL: postgres://app:${DB_PASSWORD:?Variable not set}@db/app\n"),
    ("Datadog client token", "rum.js", 'init({ clientToken: "pub<h32>" });'),
    ("Cloudflare beacon", "index.html", """<script data-cf-beacon='{"token": "<h32>"}'></script>"""),
    ("Firebase Storage link", "logo.js", 'load("https://firebasestorage.googleapis.com/o/a.png?alt=media&token=<h32>");'),
    ("Stripe price", ".env", "PRO_PLAN=price_<a24>\n"),
    ("sentence about a password", "a.py", "# The password is incorrect.\n# password is UTF-16LE\n"),
    ("text typed into another field", "bot.js", "page.fill('#password', secret);\npage.fill('#city', 'Berlin2026');\n"),
]  # fmt: skip

# These are findings of medium severity.
_ADVISORY = [
    ("documentation", "docs/config.rst", "SECRET_KEY = '<h64>'\n"),
    ("readme", "README.md", "    export DB_PASSWORD=<a24>\n"),
    ("URL test vector", "tests/test_urls.py", 'parse("https://app:<a20>@db.corp.io/")'),
    ("Go test", "auth/login_test.go", 'package auth\n\nconst password = "<a24>"\n'),
    ("specification", "spec/models/user_spec.rb", 'user.password = "Winter2026!Acme"'),
    ("fixture", "testdata/config.json", '{"client_secret": "<a32>"}'),
    ("example directory", "examples/basic/app.js", 'const apiKey = "<a32>";'),
    ("example dotenv", ".env.example", "API_TOKEN=<a32>\n"),
    ("development container", ".devcontainer/compose.yaml", "DB_PASSWORD: <a24>\n"),
    ("docstring", "client.py", 'def connect():\n    """Usage:\n\n    connect(token="<a32>")\n    """\n'),
    ("module examples", "plugin.py", 'EXAMPLES = r"""\n- login:\n    password: "<a24>"\n"""\n'),
    ("documentation comment", "client.ts", '/**\n * connect({ token: "<a32>" })\n */\n'),
    ("Rust test module", "src/auth.rs", '#[cfg(test)]\nmod tests {\n    const TOKEN: &str = "<a32>";\n}\n'),
    ("OpenAPI example", "openapi.yaml", f"example: {build_jwt({'sub': 'ops'})}\n"),
    ("saved web page", "spec/fixtures/video.html", '<!DOCTYPE html><script>set({"KEY": "AIza<w35>"})</script>'),
    ("expired JWT", "client.py", f'token = "{build_jwt({"sub": "ops", "exp": 1500000000})}"'),
    ("key for localhost", "https-dev/localhost-key.pem", generate_private_key()),
]  # fmt: skip

NON_SECRETS = {name: (path, expand_shape(text)) for name, path, text in _NON_SECRETS}
ADVISORY = {name: (path, expand_shape(text)) for name, path, text in _ADVISORY}
