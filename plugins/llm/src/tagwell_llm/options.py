"""The fields added to each request, adjusted to what the model turns out to accept."""

import threading
from collections.abc import Mapping
from typing import Any

# Not max_completion_tokens: Ollama ignores that name, and would then set no limit.
DEFAULT_OPTIONS: dict[str, Any] = {"temperature": 0, "max_tokens": 200}
# A reasoning model's hidden reasoning counts towards the limit.
REASONING_TOKENS = 4000
LIMIT_NAMES = ("max_tokens", "max_completion_tokens")


class Options:
    """The defaults adapt, once for all threads. Options that a user chose are sent as they are."""

    def __init__(self, chosen: Mapping[str, Any]) -> None:
        self.current = dict(chosen)
        self._adapts = self.current == DEFAULT_OPTIONS
        self._lock = threading.Lock()

    def after_rejection(self, sent: dict[str, Any], message: str) -> bool:
        """Drop or rename what the server's message names. Return whether to ask again."""
        changed = dict(sent)
        if "max_tokens" in sent and any(name in message for name in LIMIT_NAMES):
            del changed["max_tokens"]
            changed["max_completion_tokens"] = REASONING_TOKENS
        if "temperature" in message:
            changed.pop("temperature", None)
        return self._replace(sent, changed)

    def after_cut(self, sent: dict[str, Any]) -> bool:
        """Make room for reasoning after a reply hit the limit. Return whether to ask again."""
        return self._replace(sent, sent | {k: REASONING_TOKENS for k in LIMIT_NAMES if k in sent})

    def _replace(self, sent: dict[str, Any], changed: dict[str, Any]) -> bool:
        if not self._adapts or changed == sent:
            return False
        with self._lock:
            if self.current is sent:  # Otherwise another thread has adapted them already.
                self.current = changed
        return True
