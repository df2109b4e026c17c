"""One chat completion, and what the model answered."""

import threading
from collections import Counter
from typing import Any, NamedTuple

import pydantic

from tagwell_llm.connection import URL_VARIABLE
from tagwell_llm.endpoint import Endpoint
from tagwell_llm.errors import DeclinedError, TransientError

MAX_REPLY_MIB = 1
NOT_A_COMPLETION = f"the endpoint's reply is not a chat completion: check {URL_VARIABLE}"


class Answer(NamedTuple):
    text: str
    is_cut_short: bool
    """Whether the model was stopped by the limit on tokens."""


class _Message(pydantic.BaseModel):
    content: str | None = None
    refusal: str | None = None


class _Choice(pydantic.BaseModel):
    message: _Message = _Message()
    finish_reason: str | None = None


class _Usage(pydantic.BaseModel):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None


class _Completion(pydantic.BaseModel):
    choices: list[_Choice] = []
    usage: _Usage | None = None
    error: Any = None


class Chat:
    def __init__(self, endpoint: Endpoint) -> None:
        self.usage: Counter[str] = Counter()
        self._endpoint = endpoint
        self._lock = threading.Lock()

    def complete(self, request: dict[str, Any]) -> Answer:
        """Send one chat completion request, and return the model's answer."""
        body = self._endpoint.post(lambda client: client.chat.completions, request, MAX_REPLY_MIB)
        try:
            completion = _Completion.model_validate_json(body)
        except pydantic.ValidationError:
            raise TransientError(NOT_A_COMPLETION) from None
        with self._lock:
            self.usage.update({name: count or 0 for name, count in completion.usage or ()})
        if completion.error:  # Some gateways send an error with the status 200.
            reason = self._endpoint.detail(body)
            raise TransientError(f"the endpoint reported an error: {reason}")
        if not completion.choices:
            raise TransientError(NOT_A_COMPLETION)
        choice = completion.choices[0]
        if choice.message.refusal:
            raise DeclinedError(
                f"the model refused: {self._endpoint.detail(choice.message.refusal)}"
            )
        if choice.finish_reason == "content_filter":
            raise DeclinedError("the endpoint's content filter withheld the reply")
        return Answer(choice.message.content or "", choice.finish_reason == "length")
