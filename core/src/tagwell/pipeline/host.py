"""Starting a profile's plugins, checking their settings and hooks, and calling them."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from datetime import datetime
from itertools import islice
from typing import Any, TypeVar

import pluggy
from xxhash import xxh3_64_hexdigest

from tagwell.contracts.errors import ProfileError
from tagwell.contracts.hits import Hit
from tagwell.contracts.plugin import Hooks, Plugin, PluginVersion
from tagwell.contracts.records import Record
from tagwell.contracts.tags import Interval, Tag, Term
from tagwell.pipeline.discovery import Found, Installed, describe
from tagwell.pipeline.profile import PluginChoice
from tagwell.pipeline.secrets import canonical
from tagwell.pipeline.settings import built, unknown_key
from tagwell.pipeline.tidying import listed_tags, require_list, tidy

Result = TypeVar("Result")

HOOKS = [name for name in vars(Hooks) if not name.startswith("_")]


class LoadedPlugin:
    """One configured plugin. It has a manager to itself, so its failure costs no other's result."""

    def __init__(
        self, choice: PluginChoice, found: Found, needs: Sequence["LoadedPlugin"], *, trusted: bool
    ) -> None:
        self.choice = choice
        self.name = choice.name
        self.deferred = choice.deferred
        self.needs = needs
        self.instance = instance = _instantiate(found.plugin_class, choice, trusted=trusted)
        self._hooks = _checked_hooks(instance)
        self._implemented = {name for name in HOOKS if getattr(self._hooks, name).get_hookimpls()}
        reads_properties = not choice.deferred and bool({Term, Interval} & {*instance.kinds})
        # Any other plugin may be slow, so it reads queries only if it has a hook for them.
        self.reads_queries = reads_properties or self.has("read_query")
        identity = [canonical(instance.settings), instance.fingerprint()]
        identity += [repr(need.version.output) for need in needs]
        output_version = instance.output_version
        self.version: PluginVersion = PluginVersion(
            name=choice.name,
            version=found.version,
            fingerprint=xxh3_64_hexdigest("\0".join(map(str, identity)).encode()),
            reads_written_at=bool(instance.reads_written_at)
            or any(need.version.reads_written_at for need in needs),
            reads_properties=reads_properties,
            output_version=found.version if output_version is None else str(output_version),
        )

    def has(self, hook: str) -> bool:
        return hook in self._implemented

    def needed_tags(self, record: Record) -> list[Tag]:
        """What the plugins that it needs make of a record, as a store would keep it."""
        return [tag for need in self.needs for tag in tidy(need.extract(record)).of_content()]

    def extract(self, record: Record, tags: Sequence[Tag] | None = None) -> list[Tag]:
        """`tags` are the `needed_tags`, if they are already known."""
        if tags is None:
            tags = self.needed_tags(record) if self.needs else ()
        (result,) = self._extract_each([record], [tags])
        if isinstance(result, Exception):
            raise result
        return result

    def extract_batch(
        self, records: Sequence[Record], tags: Sequence[Sequence[Tag]] | None = None
    ) -> list[list[Tag] | Exception]:
        """Each record's tags in order, or the exception that stands in their place."""
        if tags is None:
            tags = list(map(self.needed_tags, records)) if self.needs else [()] * len(records)
        if not self.has("extract_batch"):
            return self._extract_each(records, tags)
        results = self._one_each("extract_batch", records, records=records, tags=tags)
        for place, (record, result) in enumerate(zip(records, results, strict=True)):
            try:
                if not isinstance(result, Exception):
                    results[place] = listed_tags(result, record.content)
            except BaseException as error:
                results[place] = _failure(error)
        return results

    def _extract_each(
        self, records: Sequence[Record], tags: Sequence[Sequence[Tag]]
    ) -> list[list[Tag] | Exception]:
        extract = self._hooks.extract
        results: list[list[Tag] | Exception] = []
        for record, given in zip(records, tags, strict=True):
            try:
                results.append(listed_tags(extract(record=record, tags=given), record.content))
            except BaseException as error:
                results.append(_failure(error))
        return results

    def rank_features(self, records: Sequence[Record]) -> list[Mapping[str, float] | None]:
        if self.has("rank_features_batch"):
            return self._one_each("rank_features_batch", records, records=records)
        if self.has("rank_features"):
            return _guarded(lambda: [self._hooks.rank_features(record=each) for each in records])
        return [None] * len(records)

    def read_query(self, text: str, now: datetime) -> list[Tag]:
        if self.has("read_query"):
            return _guarded(lambda: listed_tags(self._hooks.read_query(text=text, now=now), text))
        return self.extract(Record(content=text, written_at=now))

    def related_terms(self, term: str) -> Mapping[str, float] | None:
        related = _guarded(lambda: self._hooks.related_terms(term=term))
        if related is not None and not isinstance(related, Mapping):
            raise TypeError(f"related_terms gave {type(related).__name__}, not a mapping")
        return related

    def read_when(self, text: str, now: datetime) -> Interval | None:
        interval = _guarded(lambda: self._hooks.read_when(text=text, now=now))
        if interval is not None and not isinstance(interval, Interval):
            raise TypeError(f"read_when gave {type(interval).__name__}, not an Interval")
        return interval

    def read_moment(self, text: str, now: datetime) -> datetime | None:
        moment = _guarded(lambda: self._hooks.read_moment(text=text, now=now))
        if moment is not None and not isinstance(moment, datetime):
            raise TypeError(f"read_moment gave {type(moment).__name__}, not a datetime")
        return moment

    def rerank(self, query: str, hits: Sequence[Hit]) -> list[float]:
        return list(map(float, self._one_each("rerank", hits, query=query, hits=hits)))

    def _one_each(self, hook: str, items: Sequence[object], **arguments: object) -> list[Any]:
        call = getattr(self._hooks, hook)
        results = _guarded(lambda: list(islice(require_list(call(**arguments)), len(items) + 1)))
        if len(results) != len(items):
            given = len(results) if len(results) < len(items) else f"more than {len(items)}"
            raise ValueError(f"{hook} gave {given} results for {len(items)} records")
        return results


def load_plugins(choices: Sequence[PluginChoice], *, trusted: bool = False) -> list[LoadedPlugin]:
    """Exactly the chosen plugins, in their order, but each after those that it needs."""
    loader = Loader(choices, trusted=trusted)
    for choice in choices:
        loader.load(choice.name)
    return list(loader.loaded.values())


def load_plugin(name: str, settings: Mapping[str, Any] | None = None) -> LoadedPlugin:
    """One plugin, with no profile. Those that it needs have their default settings."""
    return Loader([PluginChoice(name, dict(settings or {}))], adds_needs=True).load(name)


class Loader:
    """Starts each of the chosen plugins once, when it is asked for or needed."""

    def __init__(
        self, choices: Sequence[PluginChoice], *, trusted: bool = False, adds_needs: bool = False
    ) -> None:
        self._installed = Installed()
        self._choices = {choice.name: choice for choice in choices}
        self._trusted = trusted
        self._adds_needs = adds_needs
        self.loaded: dict[str, LoadedPlugin] = {}

    def load(self, name: str, waiting: tuple[str, ...] = ()) -> LoadedPlugin:
        """`waiting` holds the chain of plugins that led here, each of which needs the next."""
        if name in waiting:
            cycle = " needs ".join(map(repr, [*waiting[waiting.index(name) :], name]))
            raise ProfileError(f"plugins: their needs form a cycle: {cycle}")
        if name not in self.loaded:
            choice, found = self._choices.get(name, PluginChoice(name)), self._installed.find(name)
            names = found.plugin_class.needs
            names = [names] if isinstance(names, str) else list(dict.fromkeys(names))
            needs = [self._need(choice, need, (*waiting, name)) for need in names]
            try:
                self.loaded[name] = LoadedPlugin(choice, found, needs, trusted=self._trusted)
            except ProfileError as error:
                raise ProfileError(f"plugin {name!r}: {error}") from None
            except Exception as error:
                raise ProfileError(f"plugin {name!r} cannot start: {describe(error)}") from error
        return self.loaded[name]

    def _need(self, choice: PluginChoice, name: str, waiting: tuple[str, ...]) -> LoadedPlugin:
        problem = f"plugin {choice.name!r} needs {name!r}, which"
        if name not in self._choices and not self._adds_needs:
            raise ProfileError(f"{problem} the profile lacks; add it to 'plugins'")
        need = self.load(name, waiting)
        if not need.has("extract"):
            raise ProfileError(f"{problem} makes no tags")
        if need.deferred and not choice.deferred:
            raise ProfileError(f"{problem} is deferred; defer {choice.name!r} too")
        return need


def _instantiate(plugin_class: type[Plugin], choice: PluginChoice, *, trusted: bool) -> Plugin:
    if plugin_class.Settings is not None:
        settings = built(plugin_class.Settings, choice.settings, "settings", trusted=trusted)
        return plugin_class(settings)
    for key in choice.settings:
        raise unknown_key(f"settings.{key}", [])
    return plugin_class()


class _Manager(pluggy.PluginManager):
    """Passes over the special names that every object has. Inspecting them slows each start."""

    def parse_hookspec_opts(self, module_or_class: Any, name: str) -> pluggy.HookspecOpts | None:
        return super().parse_hookspec_opts(module_or_class, name) if name in HOOKS else None

    def parse_hookimpl_opts(self, plugin: object, name: str) -> pluggy.HookimplOpts | None:
        return None if name.startswith("__") else super().parse_hookimpl_opts(plugin, name)


def _checked_hooks(instance: Plugin) -> pluggy.HookRelay:
    manager = _Manager("tagwell")
    manager.add_hookspecs(Hooks)
    try:
        manager.register(instance, type(instance).__name__)
        manager.check_pending()
    except pluggy.PluginValidationError as error:
        reason = " ".join(str(error).split())
        raise ProfileError(f"{reason}; valid hooks: {', '.join(HOOKS)}") from None
    extracts = manager.hook.extract.get_hookimpls()
    if not (extracts or manager.hook.rerank.get_hookimpls()):
        marked = "" if inspect.ismethod(getattr(instance, "extract", None)) else "add it and "
        raise ProfileError(f"it has no 'extract' hook; {marked}mark it with @tagwell.hookimpl")
    extracts += manager.hook.extract_batch.get_hookimpls()
    if instance.needs and any("tags" in each.kwargnames for each in extracts):
        raise ProfileError("an argument with a default is never passed: remove that of 'tags'")
    return manager.hook


def _guarded(call: Callable[[], Result]) -> Result:
    try:
        return call()
    except Exception:
        raise
    except BaseException as error:
        raise _failure(error) from error


def _failure(error: BaseException) -> Exception:
    """sys.exit, a cancelled asyncio task or a Rust panic is a failure like any other."""
    if isinstance(error, KeyboardInterrupt):
        raise error
    if isinstance(error, Exception):
        return error
    return RuntimeError(f"the plugin ended with {describe(error)}")
