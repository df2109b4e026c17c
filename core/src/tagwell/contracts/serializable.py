"""The one way in which a result becomes JSON."""

from dataclasses import fields
from typing import Any, ClassVar

import msgspec


class Serializable:
    """A dataclass whose JSON has a key for each field, and `kind` if the class has one."""

    __slots__ = ()
    _FLATTENED: ClassVar[tuple[str, ...]] = ("record",)
    """The fields whose own keys take their place."""
    _OPTIONAL: ClassVar[tuple[str, ...]] = ()
    """The fields that are left out while they have their default."""

    def to_json(self) -> dict[str, Any]:
        """The fields as JSON values, with times in ISO 8601."""
        kind = getattr(type(self), "kind", None)
        keys: dict[str, Any] = {"kind": kind} if isinstance(kind, str) else {}
        for field in fields(self):  # type: ignore[arg-type]
            value = getattr(self, field.name)
            default = field.default_factory() if callable(field.default_factory) else field.default
            if field.name in self._FLATTENED and isinstance(value, Serializable):
                keys |= value.to_json()
            elif field.name not in self._OPTIONAL or value != default:
                keys[field.name] = _json(value)
        return keys


def _json(value: Any) -> Any:
    if hasattr(value, "to_json"):
        return value.to_json()
    if isinstance(value, list | tuple):
        return list(map(_json, value))
    return msgspec.to_builtins(value)
