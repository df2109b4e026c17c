"""A profile: the plugins that a deployment selects, their settings, and its ranking."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pydantic

from tagwell.contracts import limits
from tagwell.contracts.errors import ProfileError
from tagwell.contracts.paths import expanded
from tagwell.contracts.ranking import Ranking
from tagwell.pipeline.bounded_yaml import load_yaml
from tagwell.pipeline.settings import validated

SHIPPED = Path(__file__).parent.parent / "profiles"
DEFAULT = "default"


class PluginChoice(pydantic.BaseModel):
    # The store's copy of a profile must keep .inf, which pydantic would turn into null.
    model_config = pydantic.ConfigDict(ser_json_inf_nan="constants")

    name: str
    settings: dict[str, Any] = pydantic.Field(default_factory=dict)
    deferred: bool = False


class _Sections(pydantic.BaseModel):
    plugins: list[Any]
    search: Ranking = Ranking()


@dataclass(frozen=True)
class Profile:
    source: str
    """A shipped profile's name, or the absolute path of a file."""
    plugins: list[PluginChoice]
    search: Ranking

    @property
    def shipped(self) -> bool:
        return self.source in shipped_names()


def shipped_names() -> list[str]:
    return sorted(path.stem for path in SHIPPED.glob("*.yaml"))


def load_profile(name_or_path: str | os.PathLike[str]) -> Profile:
    if name_or_path in shipped_names():
        source, path = str(name_or_path), SHIPPED / f"{name_or_path}.yaml"
    else:
        path = expanded(name_or_path).absolute()
        source = str(path)
    try:
        with path.open("rb") as file:
            document = load_yaml(file.read(limits.PROFILE_BYTES + 1))
    except OSError as error:
        raise ProfileError(
            f"cannot read the profile {os.fspath(name_or_path)!r}: {error.strerror}; "
            f"give a YAML file or one of: {', '.join(shipped_names())}"
        ) from None
    except ProfileError as error:
        raise ProfileError(f"profile {source}: {error}") from None
    return parse_profile(document, source)


def parse_profile(document: object, source: str) -> Profile:
    try:
        if not isinstance(document, dict):
            raise ProfileError("expected the key 'plugins', with a list of plugin names under it")
        sections = validated(_Sections, _without_blanks(document, _Sections))
        choices = [_choice(entry, place) for place, entry in enumerate(sections.plugins)]
        seen: set[str] = set()
        for choice in choices:
            if choice.name in seen:
                raise ProfileError(f"plugins: {choice.name!r} is listed twice")
            seen.add(choice.name)
    except ProfileError as error:
        raise ProfileError(f"profile {source}: {error}") from None
    return Profile(source, choices, sections.search)


def _choice(entry: object, place: int) -> PluginChoice:
    if isinstance(entry, str):
        return PluginChoice(name=entry)
    if not isinstance(entry, dict):
        raise ProfileError(f"plugins.{place}: expected a plugin's name, or name and settings")
    return validated(PluginChoice, _without_blanks(entry, PluginChoice), f"plugins.{place}")


def _without_blanks(section: dict[str, Any], model: type[pydantic.BaseModel]) -> dict[str, Any]:
    """A known key with nothing after it, as when its lines are commented out, is not set."""
    known = model.model_fields
    return {key: value for key, value in section.items() if value is not None or key not in known}
