"""`memory.graph`."""

import re
from collections.abc import Iterable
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
    pair_number,
    tag_number,
)
from tagwell.contracts.pages import Page, checked_count, from_cursor, to_cursor
from tagwell.contracts.records import Record
from tagwell.contracts.tags import DerivedTag, Link
from tagwell.contracts.text import checked_name
from tagwell.graph.choosing import as_tag
from tagwell.graph.walk import DEFAULT_BOUNDS, Bounds, Walker
from tagwell.pipeline.pipeline import Pipeline
from tagwell.pipeline.query_parser import readable
from tagwell.store.graph.reading import BEYOND, START, GraphReader, Pair
from tagwell.store.records import missing
from tagwell.store.storage import Storage

TAG_ID = re.compile(r" *[0-7][0-9a-f]{15} *", re.IGNORECASE)
PAGE_SIZE = 20
LINKS_PAGE_SIZE = 50


class Graph:
    def __init__(self, store: Storage, namespace: str, pipeline: Pipeline, owner: object) -> None:
        self._owner = owner  # A store closes itself once nothing refers to it.
        self.makes_links = any(Link in plugin.instance.kinds for plugin in pipeline.plugins)
        """Whether any plugin of the profile makes links."""
        self._store = store
        self._namespace = namespace
        self._pipeline = pipeline

    def tags(
        self, cue: str, *, limit: int = PAGE_SIZE, cursor: str | None = None
    ) -> Page[AssociativeTag]:
        """Cue → Tag: the cue's associative tags, commonest first."""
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
    ) -> Page[Record]:
        """(Cue, Tag) → Content: their records, latest added first. `tag`: an id or a label."""
        number, limit = self._store.cues.number(readable(cue, "the cue")), checked_count(limit)
        (below,) = from_cursor(cursor, [int]) if cursor else (BEYOND,)
        with self._store.reading(self._namespace) as tables:
            pairs = tables.graph.pairs(pair_number(number, each) for each in _tag_numbers(tag))
            if not pairs:
                return Page(total=0)
            docs = tables.graph.docs(pairs[0].pair, limit + 1, below)
            found = tables.records.by_doc(docs[:limit])
        return Page(
            (found[doc].row.to_record() for doc in docs[:limit]),
            total=pairs[0].records,
            next_cursor=to_cursor([docs[limit - 1]]) if len(docs) > limit else None,
        )

    def links(
        self, id: str, *, limit: int = LINKS_PAGE_SIZE, cursor: str | None = None
    ) -> Page[DerivedTag]:
        """Content → (Cue, Tag): a record's links, each with the plugin version that made it."""
        (start,) = from_cursor(cursor, [int]) if cursor else (0,)
        end = checked_count(start, "the cursor's position", least=0) + checked_count(limit)
        with self._store.reading(self._namespace) as tables:
            live = tables.records.by_id([checked_name(id, "id")]).get(id)
            if not live:
                raise missing(id)
            plugins = tables.registry.numbers(tables.registry.active)
            links = [
                (link, tables.registry.taggers[derivation.tagger].version)
                for derivation in tables.derivations.of([live.doc], plugins)
                for link in Tags.unpack(derivation.tags).links
            ]
        return Page(
            (DerivedTag(link.to_tag(), made.name, made.version) for link, made in links[start:end]),
            total=len(links),
            next_cursor=to_cursor([end]) if end < len(links) else None,
        )

    def tag(
        self, tag: str | AssociativeTag, *, limit: int = PAGE_SIZE, cursor: str | None = None
    ) -> TagNode:
        """An associative tag, by id or label, with its count of records and a page of its cues."""
        with self._store.reading(self._namespace) as tables:
            for number in _tag_numbers(tag):
                for commonest in map(as_tag, tables.graph.pairs_of("tag", number, 1)):
                    pairs = _page_of_pairs(tables.graph, "tag", number, limit, cursor)
                    cues = (CueCount(pair.cue_text, pair.records) for pair in pairs)
                    page = Page(cues, total=pairs.total, next_cursor=pairs.next_cursor)
                    records = tables.graph.nodes([number])[number].records
                    return TagNode(commonest.id, commonest.tag, records, page)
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
    ) -> Walk:
        """Go from cues, or from those in a question, through chosen tags to records, and on."""
        asked = Bounds(depth, cues_per_hop, tags_per_cue, records_per_tag, limit)
        bounds = Bounds(*map(checked_count, asked, Bounds._fields))
        if not (choose is None or callable(choose)):
            raise InputError(f"choose must be a function of a cue and its tags, not {choose!r}")
        if isinstance(cues, str) or not isinstance(cues, Iterable):
            cues = [cues]
        given = [readable(cue, "a cue") for cue in cues]
        question = readable(question, "the question")
        readable(" ".join([*given, question]), "the text to walk from")
        with self._store.reading(self._namespace) as tables:
            return Walker(tables, self._pipeline.parser, bounds, choose).walk(given, question)


def _tag_numbers(tag: str | AssociativeTag) -> list[int]:
    text = tag.id if isinstance(tag, AssociativeTag) else readable(tag, "the tag")
    as_id = [int(text, 16)] if TAG_ID.fullmatch(text) else []
    return [*as_id, tag_number(text[: limits.TAG_LENGTH])]


def _page_of_pairs(
    graph: GraphReader, side: Literal["cue", "tag"], number: int, limit: int, cursor: str | None
) -> Page[Pair]:
    after = from_cursor(cursor, [int, int]) if cursor else START
    pairs = graph.pairs_of(side, number, checked_count(limit) + 1, after)
    page = Page(pairs[:limit], total=sum(node.pairs for node in graph.nodes([number]).values()))
    if len(pairs) > limit:
        last = page[-1]
        page.next_cursor = to_cursor([last.records, last.tag if side == "cue" else last.cue])
    return page
