"""A breadth-first walk whose cost depends on its bounds, not on how many records a cue has."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import chain, count, zip_longest
from typing import NamedTuple

from tagwell.contracts.errors import InputError
from tagwell.contracts.graph import (
    SEARCH_TAG,
    AssociativeTag,
    ChooseTags,
    Cut,
    Reached,
    Step,
    Walk,
    is_name,
    pair_number,
)
from tagwell.contracts.hits import Hit
from tagwell_engine.graph.choosing import TAGS_OFFERED, Question, as_tag, phrases
from tagwell_engine.store.indexes.graph.reading import Node, Pair
from tagwell_engine.store.tables import Tables

# How many of search's hits a seeded walk goes on from.
SEEDS = 5
# A cue on n records passes this share of a record's score to the others, divided by √n.
LINK_WEIGHT = 0.2


class Bounds(NamedTuple):
    depth: int = 2
    cues_per_hop: int = 8
    tags_per_cue: int = 5
    records_per_tag: int = 5
    limit: int = 20


DEFAULT_BOUNDS = Bounds()


class _Cue(NamedTuple):
    """A cue that could be followed, and the path that came to it."""

    text: str
    number: int
    node: Node
    path: list[Step]


class Walker:
    """One walk. `current_at` leaves out the records that are past at that time."""

    def __init__(
        self,
        tables: Tables,
        question: Question,
        bounds: Bounds,
        choose: ChooseTags | None,
        current_at: int | None,
    ) -> None:
        self._tables = tables
        self._question = question
        self._bounds = bounds
        self._choose = choose or question.choose
        self._current_at = current_at
        self._reached: dict[int, Reached] = {}
        self._followed: list[Pair] = []
        self._seen_cues: set[int] = set()
        self._scores: dict[str, float] = defaultdict(float)
        self._cut = Cut()

    def from_cues(self, given: list[str], prose: list[str]) -> Walk:
        """Start from the given cues, then from those within `prose`."""
        cues = self._named(given) + self._within(prose)
        starts = [cue.text for cue in cues[: self._bounds.cues_per_hop]]
        while cues and self._room() and len(cues[0].path) < self._bounds.depth:
            cues = self._cues_of(self._hop(cues, self._room()))
        self._cut.cues += len(cues)
        return self._finish(starts, list(self._reached))

    def from_hits(self, hits: Sequence[Hit]) -> Walk:
        """Rank search's hits together with the records that share a rare cue with the best."""
        bounds, question = self._bounds, self._question.text
        lives = self._tables.records.by_id(hit.record.id for hit in hits)
        found = {
            lives[record.id].doc: Reached(record, [Step(question, SEARCH_TAG, record.id)])
            for record in (hit.record for hit in hits)
            if record.id in lives
        }
        self._scores.update({hit.record.id: hit.score / hits[0].score for hit in hits})
        cues = self._within([question])
        starts = [cue.text for cue in cues[: bounds.cues_per_hop]]
        per_hop = bounds.cues_per_hop * bounds.tags_per_cue * bounds.records_per_tag
        docs = [*found, *self._hop(cues, per_hop)]
        for hop in count(1):
            seeds = self._best(found | self._reached, docs)[: min(SEEDS, bounds.limit)]
            self._reached |= {doc: found[doc] for doc in seeds if doc not in self._reached}
            cues = self._cues_of(seeds)
            if not cues or hop == min(bounds.depth, bounds.limit):
                break
            docs = self._hop(cues, per_hop)
        self._cut.cues += len(cues)
        self._reached = found | self._reached
        return self._finish(starts, self._best(self._reached, self._reached))

    def _best(self, among: dict[int, Reached], docs: Iterable[int]) -> list[int]:
        return sorted(dict.fromkeys(docs), key=lambda doc: -self._scores[among[doc].record.id])

    def _finish(self, starts: list[str], ranked: list[int]) -> Walk:
        """Keep up to the limit, and with each record those that its path goes through."""
        docs = {reached.record.id: doc for doc, reached in self._reached.items()}
        kept: dict[int, None] = {}
        for doc in ranked:
            new = [docs[step.id] for step in self._reached[doc].path if docs[step.id] not in kept]
            if len(kept) + len(new) <= self._bounds.limit:
                kept |= dict.fromkeys(new)
        # A followed tag's record is not cut if another path reached it, which is only known now.
        edges = self._tables.graph.edges(kept).values()
        held = Counter(ends for each in edges for ends in {(edge.cue, edge.tag) for edge in each})
        self._cut.records = sum(pair.records - held[pair.cue, pair.tag] for pair in self._followed)
        return Walk(starts, [self._reached[doc] for doc in kept], self._cut)

    def _room(self) -> int:
        return self._bounds.limit - len(self._reached)

    def _hop(self, cues: list[_Cue], room: int) -> list[int]:
        """Each cue's best tag comes before any cue's second, so the limit cuts evenly."""
        most = self._bounds.cues_per_hop
        self._cut.cues += len(cues[most:])
        chosen = [[(cue, pair) for pair in self._chosen_pairs(cue)] for cue in cues[:most]]
        docs: list[int] = []
        for cue, pair in filter(None, chain.from_iterable(zip_longest(*chosen))):
            self._followed.append(pair)
            wanted = min(self._bounds.records_per_tag, room - len(docs))
            most = wanted + len(self._reached)
            linked = self._tables.graph.docs(
                pair_number(pair.cue, pair.tag), most, self._current_at
            )
            new = [doc for doc in linked if doc not in self._reached][:wanted]
            found = self._tables.records.by_doc(new)
            source = self._scores[cue.path[-1].id] if cue.path else 1
            for doc in new:
                record = found[doc].row.to_record()
                step = Step(pair.cue_text, pair.tag_text, record.id)
                self._reached[doc] = Reached(record, [*cue.path, step])
                self._scores[record.id] += LINK_WEIGHT * source / math.sqrt(cue.node.records)
            docs += new
        return docs

    def _chosen_pairs(self, cue: _Cue) -> list[Pair]:
        graph = self._tables.graph
        common = graph.neighbours(cue.number, max(TAGS_OFFERED, self._bounds.tags_per_cue))
        pairs = graph.pairs((cue.number, tag) for tag in self._question.named_tags.union(common))
        offered = {as_tag(pair): pair for pair in pairs}
        answer = self._choose(cue.text, list(offered))
        if not isinstance(answer, Iterable):
            raise InputError(f"choose must give a list of tags, not {answer!r}")
        chosen: dict[AssociativeTag, Pair] = {}
        for tag in answer:
            if not (isinstance(tag, AssociativeTag) and tag in offered):
                raise InputError(f"choose gave {tag!r}, which is not one of the tags offered to it")
            # One spelling throughout, so that a drawing has one node for the cue.
            chosen[tag] = offered[tag]._replace(cue_text=pairs[0].cue_text)
            if len(chosen) == self._bounds.tags_per_cue:
                break
        self._cut.tags += cue.node.pairs - len(chosen)
        return list(chosen.values())

    def _cues_of(self, docs: list[int]) -> list[_Cue]:
        """The cues that lead on from `docs`: names before other nouns, and the rarest first."""
        edges = self._tables.graph.edges(docs)
        cues = self._unseen(
            [
                (edge.cue_text, edge.cue, self._reached[doc].path)
                for doc in docs
                for edge in edges.get(doc, ())
            ]
        )
        # A cue on one record leads nowhere new.
        onward = _rarest_first([cue for cue in cues if cue.node.records > 1])
        return sorted(onward, key=lambda cue: not is_name(cue.text))

    def _within(self, prose: list[str]) -> list[_Cue]:
        return _rarest_first(self._named(chain.from_iterable(map(phrases, prose))))

    def _named(self, texts: Iterable[str]) -> list[_Cue]:
        return self._unseen([(text, self._tables.cues.number(text), []) for text in texts])

    def _unseen(self, candidates: list[tuple[str, int, list[Step]]]) -> list[_Cue]:
        """Those that are cues of the graph and have not been met before."""
        nodes = self._tables.graph.nodes(number for _, number, _ in candidates)
        cues = []
        for text, number, path in candidates:
            if number in nodes and number not in self._seen_cues:
                self._seen_cues.add(number)
                cues.append(_Cue(text, number, nodes[number], path))
        return cues


def _rarest_first(cues: list[_Cue]) -> list[_Cue]:
    return sorted(cues, key=lambda cue: cue.node.records)
