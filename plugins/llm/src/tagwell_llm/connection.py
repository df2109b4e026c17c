"""Makes the client for the server that the environment names."""

import os
import ssl
from contextlib import suppress
from ipaddress import ip_address
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import urlsplit

from pydantic import SecretStr

import tagwell

if TYPE_CHECKING:
    import openai

URL_VARIABLE = "OPENAI_BASE_URL"
KEY_VARIABLE = "OPENAI_API_KEY"
# The client insists on a key, and local servers want none.
NO_KEY = "not-set"
NO_ENDPOINT = f"set {URL_VARIABLE} to an OpenAI-compatible server, such as http://localhost:8080/v1"


class Connection(NamedTuple):
    client: "openai.OpenAI"
    key: SecretStr | None
    key_source: str
    """Where the key was looked for, to name in messages."""
    has_proxy: bool


def connect(configured_key: SecretStr | None) -> Connection:
    """Return a client that uses `configured_key`, or else the environment's key."""
    from urllib.request import getproxies, proxy_bypass

    url = os.environ.get(URL_VARIABLE, "").strip()
    source = "the api_key setting" if configured_key else KEY_VARIABLE
    key = (configured_key or SecretStr(os.environ.get(KEY_VARIABLE, ""))).get_secret_value().strip()
    # Left to itself the client would send the records to OpenAI, which the user never chose.
    if not url.startswith(("http://", "https://")):
        raise tagwell.PluginError(NO_ENDPOINT)
    if not (key.isascii() and key.isprintable()):
        raise tagwell.PluginError(f"{source} holds characters that no key has")
    # Importing openai takes longer than a whole search.
    import openai

    has_proxy = False
    try:
        parts = urlsplit(url)
        host, transport = parts.hostname or "", None
        if _is_this_machine(host):
            # A proxy would see the records, and would take "localhost" to mean itself.
            # Without `trust_env`, only a context of our own reads SSL_CERT_FILE.
            verify = ssl.create_default_context()
            transport = openai.DefaultHttpxClient(trust_env=False, verify=verify)
        else:
            has_proxy = bool(getproxies().keys() & {parts.scheme, "all"}) and not proxy_bypass(host)
        client = openai.OpenAI(
            base_url=url, api_key=key or NO_KEY, max_retries=0, http_client=transport
        )
    except Exception as error:
        # Its text would quote the URL, which can hold a password.
        route = " and the environment's proxy" if has_proxy else ""
        raise tagwell.PluginError(
            f"no client can be made for {URL_VARIABLE}{route} ({type(error).__name__})"
        ) from None
    return Connection(client, SecretStr(key) if key else None, source, has_proxy)


def _is_this_machine(host: str) -> bool:
    with suppress(ValueError):
        address = ip_address(host)
        return address.is_loopback or address.is_unspecified
    return f".{host.removesuffix('.')}".endswith(".localhost")
