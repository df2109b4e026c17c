"""A breadth-first walk whose work is set by its bounds, not by how busy the cues are."""

from collections.abc import Iterable
from itertools import chain, zip_longest
from typing import NamedTuple

from tagwell.contracts.errors import InputError
from tagwell.contracts.graph import ChooseTags, Cut, Reached, Step, Walk, pair_number
from tagwell.graph.choosing import TAGS_OFFERED, Question, as_tag, phrases
from tagwell.pipeline.reader import Reader
from tagwell.store.graph.reading import Node, Pair
from tagwell.store.tables import Tables

CUES_READ_PER_RECORD = 100


class Bounds(NamedTuple):
    depth: int
    cues_per_hop: int
    tags_per_cue: int
    records_per_tag: int
    records: int


class Lead(NamedTuple):
    """A cue that could be followed, and the path that came to it."""

    cue: str
    number: int
    node: Node
    path: list[Step]


class Walker:
    def __init__(
        self, tables: Tables, reader: Reader, bounds: Bounds, choose: ChooseTags | None
    ) -> None:
        self._tables = tables
        self._reader = reader
        self._bounds = bounds
        self._choose = choose
        self._reached: dict[int, Reached] = {}
        self._seen_cues: set[int] = set()
        self._cut = Cut()

    def walk(self, cues: list[str], question: str) -> Walk:
        """Text that is given as a cue, and is none, is read as part of the question."""
        known = self._tables.graph.nodes(map(self._tables.cues.number, cues))
        prose = [cue for cue in cues if self._tables.cues.number(cue) not in known]
        asked = Question(" ".join([*prose, question]), self._reader)
        within = chain.from_iterable(map(phrases, prose if cues else [question]))
        leads = self._leads((cue, []) for cue in cues) + self._rarest_first(
            self._leads((cue, []) for cue in within)
        )
        starts = [lead.cue for lead in leads[: self._bounds.cues_per_hop]]
        for _ in range(self._bounds.depth):
            if not leads or len(self._reached) == self._bounds.records:
                break
            self._cut.cues += len(leads[self._bounds.cues_per_hop :])
            docs = self._hop(leads[: self._bounds.cues_per_hop], asked)
            leads = self._onward(docs)
        self._cut.cues += len(leads)
        return Walk(starts, list(self._reached.values()), self._cut)

    def _hop(self, leads: list[Lead], asked: Question) -> list[int]:
        """Each cue's best tag comes before any cue's second, so the limit cuts evenly."""
        chosen = [[(lead, pair) for pair in self._chosen_pairs(lead, asked)] for lead in leads]
        docs = []
        for lead, pair in filter(None, chain.from_iterable(zip_longest(*chosen))):
            room = min(self._bounds.records_per_tag, self._bounds.records - len(self._reached))
            linked = self._tables.graph.docs(pair.pair, room + len(self._reached))
            new = [doc for doc in linked if doc not in self._reached][:room]
            for doc, live in sorted(self._tables.records.by_doc(new).items(), reverse=True):
                path = [*lead.path, Step(pair.cue_text, pair.tag_text, live.row.id)]
                self._reached[doc] = Reached(live.row.to_record(), path)
            self._cut.records += pair.records - len(self._reached.keys() & linked)
            docs += new
        return docs

    def _chosen_pairs(self, lead: Lead, asked: Question) -> list[Pair]:
        graph = self._tables.graph
        named = graph.pairs(pair_number(lead.number, tag) for tag in asked.named_tags)
        common = graph.pairs_of("cue", lead.number, max(TAGS_OFFERED, self._bounds.tags_per_cue))
        offered = {as_tag(pair): pair for pair in common + named}
        chosen: dict[int, Pair] = {}
        for tag in (self._choose or asked.choose)(lead.cue, list(offered)):
            if tag not in offered:
                raise InputError(f"choose gave {tag!r}, which is not one of the tags offered to it")
            chosen[offered[tag].tag] = offered[tag]
            if len(chosen) == self._bounds.tags_per_cue:
                break
        self._cut.tags += lead.node.pairs - len(chosen)
        return list(chosen.values())

    def _onward(self, docs: list[int]) -> list[Lead]:
        leads = self._leads(
            (cue, self._reached[doc].path)
            for doc in docs
            for cue in self._tables.graph.cues_of(doc, CUES_READ_PER_RECORD)
        )
        # A cue on one record leads nowhere new.
        return self._rarest_first([lead for lead in leads if lead.node.records > 1])

    def _leads(self, candidates: Iterable[tuple[str, list[Step]]]) -> list[Lead]:
        """Those that are cues of the graph and have not been met before."""
        numbered = [(cue, self._tables.cues.number(cue), path) for cue, path in candidates]
        nodes = self._tables.graph.nodes(number for _, number, _ in numbered)
        leads = []
        for cue, number, path in numbered:
            if number in nodes and number not in self._seen_cues:
                self._seen_cues.add(number)
                leads.append(Lead(cue, number, nodes[number], path))
        return leads

    @staticmethod
    def _rarest_first(leads: list[Lead]) -> list[Lead]:
        return sorted(leads, key=lambda lead: lead.node.records)
