"""Embedding through an OpenAI-compatible endpoint."""

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

import tagwell
from tagwell_embed.outages import Outage, TextRefusedError

if TYPE_CHECKING:
    import openai

URL_VARIABLE = "OPENAI_BASE_URL"
KEY_VARIABLE = "OPENAI_API_KEY"
LOOPBACK = ("localhost", "127.0.0.1", "::1")
TEXTS_PER_REQUEST = 32
TIMEOUT_SECONDS = 30
RETRIES = 1


class Endpoint:
    """The server that the environment names. A profile cannot name one: stores remember those."""

    def __init__(self, model: str) -> None:
        self._model = model
        self._outage = Outage(model)
        self._client: openai.OpenAI | None = None

    def embed(self, texts: Sequence[str]) -> list[list[float]]:
        vectors = []
        for start in range(0, len(texts), TEXTS_PER_REQUEST):
            with self._outage.guard():
                vectors += self._request(list(texts[start : start + TEXTS_PER_REQUEST]))
        return vectors

    def _request(self, texts: list[str]) -> list[list[float]]:
        import openai

        client = self._client = self._client or _connect()
        try:
            # The client's default, base64, is one that some servers lack.
            reply = client.embeddings.create(
                model=self._model, input=texts, encoding_format="float"
            )
            by_index = {each.index: each.embedding for each in reply.data}
            return [by_index[index] for index in range(len(texts))]
        except (openai.AuthenticationError, openai.PermissionDeniedError) as error:
            # The reply may quote part of the key.
            problem = f"the endpoint answered {error.status_code}; check {KEY_VARIABLE}"
        except openai.APIStatusError as error:
            detail = error.response.text.replace(client.api_key, "[key]")[:200]
            problem = f"the endpoint answered {error.status_code}: {detail}"
            if error.status_code in (400, 413, 422):
                raise TextRefusedError(problem) from None
        except openai.APIConnectionError:
            problem = f"the server at {URL_VARIABLE} did not answer"
        except (AttributeError, KeyError, TypeError, ValueError):
            problem = f"the reply is not one embedding for each text; check {URL_VARIABLE}"
        raise tagwell.PluginError(problem)


def _connect() -> "openai.OpenAI":
    import openai

    url = os.environ.get(URL_VARIABLE, "").strip()
    # Without a URL the client would send the records to OpenAI, which the user never chose.
    if not url.startswith(("http://", "https://")):
        raise tagwell.PluginError(
            f"set {URL_VARIABLE} to an OpenAI-compatible server, such as http://localhost:8080/v1"
        )
    return openai.OpenAI(
        base_url=url,
        # The client insists on a key, and local servers want none.
        api_key=os.environ.get(KEY_VARIABLE, "").strip() or "not-set",
        timeout=TIMEOUT_SECONDS,
        max_retries=RETRIES,
        # A proxy cannot reach this machine's own ports.
        http_client=openai.DefaultHttpxClient(trust_env=urlsplit(url).hostname not in LOOPBACK),
    )
