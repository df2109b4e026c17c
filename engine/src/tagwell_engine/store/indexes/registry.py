"""Every plugin version that has written to the store, and which of them may re-derive."""

from collections.abc import Iterable
from typing import Any, NamedTuple, NoReturn

from tagwell.contracts.errors import DamagedStoreError
from tagwell.contracts.plugin import PluginVersion
from tagwell_engine.store.databases.database import Session

INCOMPLETE = "the list of plugin versions is incomplete"


class Tagger(NamedTuple):
    """One version and configuration of a plugin, with the numbers that rows know it by."""

    number: int
    plugin: int
    version: PluginVersion


def ask_taggers(session: Session) -> Iterable[Any]:
    """Queue a `Registry`'s query, so that it shares a round trip with the next read."""
    return session.execute(
        "SELECT tagger, plugin, lead_tagger, active, name, version, fingerprint, "
        "reads_written_at, reads_properties, output_version "
        "FROM tw_taggers JOIN tw_plugins USING (plugin) ORDER BY tagger"
    )


def ask_leads(session: Session) -> Iterable[tuple[int]]:
    return session.execute("SELECT lead_tagger FROM tw_plugins")


def active_plugins(session: Session) -> list[int]:
    """The numbers of the plugins of the store's own profile."""
    return session.column("SELECT plugin FROM tw_plugins WHERE active = 1")


def has_lost_rows(session: Session) -> bool:
    """It reads every namespace's tallies, so it is not for every transaction."""
    return bool(
        session.value(
            "SELECT count(*) FROM (SELECT tagger FROM tw_taggers "
            "UNION SELECT lead_tagger FROM tw_plugins UNION SELECT tagger FROM tw_tallies "
            "EXCEPT SELECT tagger FROM tw_taggers JOIN tw_plugins USING (plugin)) AS lost"
        )
    )


class _IncompleteError(DamagedStoreError):
    """A session does not know its store's label, so the message has none."""

    def __str__(self) -> str:
        return f"the store is damaged: {INCOMPLETE}; restore a backup, or export to a new store"


class _Taggers(dict[int, Tagger]):
    def __missing__(self, number: int) -> NoReturn:
        raise _IncompleteError("", INCOMPLETE)


class Registry:
    """Its methods that write need the lock on the whole store."""

    def __init__(self, session: Session, asked: Iterable[Any] | None = None) -> None:
        self._session = session
        self.taggers: dict[int, Tagger] = _Taggers()
        self.leads: dict[str, Tagger] = {}
        """For each plugin's name, the tagger that the store wants its tags from."""
        self.active: set[str] = set()
        """The plugins of the store's own profile."""
        rows = ask_taggers(session) if asked is None else asked
        for number, plugin, lead, active, name, release, mark, times, properties, output in rows:
            version = PluginVersion(name, release, mark, bool(times), bool(properties), output)
            self.taggers[number] = Tagger(number, plugin, version)
            if number == lead:
                self.leads[name] = self.taggers[number]
            if active:
                self.active.add(name)
        # Numbers run from 1, so only a gap or an empty list is worth a second query.
        if max(self.taggers, default=1) > len(self.taggers) and has_lost_rows(session):
            raise _IncompleteError("", INCOMPLETE)

    def find(self, version: PluginVersion) -> Tagger | None:
        return next((each for each in self.taggers.values() if each.version == version), None)

    def equivalents(self, version: PluginVersion) -> list[int]:
        """The taggers that make the same tags as `version`."""
        return [n for n, each in self.taggers.items() if each.version.output == version.output]

    def numbers(self, names: Iterable[str]) -> list[int]:
        """The numbers of those of the named plugins that the store knows."""
        return [self.leads[name].plugin for name in names if name in self.leads]

    def leading(self, version: PluginVersion) -> bool:
        """Whether this version makes the tags that the store wants on every record."""
        lead = self.leads.get(version.name)
        return bool(lead and lead.version.output == version.output and version.name in self.active)

    def register(self, version: PluginVersion) -> Tagger:
        if tagger := self.find(version):
            return tagger
        if has_lost_rows(self._session):  # The next number may be one that stored tags have.
            raise _IncompleteError("", INCOMPLETE)
        lead = self.leads.get(version.name)
        number, plugin = len(self.taggers) + 1, lead.plugin if lead else len(self.leads) + 1
        reads = int(version.reads_written_at), int(version.reads_properties)
        row = number, plugin, version.version, version.fingerprint, *reads, version.output_version
        self._session.insert("tw_taggers", [row])
        tagger = self.taggers[number] = Tagger(number, plugin, version)
        if not lead:
            self._session.insert("tw_plugins", [(plugin, version.name, number, 0)])
            self.leads[version.name] = tagger
        return tagger

    def promote(self, version: PluginVersion) -> None:
        tagger = self.leads[version.name] = self.register(version)
        self._session.execute(
            "UPDATE tw_plugins SET lead_tagger = ? WHERE plugin = ?", tagger.number, tagger.plugin
        )

    def activate(self, names: Iterable[str]) -> None:
        self.active = set(names)
        self._session.execute(
            "UPDATE tw_plugins SET active = CASE WHEN name IN (?*) THEN 1 ELSE 0 END",
            list(self.active),
        )
