"""A profile: the plugins that a deployment selects, their settings, and its ranking."""

import os
import warnings
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from xxhash import xxh3_64_hexdigest

from tagwell.contracts import limits
from tagwell.contracts.errors import InputError, ProfileError, TagwellWarning
from tagwell.contracts.paths import expanded
from tagwell.contracts.ranking import RETIRED, Ranking
from tagwell.pipeline.settings import built, field_types

_PACKAGE = Path(__file__).parent.parent
# A build copies the repository's profiles into the package; a checkout has them at its top.
SHIPPED = _PACKAGE / "profiles"
if not SHIPPED.is_dir():
    SHIPPED = _PACKAGE.parents[2] / "profiles"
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
    search_settings: dict[str, Any]
    """The keys of `search` that the profile sets."""
    trusted: bool = False
    """Whether it has been validated before: it is shipped, or a store remembers it."""

    @property
    def shipped(self) -> bool:
        return self.source in shipped_names()


def shipped_names() -> list[str]:
    return sorted(path.stem for path in SHIPPED.glob("*.yaml"))


def shipped_digest(name: str) -> str:
    """Text that changes when a shipped profile does. Empty if there is no such profile."""
    path = SHIPPED / f"{name}.yaml"
    return xxh3_64_hexdigest(path.read_bytes()) if path.exists() else ""


def load_profile(given: ProfileSource) -> Profile:
    if isinstance(given, Mapping):
        return parse_profile(given, MAPPING)
    if not isinstance(given, str | os.PathLike):
        raise ProfileError(f"a profile is a name, a path or a mapping, not {type(given).__name__}")
    shipped = given in shipped_names()
    source = str(given if shipped else expanded(given).absolute())
    return parse_profile(read_document(source), source, trusted=shipped)


def read_document(source: str) -> object:
    """What the YAML of a shipped name or an absolute path holds."""
    from tagwell.pipeline.bounded_yaml import load_yaml

    path = Path(source) if Path(source).is_absolute() else SHIPPED / f"{source}.yaml"
    try:
        with path.open("rb") as file:
            return load_yaml(file.read(limits.PROFILE_BYTES + 1))
    except OSError as error:
        raise ProfileError(
            f"cannot read the profile {source!r}: {error.strerror}; "
            f"give a YAML file or one of: {', '.join(shipped_names())}"
        ) from None
    except InputError as error:
        raise ProfileError(f"profile {source}: {error}") from None


def parse_profile(document: object, source: str, *, trusted: bool = False) -> Profile:
    try:
        if not isinstance(document, Mapping):
            raise ProfileError("expected the key 'plugins', with a list of plugin names under it")
        sections = built(_Sections, _without_blanks(document, _Sections), trusted=trusted)
        search = without_retired(sections.search)
        built(Ranking, search, "search", trusted=trusted)
        choices = [_choice(entry, place, trusted) for place, entry in enumerate(sections.plugins)]
        seen: set[str] = set()
        for choice in choices:
            if choice.name in seen:
                raise ProfileError(f"plugins: {choice.name!r} is listed twice")
            seen.add(choice.name)
    except ProfileError as error:
        raise ProfileError(f"profile {source}: {error}") from None
    retired = [f"search.{key} ({RETIRED[key]})" for key in sections.search if key in RETIRED]
    if retired and not trusted:
        message = f"profile {source}: these keys no longer have any effect: {', '.join(retired)}"
        warnings.warn(message, TagwellWarning, stacklevel=1)
    return Profile(source, choices, search, trusted)


def without_retired(search: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in search.items() if key not in RETIRED}


def _choice(entry: object, place: int, trusted: bool) -> PluginChoice:
    if isinstance(entry, str):
        return PluginChoice(name=entry)
    if not isinstance(entry, Mapping):
        raise ProfileError(f"plugins.{place}: expected a plugin's name, or name and settings")
    given = _without_blanks(entry, PluginChoice)
    return built(PluginChoice, given, f"plugins.{place}", trusted=trusted)


def _without_blanks(section: Mapping[str, Any], model: type) -> dict[str, Any]:
    """A known key with nothing after it, as when its lines are commented out, is not set."""
    known = field_types(model)
    return {key: value for key, value in section.items() if value is not None or key not in known}
