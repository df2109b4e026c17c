"""Turning a section of a profile into the dataclass or pydantic model that describes it."""

import dataclasses
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar, get_type_hints

import msgspec

from tagwell.contracts.errors import ProfileError

Model = TypeVar("Model")


def built(
    model: type[Model], given: Mapping[str, Any], place: str = "", *, trusted: bool = False
) -> Model:
    """Build `model`, or raise a ProfileError that names the key at fault and the valid choices.

    pydantic validates it, but importing pydantic adds a third to a short command's time. So a
    `trusted` section, one that has been validated before, is only converted if it can be.
    """
    _refuse_unknown_keys(model, given, place)
    if trusted and "pydantic" not in sys.modules:
        with suppress(msgspec.ValidationError, TypeError):
            return msgspec.convert(given, model, dec_hook=_to_path)
    from tagwell.pipeline.validation import ValidationError, first_problem, validated

    try:
        return validated(model, given)
    except ValidationError as error:
        keys, reason = first_problem(error)
    # A dataclass's own checks cannot say where they are, so they start with the key.
    named, _, rest = reason.partition(": ")
    if not keys and named in field_types(model):
        keys, reason = [named], rest
    raise ProfileError(f"{_joined(place, *keys)}: {reason}")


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


def _to_path(wanted: type, value: Any) -> Path:
    if wanted is not Path:
        raise TypeError(f"only pydantic can build a {wanted}")
    return Path(value)


def _joined(*keys: object) -> str:
    return ".".join(str(key) for key in keys if key != "")
