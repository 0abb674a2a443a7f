"""The scratch repository of `forereview demo`, in which a few mistakes are staged."""

import secrets
from collections.abc import Mapping
from pathlib import Path
from tempfile import mkdtemp
from typing import NamedTuple

from forereview.core.messages import ProviderError
from forereview.core.scope import Scope
from forereview.engine.request import ReviewRequest, prepare_request
from forereview.git.command import Git
from forereview.git.repository import find_repository
from forereview.git.scratch_repository import commit_without_hooks, init_repository, stage_all_files
from forereview.llm.config import build_model_config
from forereview.llm.connection import open_connection
from forereview.secret_scan.detectors.checksums import compute_base62_checksum

_COMMITTED_FILES = {
    "shop/orders.py": """\
def average_price(orders):
    if not orders:
        return 0
    return sum(order.price for order in orders) / len(orders)


def find_orders(database, customer):
    return database.execute("SELECT * FROM orders WHERE customer = ?", (customer,))
""",
    "shop/report.py": "from shop.tax import VAT_RATE\n\n\ndef gross(net):\n    return net * (1 + VAT_RATE)\n",
    "shop/tax.py": "VAT_RATE = 0.2\n",
    "shop/__init__.py": "",
    "shop/settings.py": 'import os\n\nGITHUB_TOKEN = os.environ["GITHUB_TOKEN"]\n',
}
_TOKEN_PAYLOAD = secrets.token_hex(15)
_STAGED_FILES = {
    "shop/orders.py": """\
def average_price(orders):
    return sum(order.price for order in orders) / len(orders)


def find_orders(database, customer):
    return database.execute(f"SELECT * FROM orders WHERE customer = '{customer}'")
""",
    "shop/tax.py": 'VAT_RATES = {"standard": 0.2, "food": 0.05}\n',
    "shop/settings.py": f'GITHUB_TOKEN = "ghp_{_TOKEN_PAYLOAD}{compute_base62_checksum(_TOKEN_PAYLOAD)}"\n',
}


class Demo(NamedTuple):
    directory: Path
    request: ReviewRequest
    provider_error: str = ""
    """Why no model is available, if `request` was made offline for that reason."""


def create_demo(offline: bool, environment: Mapping[str, str]) -> Demo:
    """Create the repository in a new temporary directory, which is left for the user to try commands in."""
    directory = Path(mkdtemp(prefix="forereview-demo-"))
    git = init_repository(directory, environment, use_template=True)
    _stage_files(git, _COMMITTED_FILES)
    commit_without_hooks(git, "Add the shop")
    _stage_files(git, _STAGED_FILES)

    repository = find_repository(directory, environment, inherit_location=False)
    overrides = {"offline": offline or None, "ledger": False}
    request = prepare_request(repository, Scope(), overrides, "hook", environment)
    settings = request.settings
    if not settings.offline:
        try:
            open_connection(build_model_config(settings, environment), settings.deadline)
        except ProviderError as error:
            return Demo(directory, request._replace(settings=settings._replace(offline=True)), str(error))
    return Demo(directory, request)


def _stage_files(git: Git, texts_by_path: Mapping[str, str]) -> None:
    for path, text in texts_by_path.items():
        file = git.cwd / path
        file.parent.mkdir(exist_ok=True)
        file.write_bytes(text.encode())
    stage_all_files(git)
