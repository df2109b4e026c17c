"""A profile: the plugins that a deployment selects, their settings, and its ranking."""

import json
import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from xxhash import xxh3_64_hexdigest

from tagwell.contracts import limits
from tagwell.contracts.errors import ProfileError
from tagwell.contracts.paths import expanded
from tagwell.contracts.ranking import Ranking
from tagwell.pipeline.settings import field_types, validated

SHIPPED = Path(__file__).parent.parent / "profiles"
# The shipped files, already parsed, by the hash of their bytes. `make docs` writes it.
PARSED = SHIPPED / "parsed.json"
DEFAULT = "default"
# The source of a profile that a program gave as a mapping.
MAPPING = "(mapping)"

# A shipped profile's name, the path of a YAML file, or what such a file would hold.
ProfileSource = str | os.PathLike[str] | Mapping[str, Any]


@dataclass(frozen=True)
class PluginChoice:
    name: str
    settings: dict[str, Any] = field(default_factory=dict)
    deferred: bool = False


@dataclass(frozen=True)
class _Sections:
    plugins: list[Any]
    search: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Profile:
    source: str
    """A shipped profile's name, the absolute path of a file, or `MAPPING`."""
    plugins: list[PluginChoice]
    search: Ranking
    search_settings: dict[str, Any]
    """The keys of `search` that the profile sets."""

    @property
    def shipped(self) -> bool:
        return self.source in shipped_names()


def shipped_names() -> list[str]:
    return sorted(path.stem for path in SHIPPED.glob("*.yaml"))


def load_profile(given: ProfileSource) -> Profile:
    if isinstance(given, Mapping):
        return parse_profile(given, MAPPING)
    if not isinstance(given, str | os.PathLike):
        raise ProfileError(f"a profile is a name, a path or a mapping, not {type(given).__name__}")
    if given in shipped_names():
        source, path = str(given), SHIPPED / f"{given}.yaml"
    else:
        path = expanded(given).absolute()
        source = str(path)
    try:
        with path.open("rb") as file:
            document = _parsed(file.read(limits.PROFILE_BYTES + 1))
    except OSError as error:
        raise ProfileError(
            f"cannot read the profile {os.fspath(given)!r}: {error.strerror}; "
            f"give a YAML file or one of: {', '.join(shipped_names())}"
        ) from None
    except ProfileError as error:
        raise ProfileError(f"profile {source}: {error}") from None
    return parse_profile(document, source)


def _parsed(text: bytes) -> object:
    if known := json.loads(PARSED.read_bytes()).get(xxh3_64_hexdigest(text)):
        return known
    # Importing YAML would take a tenth of a short command's time.
    from tagwell.pipeline.bounded_yaml import load_yaml

    return load_yaml(text)


def parse_profile(document: object, source: str) -> Profile:
    try:
        if not isinstance(document, Mapping):
            raise ProfileError("expected the key 'plugins', with a list of plugin names under it")
        sections = validated(_Sections, _without_blanks(document, _Sections))
        ranking = validated(Ranking, sections.search, "search")
        choices = [_choice(entry, place) for place, entry in enumerate(sections.plugins)]
        seen: set[str] = set()
        for choice in choices:
            if choice.name in seen:
                raise ProfileError(f"plugins: {choice.name!r} is listed twice")
            seen.add(choice.name)
    except ProfileError as error:
        raise ProfileError(f"profile {source}: {error}") from None
    return Profile(source, choices, ranking, sections.search)


def _choice(entry: object, place: int) -> PluginChoice:
    if isinstance(entry, str):
        return PluginChoice(name=entry)
    if not isinstance(entry, Mapping):
        raise ProfileError(f"plugins.{place}: expected a plugin's name, or name and settings")
    return validated(PluginChoice, _without_blanks(entry, PluginChoice), f"plugins.{place}")


def _without_blanks(section: Mapping[str, Any], model: type) -> dict[str, Any]:
    """A known key with nothing after it, as when its lines are commented out, is not set."""
    known = field_types(model)
    return {key: value for key, value in section.items() if value is not None or key not in known}
