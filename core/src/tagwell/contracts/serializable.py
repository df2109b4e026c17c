"""One `to_json` for every result whose JSON is simply its fields."""

from typing import Any

import msgspec


class Serializable:
    __slots__ = ()

    def to_json(self) -> dict[str, Any]:
        """The fields as JSON values, with times in ISO 8601."""
        fields: dict[str, Any] = msgspec.to_builtins(self)
        return fields
