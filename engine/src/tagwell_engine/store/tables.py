"""One namespace's tables, inside one transaction."""

from collections.abc import Iterable
from typing import Any

from tagwell.contracts.graph import CueNaming
from tagwell_engine.store.databases.database import Session
from tagwell_engine.store.indexes.derivations import Derivations
from tagwell_engine.store.indexes.graph.reading import GraphReader
from tagwell_engine.store.indexes.registry import Registry, ask_taggers
from tagwell_engine.store.namespaces import Namespace
from tagwell_engine.store.records.current import Records
from tagwell_engine.store.records.history import History
from tagwell_engine.store.records.purges import Purges
from tagwell_engine.store.records.supersessions import Supersessions


class Tables:
    def __init__(self, session: Session, namespace: Namespace, cues: CueNaming) -> None:
        self.session = session
        self.namespace = namespace
        self.cues = cues
        self.records = Records(session, namespace.ns)
        self.history = History(session, namespace.ns)
        self.purges = Purges(session, namespace.ns)
        self.supersessions = Supersessions(session, namespace.ns)
        self.derivations = Derivations(session, namespace.ns)
        self.graph = GraphReader(session, namespace.ns)
        self._registry: Registry | None = None
        self._taggers: Iterable[Any] | None = None

    def ask_registry(self) -> None:
        if not (self._registry or self._taggers):
            self._taggers = ask_taggers(self.session)

    @property
    def registry(self) -> Registry:
        self._registry = self._registry or Registry(self.session, self._taggers)
        return self._registry
