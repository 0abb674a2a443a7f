"""Credentials as real tools write them. Each must block a commit, and none may reach a request.

In the templates, "~" stands for the value.
"""

import base64
import json
import string
from typing import NamedTuple

from tests.support.tokens import (
    generate_aws_key_id,
    generate_characters,
    generate_github_token,
    generate_private_key,
)


class CredentialForm(NamedTuple):
    name: str
    path: str
    text: str
    value: str


def encode_base64(text):
    return base64.b64encode(text.encode()).decode()


def build_jwt(claims, seed=0):
    parts = [json.dumps(part).encode() for part in ({"alg": "HS256", "typ": "JWT"}, claims)]
    encoded_parts = [base64.urlsafe_b64encode(part).decode().rstrip("=") for part in parts]
    return ".".join([*encoded_parts, generate_characters(43, seed=seed)])


def build_chosen_password(seed):
    season = ("Winter", "Spring", "Summer", "Autumn")[seed % 4]
    return f"{season}{2000 + seed % 40}!Acme"


HEX = "0123456789abcdef"
SECRET_MANIFEST = "apiVersion: v1\nkind: Secret\nmetadata:\n  name: shop\n"

# The value is either 24 random letters and digits, or a password that a person chose.
PASSWORD_TEMPLATES = [
    ("dotenv", ".env", "DEBUG=false\nDB_PASSWORD=~\n"),
    ("dotenv with CRLF and quotes", ".env.production", 'SMTP_PASS="~"\r\n'),
    ("direnv", ".envrc", "export PGPASSWORD='~'\n"),
    ("Wrangler variables", ".dev.vars", "ADMIN_PASSWORD=~\n"),
    ("Terraform state backup", "terraform.tfstate.backup", '{"resources": [{"instances": [{"attributes": {"password": "~"}}]}]}'),
    ("Terraform state output", "terraform.tfstate", '{"outputs": {"db_password": {\n"value": "~",\n"type": "string"}}}'),
    ("Terraform variable file", "prod.auto.tfvars", 'master_password = "~"\n'),
    ("Terraform variable", "variables.tf", 'variable "db_password" {\n  description = "For the primary"\n  type = string\n  default = "~"\n}\n'),
    ("Terraform variable on one line", "main.tf", 'variable "db_password" { default = "~" }\n'),
    ("Terraform SSM parameter", "ssm.tf", 'resource "aws_ssm_parameter" "db" {\n  name = "/prod/db/password"\n  type = "SecureString"\n  value = "~"\n}\n'),
    ("Terraform Helm setting", "helm.tf", 'resource "helm_release" "db" {\n  set {\n    name = "auth.rootPassword"\n    value = "~"\n  }\n}\n'),
    ("ECS task definition", "task.json", '{"environment": [{"name": "DB_PASSWORD", "value": "~"}]}'),
    ("JSON with the value first", "task.json", '[\n  {\n    "value": "~",\n    "name": "DB_PASSWORD"\n  }\n]\n'),
    ("CloudFormation parameter file", "params.json", '[{"ParameterKey": "DBPassword", "ParameterValue": "~"}]'),
    ("CloudFormation default", "stack.yaml", "Parameters:\n  DBPassword:\n    Type: String\n    NoEcho: true\n    Default: ~\n"),
    ("ARM parameter file", "azuredeploy.parameters.json", '{"parameters": {"adminPassword": {"value": "~"}}}'),
    ("Bicep parameter", "main.bicep", "@secure()\nparam adminPassword string = '~'\n"),
    ("Postman environment", "prod.postman_environment.json", '{"values": [{"key": "password", "value": "~", "enabled": true}]}'),
    ("Kubernetes environment", "deploy.yaml", "env:\n  - name: DB_PASSWORD\n    value: ~\n"),
    ("Kubernetes flow mapping", "deploy.yaml", 'env:\n  - {name: DB_PASSWORD, value: "~"}\n'),
    ("Kubernetes arguments", "deploy.yaml", 'args:\n  - --requirepass\n  - "~"\n'),
    ("Kubernetes string data", "db.yaml", SECRET_MANIFEST + "stringData:\n  password: ~\n"),
    ("Helm template", "chart/templates/app.yaml", "{{- if .Values.db }}\nenv:\n  - name: HOST\n    value: {{ .Values.host }}\n  - name: DB_PASSWORD\n    value: ~\n{{- end }}\n"),
    ("Helm default", "chart/templates/db.yaml", 'password: {{ .Values.password | default "~" | quote }}\n'),
    ("Compose list", "compose.yaml", "services:\n  db:\n    environment:\n      - POSTGRES_PASSWORD=~\n"),
    ("Compose default", "compose.yaml", "environment:\n  MYSQL_ROOT_PASSWORD: ${ROOT_PW:-~}\n"),
    ("Spring default", "application.yml", "datasource:\n  password: ${DB_PASSWORD:~}\n"),
    ("Spring annotation", "Config.java", 'class Config {\n  @Value("${db.password:~}")\n  String value;\n}\n'),
    ("Spring properties", "src/main/java/com/example/demo/application.properties", "spring.datasource.password=~\n"),
    ("Ansible inventory", "inventory/hosts", "web1 ansible_user=deploy ansible_become_pass=~\n"),
    ("Ansible default filter", "roles/db/vars/main.yml", "db_password: \"{{ lookup('env', 'DB_PW') | default('~', true) }}\"\n"),
    ("Rails database", "config/database.yml", 'production:\n  password: <%= ENV.fetch("DB_PASSWORD") { "~" } %>\n'),
    ("python-decouple", "settings.py", 'DB_PASSWORD = config("DB_PASSWORD", default="~")\n'),
    ("environment fallback", "db.py", 'value = os.environ.get("DB_PASSWORD") or "~"\n'),
    ("argparse default", "cli.py", 'parser.add_argument("-p", "--password", help="For the database", default="~")\n'),
    ("pydantic field", "settings.py", 'class Settings(BaseSettings):\n    db_password: SecretStr = Field(default=SecretStr("~"))\n'),
    ("requests auth", "client.py", 'requests.get(url, auth=("svc", "~"))\n'),
    ("auth constant", "client.py", 'DB_AUTH = ("app", "~")\n'),
    ("requests basic auth", "client.py", 'session.get(url, auth=HTTPBasicAuth("svc", "~"))\n'),
    ("smtplib login", "mail.py", 'server.login("alerts@corp.io", "~")\n'),
    ("tuple assignment", "db.py", 'user, password = "app", "~"\n'),
    ("positional parameter", "db.py", 'def open_db(host, user, password):\n    ...\n\n\nopen_db("db", "app", "~")\n'),
    ("comparison", "views.py", 'if request.form["password"] == "~":\n    grant()\n'),
    ("subprocess arguments", "backup.py", 'subprocess.run(["mysqldump", "-u", "root", "-p~", "shop"])\n'),
    ("libpq keywords", "db.py", 'psycopg2.connect("host=db user=app password=~ dbname=main")\n'),
    ("SQLAlchemy URL", "db.py", 'create_engine("postgresql+psycopg://app:~@db.corp.io/main")\n'),
    ("Go MySQL DSN", "db.go", 'package db\n\nvar handle, _ = sql.Open("mysql", "app:~@tcp(db:3306)/main")\n'),
    ("Go basic auth", "api.go", 'package api\n\nfunc call() {\n\treq.SetBasicAuth("svc", "~")\n}\n'),
    ("Go SMTP", "mail.go", 'package mail\n\nvar a = smtp.PlainAuth("", "alerts@corp.io", "~", "smtp.corp.io")\n'),
    ("Go flag", "main.go", 'package main\n\nvar p = flag.String("db-password", "~", "for the database")\n'),
    ("JDBC arguments", "Db.java", 'class Db { void open() { DriverManager.getConnection(url, "app", "~"); } }\n'),
    ("JDBC query", "Db.java", 'class Db { String url = "jdbc:mysql://db/main?user=app&password=~"; }\n'),
    ("Oracle thin URL", "db.properties", "url=jdbc:oracle:thin:scott/~@db.corp.io:1521/orcl\n"),
    ("Java key store", "Tls.java", 'class Tls { void open() { keyStore.load(stream, "~".toCharArray()); } }\n'),
    ("JAAS", "client.properties", 'sasl.jaas.config=PlainLoginModule required username="app" password="~";\n'),
    ("OkHttp credentials", "Api.kt", 'val header = Credentials.basic("svc", "~")\n'),
    ("Gradle signing", "app/build.gradle", "signingConfigs {\n  release {\n    storePassword '~'\n  }\n}\n"),
    ("ADO.NET", "appsettings.json", '{"ConnectionStrings": {"Main": "Server=db;User Id=sa;Password=~;Encrypt=true"}}'),
    ("ODBC", "db.py", 'pyodbc.connect("DRIVER={ODBC Driver 18};UID=sa;PWD={~}")\n'),
    ("NetworkCredential", "Mail.cs", 'class Mail { void Send() { var c = new NetworkCredential("svc", "~"); } }\n'),
    ("PDO", "db.php", "<?php\n$db = new PDO('mysql:host=db', 'app', '~');\n"),
    ("mysqli", "db.php", "<?php\n$db = mysqli_connect('db', 'app', '~', 'shop');\n"),
    ("Laravel default", "config/database.php", "<?php\nreturn ['password' => env('DB_PASSWORD', '~')];\n"),
    ("WordPress", "wp-config.php", "<?php\ndefine( 'DB_PASSWORD', '~' );\n"),
    ("Ruby fetch block", "db.rb", 'secret = ENV.fetch("DB_PASSWORD") { "~" }\n'),
    ("Rust fallback", "src/db.rs", 'fn f() { let p = env::var("DB_PASSWORD").unwrap_or_else(|_| "~".to_string()); }\n'),
    ("Sequelize", "db.js", "const db = new Sequelize('shop', 'app', '~', { host: 'db' });\n"),
    ("Neo4j driver", "graph.ts", "const driver = neo4j.driver(uri, neo4j.auth.basic('neo4j', '~'));\n"),
    ("Node auth option", "api.js", "https.get({ host, auth: 'svc:~' });\n"),
    ("Perl DBI", "db.pl", 'my $dbh = DBI->connect("dbi:Pg:dbname=shop", "app", "~");\n'),
    ("Elixir default", "config/runtime.exs", 'config :shop, Repo, password: System.get_env("DB_PASS", "~")\n'),
    ("PowerShell secure string", "deploy.ps1", '$s = ConvertTo-SecureString "~" -AsPlainText -Force\n'),
    ("curl user", "sync.sh", "curl -sS -u admin:~ https://ci.corp.io/api\n"),
    ("curl on several lines", "sync.sh", "curl -X POST \\\n  --user 'admin:~' \\\n  https://ci.corp.io/api\n"),
    ("mysqldump", "backup.sh", "mysqldump -u root -p~ shop > shop.sql\n"),
    ("mysql in a crontab", "deploy/crontab", "0 3 * * * /usr/bin/mysql -uroot -p'~' -e 'flush logs'\n"),
    ("sshpass", "Makefile", "deploy:\n\tsshpass -p '~' ssh deploy@web1\n"),
    ("docker login", ".gitlab-ci.yml", "build:\n  script:\n    - docker login -u ci -p ~ registry.corp.io\n"),
    ("docker login from stdin", "push.sh", "echo '~' | docker login -u ci --password-stdin\n"),
    ("redis-cli", "flush.sh", "redis-cli -h cache -a ~ flushall\n"),
    ("sqlcmd", "migrate.cmd", 'sqlcmd -S db -U sa -P "~" -i up.sql\r\n'),
    ("mongosh", "Jenkinsfile", "sh 'mongosh -u root -p ~ --eval x'\n"),
    ("ldapsearch", "users.sh", "ldapsearch -x -D cn=admin -w ~ -b dc=corp\n"),
    ("openssl", "export.sh", "openssl pkcs12 -export -passout pass:~ -out a.p12\n"),
    ("keytool", "sign.sh", "keytool -list -keystore a.jks -storepass ~\n"),
    ("chpasswd", "Dockerfile", "RUN echo 'root:~' | chpasswd\n"),
    ("htpasswd", "setup.sh", "htpasswd -bc /etc/nginx/users admin ~\n"),
    ("rabbitmqctl", "setup.sh", "rabbitmqctl add_user shop ~\n"),
    ("smbclient", "copy.sh", "smbclient //files/share -U svc%~\n"),
    ("sqlplus", "report.sh", "sqlplus scott/~@orcl @report.sql\n"),
    ("kubectl literal", "setup.sh", "kubectl create secret generic db --from-literal=password=~\n"),
    ("Maven property option", "release.sh", "mvn deploy -Dgpg.passphrase=~\n"),
    ("MySQL user", "init.sql", "CREATE USER 'app'@'%' IDENTIFIED BY '~';\n"),
    ("MySQL plugin", "init.sql", "alter user root identified with caching_sha2_password by '~';\n"),
    ("MySQL set password", "init.sql", "SET PASSWORD FOR 'app'@'%' = '~';\n"),
    ("PostgreSQL role", "init.sql", "CREATE ROLE app WITH LOGIN ENCRYPTED PASSWORD '~';\n"),
    ("SQL Server login", "init.sql", "CREATE LOGIN app WITH PASSWORD = N'~';\n"),
    ("SQL insert", "accounts.sql", "INSERT INTO accounts (name, password, role) VALUES ('ops', '~', 'admin');\n"),
    ("SQL in a string", "setup.py", "cursor.execute(\"CREATE USER app IDENTIFIED BY '~'\")\n"),
    ("pgpass", ".pgpass", "db.corp.io:5432:main:app:~\n"),
    ("netrc", ".netrc", "machine api.corp.io\n  login ci\n  password ~\n"),
    ("MySQL option file", ".my.cnf", "[client]\nuser=root\npassword=~\n"),
    ("pypirc", ".pypirc", "[internal]\nusername = ci\npassword = ~\n"),
    ("git credentials", ".git-credentials", "https://ci:~@git.corp.io\n"),
    ("Ansible vault password", ".vault_pass", "~\n"),
    ("Compose secret file", "secrets/db_password.txt", "~\n"),
    ("PgBouncer users", "pgbouncer/userlist.txt", '"app" "~"\n'),
    ("Redis configuration", "redis.conf", "port 6379\nrequirepass ~\n"),
    ("wpa_supplicant", "wpa_supplicant.conf", 'network={\n  ssid="office"\n  psk="~"\n}\n'),
    ("systemd unit", "shop.service", '[Service]\nEnvironment="DB_PASSWORD=~"\n'),
    ("Maven settings", "settings.xml", "<server>\n  <id>corp</id>\n  <password>~</password>\n</server>\n"),
    ("Hadoop property", "hive-site.xml", "<property>\n  <name>javax.jdo.option.ConnectionPassword</name>\n  <value>~</value>\n</property>\n"),
    ("Spring bean", "beans.xml", '<property name="password" value="~"/>\n'),
    ("Hibernate", "hibernate.cfg.xml", '<property name="connection.password">~</property>\n'),
    ("NuGet source", "nuget.config", '<add key="ClearTextPassword" value="~" />\n'),
    ("Tomcat users", "tomcat-users.xml", '<user username="ops" password="~" roles="manager-gui"/>\n'),
    ("TOML inline table", "fly.toml", 'env = [{ name = "DB_PASSWORD", value = "~" }]\n'),
    ("CSV export", "accounts.csv", "name,url,username,password\nshop,https://corp.io,ops,~\n"),
    ("Terraform generated password", "terraform.tfstate.backup", '{"version":4,"resources":[{"type":"random_password","instances":[{"attributes":{"result":"~"}}]}]}\n'),
    ("Clojure map", "src/app/db.clj", '(def db {:dbtype "postgres" :user "app" :password "~"})\n'),
    ("Arduino WiFi", "sketch/sketch.ino", 'void setup() { WiFi.begin("HomeNet", "~"); }\n'),
    ("sbt credentials", "build.sbt", 'credentials += Credentials("Sonatype Nexus", "nexus.corp.io", "deploy", "~")\n'),
    ("Basic header built in code", "src/api.ts", "const h = { Authorization: 'Basic ' + btoa('svc:~') };\n"),
    ("Selenium", "bot/scrape.py", 'driver.find_element(By.ID, "password").send_keys("~")\n'),
    ("Playwright", "bot/login.js", "await page.fill('#password', '~');\n"),
    ("Cypress", "bot/l.js", "cy.get('input[name=password]').type('~');\n"),
    ("expect script", "ops/login.exp", 'expect "Password:"\nsend "~\\r"\n'),
    ("pexpect", "ops/a.py", 'child.expect("password:")\nchild.sendline("~")\n'),
    ("argument after an account name", "a.py", 'ssh.connect("10.0.0.4", 22, "root", "~")\n'),
    ("Oracle connect string", "a.py", 'c = cx_Oracle.connect("app/~@ora.corp.io/ORCL")\n'),
    ("MQTT client", "a.py", 'client.username_pw_set("dev", "~")\n'),
    ("Django user", "a.py", 'User.objects.create_user("admin", "a@corp.io", "~")\n'),
    ("input of bcrypt", "seed.js", "const h = await bcrypt.hash('~', 10);\n"),
    ("input of a Laravel hash", "Seeder.php", "<?php\n$u = ['password' => Hash::make('~')];\n"),
    ("PFX certificate", "A.cs", 'class A { object c = new X509Certificate2("sign.pfx", "~"); }\n'),
    ("Go mail dialer", "m.go", 'package m\nvar d = gomail.NewDialer("smtp.corp.io", 587, "ops", "~")\n'),
    ("nmcli", "a.sh", 'nmcli dev wifi connect Acme password ~ ifname wlan0\n'),
    ("mount options", "fstab", '//fs/share /mnt cifs username=svc,password=~,uid=1000 0 0\n'),
    ("PsExec", "a.bat", 'psexec \\\\srv -u admin -p ~ cmd\n'),
    ("SignTool", "a.bat", 'signtool sign /f c.pfx /p ~ app.exe\n'),
    ("macOS keychain", "a.sh", 'security unlock-keychain -p ~ build.keychain\n'),
    ("here-string", "a.sh", 'sudo -S apt update <<< "~"\n'),
    ("wpa_passphrase", "a.sh", 'wpa_passphrase Acme ~\n'),
    ("Portuguese name", "a.php", '<?php\n$senha = "~";\n'),
    ("Debian preseed", "preseed.cfg", 'd-i passwd/root-password password ~\n'),
    ("PPP secrets", "chap-secrets", 'app * ~ *\n'),
]  # fmt: skip

# The value is 32 random letters and digits.
TOKEN_TEMPLATES = [
    ("Django secret key", "settings.py", 'SECRET_KEY = config("SECRET_KEY", default="~")\n'),
    ("key list", "settings.py", 'API_KEYS = [\n    "~",\n]\n'),
    ("key mapping", "settings.py", 'API_KEYS = {"billing": "~"}\n'),
    ("header tuple", "client.py", 'opener.addheaders = [("X-Api-Key", "~")]\n'),
    ("PyJWT", "session.py", 'jwt.encode(payload, "~", algorithm="HS256")\n'),
    ("Python HMAC", "hooks.py", 'hmac.new(b"~", body, "sha256")\n'),
    ("Node HMAC", "hooks.js", "crypto.createHmac('sha256', '~').update(body);\n"),
    ("jsonwebtoken", "session.js", "jwt.sign({ id }, '~', { expiresIn: '1h' });\n"),
    ("nullish fallback", "config.ts", "export const key = process.env.API_TOKEN ?? '~';\n"),
    ("conditional", "config.js", "const apiKey = isProduction ? '~' : undefined;\n"),
    ("bearer concatenation", "api.js", "xhr.setRequestHeader('Authorization', 'Bearer ' + '~');\n"),
    ("JSX attribute", "Map.tsx", 'export const Map = () => <Tiles accessToken={"~"} />;\n'),
    ("Vue script", "App.vue", "<script>\nconst headers = { 'x-api-key': '~' };\n</script>\n"),
    ("getter", "Keys.java", 'class Keys { String getApiKey() { return "~"; } }\n'),
    ("builder", "Api.java", 'class Api { Client c = Client.builder().apiKey("~").build(); }\n'),
    ("Azure client secret", "Auth.cs", 'class A { object c = new ClientSecretCredential(tenant, client, "~"); }\n'),
    ("Swift header", "Api.swift", 'request.setValue("~", forHTTPHeaderField: "X-API-Key")\n'),
    ("Objective-C constant", "Keys.m", 'static NSString *const kClientSecret = @"~";\n'),
    ("Dart default", "lib/env.dart", "const key = String.fromEnvironment('API_KEY', defaultValue: '~');\n"),
    ("Gradle build field", "app/build.gradle", 'buildConfigField "String", "API_SECRET", "\\"~\\""\n'),
    ("Android resource", "res/values/strings.xml", '<string name="client_secret">~</string>\n'),
    ("Android manifest", "AndroidManifest.xml", '<meta-data\n  android:name="io.corp.API_KEY"\n  android:value="~" />\n'),
    ("property list", "Info.plist", "<dict>\n  <key>ClientSecret</key>\n  <string>~</string>\n</dict>\n"),
    ("notebook", "report.ipynb", '{"cells": [{"source": ["api_key = \\"~\\"\\n"]}]}'),
    ("curl header", "sync.sh", 'curl -H "X-Api-Key: ~" https://api.corp.io\n'),
    ("curl token as the user", "sync.sh", "curl -u ~: https://api.corp.io\n"),
    ("token as a URL's user", "requirements.txt", "git+https://~@git.corp.io/shop/lib.git\n"),
    ("shell default", "run.sh", ': "${API_TOKEN:=~}"\n'),
    ("fish variable", "config.fish", "set -gx API_TOKEN ~\n"),
    ("npm config", "ci.sh", "npm config set //registry.corp.io/:_authToken ~\n"),
    ("gh secret", "ci.sh", "gh secret set DEPLOY_TOKEN --body ~\n"),
    ("vault login", "ci.sh", "vault login ~\n"),
    ("nginx header", "nginx.conf", 'proxy_set_header X-Api-Key "~";\n'),
    ("Apache variable", ".htaccess", "SetEnv API_SECRET ~\n"),
    ("Dockerfile argument", "Dockerfile", "ARG NPM_TOKEN=~\n"),
    ("workflow environment", ".github/workflows/test.yml", "env:\n  CODECOV_TOKEN: ~\n"),
    ("npmrc", ".npmrc", "//registry.corp.io/:_authToken=~\n"),
    ("Cargo credentials", ".cargo/credentials.toml", '[registry]\ntoken = "~"\n'),
    ("RubyGems credentials", ".gem/credentials", "---\n:corp_api_key: ~\n"),
    ("Bundler configuration", ".bundle/config", '---\nBUNDLE_GEMS__CORP__IO: "ci:~"\n'),
    ("Composer auth", "auth.json", '{"github-oauth": {"github.com": "~"}}'),
    ("kubeconfig", ".kube/config", "users:\n- name: ci\n  user:\n    token: ~\n"),
    ("Streamlit secrets", ".streamlit/secrets.toml", '[connections]\nweather = "~"\n'),
    ("TOML table", "config.toml", '[api_keys]\nbilling = "~"\n'),
    ("Wrangler variable of any name", ".dev.vars", "WEATHER=~\n"),
    ("Kubernetes Secret of any key", "db.yaml", SECRET_MANIFEST + "stringData:\n  billing: ~\n"),
    ("Consul gossip key", "consul.hcl", 'encrypt = "~"\n'),
    ("Azure SAS URL", "fetch.py", 'get("https://a.blob.core.windows.net/c?sv=2022-11-02&sp=r&sig=~")\n'),
    ("HTTP client file", "api.http", "GET https://api.corp.io\nAuthorization: Bearer ~\n"),
    ('PyMySQL', 'db.py', 'pymysql.connect("db", "app", "~", "shop")\n'),
    ('ftplib', 'sync.py', 'ftp = FTP("files.corp.io", "svc", "~")\n'),
    ('python-ldap', 'users.py', 'connection.simple_bind_s("cn=admin", "~")\n'),
    ('Django superuser', 'setup.py', 'User.objects.create_superuser("admin", "ops@corp.io", "~")\n'),
    ('Paho MQTT', 'bus.py', 'client.username_pw_set("svc", "~")\n'),
    ('configuration in a string', 'conf.py', 'TEXT = """\n[db]\ntoken = ~\n"""\n'),
    ('btoa', 'api.js', "const header = 'Basic ' + btoa('admin:~');\n"),
    ('Arduino', 'lamp.ino', 'WiFi.begin("office", "~");\n'),
    ('SSM command', 'setup.sh', 'aws ssm put-parameter --name /db/password --value ~\n'),
    ('Postfix', 'postfix/sasl_passwd', '[smtp.corp.io]:587 svc:~\n'),
    ('proxy without a scheme', 'proxies.txt', 'svc:~@proxy.corp.io:8080\n'),
    ('owner after the name', 'settings.py', 'API_KEY_BILLING = "~"\n'),
    ('mount options', 'mount.sh', 'mount -t cifs //files/a /mnt -o username=svc,password=~,uid=1\n'),
    ('pgcrypto', 'init.sql', "UPDATE users SET password = crypt('~', gen_salt('bf'));\n"),
    ("Vault token file", ".vault-token", "~"),
    ("JWT key in C#", "Startup.cs", 'var k = new SymmetricSecurityKey(Encoding.UTF8.GetBytes("~"));\n'),
    ("vague name in an API query", "app/geo.py", 'url = f"https://api.weather.io/v1?q={city}&appid=~"\n'),
]  # fmt: skip

_PASSWORD = generate_characters(24, seed=900)
_DOCKER_AUTH = encode_base64(f"ci:{_PASSWORD}")
_DOCKER_CONFIG = json.dumps({"auths": {"registry.corp.io": {"auth": _DOCKER_AUTH}}})
_AWS_SECRET = generate_characters(40, string.ascii_letters + string.digits + "+/", 901)
_DJANGO_KEY = generate_characters(50, string.ascii_lowercase + string.digits + "!@#$%^&*(-_=+)", 902)

# The value has a format of its own.
FORMATTED_TEMPLATES = [
    ("encoded database URL", "db.yaml", SECRET_MANIFEST + "data:\n  DATABASE_URL: ~\n", encode_base64(f"postgres://app:{_PASSWORD}@db/main")),
    ("encoded Docker configuration", "pull.yaml", SECRET_MANIFEST + "data:\n  .dockerconfigjson: ~\n", encode_base64(_DOCKER_CONFIG)),
    ("encoded token", "ci.yaml", SECRET_MANIFEST + "data:\n  github: ~\n", encode_base64(generate_github_token(903))),
    ("encoded chosen password", "db.yaml", SECRET_MANIFEST + "data:\n  password: ~\n", encode_base64(build_chosen_password(26))),
    ("encoded private key", "cluster.yaml", "client-key-data: ~\n", encode_base64(generate_private_key(904))),
    ("encoded dotenv", "boot.sh", "echo ~ | base64 -d > .env\n", encode_base64(f"PORT=80\nDB_PASSWORD={_PASSWORD}\n")),
    ("Docker configuration", ".docker/config.json", '{"auths": {"registry.corp.io": {"auth": "~"}}}', _DOCKER_AUTH),
    ("basic authorization", "api.js", "fetch(url, { headers: { Authorization: 'Basic ~' } });\n", _DOCKER_AUTH),
    ("secret beside an AWS key ID", "s3.py", f'connect("{generate_aws_key_id(905)}", "~")\n', _AWS_SECRET),
    ("AWS console export", "ci_accessKeys.csv", f"Access key ID,Secret access key\r\n{generate_aws_key_id(906)},~\r\n", _AWS_SECRET),
    ("Twilio client", "sms.py", f'Client("AC{generate_characters(32, HEX, 907)}", "~")\n', generate_characters(32, HEX, 908)),
    ("Rails master key", "config/master.key", "~", generate_characters(32, HEX, 909)),
    ("Rails environment key", "config/credentials/production.key", "~\n", generate_characters(32, HEX, 910)),
    ("Django generated key", "settings.py", "SECRET_KEY = 'django-insecure-~'\n", _DJANGO_KEY),
    ("Laravel application key", ".env", "APP_KEY=base64:~\n", generate_characters(43, seed=911) + "="),
    ("WireGuard", "wg0.conf", "[Interface]\nPrivateKey = ~\n", generate_characters(43, seed=912) + "="),
    ("Fernet", "crypto.py", 'cipher = Fernet(b"~")\n', generate_characters(43, seed=913) + "="),
    ("Hardhat account", "hardhat.config.js", 'const PRIVATE_KEY = "0x~";\n', generate_characters(64, HEX, 914)),
    ("JSON Web Key", "jwks.json", '{"kty": "EC", "crv": "P-256", "d": "~"}', generate_characters(43, seed=915)),
    ("Supabase service role", "db.js", "createClient(url, '~');\n", build_jwt({"iss": "supabase", "role": "service_role"})),
    ("login in a comment", "job.py", "# prod login: admin / ~\n", "Sunfl0wer99"),
    ("password in a sentence", "job.go", "// The password for staging is ~.\n", build_chosen_password(27)),
    ("URL password with a slash", "db.py", 'URL = "postgres://app:~@db.corp.io/main"\n', "Acme#2026/x"),
    ("leading symbol", "settings.py", 'DB_PASSWORD = "~"\n', "@" + build_chosen_password(28)),
    ("Google app password", "mail.yaml", "smtp:\n  password: ~\n", " ".join(generate_characters(4, string.ascii_lowercase, seed) for seed in range(4))),
    ("CSV after a blank line", "accounts.csv", "\nuser,password\napp,~\n", _PASSWORD),
]  # fmt: skip


def build_forms(seed=0):
    forms = []

    def add_form(name, path, template, value):
        forms.append(CredentialForm(name, path, template.replace("~", value), value))

    for index, (name, path, template) in enumerate(PASSWORD_TEMPLATES, seed * 1000):
        add_form(name, path, template, generate_characters(24, seed=index))
        add_form(f"{name}, chosen", path, template, build_chosen_password(index))
    for index, (name, path, template) in enumerate(TOKEN_TEMPLATES, seed * 1000):
        add_form(name, path, template, generate_characters(32, seed=index))
    for name, path, template, value in FORMATTED_TEMPLATES:
        add_form(name, path, template, value)
    return forms


FORMS = build_forms()
