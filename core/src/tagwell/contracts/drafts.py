"""A record on its way in, validated. Every write passes through here."""

from collections.abc import Iterable, Mapping
from datetime import datetime
from typing import Any

import pydantic

from tagwell.contracts import limits
from tagwell.contracts.errors import InputError
from tagwell.contracts.text import checked_name, storable
from tagwell.contracts.times import as_utc

TAGS_ARE_DERIVED = (
    "tags are derived from content and cannot be written by hand; "
    "store your own labels as properties, such as 'tag:urgent'"
)


def split_property(text: str) -> tuple[str, str]:
    """Split `label:value` at the first colon."""
    if not isinstance(text, str):
        raise InputError(f"a property must be text such as 'org:Acme', not {type(text).__name__}")
    if len(text) > limits.PROPERTY_LENGTH:
        raise InputError(
            f"the property {text[:40]!r}... is longer than the limit of "
            f"{limits.PROPERTY_LENGTH:,} characters"
        )
    storable(text, "a property")
    label, _, value = (part.strip() for part in text.partition(":"))
    if not label or not value:
        raise InputError(f"the property {text[:80]!r} is not label:value, such as 'org:Acme'")
    return label, value


def checked_properties(properties: Iterable[str]) -> list[str]:
    """Tidy the space around each label and value, and drop repeats."""
    given = [properties] if isinstance(properties, str) else list(properties)
    if len(given) > limits.PROPERTIES_PER_RECORD:
        raise InputError(
            f"{len(given):,} properties are more than the limit of {limits.PROPERTIES_PER_RECORD:,}"
        )
    return list(dict.fromkeys(":".join(split_property(text)) for text in given))


def checked_content(content: str) -> str:
    if not isinstance(content, str):
        raise InputError(f"content must be text, not {type(content).__name__}")
    if len(content) > limits.CONTENT_BYTES or (
        len(storable(content, "content")) > limits.CONTENT_BYTES
    ):
        raise InputError(f"content is larger than the limit of {limits.CONTENT_BYTES >> 20} MiB")
    if not content or content.isspace():
        raise InputError("content is empty")
    return content


class Draft(pydantic.BaseModel):
    """What a caller may set on a record. Build one with `Draft.of`."""

    model_config = pydantic.ConfigDict(extra="forbid", frozen=True, defer_build=True)

    content: pydantic.StrictStr
    id: pydantic.StrictStr | None = None
    properties: list[pydantic.StrictStr] = pydantic.Field(default_factory=list)
    thread: pydantic.StrictStr | None = None
    written_at: pydantic.AwareDatetime | None = pydantic.Field(default=None, strict=True)

    @classmethod
    def of(cls, fields: Mapping[str, Any]) -> "Draft":
        """Validate `fields`, or raise an InputError that names the one at fault."""
        if "tags" in fields:
            raise InputError(TAGS_ARE_DERIVED)
        clean = dict(fields)
        # A record's own JSON can be fed back in; the store numbers the versions.
        clean.pop("version", None)
        if isinstance(content := clean.get("content"), str):
            checked_content(content)
        for name in ("id", "thread"):
            if clean.get(name) is not None:
                checked_name(clean[name], name)
        properties = clean.get("properties") or []
        if isinstance(properties, Mapping) or not isinstance(properties, Iterable):
            raise InputError("properties must be a list such as ['org:Acme']")
        clean["properties"] = checked_properties(properties)
        if isinstance(written_at := clean.get("written_at"), datetime):
            clean["written_at"] = as_utc(written_at)
        try:
            return cls.model_validate(clean)
        except pydantic.ValidationError as error:
            problem = error.errors()[0]
            name = str(problem["loc"][0])
            if problem["type"] == "extra_forbidden":
                raise InputError(
                    f"unknown field {name!r}; a record has {', '.join(cls.model_fields)}"
                ) from None
            raise InputError(f"{name}: {problem['msg'].lower()}") from None
