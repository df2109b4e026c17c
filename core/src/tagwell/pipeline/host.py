"""Finding plugins through entry points, and checking their settings and hooks."""

import inspect
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import datetime
from functools import partial
from importlib.metadata import EntryPoint, entry_points
from itertools import islice
from typing import Any

import pluggy
from xxhash import xxh3_64_hexdigest

from tagwell.contracts import limits
from tagwell.contracts.errors import ProfileError
from tagwell.contracts.hits import Hit
from tagwell.contracts.plugin import ENTRY_POINT_GROUP, Hooks, Plugin, PluginVersion
from tagwell.contracts.records import Record
from tagwell.contracts.tags import Interval, Tag, Term
from tagwell.pipeline.profile import PluginChoice
from tagwell.pipeline.secrets import canonical
from tagwell.pipeline.settings import unknown_key, validated

HOOKS = [name for name in vars(Hooks) if not name.startswith("_")]
EXTRAS = {"embed": "semantic", "rerank": "semantic", "llm": "llm", "snowball": "languages"}


class LoadedPlugin:
    """One configured plugin. It has a manager to itself, so its failure costs no other's result."""

    def __init__(self, choice: PluginChoice, plugin_class: Any, version: str) -> None:
        self.choice = choice
        self.name = choice.name
        self.deferred = choice.deferred
        self.instance = _instantiate(plugin_class, choice)
        self._hooks = _checked_hooks(self.instance)
        self._extract = _direct(self._hooks.extract, "record")
        self._read_query = None
        if self.has("read_query"):
            self._read_query = _direct(self._hooks.read_query, "text", "now")
        self.rank_features: Callable[[Record], Any] | None = None
        if self.has("rank_features"):
            self.rank_features = _direct(self._hooks.rank_features, "record")
        self.has_batch_hook = self.has("extract_batch")
        reads_properties = not choice.deferred and bool({Term, Interval} & {*self.instance.kinds})
        # Any other plugin may be slow, so it reads queries only if it has a hook for them.
        self.reads_queries = reads_properties or self.has("read_query")
        identity = f"{canonical(self.instance.settings)}\0{self.instance.fingerprint()}"
        output_version = self.instance.output_version
        self.version = PluginVersion(
            name=choice.name,
            version=version,
            fingerprint=xxh3_64_hexdigest(identity.encode()),
            reads_written_at=bool(self.instance.reads_written_at),
            reads_properties=reads_properties,
            output_version=version if output_version is None else str(output_version),
        )

    def has(self, hook: str) -> bool:
        return bool(getattr(self._hooks, hook).get_hookimpls())

    def extract(self, record: Record) -> list[Tag]:
        return _listed(self._extract, record)

    def extract_batch(self, records: Sequence[Record]) -> Sequence[Sequence[Tag] | Exception]:
        """Each record's tags in order, or the exception that stands in their place."""
        if self.has_batch_hook:
            return self._one_each("extract_batch", records, records=records)
        results: list[Sequence[Tag] | Exception] = []
        for record in records:
            try:
                results.append(_listed(self._extract, record))
            except Exception as error:
                results.append(error)
        return results

    def read_query(self, text: str, now: datetime) -> list[Tag]:
        if self._read_query:
            return _listed(self._read_query, text, now)
        return self.extract(Record(content=text, written_at=now))

    def read_when(self, text: str, now: datetime) -> Interval | None:
        interval = self._hooks.read_when(text=text, now=now)
        if interval is not None and not isinstance(interval, Interval):
            raise TypeError(f"read_when gave {type(interval).__name__}, not an Interval")
        return interval

    def rerank(self, query: str, hits: Sequence[Hit]) -> list[float]:
        return list(map(float, self._one_each("rerank", hits, query=query, hits=hits)))

    def _one_each(self, hook: str, items: Sequence[object], **arguments: object) -> list[Any]:
        results = _listed(partial(getattr(self._hooks, hook), **arguments))
        if len(results) != len(items):
            raise ValueError(f"{hook} gave {len(results)} results for {len(items)} records")
        return results


def installed_plugins() -> list[EntryPoint]:
    return sorted(entry_points(group=ENTRY_POINT_GROUP), key=lambda point: point.name)


def load_plugins(choices: Sequence[PluginChoice]) -> list[LoadedPlugin]:
    """Import exactly the chosen plugins."""
    installed = installed_plugins()
    points = [_entry_point(choice.name, installed) for choice in choices]
    plugins = []
    for choice, (plugin_class, version) in zip(choices, map(_imported, points), strict=True):
        try:
            plugins.append(LoadedPlugin(choice, plugin_class, version))
        except ProfileError as error:
            raise ProfileError(f"plugin {choice.name!r}: {error}") from None
        except Exception as error:
            raise ProfileError(f"plugin {choice.name!r} cannot start: {describe(error)}") from error
    return plugins


def load_plugin(name: str, settings: Mapping[str, Any] | None = None) -> LoadedPlugin:
    return load_plugins([PluginChoice(name=name, settings=dict(settings or {}))])[0]


def describe(error: BaseException) -> str:
    """An exception as one short line that any database can hold."""
    text = " ".join(f"{type(error).__name__}: {error}"[:1000].replace("\0", " ").split())
    return text.encode(errors="replace").decode().removesuffix(":")


def _entry_point(name: str, installed: Sequence[EntryPoint]) -> EntryPoint:
    offered = [point for point in installed if point.name == name]
    if not offered:
        names = ", ".join(dict.fromkeys(point.name for point in installed))
        hint = f"; it comes with Tagwell's {EXTRAS[name]!r} extra" if name in EXTRAS else ""
        raise ProfileError(
            f"plugins: no plugin named {name!r} is installed; installed: {names}{hint}"
        )
    if len(offered) > 1:
        owners = " and ".join(point.dist.name for point in offered if point.dist)
        raise ProfileError(f"plugins: {owners} both provide {name!r}; uninstall one of them")
    return offered[0]


# An upgrade under a running process changes the metadata but not the code already imported.
_VERSION_AT_IMPORT: dict[type, str] = {}


def _imported(point: EntryPoint) -> tuple[type, str]:
    version = point.dist.version if point.dist else "0"
    try:
        plugin_class = point.load()
    except Exception as error:
        raise ProfileError(
            f"plugins: {point.name!r} cannot be imported from {point.value}: {describe(error)}"
        ) from error
    return plugin_class, _VERSION_AT_IMPORT.setdefault(plugin_class, version)


def _instantiate(plugin_class: Any, choice: PluginChoice) -> Plugin:
    if not (isinstance(plugin_class, type) and issubclass(plugin_class, Plugin)):
        raise ProfileError("its entry point is not a subclass of tagwell.Plugin")
    if plugin_class.Settings is not None:
        return plugin_class(validated(plugin_class.Settings, choice.settings, "settings"))
    for key in choice.settings:
        raise unknown_key(f"settings.{key}", [])
    return plugin_class()


def _checked_hooks(instance: Plugin) -> pluggy.HookRelay:
    manager = pluggy.PluginManager("tagwell")
    manager.add_hookspecs(Hooks)
    try:
        manager.register(instance, type(instance).__name__)
        manager.check_pending()
    except pluggy.PluginValidationError as error:
        reason = " ".join(str(error).split())
        raise ProfileError(f"{reason}; valid hooks: {', '.join(HOOKS)}") from None
    if not (manager.hook.extract.get_hookimpls() or manager.hook.rerank.get_hookimpls()):
        marked = "" if inspect.ismethod(getattr(instance, "extract", None)) else "add it and "
        raise ProfileError(f"it has no 'extract' hook; {marked}mark it with @tagwell.hookimpl")
    return manager.hook


def _direct(hook: pluggy.HookCaller, *names: str) -> Callable[..., object]:
    """A lone, plain hook is called itself: pluggy's dispatch costs as much as tagging."""
    match hook.get_hookimpls():
        case [only] if only.argnames == names and not (only.wrapper or only.hookwrapper):
            return only.function
    return lambda *values: hook(**dict(zip(names, values, strict=True)))


def _listed(hook: Callable[..., object], *arguments: object) -> list[Any]:
    try:
        result = hook(*arguments)
        if type(result) is list:
            return result
        if not isinstance(result, Iterable) or isinstance(result, str | bytes | Mapping):
            raise TypeError(f"expected a list of tags, got {type(result).__name__}")
        # No content has more words than bytes, so a generator that gives more will never end.
        tags = list(islice(result, limits.CONTENT_BYTES + 1))
        if len(tags) > limits.CONTENT_BYTES:
            raise ValueError(
                f"more than the limit of {limits.TAGS_PER_RECORD:,} tags on one record"
            )
        return tags
    except (Exception, KeyboardInterrupt):
        raise
    except BaseException as error:
        # sys.exit, a cancelled asyncio task or a Rust panic is a failure like any other.
        raise RuntimeError(f"the plugin ended with {describe(error)}") from error
