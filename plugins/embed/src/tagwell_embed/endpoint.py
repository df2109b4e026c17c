"""Embedding through an OpenAI-compatible endpoint, with the `llm` plugin's client."""

import time
from collections.abc import Sequence

import msgspec
import numpy as np

import tagwell
from tagwell_embed.outages import Outage, PassingError
from tagwell_embed.passages import SHORTEST_SPLIT, halves
from tagwell_llm import errors
from tagwell_llm.connection import URL_VARIABLE
from tagwell_llm.endpoint import Endpoint

TEXTS_PER_REQUEST = 32
MAX_REPLY_MIB = 32
CONCURRENCY = 16
TIMEOUT_SECONDS, QUERY_TIMEOUT_SECONDS = 30, 10
RETRIES, RETRIES_WHEN_BUSY = 1, 5
BACK_OFF_SECONDS = 0.5
# llama.cpp answers 500 to a text that is too long for it; others answer 400, 413 or 422.
REFUSALS = (errors.BadRequestError, errors.DeclinedError, errors.ServerError)
# Any server that works takes this text.
PROBE = "test"

Values = list[float]


class _Embedding(msgspec.Struct):
    embedding: Values
    index: int = 0  # Gemini leaves it out when it is 0.


class _Reply(msgspec.Struct):
    data: list[_Embedding]


class Remote:
    """The server that the environment names. A profile cannot name one: stores remember those."""

    def __init__(self, model: str) -> None:
        self._model = model
        self._outage = Outage(model)
        self._for_passages = Endpoint(CONCURRENCY, TIMEOUT_SECONDS, None)
        self._for_queries = Endpoint(CONCURRENCY, QUERY_TIMEOUT_SECONDS, None)

    def embed_passages(self, prefix: str, texts: Sequence[str]) -> list[Values | Exception]:
        """A vector or an error for each text, so that a failure loses none that were paid for."""
        results: list[Values | Exception] = []
        for start in range(0, len(texts), TEXTS_PER_REQUEST):
            batch = texts[start : start + TEXTS_PER_REQUEST]
            try:
                with self._outage.guard():
                    results += self._embed_batch(prefix, batch)
            except tagwell.PluginError as error:
                results += [error] * len(batch)
        return results

    def embed_query(self, text: str) -> Values:
        """A search can do without it, so it is tried once and never waits for a rate limit."""
        with self._outage.guard():
            try:
                return self._request(self._for_queries, [text], wait=False)[0]
            except (errors.BusyError, errors.PausedError, *REFUSALS) as error:
                raise PassingError(str(error)) from None

    def _embed_batch(
        self, prefix: str, texts: Sequence[str], *, probed: bool = False
    ) -> list[Values | Exception]:
        """If the server refuses some texts and takes others, find which by halving."""
        try:
            return [*self._request_patiently([prefix + text for text in texts])]
        except REFUSALS as error:
            refusal = error
        if not probed:
            self._request_patiently([PROBE])
        middle = len(texts) // 2
        if middle:
            parts = texts[:middle], texts[middle:]
            return [each for part in parts for each in self._embed_batch(prefix, part, probed=True)]
        if len(texts[0]) < SHORTEST_SPLIT:
            return [refusal]
        # It may be too long for the model. Its halves' vectors add up to much the same direction.
        pieces = [texts[0][start:end] for start, end in halves(texts[0], 0, len(texts[0]))]
        results = self._embed_batch(prefix, pieces, probed=True)
        vectors = [each for each in results if not isinstance(each, Exception)]
        return [np.mean(vectors, axis=0).tolist() if len(vectors) == len(results) else refusal]

    def _request_patiently(self, texts: list[str]) -> list[Values]:
        attempts = 0
        while True:
            try:
                return self._request(self._for_passages, texts, wait=True)
            except errors.TransientError as error:
                attempts += 1
                most = RETRIES_WHEN_BUSY if isinstance(error, errors.BusyError) else RETRIES
                if attempts > most or isinstance(error, REFUSALS):
                    raise
            time.sleep(BACK_OFF_SECONDS * attempts)

    def _request(self, endpoint: Endpoint, texts: list[str], *, wait: bool) -> list[Values]:
        import openai

        # Voyage refuses "float" and others lack "base64", but all send floats if given no format.
        request = {
            "model": self._model,
            "input": texts,
            "extra_body": {"encoding_format": openai.Omit()},
        }
        body = endpoint.post(lambda client: client.embeddings, request, MAX_REPLY_MIB, wait=wait)
        try:
            data = msgspec.json.decode(body, type=_Reply).data
        except msgspec.DecodeError:
            data = []
        if len(data) != len(texts):
            raise tagwell.PluginError(
                f"the reply is not one embedding for each text; check {URL_VARIABLE}"
            )
        return [each.embedding for each in sorted(data, key=lambda each: each.index)]
