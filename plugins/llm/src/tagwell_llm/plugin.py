"""The plugin: two distillations of each record, joined into links."""

import hashlib
import time
from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar

import pydantic

import tagwell
from tagwell_llm import prompts
from tagwell_llm.endpoint import Endpoint, TransientError

FIRST_BACK_OFF = 0.5

Answer = TypeVar("Answer")


class Llm(tagwell.Plugin):
    """Cue-tag links from a language model behind an OpenAI-compatible endpoint."""

    class Settings(pydantic.BaseModel):
        model: str = pydantic.Field(default="gpt-4o-mini", min_length=1)
        options: dict[str, pydantic.JsonValue] = {"temperature": 0, "max_tokens": 200}
        structured: bool = True
        max_characters: int = pydantic.Field(default=8000, ge=1)
        # These change no tag. Excluded, they are no part of the version, and cost no re-tagging.
        concurrency: int = pydantic.Field(default=4, ge=1, le=64, exclude=True)
        timeout: float = pydantic.Field(default=60, gt=0, le=3600, exclude=True)
        retries: int = pydantic.Field(default=2, ge=0, le=8, exclude=True)

    kinds = (tagwell.Link,)
    deterministic = False

    def __init__(self, settings: Settings | None = None) -> None:
        super().__init__(settings)
        self._endpoint = Endpoint(self.settings.concurrency, self.settings.timeout)

    @property
    def usage(self) -> Mapping[str, int]:
        """The `prompt_tokens` and `completion_tokens` that the endpoint has reported so far."""
        return self._endpoint.usage.copy()

    def fingerprint(self) -> str:
        return hashlib.sha256(repr(prompts.PROMPTS).encode()).hexdigest()

    @tagwell.hookimpl
    def extract(self, record: tagwell.Record) -> list[tagwell.Tag]:
        text = record.content.lstrip()[: self.settings.max_characters]
        if not text:
            return []
        tag = self._ask("tag", text, prompts.read_tag)
        cues = self._ask("cues", text, lambda reply: prompts.read_cues(reply, text))
        return [tagwell.Link(cue, tag) for cue in cues]

    @tagwell.hookimpl
    def extract_batch(
        self, records: Sequence[tagwell.Record]
    ) -> list[list[tagwell.Tag] | Exception]:
        # Unlike an executor's, this pool's threads never keep the process from ending.
        from multiprocessing.pool import ThreadPool

        with ThreadPool(self.settings.concurrency) as pool:
            return list(pool.imap(self._links_or_error, records))

    def _links_or_error(self, record: tagwell.Record) -> list[tagwell.Tag] | Exception:
        try:
            return self.extract(record)
        except Exception as error:
            return error

    def _ask(self, question: str, text: str, read: Callable[[str], Answer]) -> Answer:
        messages = prompts.conversation(question, text)
        request: dict[str, Any] = {
            "model": self.settings.model,
            "messages": messages,
            "extra_body": self.settings.options,
        }
        if self.settings.structured:
            request["response_format"] = prompts.response_format(question)
        for attempt in range(self.settings.retries + 1):
            try:
                reply = self._endpoint.complete(request)
                return read(reply)
            except prompts.ReplyError as error:
                # Asked the same again, a model would answer the same.
                request["messages"] = messages + prompts.correction(reply, error)
                problem = f"the model's reply cannot be used: {error}"
            except TransientError as error:
                problem = str(error)
                if attempt < self.settings.retries:
                    time.sleep(FIRST_BACK_OFF * 2**attempt)
        raise tagwell.PluginError(problem)
