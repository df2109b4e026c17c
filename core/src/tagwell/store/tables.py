"""One namespace's tables, inside one transaction."""

from collections.abc import Iterable
from typing import Any

from tagwell.contracts.graph import CueNaming
from tagwell.store.database import Session
from tagwell.store.derivations import Derivations
from tagwell.store.graph.reading import GraphReader
from tagwell.store.history import History
from tagwell.store.intervals import Intervals
from tagwell.store.namespaces import Namespace
from tagwell.store.purges import Purges
from tagwell.store.records import Records
from tagwell.store.registry import Registry, ask_taggers
from tagwell.store.supersessions import Supersessions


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
        self.intervals = Intervals(session, namespace.ns)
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
