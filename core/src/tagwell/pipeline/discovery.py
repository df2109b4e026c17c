"""Finding installed plugins, and importing only those that are asked for."""

from importlib.metadata import EntryPoint, entry_points
from typing import NamedTuple

from stevedore import NamedExtensionManager

from tagwell.contracts.errors import ProfileError
from tagwell.contracts.extras import install_advice
from tagwell.contracts.plugin import ENTRY_POINT_GROUP, Plugin

# The plugins that a default install lacks, and the extra that brings each.
EXTRAS = {"embed": "semantic", "rerank": "semantic", "llm": "llm", "snowball": "languages"}

# An upgrade under a running process changes the metadata but not the code already imported.
_VERSION_AT_IMPORT: dict[type, str] = {}


class Found(NamedTuple):
    plugin_class: type[Plugin]
    version: str


class Installed:
    """The plugins that are installed now."""

    def __init__(self) -> None:
        self.points = sorted(entry_points(group=ENTRY_POINT_GROUP), key=lambda point: point.name)
        self.names = list(dict.fromkeys(point.name for point in self.points))

    def find(self, name: str) -> Found:
        """Import a plugin, or raise a ProfileError that says why it cannot be."""
        offered = [point for point in self.points if point.name == name]
        if not offered:
            hint = f"; {install_advice(EXTRAS[name])}" if name in EXTRAS else ""
            raise ProfileError(
                f"plugins: no plugin named {name!r} is installed; "
                f"installed: {', '.join(self.names) or 'none'}{hint}"
            )
        if len(offered) > 1:
            owners = " and ".join(point.dist.name for point in offered if point.dist)
            raise ProfileError(f"plugins: {owners} both provide {name!r}; uninstall one of them")
        try:
            extension = _Manager(name, self.points)[name]
        except (Exception, SystemExit) as error:
            raise ProfileError(
                f"plugins: {name!r} cannot be imported from {offered[0].value}: {describe(error)}"
            ) from error
        found, distribution = extension.plugin, extension.entry_point.dist
        if not (isinstance(found, type) and issubclass(found, Plugin)):
            raise ProfileError(
                f"plugin {name!r}: its entry point is not a subclass of tagwell.Plugin"
            )
        if found not in _VERSION_AT_IMPORT:
            _VERSION_AT_IMPORT[found] = distribution.version if distribution else "0"
        return Found(found, _VERSION_AT_IMPORT[found])


class _Manager(NamedExtensionManager[Plugin]):
    def __init__(self, name: str, points: list[EntryPoint]) -> None:
        self._points = points
        super().__init__(ENTRY_POINT_GROUP, [name], on_load_failure_callback=_reraise)

    def list_entry_points(self) -> list[EntryPoint]:
        # stevedore's own list is cached, so it can miss an upgrade, and it has no versions.
        return self._points


def _reraise(_manager: object, _point: EntryPoint, error: BaseException) -> None:
    raise error


def describe(error: BaseException) -> str:
    """An exception as one short line that any database can hold."""
    text = " ".join(f"{type(error).__name__}: {error}"[:1000].replace("\0", " ").split())
    return text.encode(errors="replace").decode().removesuffix(":")
