"""Uses every function, class and argument of the Python API, on the store given."""

import io
import sys
import warnings
from datetime import UTC, datetime

from transcript import RECORDS, fields, finish, note, of_type, refused, store_of

import tagwell

FILTERS = {"where": ["org:Acme"], "about": "March 2027", "written": "2026", "thread": None}
HERE = {"jobs": 1, "dask": None}


def write(memory):
    note("add_many", memory.add_many(RECORDS[:3], **HERE))
    ingested = memory.ingest(iter(RECORDS), **HERE)
    note("ingest", of_type(tagwell.Imported, ingested, "added updated deleted unchanged"))
    record = memory.add("Draft.", id="d", properties=["a:1", "b:2"], thread="t", written_at="2020")
    note("add", of_type(tagwell.Record, record, "id content properties thread written_at version"))
    changes = {"properties": ["a:3"], "unset": ["b"], "thread": "u", "written_at": "2021-01-02"}
    note("update", memory.update("d", content="Final.", **changes))
    note("delete", memory.delete(id="d"))
    note("history", history := memory.history(id="d"))
    of_type(tagwell.Version, history[0], "changed_at origin sequence deleted")
    note("as_of", memory.get(id="d", as_of=history[0].changed_at))
    memory.add_many(["Text alone.", record])
    memory.delete(memory.search("alone")[0].record.id)
    note("purge", memory.delete(thread="t", purge=True))


def find(memory):
    hits = memory.search(query="renewing contracts", exact=True, explain=True, **FILTERS)
    note("search", of_type(tagwell.Page, hits, "total next_cursor about written"))
    hit = of_type(tagwell.Hit, hits[0], "record score matched snippet explanation before after")
    of_type(tagwell.Snippet, hit.snippet, "text marks")
    part = hit.explanation[0]
    assert isinstance(part, tagwell.Contribution)
    note("contribution", {"explanation": [fields(part, "signal score tag plugin plugin_version")]})
    note("neighbours", memory.search("9 June 2026", thread="call", limit=1, around=1))
    first = memory.search("Acme", limit=1)
    second = memory.search("Acme", limit=1, cursor=first.next_cursor)
    note("pages", sorted(each.record.id for each in first + second))
    note("around", memory.around(id="turn-2", count=1))
    note("tags", [tag for tag in memory.tags(id="renewal") if tag.kind == "interval"])
    of_type(tagwell.DerivedTag, memory.tags("hire")[0], "value kind plugin plugin_version")
    entries = memory.timeline(query="contract", by="mentioned", **FILTERS)
    note("timeline", entries)
    of_type(tagwell.TimelineEntry, entries[0], "record mention")
    latest = memory.timeline(reverse=True, limit=2)
    note("latest", latest + memory.timeline(reverse=True, limit=2, cursor=latest.next_cursor))
    note("histogram", buckets := memory.histogram(unit="day", query="Acme", by=None, **FILTERS))
    of_type(tagwell.Bucket, buckets[0], "start end records")
    note("counts", counts := memory.counts(query="contract", label="org", limit=5, **FILTERS))
    of_type(tagwell.PropertyCount, counts[0], "property records")
    of_type(tagwell.Interval, memory.when(when="2027-03"), "start end text ambiguous relative")


def walk(graph):
    page = {"limit": 5, "cursor": None}
    note("is_empty", graph.is_empty())
    note("graph tags", tags := graph.tags(cue="Oslo", **page))
    tag = of_type(tagwell.AssociativeTag, tags[0], "id tag records")
    note("graph contents", graph.contents(cue="Oslo", tag=tag, **page))
    note("graph links", graph.links(id="hire", **page))
    note("graph tag", of_type(tagwell.TagNode, graph.tag(tag=tag.id, **page), "id tag records"))
    bounds = {"depth": 1, "cues_per_hop": 2, "tags_per_cue": 2, "records_per_tag": 2, "limit": 5}
    walked = graph.walk(cues=["Oslo"], question="", choose=lambda cue, tags: tags, **bounds)
    of_type(tagwell.Walk, walked, "cues reached cut")
    note("step", fields(walked.reached[0].path[0], "cue tag id"))


def look_after(memory):
    status = "store format namespace profile records plugins retired"
    note("status", of_type(tagwell.Status, memory.status(), status))
    note("namespaces", store_of(memory).namespaces())
    calls = []
    everything = {"force": True, "prune": True, "dry_run": False, "all_namespaces": True}
    report = memory.retag(progress=lambda *done: calls.append(done), **everything, **HERE)
    note("retag", of_type(tagwell.Retagged, report, "derived changed failed pruned left samples"))
    note("progress", calls[-1])
    note("catch_up", memory.catch_up(seconds=0.1))
    checked = memory.check(repair=True, all_namespaces=True)
    note("check", of_type(tagwell.Checked, checked, "ok records problems repaired"))
    exported = memory.export(archive="archive.jsonl", all_namespaces=True)
    note("export", of_type(tagwell.Exported, exported, "records versions"))
    memory.export(stream := io.BytesIO())
    with tagwell.open("copy.db") as copy:
        options = {"all_namespaces": True, "progress": lambda records: None, **HERE}
        note("restore", copy.restore(archive="archive.jsonl", **options))
        note("merge", copy.restore(io.BytesIO(stream.getvalue())))
    assert isinstance(store_of(memory).migrated, tagwell.Migrated | None)


def write_a_plugin():
    start, end = datetime(2027, 1, 1, tzinfo=UTC), datetime(2028, 1, 1, tzinfo=UTC)
    tags = [
        tagwell.Term(term="word", count=2, weight=0.5),
        tagwell.Interval(start=start, end=end, text="2027", ambiguous=True, relative=True),
        tagwell.Link(cue="Acme", tag="hire"),
    ]
    assert all(isinstance(tag, tagwell.Tag) for tag in tags)
    note("kinds of tag", tags)

    class Mine(tagwell.Plugin):
        @tagwell.hookimpl
        def extract(self, record):
            return tags

    mine = Mine(settings=None)
    note("Plugin", fields(mine, "Settings settings deterministic reads_written_at"))
    note("fingerprint", mine.fingerprint())
    assert {tagwell.Term, tagwell.Interval, tagwell.Link} <= set(mine.kinds)


warnings.simplefilter("error", tagwell.TagwellWarning)
store = sys.argv[1]
refused(tagwell.StoreError, tagwell.open, store, create=False)
refused(tagwell.ProfileError, tagwell.open, store, profile="no-such-profile")
memory = tagwell.open(store=store, profile="graph", namespace="team", adopt=True, background=False)
note("namespace", memory.namespace)
write(memory)
find(memory)
walk(memory.graph)
look_after(memory)
write_a_plugin()
refused(tagwell.NotFoundError, memory.get, "no-such-id")
refused(tagwell.InputError, memory.add, content=" ")
assert issubclass(tagwell.PluginError, tagwell.TagwellError)
memory.close()
with tagwell.open(store, namespace="team", read_only=True) as reader:
    assert isinstance(reader, tagwell.Memory)
    note("read_only", reader.get("hire"))
finish()
