"""Noticing that another process has re-tagged the store with plugins that this one lacks.

A query is read by this process's plugins, so it finds nothing among tags that they would spell
differently. Most upgrades change few tags, and those must not stop a process that is still running.
"""

import warnings

from tagwell.contracts.derivations import Tags
from tagwell.contracts.errors import PluginError, TagwellWarning
from tagwell_engine.pipeline.pipeline import Job, Pipeline
from tagwell_engine.store.indexes.registry import Registry, Tagger, ask_leads
from tagwell_engine.store.storage import Storage

# Re-tagging starts with the newest records, so these show its effect first.
RECORDS_SAMPLED = 20
LEAST_SHARE_IN_COMMON = 0.5


class Drift:
    def __init__(self, storage: Storage, pipeline: Pipeline) -> None:
        self._storage = storage
        self._pipeline = pipeline
        with storage.reading_store() as session:
            self._at_opening = self._seen = storage.leads = set(ask_leads(session))
        self._newer: list[Tagger] = []
        """The leads that have replaced this process's plugins, and have yet to be compared."""
        self.problem: str | None = None

    def check(self, namespace: str) -> None:
        """Call it after a search, which has read the leads. Raises if its results are unsound."""
        if (leads := self._storage.leads) != self._seen:
            self._seen, self._newer, self.problem = leads, self._find_newer(), None
        if not self.problem:
            for lead in self._newer:
                self._compare(lead, namespace)
        if self.problem:
            raise PluginError(self.problem)

    def _find_newer(self) -> list[Tagger]:
        with self._storage.reading_store() as session:
            registry = Registry(session)
        newer = [
            lead
            for plugin in self._pipeline.plugins
            if (lead := registry.leads.get(plugin.name))
            and (lead.number,) not in self._at_opening
            and lead.version.output != plugin.version.output
        ]
        for lead in newer:
            warnings.warn(f"{_change(lead)}; restart this one", TagwellWarning, stacklevel=1)
        return [lead for lead in newer if lead.version.name in self._inline_names()]

    def _inline_names(self) -> list[str]:
        """A deferred plugin may be slow or cost money, so it is not run just to compare."""
        return [plugin.name for plugin in self._pipeline.inline]

    def _compare(self, lead: Tagger, namespace: str) -> None:
        with self._storage.reading(namespace) as tables:
            sizes = tables.records.sizes_below(tables.namespace.next_doc, RECORDS_SAMPLED)
            lives = {live.doc: live for live in tables.records.first_that_fit(sizes)}
            stored = tables.derivations.of(lives, [lead.plugin])
        if not (theirs := [each for each in stored if each.tagger == lead.number]):
            return
        name, rows = lead.version.name, [lives[each.doc].row for each in theirs]
        ours = self._pipeline.run(Job(rows, {name: range(len(rows))}))[name]
        made = common = 0
        for own, other in zip(ours, theirs, strict=True):
            terms = Tags.unpack(own).terms.keys() if isinstance(own, bytes) else set()
            made += len(terms)
            common += len(terms & Tags.unpack(other.tags).terms.keys())
        if common < made * LEAST_SHARE_IN_COMMON:
            self.problem = f"{_change(lead)}, which this one cannot search; restart it"
        else:
            self._newer = [each for each in self._newer if each != lead]


def _change(lead: Tagger) -> str:
    return (
        f"another process has changed the store's tags to those of {lead.version.name} "
        f"{lead.version.version} (settings {lead.version.fingerprint[:8]})"
    )
