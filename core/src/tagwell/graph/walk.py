"""A breadth-first walk whose work is set by its bounds, not by how busy the cues are."""

from collections import Counter
from collections.abc import Iterable
from itertools import chain, zip_longest
from typing import NamedTuple

from tagwell.contracts.errors import InputError
from tagwell.contracts.graph import (
    AssociativeTag,
    ChooseTags,
    Cut,
    Reached,
    Step,
    Walk,
    pair_number,
)
from tagwell.graph.choosing import TAGS_OFFERED, Question, as_tag, phrases
from tagwell.pipeline.query_parser import QueryParser
from tagwell.store.graph.reading import Node, Pair
from tagwell.store.tables import Tables


class Bounds(NamedTuple):
    depth: int = 2
    cues_per_hop: int = 8
    tags_per_cue: int = 5
    records_per_tag: int = 5
    limit: int = 20


DEFAULT_BOUNDS = Bounds()


class Lead(NamedTuple):
    """A cue that could be followed, and the path that came to it."""

    cue: str
    number: int
    node: Node
    path: list[Step]


class Walker:
    def __init__(
        self, tables: Tables, parser: QueryParser, bounds: Bounds, choose: ChooseTags | None
    ) -> None:
        self._tables = tables
        self._parser = parser
        self._bounds = bounds
        self._choose = choose
        self._reached: dict[int, Reached] = {}
        self._reached_by_pair: Counter[int] = Counter()
        self._followed: list[Pair] = []
        self._seen_cues: set[int] = set()
        self._cut = Cut()

    def walk(self, cues: list[str], question: str) -> Walk:
        """Text that is given as a cue, and is none, is read as part of the question."""
        leads = self._named(cues)
        prose = [cue for cue in cues if self._tables.cues.number(cue) not in self._seen_cues]
        asked = Question(" ".join([*prose, question]), self._parser)
        within = chain.from_iterable(map(phrases, prose if cues else [question]))
        leads += _rarest_first(self._named(within))
        starts = [lead.cue for lead in leads[: self._bounds.cues_per_hop]]
        while leads and self._room() and len(leads[0].path) < self._bounds.depth:
            self._cut.cues += len(leads[self._bounds.cues_per_hop :])
            leads = self._onward(self._hop(leads[: self._bounds.cues_per_hop], asked))
        self._cut.cues += len(leads)
        # Only now is it known which of a tag's records came by some other way.
        self._cut.records = sum(p.records - self._reached_by_pair[p.pair] for p in self._followed)
        return Walk(starts, list(self._reached.values()), self._cut)

    def _room(self) -> int:
        return self._bounds.limit - len(self._reached)

    def _hop(self, leads: list[Lead], asked: Question) -> list[int]:
        """Each cue's best tag comes before any cue's second, so the limit cuts evenly."""
        chosen = [[(lead, pair) for pair in self._chosen_pairs(lead, asked)] for lead in leads]
        docs = []
        for lead, pair in filter(None, chain.from_iterable(zip_longest(*chosen))):
            self._followed.append(pair)
            room = min(self._bounds.records_per_tag, self._room())
            linked = self._tables.graph.docs(pair.pair, room + len(self._reached))
            new = [doc for doc in linked if doc not in self._reached][:room]
            found = self._tables.records.by_doc(new)
            for doc in new:
                record = found[doc].row.to_record()
                step = Step(pair.cue_text, pair.tag_text, record.id)
                self._reached[doc] = Reached(record, [*lead.path, step])
            docs += new
        return docs

    def _chosen_pairs(self, lead: Lead, asked: Question) -> list[Pair]:
        graph = self._tables.graph
        named = graph.pairs(pair_number(lead.number, tag) for tag in asked.named_tags)
        common = graph.pairs_of("cue", lead.number, max(TAGS_OFFERED, self._bounds.tags_per_cue))
        offered = {as_tag(pair): pair for pair in common + named}
        answer = (self._choose or asked.choose)(lead.cue, list(offered))
        if not isinstance(answer, Iterable):
            raise InputError(f"choose must give a list of tags, not {answer!r}")
        chosen: dict[AssociativeTag, Pair] = {}
        for tag in answer:
            if not (isinstance(tag, AssociativeTag) and tag in offered):
                raise InputError(f"choose gave {tag!r}, which is not one of the tags offered to it")
            # One spelling throughout, so that a drawing has one node for the cue.
            chosen[tag] = offered[tag]._replace(cue_text=common[0].cue_text)
            if len(chosen) == self._bounds.tags_per_cue:
                break
        self._cut.tags += lead.node.pairs - len(chosen)
        return list(chosen.values())

    def _onward(self, docs: list[int]) -> list[Lead]:
        place = {doc: place for place, doc in enumerate(docs)}
        edges = sorted(self._tables.graph.edges(docs), key=lambda edge: (place[edge.doc], edge))
        self._reached_by_pair.update(pair for _, pair in {(e.doc, e.pair) for e in edges})
        leads = self._leads([(e.cue_text, e.cue, self._reached[e.doc].path) for e in edges])
        # A cue on one record leads nowhere new.
        return _rarest_first([lead for lead in leads if lead.node.records > 1])

    def _named(self, cues: Iterable[str]) -> list[Lead]:
        return self._leads([(cue, self._tables.cues.number(cue), []) for cue in cues])

    def _leads(self, candidates: list[tuple[str, int, list[Step]]]) -> list[Lead]:
        """Those that are cues of the graph and have not been met before."""
        nodes = self._tables.graph.nodes(number for _, number, _ in candidates)
        leads = []
        for cue, number, path in candidates:
            if number in nodes and number not in self._seen_cues:
                self._seen_cues.add(number)
                leads.append(Lead(cue, number, nodes[number], path))
        return leads


def _rarest_first(leads: list[Lead]) -> list[Lead]:
    return sorted(leads, key=lambda lead: lead.node.records)
