"""`memory.graph`."""

from collections.abc import Iterable
from typing import Literal

from tagwell.contracts.derivations import Tags
from tagwell.contracts.errors import NotFoundError
from tagwell.contracts.graph import (
    AssociativeTag,
    ChooseTags,
    CueCount,
    TagNode,
    Walk,
    pair_number,
    tag_number,
)
from tagwell.contracts.pages import HEX, Page, checked_count, from_cursor, to_cursor
from tagwell.contracts.records import Record
from tagwell.contracts.tags import DerivedTag, Link
from tagwell.contracts.text import checked_name
from tagwell.graph.choosing import as_tag
from tagwell.graph.walk import Bounds, Walker
from tagwell.pipeline.pipeline import Pipeline
from tagwell.pipeline.reader import readable
from tagwell.store.graph.reading import BEYOND, GraphReader, Pair
from tagwell.store.store import Store
from tagwell.writing.edits import missing


class Graph:
    def __init__(self, store: Store, namespace: str, pipeline: Pipeline) -> None:
        self._store = store
        self._namespace = namespace
        self._pipeline = pipeline

    def tags(self, cue: str, *, limit: int = 20, cursor: str | None = None) -> Page[AssociativeTag]:
        """Cue → Tag: the cue's associative tags, commonest first."""
        number = self._store.cues.number(readable(cue, "the cue"))
        with self._store.reading(self._namespace) as tables:
            pairs = _page_of_pairs(tables.graph, "cue", number, limit, cursor)
        return Page(map(as_tag, pairs), total=pairs.total, next_cursor=pairs.next_cursor)

    def contents(
        self, cue: str, tag: str | AssociativeTag, *, limit: int = 20, cursor: str | None = None
    ) -> Page[Record]:
        """(Cue, Tag) → Content: their records, latest first. `tag` is an id or a label."""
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

    def links(self, id: str, *, limit: int = 50, cursor: str | None = None) -> Page[DerivedTag]:
        """Content → (Cue, Tag): a record's links, each with the plugin version that made it."""
        (start,) = from_cursor(cursor, [int]) if cursor else (0,)
        end = start + checked_count(limit)
        with self._store.reading(self._namespace) as tables:
            live = tables.records.by_id([checked_name(id, "id")]).get(id)
            if not live:
                raise missing(id)
            plugins = tables.registry.numbers(plugin.name for plugin in self._pipeline.plugins)
            links = [
                (link, tables.registry.makers[derivation.maker].version)
                for derivation in tables.derivations.of([live.doc], plugins)
                for link in Tags.unpack(derivation.tags).links
            ]
        return Page(
            (DerivedTag(Link(*link), made.name, made.version) for link, made in links[start:end]),
            total=len(links),
            next_cursor=to_cursor([end]) if end < len(links) else None,
        )

    def tag(
        self, tag: str | AssociativeTag, *, limit: int = 20, cursor: str | None = None
    ) -> TagNode:
        """An associative tag, by id or label, with its count of records and a page of its cues."""
        with self._store.reading(self._namespace) as tables:
            for number, node in tables.graph.nodes(_tag_numbers(tag)).items():
                for commonest in map(as_tag, tables.graph.pairs_of("tag", number, 1)):
                    pairs = _page_of_pairs(tables.graph, "tag", number, limit, cursor)
                    cues = (CueCount(pair.cue_text, pair.records) for pair in pairs)
                    page = Page(cues, total=pairs.total, next_cursor=pairs.next_cursor)
                    return TagNode(commonest.id, commonest.tag, node.records, page)
        raise NotFoundError(f"there is no associative tag {tag!r}")

    def walk(
        self,
        cues: str | Iterable[str] = (),
        *,
        question: str = "",
        depth: int = 2,
        cues_per_hop: int = 8,
        tags_per_cue: int = 5,
        records_per_tag: int = 5,
        limit: int = 20,
        choose: ChooseTags | None = None,
    ) -> Walk:
        """Go from cues, or from those in a question, through chosen tags to records, and on."""
        bounds = Bounds(
            depth=checked_count(depth, "depth"),
            cues_per_hop=checked_count(cues_per_hop, "cues_per_hop"),
            tags_per_cue=checked_count(tags_per_cue, "tags_per_cue"),
            records_per_tag=checked_count(records_per_tag, "records_per_tag"),
            records=checked_count(limit),
        )
        given = [readable(cue, "a cue") for cue in ([cues] if isinstance(cues, str) else cues)]
        with self._store.reading(self._namespace) as tables:
            walker = Walker(tables, self._pipeline.reader, bounds, choose)
            return walker.walk(given, readable(question, "the question"))


def _tag_numbers(tag: str | AssociativeTag) -> list[int]:
    text = tag.id if isinstance(tag, AssociativeTag) else readable(tag, "the tag")
    as_id = [int(text, 16) & BEYOND] if HEX.fullmatch(text) else []
    return [*as_id, tag_number(text)]


def _page_of_pairs(
    graph: GraphReader, side: Literal["cue", "tag"], number: int, limit: int, cursor: str | None
) -> Page[Pair]:
    after = from_cursor(cursor, [int, int]) if cursor else (BEYOND, BEYOND)
    pairs = graph.pairs_of(side, number, checked_count(limit) + 1, after)
    page = Page(pairs[:limit], total=sum(node.pairs for node in graph.nodes([number]).values()))
    if len(pairs) > limit:
        last = page[-1]
        page.next_cursor = to_cursor([last.records, last.tag if side == "cue" else last.cue])
    return page
