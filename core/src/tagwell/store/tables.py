"""One namespace's tables, inside one transaction."""

from functools import cached_property

from tagwell.contracts.graph import CueNaming
from tagwell.store.database import Session
from tagwell.store.derivations import Derivations
from tagwell.store.graph.reading import GraphReader
from tagwell.store.intervals import Intervals
from tagwell.store.namespaces import Namespace
from tagwell.store.records import Records
from tagwell.store.registry import Registry


class Tables:
    def __init__(self, session: Session, namespace: Namespace, cues: CueNaming) -> None:
        self.session = session
        self.namespace = namespace
        self.cues = cues
        self.records = Records(session, namespace.ns)
        self.derivations = Derivations(session, namespace.ns)
        self.intervals = Intervals(session, namespace.ns)
        self.graph = GraphReader(session, namespace.ns)

    @cached_property
    def registry(self) -> Registry:
        return Registry(self.session)
