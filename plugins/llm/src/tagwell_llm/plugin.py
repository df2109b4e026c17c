"""The plugin: two distillations of each record, joined into links."""

import hashlib
import time
from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar

import pydantic

import tagwell
from tagwell_llm import prompts
from tagwell_llm.chat import Answer, Chat
from tagwell_llm.endpoint import Endpoint
from tagwell_llm.errors import BadRequestError, DeclinedError, TransientError
from tagwell_llm.options import DEFAULT_OPTIONS, Options

FIRST_BACK_OFF = 0.5
MAX_DECLINED = 10_000
CUT_SHORT = (
    "the model's reply was cut short by the limit on tokens: "
    "raise max_tokens or max_completion_tokens in the `options` setting"
)

Value = TypeVar("Value")


class Llm(tagwell.Plugin):
    """Cue-tag links from a language model behind an OpenAI-compatible endpoint."""

    class Settings(pydantic.BaseModel):
        model: str = pydantic.Field(default="gpt-4o-mini", min_length=1)
        options: dict[str, pydantic.JsonValue] = DEFAULT_OPTIONS
        structured: bool = True
        max_characters: int = pydantic.Field(default=8000, ge=1)
        # These change no tag. Excluded, they are no part of the version, and cost no re-tagging.
        concurrency: int = pydantic.Field(default=4, ge=1, le=64, exclude=True)
        timeout: float = pydantic.Field(default=60, gt=0, le=3600, exclude=True)
        retries: int = pydantic.Field(default=2, ge=0, le=8, exclude=True)
        api_key: pydantic.SecretStr | None = pydantic.Field(default=None, exclude=True)

    kinds = (tagwell.Link,)
    deterministic = False
    # The first release's version: its links are still good, and cost money to derive again.
    output_version = "0.1.0+tagwell"

    def __init__(self, settings: Settings | None = None) -> None:
        super().__init__(settings)
        chosen = self.settings
        self._chat = Chat(Endpoint(chosen.concurrency, chosen.timeout, chosen.api_key))
        self._options = Options(chosen.options)
        # The store retries every failure, but the model would decline the same text again.
        self._declined: dict[bytes, str] = {}

    @property
    def usage(self) -> Mapping[str, int]:
        """The `prompt_tokens` and `completion_tokens` that the endpoint has reported so far."""
        return self._chat.usage.copy()

    def fingerprint(self) -> str:
        return hashlib.sha256(repr(prompts.PROMPTS).encode()).hexdigest()

    @tagwell.hookimpl
    def extract(self, record: tagwell.Record) -> list[tagwell.Tag]:
        text = record.content.lstrip()[: self.settings.max_characters]
        if not text:
            return []
        digest = hashlib.sha256(text.encode()).digest()
        if reason := self._declined.get(digest):
            raise DeclinedError(reason)
        try:
            tag = self._ask("tag", text, prompts.read_tag)
            cues = self._ask("cues", text, lambda reply: prompts.read_cues(reply, text))
        except DeclinedError as error:
            if len(self._declined) >= MAX_DECLINED:
                self._declined.clear()
            self._declined[digest] = str(error)
            raise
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

    def _ask(self, question: str, text: str, read: Callable[[str], Value]) -> Value:
        """Ask one question, and again after a passing fault or an unusable reply."""
        messages = prompts.conversation(question, text)
        request: dict[str, Any] = {"model": self.settings.model, "messages": messages}
        if self.settings.structured:
            request["response_format"] = prompts.response_format(question)
        for attempt in range(self.settings.retries + 1):
            try:
                reply = self._complete(request, read)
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

    def _complete(self, request: dict[str, Any], read: Callable[[str], object]) -> str:
        """Return the model's reply, adjusting the options while that is what stands in the way."""
        while True:
            options = self._options.current
            try:
                answer = self._chat.complete(request | {"extra_body": options})
            except BadRequestError as error:
                if not self._options.after_rejection(options, str(error)):
                    raise
                continue
            if not answer.is_cut_short or _is_readable(answer, read):
                return answer.text
            if not self._options.after_cut(options):
                raise DeclinedError(CUT_SHORT)


def _is_readable(answer: Answer, read: Callable[[str], object]) -> bool:
    try:
        read(answer.text)
    except prompts.ReplyError:
        return False
    return True
