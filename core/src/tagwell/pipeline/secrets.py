"""Keeping secret settings out of the store, its error messages and plugins' fingerprints."""

import dataclasses
import json
import re
import sys
from collections.abc import Iterator, Mapping
from types import FunctionType
from typing import Any, get_args, get_origin

from tagwell.pipeline.settings import field_types

_WORD_START = r"(?:^|[_-]|(?<=[a-z])(?=[A-Z]))"
_PASSWORDS = "secret|password|passphrase|credentials?|authorization"
# A plugin declares a secret as a SecretStr. For one that does not, these names are a safety net.
# Text that may be a secret is never stored. It still counts in the fingerprint, as `sort_key`
# must, unless its name leaves no doubt.
MAY_BE_SECRET = re.compile(rf"{_WORD_START}(?i:(?:api)?key|token|{_PASSWORDS})$")
SURELY_SECRET = re.compile(
    rf"{_WORD_START}(?i:(?:api|access|auth|secret)[_-]?(?:key|token)|{_PASSWORDS})$"
)
URL_WITH_PASSWORD = re.compile(r"://[^/\s:]*:([^/\s]*)@")


def secret_keys(model: Any, given: Mapping[str, Any]) -> set[str]:
    """The keys of `given` that must not be stored."""
    types = field_types(model)
    return {
        key
        for key, value in given.items()
        if _declares_secret(types.get(key)) or next(secrets_in(value, key), None) is not None
    }


def secrets_in(value: Any, key: object = "") -> Iterator[str]:
    """The text of each secret in some settings."""
    if isinstance(value, _secret_types()):
        yield str(value.get_secret_value())
    elif field_types(type(value)) or isinstance(value, Mapping):
        for name, item in _fields(value).items():
            yield from secrets_in(item, name)
    elif isinstance(value, list | tuple | set | frozenset):
        for item in value:
            yield from secrets_in(item, key)
    elif isinstance(value, str) and MAY_BE_SECRET.search(str(key)):
        yield value
    else:
        yield from URL_WITH_PASSWORD.findall(str(value))


def canonical(settings: Any) -> str:
    """The settings that decide tags, as text that is the same in every process."""
    dumped = settings.model_dump() if hasattr(settings, "model_dump") else settings or {}
    return json.dumps(_plain("", dumped), sort_keys=True)


def _plain(key: object, value: Any) -> object:
    if dataclasses.is_dataclass(value):
        counted = (each for each in dataclasses.fields(value) if not each.metadata.get("exclude"))
        value = {each.name: getattr(value, each.name) for each in counted}
    if isinstance(value, Mapping):
        return {str(name): _plain(name, item) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(key, item) for item in value]
    if isinstance(value, set | frozenset):
        return sorted((_plain(key, item) for item in value), key=repr)
    if isinstance(value, int | float | None):
        return value
    # str() would cut a pattern short, and give a function's address in this process.
    if isinstance(value, re.Pattern):
        return [str(value.pattern), value.flags]
    if isinstance(value, FunctionType):
        return f"{value.__module__}.{value.__qualname__}"
    if isinstance(value, _secret_types()) or SURELY_SECRET.search(str(key)):
        return None
    return URL_WITH_PASSWORD.sub("://", value if isinstance(value, str) else str(value))


def _fields(value: Any) -> dict[Any, Any]:
    if dataclasses.is_dataclass(value):
        return {each.name: getattr(value, each.name) for each in dataclasses.fields(value)}
    return dict(value)


def _declares_secret(annotation: Any, outer: tuple[Any, ...] = ()) -> bool:
    """`outer` holds the types that this one is inside, as a model may contain itself."""
    kind = get_origin(annotation) or annotation
    if isinstance(kind, type) and issubclass(kind, _secret_types()):
        return True
    inner = [*get_args(annotation), *(() if kind in outer else field_types(kind).values())]
    return any(_declares_secret(each, (*outer, kind)) for each in inner)


def _secret_types() -> tuple[type[Any], ...]:
    """Unless a plugin has imported pydantic, no setting can have one of its types."""
    pydantic = sys.modules.get("pydantic")
    return (pydantic.SecretStr, pydantic.SecretBytes, pydantic.Secret) if pydantic else ()
