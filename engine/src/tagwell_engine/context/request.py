"""The arguments that `context` and `brief` share, checked."""

from collections.abc import Callable
from numbers import Integral

from msgspec import Struct

from tagwell.contracts.errors import InputError
from tagwell.contracts.hits import Hit
from tagwell.contracts.pages import checked_count
from tagwell.contracts.text import checked_name
from tagwell_engine.context.tokens import estimate_tokens
from tagwell_engine.search.filters import RecordFilter


class Request(Struct, frozen=True):
    filters: RecordFilter
    max_tokens: int
    exclude_thread: str | None
    exclude_ids: list[str]
    count_tokens: Callable[[str], int] | None
    keep: Callable[[Hit], bool] | None = None

    def __post_init__(self) -> None:
        checked_count(self.max_tokens, "max_tokens")
        if self.exclude_thread is not None:
            checked_name(self.exclude_thread, "exclude_thread")
        for record_id in self.exclude_ids:
            checked_name(record_id, "an id in exclude_ids")
        for name, given in ("count_tokens", self.count_tokens), ("keep", self.keep):
            if not (given is None or callable(given)):
                raise InputError(f"{name} must be a function, not {given!r}")

    def count(self, text: str) -> int:
        if not self.count_tokens:
            return estimate_tokens(text)
        if not isinstance(tokens := self.count_tokens(text), Integral):
            kind = type(tokens).__name__
            raise InputError(f"count_tokens must return a whole number, not {kind}")
        return int(tokens)
