"""A profile's plugins, loaded and ready to derive."""

from collections import ChainMap
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from tagwell.contracts.derivations import Outcome
from tagwell.contracts.errors import ProfileError
from tagwell.contracts.passwords import without_passwords
from tagwell.contracts.ranking import Ranking
from tagwell.contracts.records import Record
from tagwell.contracts.rows import Row, row_of
from tagwell.contracts.times import from_micros
from tagwell.pipeline.derive import Deriver
from tagwell.pipeline.host import load_plugins
from tagwell.pipeline.profile import Profile
from tagwell.pipeline.query_parser import QueryParser
from tagwell.pipeline.resolved_dates import DateResolver
from tagwell.pipeline.secrets import secrets_in
from tagwell.pipeline.settings import validated


class Job(NamedTuple):
    """Rows, and for each plugin's name the places of the rows that it is to read."""

    rows: Sequence[Row]
    wanted: Mapping[str, Sequence[int]]

    def __reduce__(self) -> tuple[Any, ...]:
        # Plain tuples are pickled several times faster than named ones.
        return _job_of_tuples, (list(map(tuple, self.rows)), self.wanted)


def _job_of_tuples(rows: list[tuple[Any, ...]], wanted: Mapping[str, Sequence[int]]) -> Job:
    return Job(list(map(row_of, rows)), wanted)


Results = dict[str, list[Outcome]]


class Pipeline:
    def __init__(self, profile: Profile) -> None:
        self.profile = profile
        try:
            self.loaded = load_plugins(profile.plugins)
            defaults = ChainMap(*(dict(each.instance.search_defaults) for each in self.loaded))
            self.ranking = validated(Ranking, {**defaults, **profile.search_settings}, "search")
        except ProfileError as error:
            raise ProfileError(f"profile {profile.source}: {error}") from error.__cause__
        self.plugins = [plugin for plugin in self.loaded if plugin.has("extract")]
        """Those that make tags."""
        self.names = [plugin.name for plugin in self.plugins]
        self.rerankers = [plugin for plugin in self.loaded if plugin.has("rerank")]
        self.inline = [plugin for plugin in self.plugins if not plugin.deferred]
        self.parser = QueryParser(self.plugins)
        self.dates = DateResolver(self.parser)
        self._derivers = {plugin.name: Deriver(plugin) for plugin in self.plugins}
        secrets = secrets_in([plugin.instance.settings for plugin in self.loaded])
        self._secrets = sorted(filter(None, secrets), key=len, reverse=True)

    def run(self, job: Job) -> Results:
        needed = set[int]().union(*job.wanted.values())
        records = {place: _as_plugins_see(job.rows[place]) for place in needed}
        return {
            name: [
                self._without_secrets(outcome) if isinstance(outcome, str) else outcome
                for outcome in self._derivers[name].derive([records[place] for place in places])
            ]
            for name, places in job.wanted.items()
        }

    def _without_secrets(self, error: str) -> str:
        """A failure is stored, and a service's complaint often quotes the key that it was given."""
        for secret in self._secrets:
            error = error.replace(secret, "***")
        return without_passwords(error)


def _as_plugins_see(row: Row) -> Record:
    """Without `data`, which is never tagged."""
    return Record(
        id=row.id,
        content=row.content,
        properties=row.property_list(),
        thread=row.thread,
        written_at=from_micros(row.written_at),
        version=row.version,
    )
