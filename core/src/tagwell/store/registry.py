"""Every plugin version that has written to the store, and which of them may re-derive."""

from collections.abc import Iterable
from typing import NamedTuple

from tagwell.contracts.plugin import PluginVersion
from tagwell.store.database import Session


class Tagger(NamedTuple):
    """One version and configuration of a plugin, with the numbers that rows know it by."""

    number: int
    plugin: int
    version: PluginVersion


class Registry:
    def __init__(self, session: Session) -> None:
        self._session = session
        self.taggers: dict[int, Tagger] = {}
        self.leads: dict[str, Tagger] = {}
        self.active: set[str] = set()
        """The plugins of the store's own profile."""
        for number, plugin, name, version, mark, dated, labelled, lead, active in session.rows(
            "SELECT maker, plugin, name, version, fingerprint, reads_written_at, reads_properties, "
            "lead_maker, active FROM tw_makers JOIN tw_plugins USING (plugin) ORDER BY maker"
        ):
            identity = PluginVersion(name, version, mark, bool(dated), bool(labelled))
            self.taggers[number] = Tagger(number, plugin, identity)
            if number == lead:
                self.leads[name] = self.taggers[number]
            if active:
                self.active.add(name)

    def find(self, version: PluginVersion) -> Tagger | None:
        return next((maker for maker in self.taggers.values() if maker.version == version), None)

    def numbers(self, names: Iterable[str]) -> list[int]:
        """The numbers of those of the named plugins that the store knows."""
        return [self.leads[name].plugin for name in names if name in self.leads]

    def leading(self, version: PluginVersion) -> Tagger | None:
        """The maker, if this version is the one that the store wants every record tagged by."""
        lead = self.leads.get(version.name)
        return lead if lead and lead.version == version and version.name in self.active else None

    def register(self, version: PluginVersion) -> Tagger:
        if maker := self.find(version):
            return maker
        lead = self.leads.get(version.name)
        maker = Tagger(len(self.taggers) + 1, lead.plugin if lead else len(self.leads) + 1, version)
        reads = int(version.reads_written_at), int(version.reads_properties)
        row = (maker.number, maker.plugin, version.version, version.fingerprint, *reads)
        self._session.insert("tw_makers", [row])
        self.taggers[maker.number] = maker
        if not lead:
            self._session.insert("tw_plugins", [(maker.plugin, version.name, maker.number, 0)])
            self.leads[version.name] = maker
        return maker

    def promote(self, version: PluginVersion) -> None:
        maker = self.leads[version.name] = self.register(version)
        self._session.execute(
            "UPDATE tw_plugins SET lead_maker = ? WHERE plugin = ?", maker.number, maker.plugin
        )

    def activate(self, names: Iterable[str]) -> None:
        self.active = set(names)
        self._session.execute(
            "UPDATE tw_plugins SET active = CASE WHEN name IN (?*) THEN 1 ELSE 0 END",
            list(self.active),
        )
