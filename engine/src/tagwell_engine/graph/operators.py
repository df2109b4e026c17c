"""`Graph`: the operators behind `memory.graph`."""

import re
from collections.abc import Callable, Iterable
from typing import Literal

from tagwell.contracts import limits
from tagwell.contracts.derivations import Tags
from tagwell.contracts.errors import InputError, NotFoundError
from tagwell.contracts.graph import (
    AssociativeTag,
    ChooseTags,
    CueCount,
    TagNode,
    Walk,
    is_name,
    pair_number,
    property_links,
    tag_number,
)
from tagwell.contracts.hits import Hit
from tagwell.contracts.pages import Page, checked_count, from_cursor, to_cursor
from tagwell.contracts.records import Record
from tagwell.contracts.tags import DerivedTag, Link
from tagwell.contracts.text import checked_name
from tagwell.contracts.times import now, to_micros
from tagwell_engine.graph.choosing import Question, as_tag
from tagwell_engine.graph.walk import DEFAULT_BOUNDS, Bounds, Walker
from tagwell_engine.pipeline.pipeline import Pipeline
from tagwell_engine.pipeline.query_parser import readable
from tagwell_engine.store.indexes.graph.reading import MAX_INT, START, GraphReader, Pair
from tagwell_engine.store.records.current import missing
from tagwell_engine.store.storage import Storage

TAG_ID = re.compile(r" *[0-7][0-9a-f]{15} *", re.IGNORECASE)
PAGE_SIZE = 20
LINKS_PAGE_SIZE = 50
# Hits past a walk's limit, which a link may lift into it.
SPARE_HITS = 80
# Telling current records from past ones reads each, so a longer list's total includes both.
MOST_COUNTED = 1000


class Graph:
    """The cue-tag-content graph of one namespace. Get it from `Memory.graph`."""

    def __init__(
        self, store: Storage, namespace: str, pipeline: Pipeline, search: Callable[..., Page[Hit]]
    ) -> None:
        self._search = search  # As a method of the Memory, this also keeps its store open.
        self.makes_links = any(Link in plugin.instance.kinds for plugin in pipeline.plugins)
        """Whether any plugin of the profile makes links."""
        self._store = store
        self._namespace = namespace
        self._pipeline = pipeline

    def tags(
        self, cue: str, *, limit: int = PAGE_SIZE, cursor: str | None = None
    ) -> Page[AssociativeTag]:
        """Cue → Tag: the cue's associative tags, commonest first.

        Args:
            cue: A name or key noun, in any case or word form.
            limit: The most to give.
            cursor: The last page's `next_cursor`, for the page after it.
        """
        number = self._store.cues.number(readable(cue, "the cue"))
        with self._store.reading(self._namespace) as tables:
            pairs = _page_of_pairs(tables.graph, "cue", number, limit, cursor)
        return Page(map(as_tag, pairs), total=pairs.total, next_cursor=pairs.next_cursor)

    def contents(
        self,
        cue: str,
        tag: str | AssociativeTag,
        *,
        limit: int = PAGE_SIZE,
        cursor: str | None = None,
        include_past: bool = False,
    ) -> Page[Record]:
        """(Cue, Tag) → Content: the records that join the two, latest added first.

        Args:
            cue: A name or key noun, in any case or word form. Empty text stands for every cue.
            tag: One of the cue's associative tags, or its id or label.
            limit: The most to give.
            cursor: The last page's `next_cursor`, for the page after it.
            include_past: Include superseded and expired records.
        """
        cue, limit, numbers = readable(cue, "the cue"), checked_count(limit), _tag_numbers(tag)
        (below,) = from_cursor(cursor, [int]) if cursor else (MAX_INT,)
        current_at = _current_at(include_past)
        if cue:
            numbers = [pair_number(self._store.cues.number(cue), each) for each in numbers]
        with self._store.reading(self._namespace) as tables:
            nodes = tables.graph.nodes(numbers)
            if not nodes:
                return Page(total=0)
            node = min(nodes, key=numbers.index)
            total = nodes[node].records
            if total <= MOST_COUNTED:
                total = len(tables.graph.docs(node, total, current_at))
            docs = tables.graph.docs(node, limit + 1, current_at, below)
            sizes = tables.records.sizes(docs)
            page = tables.records.first_that_fit([(doc, sizes[doc]) for doc in docs[:limit]])
        return Page(
            (live.row.to_record() for live in page),
            total=total,
            next_cursor=to_cursor([page[-1].doc]) if len(docs) > len(page) else None,
        )

    def links(
        self, id: str, *, limit: int = LINKS_PAGE_SIZE, cursor: str | None = None
    ) -> Page[DerivedTag]:
        """Content → (Cue, Tag): a record's links, each with the plugin version that made it.

        Those of its speaker and other properties come first, then names, then other nouns.

        Args:
            id: The record's id.
            limit: The most to give.
            cursor: The last page's `next_cursor`, for the page after it.
        """
        (start,) = from_cursor(cursor, [int]) if cursor else (0,)
        end = checked_count(start, "the cursor's position", least=0) + checked_count(limit)
        with self._store.reading(self._namespace) as tables:
            live = tables.records.by_id([checked_name(id, "id")]).get(id)
            if not live:
                raise missing(id)
            plugins = tables.registry.numbers(tables.registry.active)
            derived = [
                (link, tables.registry.taggers[derivation.tagger].version)
                for derivation in tables.derivations.of([live.doc], plugins)
                for link in Tags.unpack(derivation.tags).links
            ]
        given = property_links(live.row.property_list(), [(e.cue, e.tag) for e, _ in derived])
        derived.sort(key=lambda each: not is_name(each[0].cue))
        links = [DerivedTag(Link(*link), "properties", "") for link in given]
        links += [DerivedTag(link.to_tag(), by.name, by.version) for link, by in derived]
        following = to_cursor([end]) if end < len(links) else None
        return Page(links[start:end], total=len(links), next_cursor=following)

    def tag(
        self, tag: str | AssociativeTag, *, limit: int = PAGE_SIZE, cursor: str | None = None
    ) -> TagNode:
        """An associative tag, with its count of records and a page of its cues.

        Args:
            tag: The associative tag, or its id or label.
            limit: The most cues to give.
            cursor: The last page's `next_cursor`, for the page after it.
        """
        with self._store.reading(self._namespace) as tables:
            graph = tables.graph
            for number in _tag_numbers(tag):
                if commonest := graph.pairs((cue, number) for cue in graph.neighbours(number, 1)):
                    pairs = _page_of_pairs(graph, "tag", number, limit, cursor)
                    cues = (CueCount(pair.cue_text, pair.records) for pair in pairs)
                    page = Page(cues, total=pairs.total, next_cursor=pairs.next_cursor)
                    found, records = as_tag(*commonest), graph.nodes([number])[number].records
                    return TagNode(found.id, found.tag, records, page)
        raise NotFoundError(f"there is no associative tag {tag!r}")

    def is_empty(self) -> bool:
        """Whether no record has a link, as under a profile that makes none."""
        with self._store.reading(self._namespace) as tables:
            return tables.graph.is_empty()

    def walk(
        self,
        cues: str | Iterable[str] = (),
        *,
        question: str = "",
        depth: int = DEFAULT_BOUNDS.depth,
        cues_per_hop: int = DEFAULT_BOUNDS.cues_per_hop,
        tags_per_cue: int = DEFAULT_BOUNDS.tags_per_cue,
        records_per_tag: int = DEFAULT_BOUNDS.records_per_tag,
        limit: int = DEFAULT_BOUNDS.limit,
        choose: ChooseTags | None = None,
        include_past: bool = False,
    ) -> Walk:
        """Go from cues, or from search's hits for a question, through tags to records, and on.

        Args:
            cues: Where to start. Text that is no cue is read as the question.
            question: Decides which associative tags to follow. With no cues, search's hits start.
            depth: The most hops to a record.
            cues_per_hop: The most cues to follow in one hop.
            tags_per_cue: The most associative tags to follow from one cue.
            records_per_tag: The most new records to reach through one cue's tag.
            limit: The most records in all.
            choose: Is given a cue and its tags, and returns those to follow, best first.
            include_past: Include superseded and expired records.
        """
        unchecked = Bounds(depth, cues_per_hop, tags_per_cue, records_per_tag, limit)
        bounds = Bounds(*map(checked_count, unchecked, Bounds._fields))
        if not (choose is None or callable(choose)):
            raise InputError(f"choose must be a function of a cue and its tags, not {choose!r}")
        if isinstance(cues, str) or not isinstance(cues, Iterable):
            cues = [cues]
        given = [readable(cue, "a cue") for cue in cues]
        question = readable(question, "the question")
        readable(" ".join([*given, question]), "the text to walk from")
        number = self._store.cues.number
        with self._store.reading(self._namespace) as tables:
            known = tables.graph.nodes(map(number, given))
        prose = [cue for cue in given if number(cue) not in known]
        asked, hits = Question(" ".join([*prose, question]).strip(), self._pipeline.parser), None
        if not known:
            wanted = bounds.limit + SPARE_HITS
            hits = self._search(asked.text, limit=wanted, include_past=include_past)
        with self._store.reading(self._namespace) as tables:
            walker = Walker(tables, asked, bounds, choose, _current_at(include_past))
            return walker.from_cues(given, prose) if hits is None else walker.from_hits(hits)


def _current_at(include_past: bool) -> int | None:
    return None if include_past else to_micros(now())


def _tag_numbers(tag: str | AssociativeTag) -> list[int]:
    text = tag.id if isinstance(tag, AssociativeTag) else readable(tag, "the tag")
    as_id = [int(text, 16)] if TAG_ID.fullmatch(text) else []
    return [*as_id, tag_number(text[: limits.TAG_LENGTH])]


def _page_of_pairs(
    graph: GraphReader, side: Literal["cue", "tag"], number: int, limit: int, cursor: str | None
) -> Page[Pair]:
    after = from_cursor(cursor, [int, int]) if cursor else START
    others = graph.neighbours(number, checked_count(limit) + 1, after)
    pairs = graph.pairs((number, other) if side == "cue" else (other, number) for other in others)
    page = Page(pairs[:limit], total=sum(node.pairs for node in graph.nodes([number]).values()))
    if len(pairs) > limit:
        last = page[-1]
        page.next_cursor = to_cursor([last.records, last.tag if side == "cue" else last.cue])
    return page
