"""The HTTP client that an SDK is given."""

from collections.abc import Callable
from urllib.parse import urlsplit

from forereview.core.messages import ProviderError


def create_http_client[Client](client_type: Callable[..., Client], endpoint: str) -> Client:
    # Code for a model on this machine must not leave it through a proxy.
    url = urlsplit(endpoint)
    is_loopback = url.scheme == "http" and url.hostname in ("localhost", "127.0.0.1", "::1")
    try:
        return client_type(trust_env=not is_loopback)
    except Exception as error:  # noqa: BLE001 - a bad proxy or certificate file raises errors of many kinds
        raise ProviderError(
            f"the network settings did not work ({type(error).__name__}): check HTTPS_PROXY, ALL_PROXY, "
            "NO_PROXY and SSL_CERT_FILE",
            "stop",
        ) from None
