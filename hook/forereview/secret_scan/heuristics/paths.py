"""Classifies a file by its path, which affects how its values are read and rated."""

import re
from functools import lru_cache

from forereview.core.file_types import is_code_path, is_fixture_path, is_test_path
from forereview.secret_scan.regex import compile_regex, to_bytes

# File types. An unquoted value is an expression in CODE and a literal in CONFIG and CREDENTIALS.
CODE, CONFIG, CREDENTIALS, LOCK, UNKNOWN = range(5)

_CONFIG_EXTENSIONS = frozenset(
    "yaml yml ini cfg cnf conf config properties sh bash zsh ksh fish bashrc zshrc profile bat cmd "
    "service dockerfile containerfile makefile mk xcconfig".split()
)
_OTHER_CODE_EXTENSIONS = (".gjs", ".gts", ".rake", ".astro", ".cue")
_LOCK_SUFFIXES = (".lock", ".lockfile", "-lock.json", "-lock.yaml", ".lock.json", "shrinkwrap.json", ".sum")

# Files whose whole content is one secret.
_SECRET_FILE = (
    r"master\.key|credentials/[^/]+\.key|\.erlang\.cookie|\.?(?:[^/]*[._-])?"
    r"(?:pass|passwd|password|passphrase|token|secret|(?:api|secret)[._-]?key)(?:[._-]?file)?(?:\.txt)?"
    r"|\.?secrets/[^/.]+(?:\.txt)?"
)
_CREDENTIAL_FILE = (
    r"\.env(?:[._-][^/]*)?|[^/]*\.env(?:\.(?:local|dev|development|prod|production|staging|test))?"
    r"|\.envrc|\.flaskenv|\.dev\.vars(?:\.[^/]+)?|\.secrets|[._]netrc|\.authinfo|\.npmrc|\.yarnrc\.yml|\.pypirc"
    r"|\.pgpass|pgpass\.conf|\.pg_service\.conf|\.my(?:login)?\.cnf|userlist\.txt|\.htpasswd|\.htdigest"
    r"|\.git-credentials|\.s3cfg|\.boto|\.passwd-s3fs|rclone\.conf|\.dockercfg|\.docker/config\.json"
    r"|(?:chap|pap)-secrets"
    r"|\.terraformrc|credentials\.tfrc\.json|\.databrickscfg|\.sentryclirc|\.bundle/config|gh/hosts\.yml"
    r"|kubeconfig|[^/]*\.kubeconfig|\.kube/config|local\.settings\.json|key(?:store)?\.properties"
    r"|id_(?:rsa|dsa|ecdsa|ed25519)(?:_sk)?|\.?(?:application_default_)?credentials(?:\.(?:json|toml|csv|ya?ml))?"
    r"|\.?secrets?\.(?:ya?ml|json|toml|properties|ini)|client_secret[^/]*\.json|[^/]*accesskeys\.csv"
    r"|(?:[^/]*-)?service[_-]?account(?:[_-]?key)?\.json|[^/]*\.tfstate(?:\.\d+)?(?:\.backup)?|[^/]*\.tfvars\.json"
    r"|[^/]*\.(?:pem|key|p8|p12|pfx|jks|keystore|ppk|asc|gpg|tfvars|keytab|kdbx|ovpn|publishsettings)"
)

_SAMPLE_DIRECTORIES = frozenset(
    "doc docs documentation docsite man manual guides tutorial tutorials example examples sample samples "
    "demo demos mock mocks stubs stories cypress benchmarks devenv devcontainer".split()
)
_SAMPLE_NAME_WORDS = frozenset("example examples sample samples mock mocks stories fixture fixtures".split())
_SAMPLE_SUFFIXES = (
    ".md",
    ".mdx",
    ".markdown",
    ".rst",
    ".adoc",
    ".asciidoc",
    ".rdoc",
    ".pod",
    ".dist",
    ".snap",
)
# What a package manager installs is already published.
_INSTALLED_PACKAGE = r"(?:^|/)(?:node_modules|site-packages|\.yarn/(?:releases|plugins))/"
# A certificate for localhost serves only local development.
_LOCALHOST_KEY = r"(?:^|\.)localhost(?:\+\d)?(?:[._-]key\.pem|\.key|\.pem)$"
_TEMPLATE_SUFFIXES = (".env.template", ".env.tpl", ".env.tmpl")


@lru_cache(maxsize=16)
def get_file_type(path: str) -> int:
    name = path.rpartition("/")[2].lower()
    if name.endswith(_LOCK_SUFFIXES):
        return LOCK
    if is_code_path(name) or name.endswith(_OTHER_CODE_EXTENSIONS):
        return CODE
    if is_credential_file(path):
        return CREDENTIALS
    if name.rpartition(".")[2] in _CONFIG_EXTENSIONS or name.startswith("dockerfile."):
        return CONFIG
    return UNKNOWN


def is_credential_file(path: str) -> bool:
    """Return whether some tool's convention is to keep credentials at `path`."""
    return _matches_path_suffix(_CREDENTIAL_FILE, path) or is_secret_file(path)


def is_secret_file(path: str) -> bool:
    """Return whether the convention is for the whole content of `path` to be one secret."""
    # `bin/rotate-token` is a script.
    return _matches_path_suffix(_SECRET_FILE, path) and not _matches_path_suffix(
        r"(?:s?bin|scripts?|tools)/[^/.]+", path
    )


def is_sample_path(path: str) -> bool:
    """Return whether `path` is a test, a fixture, an example, documentation or an installed package."""
    # A workflow named test.yml runs with real credentials.
    if path.startswith(".github/workflows/"):
        return False
    if (
        is_test_path(path)
        or is_fixture_path(path)
        or path.lower().endswith((*_SAMPLE_SUFFIXES, *_TEMPLATE_SUFFIXES))
    ):
        return True
    if re.search(_INSTALLED_PACKAGE, path):
        return True
    directory, _, name = path.lower().rpartition("/")
    # Project generators put real applications in the package com.example.demo.
    directory = re.sub(r"/(?:com|org)/example\b.*", "", directory)
    if any(re.split("[-_.]", part.strip("_."))[-1] in _SAMPLE_DIRECTORIES for part in directory.split("/")):
        return True
    if re.search(_LOCALHOST_KEY, name):
        return True
    return name.startswith("readme") or not _SAMPLE_NAME_WORDS.isdisjoint(re.split("[-_.]", name))


def is_translation_path(path: str) -> bool:
    directories = path.lower().split("/")[:-1]
    return not {"locale", "locales", "i18n", "l10n", "lang", "translations"}.isdisjoint(directories)


def _matches_path_suffix(pattern: str, path: str) -> bool:
    return compile_regex(f"(?:^|/)(?:{pattern})$").search(to_bytes(path.lower())) is not None
