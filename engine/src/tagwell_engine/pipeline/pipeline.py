"""A profile's plugins, loaded and ready to derive."""

import re
from collections import ChainMap
from collections.abc import Mapping, Sequence
from itertools import chain
from types import MappingProxyType
from typing import Any, NamedTuple

from tagwell.contracts.derivations import Outcome, Tags
from tagwell.contracts.errors import ProfileError
from tagwell.contracts.passwords import without_passwords
from tagwell.contracts.ranking import Ranking
from tagwell.contracts.records import Record
from tagwell.contracts.rows import Row, row_of
from tagwell.contracts.tags import Tag
from tagwell.pipeline.host import LoadedPlugin, load_plugins
from tagwell.pipeline.profile import Profile, without_retired
from tagwell.pipeline.secrets import secrets_in
from tagwell.pipeline.settings import built
from tagwell_engine.pipeline.derive import Deriver
from tagwell_engine.pipeline.query_parser import QueryParser
from tagwell_engine.pipeline.resolved_dates import DateResolver

# Text from a terminal has these. Left in, one would make "31merror" of a red "error".
COLOUR_CODE = re.compile(r"\x1b\[[0-?]*+[ -/]*+[@-~]")


class Job(NamedTuple):
    """Rows, and for each plugin's name the places of the rows that it is to read."""

    rows: Sequence[Row]
    wanted: Mapping[str, Sequence[int]]
    known: Mapping[str, Mapping[int, bytes]] = MappingProxyType({})
    """By name and place, current tags of plugins that others need. The rest are derived."""

    def __reduce__(self) -> tuple[Any, ...]:
        # Plain tuples are pickled several times faster than named ones.
        return _job_of_tuples, (list(map(tuple, self.rows)), self.wanted, dict(self.known))


def _job_of_tuples(rows: list[tuple[Any, ...]], *others: Any) -> Job:
    return Job(list(map(row_of, rows)), *others)


Results = dict[str, list[Outcome]]


class Pipeline:
    def __init__(self, profile: Profile) -> None:
        self.profile = profile
        try:
            self.loaded = load_plugins(profile.plugins, trusted=profile.trusted)
            defaults = ChainMap(*(dict(each.instance.search_defaults) for each in self.loaded))
            search = without_retired({**defaults, **profile.search_settings})
            self.ranking = built(Ranking, search, "search", trusted=profile.trusted)
        except ProfileError as error:
            raise ProfileError(f"profile {profile.source}: {error}") from error.__cause__
        self.plugins = [plugin for plugin in self.loaded if plugin.has("extract")]
        """Those that make tags, each after those that it needs."""
        self.names = [plugin.name for plugin in self.plugins]
        self.rerankers = [plugin for plugin in self.loaded if plugin.has("rerank")]
        self.inline = [plugin for plugin in self.plugins if not plugin.deferred]
        self.groups = [self.inline, *_deferred_groups(self.plugins)]
        """What is re-derived together. A deferred plugin is apart, so that it delays no other."""
        self.parser = QueryParser(self.plugins)
        self.dates = DateResolver(self.parser)
        self._derivers = {plugin.name: Deriver(plugin) for plugin in self.plugins}
        secrets = secrets_in([plugin.instance.settings for plugin in self.loaded])
        self._secrets = sorted(filter(None, secrets), key=len, reverse=True)

    def run(self, job: Job) -> Results:
        places = set[int]().union(*job.wanted.values())
        records = {place: _as_plugins_see(job.rows[place]) for place in places}
        # Backwards, so that each plugin learns which records those that need it are to read.
        to_read = {name: set(job.wanted.get(name, ())) for name in self.names}
        for plugin in reversed(self.plugins):
            to_read[plugin.name].difference_update(job.known.get(plugin.name, ()))
            for need in plugin.needs:
                to_read[need.name] |= to_read[plugin.name]
        done: dict[str, dict[int, Outcome]] = {}
        for plugin in self.plugins:
            done[plugin.name] = {**job.known.get(plugin.name, {})}
            if own := sorted(to_read[plugin.name]):
                given = {need.name: [done[need.name][p] for p in own] for need in plugin.needs}
                made = self._derive(plugin.name, [records[place] for place in own], given)
                done[plugin.name].update(zip(own, made, strict=True))
        return {
            name: [
                self._without_secrets(outcome) if isinstance(outcome, str) else outcome
                for outcome in map(done[name].__getitem__, wanted)
            ]
            for name, wanted in job.wanted.items()
        }

    def _derive(self, name: str, records: list[Record], given: Results) -> list[Outcome]:
        """`given` holds the outcomes of the plugins that it needs. It fails where they did."""
        if not given:
            return self._derivers[name].derive(records)
        results: dict[int, Outcome] = {}
        needed: dict[int, list[Tag]] = {place: [] for place in range(len(records))}
        for need, outcomes in given.items():
            for place, outcome in enumerate(outcomes):
                if isinstance(outcome, str):
                    results[place] = f"{outcome} (in {need!r}, which {name!r} needs)"
                    needed.pop(place, None)
                elif place in needed:
                    needed[place] += Tags.unpack(outcome).of_content()
        if needed:
            made = self._derivers[name].derive([records[p] for p in needed], [*needed.values()])
            results.update(zip(needed, made, strict=True))
        return [results[place] for place in range(len(records))]

    def _without_secrets(self, error: str) -> str:
        """A failure is stored, and a service's complaint often quotes the key that it was given."""
        for secret in self._secrets:
            error = error.replace(secret, "***")
        return without_passwords(error)


def _deferred_groups(plugins: Sequence[LoadedPlugin]) -> list[list[LoadedPlugin]]:
    """Each deferred plugin joins those that it needs, or they would run twice."""
    groups: list[list[LoadedPlugin]] = []
    for plugin in (each for each in plugins if each.deferred):
        joined = [group for group in groups if any(need in group for need in plugin.needs)]
        groups = [group for group in groups if group not in joined]
        groups.append([*chain(*joined), plugin])
    return groups


def _as_plugins_see(row: Row) -> Record:
    """Without `data`, which is never tagged. Spaces replace colour codes, so that spans hold."""
    return Record(
        id=row.id,
        content=COLOUR_CODE.sub(lambda code: " " * len(code[0]), row.content),
        properties=row.property_list(),
        thread=row.thread,
        written_at=row.written_moment(),
        version=row.version,
    )
