"""Checking a section of a profile against a dataclass or a pydantic model.

pydantic is slow to import, so it is loaded only for a plugin that uses it.
"""

import dataclasses
import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Literal, TypeVar, get_args, get_origin, get_type_hints

import msgspec

from tagwell.contracts.errors import ProfileError

Model = TypeVar("Model")

MSGSPEC_ERROR = re.compile(r"(.*?)(?: - at `\$\.?(.*)`)?", re.DOTALL)


def validated(model: type[Model], given: Mapping[str, Any], place: str = "") -> Model:
    """Build `model`, or raise a ProfileError that names the key at fault and the valid choices."""
    _refuse_unknown_keys(model, given, place)
    if not dataclasses.is_dataclass(model):
        return _validated_by_pydantic(model, given, place)
    try:
        return msgspec.convert(given, model, strict=False, dec_hook=_to_path)
    except msgspec.ValidationError as error:
        reason, key = MSGSPEC_ERROR.fullmatch(str(error)).groups("")  # type: ignore[union-attr]
        # A dataclass's own checks cannot say where they are, so they start with the key.
        named, _, rest = reason.partition(": ")
        if not key and named in field_types(model):
            key, reason = named, rest
        if choices := _choices(field_types(model).get(key)):
            reason = f"expected one of {', '.join(choices)}"
        raise ProfileError(f"{_joined(place, key)}: {reason.replace('`', '')}") from None


def field_types(model: Any) -> dict[str, Any]:
    """Each key that `model` takes, with its type. Empty for anything that is not a model."""
    if not isinstance(model, type):
        return {}
    if dataclasses.is_dataclass(model):
        hints = get_type_hints(model)
        return {field.name: hints[field.name] for field in dataclasses.fields(model)}
    fields = getattr(model, "model_fields", {})
    return {field.alias or name: field.annotation for name, field in fields.items()}


def unknown_key(path: str, valid: Sequence[str]) -> ProfileError:
    choices = f"valid keys: {', '.join(valid)}" if valid else "no keys are valid here"
    return ProfileError(f"unknown key {path!r}; {choices}")


def _refuse_unknown_keys(model: Any, given: Mapping[str, Any], place: str) -> None:
    types = field_types(model)
    for key, value in given.items():
        if key not in types:
            if getattr(model, "model_config", {}).get("extra") != "allow":
                raise unknown_key(_joined(place, key), list(types))
        elif isinstance(value, Mapping) and field_types(types[key]):
            _refuse_unknown_keys(types[key], value, _joined(place, key))


def _validated_by_pydantic(model: type[Model], given: Mapping[str, Any], place: str) -> Model:
    import pydantic

    try:
        return pydantic.TypeAdapter(model).validate_python(given)
    except pydantic.ValidationError as error:
        problem = error.errors()[0]
        reason = problem["msg"].removeprefix("Value error, ")
        raise ProfileError(f"{_joined(place, *problem['loc'])}: {reason}") from None


def _choices(annotation: Any) -> list[str]:
    if get_origin(annotation) is Literal:
        return list(map(str, get_args(annotation)))
    return [choice for inner in get_args(annotation) for choice in _choices(inner)]


def _to_path(wanted: type, value: Any) -> Path:
    if wanted is not Path or not isinstance(value, str | os.PathLike):
        raise TypeError(f"Expected {wanted.__name__}, got {type(value).__name__}")
    return Path(value)


def _joined(*keys: object) -> str:
    return ".".join(str(key) for key in keys if key != "")
