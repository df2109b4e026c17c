"""Validating a profile against a pydantic model, and keeping its secrets out of stores."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from types import FunctionType
from typing import Any, TypeVar, get_args, get_origin

import pydantic

from tagwell.contracts.errors import ProfileError

Model = TypeVar("Model", bound=pydantic.BaseModel)

SECRET_NAME = re.compile(
    r"(?:^|[_-]|(?<=[a-z])(?=[A-Z]))"
    r"(?i:(?:api)?key|token|secret|password|passphrase|credentials?|authorization)$"
)
URL_WITH_PASSWORD = re.compile(r"://[^/\s:]*:([^/\s]*)@")
SECRET_TYPES = (pydantic.SecretStr, pydantic.SecretBytes, pydantic.Secret)


def validated(model: type[Model], given: Mapping[str, Any], place: str = "") -> Model:
    """Build `model`, or name the key at fault and the valid choices. Values are never echoed."""
    _refuse_unknown_keys(model, given, place)
    try:
        return model.model_validate(given)
    except pydantic.ValidationError as error:
        problem = error.errors()[0]
        key = ".".join(str(part) for part in (place, *problem["loc"]) if part != "")
        raise ProfileError(f"{key}: {problem['msg'].removeprefix('Value error, ')}") from None


def _refuse_unknown_keys(
    model: type[pydantic.BaseModel], given: Mapping[str, Any], place: str
) -> None:
    fields = {field.alias or name: field for name, field in model.model_fields.items()}
    for key, value in given.items():
        path = f"{place}.{key}" if place else str(key)
        if key not in fields:
            if model.model_config.get("extra") == "allow":
                continue
            raise unknown_key(path, list(fields))
        inner = fields[key].annotation
        is_model = isinstance(inner, type) and issubclass(inner, pydantic.BaseModel)
        if is_model and isinstance(value, Mapping):
            _refuse_unknown_keys(inner, value, path)  # type: ignore[arg-type]


def unknown_key(path: str, valid: Sequence[str]) -> ProfileError:
    choices = f"valid keys: {', '.join(valid)}" if valid else "no keys are valid here"
    return ProfileError(f"unknown key {path!r}; {choices}")


def secret_keys(model: type[pydantic.BaseModel] | None, given: Mapping[str, Any]) -> set[str]:
    """The settings that hold a secret, by their declared type, their name or their look."""
    declared = {
        key
        for name, field in (model.model_fields if model else {}).items()
        if _declares_secret(field.annotation)
        for key in (name, field.alias)
    }
    return {key for key, value in given.items() if key in declared or _looks_secret(key, value)}


def _declares_secret(annotation: Any, outer: tuple[Any, ...] = ()) -> bool:
    """`outer` holds the types that this one is inside, as a model may contain itself."""
    kind, inner = get_origin(annotation) or annotation, get_args(annotation)
    if isinstance(kind, type) and issubclass(kind, SECRET_TYPES):
        return True
    if isinstance(kind, type) and issubclass(kind, pydantic.BaseModel) and kind not in outer:
        inner = tuple(field.annotation for field in kind.model_fields.values())
    return any(_declares_secret(each, (*outer, kind)) for each in inner)


def _looks_secret(key: object, value: object) -> bool:
    if isinstance(value, Mapping):
        return any(_looks_secret(*item) for item in value.items())
    if isinstance(value, list):
        return any(_looks_secret(key, item) for item in value)
    return isinstance(value, str) and bool(
        SECRET_NAME.search(str(key)) or URL_WITH_PASSWORD.search(value)
    )


def secrets_in(value: object, key: object = "") -> Iterator[str]:
    """The text of each secret in some settings."""
    if isinstance(value, pydantic.BaseModel | Mapping):
        for name, item in dict(value).items():
            yield from secrets_in(item, name)
    elif isinstance(value, list | tuple | set | frozenset):
        for item in value:
            yield from secrets_in(item, key)
    elif isinstance(value, SECRET_TYPES):
        yield str(value.get_secret_value())
    elif isinstance(value, str) and SECRET_NAME.search(str(key)):
        yield value
    else:
        yield from URL_WITH_PASSWORD.findall(str(value))


def canonical(settings: pydantic.BaseModel | None) -> str:
    """The settings as text that is the same in every process. Secrets are left out."""
    return json.dumps(_plain("", settings.model_dump() if settings else {}), sort_keys=True)


def _plain(key: object, value: object) -> object:
    if isinstance(value, Mapping):
        return {str(name): _plain(name, item) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(key, item) for item in value]
    if isinstance(value, set | frozenset):
        return sorted((_plain(key, item) for item in value), key=repr)
    if isinstance(value, int | float | None):
        return value
    # As text, a pattern is cut short and a function holds its address in this process.
    if isinstance(value, re.Pattern):
        return [str(value.pattern), value.flags]
    if isinstance(value, FunctionType):
        return f"{value.__module__}.{value.__qualname__}"
    if isinstance(value, SECRET_TYPES) or SECRET_NAME.search(str(key)):
        return None
    return URL_WITH_PASSWORD.sub("://", value if isinstance(value, str) else str(value))
