"""A JSON Schema of profiles, with which an editor completes and checks one."""

from contextlib import suppress
from functools import reduce
from operator import or_
from types import GenericAlias
from typing import Any, Literal, NotRequired

import pydantic

from tagwell.contracts.errors import ProfileError
from tagwell.contracts.ranking import Ranking
from tagwell.pipeline.discovery import Installed
from tagwell.pipeline.validation import for_pydantic, section


def profile_schema() -> dict[str, Any]:
    """The JSON Schema of a profile, with the names and settings of the installed plugins."""
    installed = Installed()
    entries: list[Any] = []
    for name in installed.names:
        with suppress(ProfileError):
            settings = _settings(name, installed.find(name).plugin_class.Settings)
            keys = {
                "name": Literal[name],
                "settings": NotRequired[settings | None],
                "deferred": NotRequired[bool | None],
            }
            entries += [Literal[name], section(name, keys)]
    plugins = GenericAlias(list, reduce(or_, entries or [str]))
    search = NotRequired[for_pydantic(Ranking) | None]
    profile = section("Tagwell profile", {"plugins": plugins, "search": search})
    schema = pydantic.TypeAdapter(profile).json_schema()
    for model in schema["$defs"].values():
        # A misspelt setting is refused, even where its own model would ignore it.
        if "properties" in model:
            model.setdefault("additionalProperties", False)
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **schema}


def _settings(name: str, model: type | None) -> Any:
    settings = for_pydantic(model) if model else section(f"{name} settings", {})
    try:
        pydantic.TypeAdapter(settings).json_schema()
    except pydantic.PydanticUserError:
        return dict[str, Any]  # One of its types has no form in JSON.
    return settings
