"""The text of the SDK's items."""

import re
from collections.abc import Mapping
from typing import Any

_UNSTORABLE = re.compile("[\0\ud800-\udfff]")


def text_of(item: Mapping[str, Any]) -> str:
    """Return what a message says. Tool calls, their results, reasoning and images say nothing."""
    content = item.get("content") if "role" in item else None
    if isinstance(content, list):
        parts = (
            part.get("text") or part.get("refusal") for part in content if isinstance(part, dict)
        )
        content = "\n".join(part for part in parts if isinstance(part, str))
    return _UNSTORABLE.sub(" ", content).strip() if isinstance(content, str) else ""
