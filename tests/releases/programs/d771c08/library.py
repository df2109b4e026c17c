"""Uses what this release added to the Python API, on the store given."""

import asyncio
import io
import os
import sys
import threading
import time
import warnings
from datetime import datetime
from pathlib import Path

from transcript import RECORDS, finish, note, of_type, refused

import tagwell

FILTERS = tagwell.Filters(filter={"tier": {"$ne": "lead"}}, without=["draft"], include_past=False)
NOTE = "---\ncreated: 2026-03-04\naliases: [Norway]\n---\nStaying with [[Ann Lee]]. #travel\n"
TABLE = "Key;Text;Day;Team;Secret\nrow;Café opens;02/03/2020;ops;x\nbad;;02/03/2020;ops;x\n"


def ids(hits):
    return sorted(hit.record.id for hit in hits)


def change_facts(memory):
    memory.add("Ann lives in Paris.", id="paris", written_at="2026-01-01", data={"sure": [0.5]})
    note("similar", memory.similar(text="Ann now lives in Berlin.", limit=1, **FILTERS))
    berlin = memory.add("Ann lives in Berlin.", id="berlin", written_at="2026-02-01")
    berlin = memory.update(berlin.id, supersedes=["paris"], data="text", expires_at="2999-01-01")
    of_type(tagwell.Record, berlin, "data supersedes superseded_by expires_at")
    memory.add(
        "Ann lives in a hotel.", id="hotel", written_at="2026-03-01", expires_at="2026-03-08"
    )
    note("superseded", memory.get("paris"))
    note("current", ids(memory.search("Ann lives", exact=True)))
    note("past", ids(memory.search("Ann lives", exact=True, include_past=True)))
    note("cleared", memory.update("berlin", data=None, expires_at=None, supersedes=[]))
    note("facts' history", memory.history("berlin"))
    note("existing", sorted(memory.existing(ids=["paris", "rome"])))
    note("dry run", memory.delete(dry_run=True, written="2026-01-01", **FILTERS))
    note("delete a list", memory.delete(["paris", "hotel"]))


def find(memory):
    speakers = [("Ann", "Did the kayak arrive?"), ("Ben", "Yes, last Friday.")]
    for speaker, text in speakers:
        fields = {"properties": {"speaker": speaker, "priority": len(text)}, "thread": "trip"}
        memory.add(text, id=speaker, written_at="2026-06-08", **fields)
    options = {"exclude_thread": "call", "count_tokens": len, "keep": lambda hit: True}
    context = memory.context(query="When did the kayak come?", max_tokens=500, **options, **FILTERS)
    of_type(tagwell.Context, context, "text ids tokens")
    hit = of_type(tagwell.Hit, memory.search("Friday")[0], "cosine dates")
    of_type(tagwell.ResolvedDate, hit.dates[0], "text start end meaning")
    for query in '"the contract"', "contr*", "kayyak":
        note(query, memory.search(query)[0].record.id)
    note("compared", memory.timeline(filter={"$or": [{"priority": {"$gt": 20}}, {"org": "acme"}]}))
    note("latest counts", memory.counts(label="speaker", latest=1))
    note("around", memory.around("turn-2", 1, include_past=True))
    note(
        "snippet",
        memory.snippet(content="Acme renews its contracts.", query="contract", phrases=()),
    )
    note("makes_links", memory.graph.makes_links)
    note("contents", memory.graph.contents("Oslo", "move", include_past=True))
    walked = memory.graph.walk(["Oslo"], depth=1, include_past=True)
    of_type(tagwell.Cut, walked.cut, "cues tags records")
    reached = of_type(tagwell.Reached, walked.reached[0], "record")
    of_type(tagwell.Step, reached.path[0], "cue tag id")
    of_type(tagwell.CueCount, memory.graph.tag("move").cues[0], "cue records")
    of_type(tagwell.Graph, memory.graph)


def read_files(memory):
    Path("table.dat").write_text(TABLE, "cp1252")
    table = tagwell.ImportOptions(
        format="csv",
        encoding="cp1252",
        delimiter=";",
        map={"content": "Text", "written_at": "Day", "id": "Key"},
        keep=["Team"],
        ignore=["Secret"],
        extra="ignore",
        date_order="dmy",
        time_format=None,
        timezone="Asia/Tokyo",
    )
    problems = []
    report = memory.import_files(paths="table.dat", on_problem=problems.append, **table)
    of_type(tagwell.ImportReport, report, "added updated deleted unchanged refused skipped")
    of_type(tagwell.Problem, problems[0], "source line refused")
    note("row", memory.get("row"))
    upload = io.BytesIO(NOTE.encode())
    (draft,) = tagwell.read_files(upload, name="Oslo.md", split=False, part_size=2000)
    of_type(tagwell.Draft, draft, "content id properties thread written_at")

    Path("vault").mkdir()
    for name in "Oslo trip.md", "Private.md":
        Path("vault", name).write_text(NOTE)
    elsewhere = memory.store.namespace("imported")
    note("folder", elsewhere.import_files("vault", root="vault", create_namespaces=False))
    note("sync, dry", memory.sync(folder="vault", dry_run=True))
    stop = threading.Event()
    memory.sync("vault", exclude=["Private.md"], watch=stop, on_sync=lambda report: stop.set())
    note("synced", [memory.get("Oslo trip.md"), sorted(memory.existing(["Private.md"]))])
    for path in Path("vault").iterdir():
        path.unlink()
    note("sync, emptied", memory.sync("vault", allow_empty=True))


def look_after(store, memory):
    for label, state in ("store", store.state(scope="app")), ("memory", memory.state(scope="app")):
        assert isinstance(state, tagwell.State)
        state.update({"cursor": {"page": 2}, "gone": 1})
        del state["gone"]
        note(f"{label} state", dict(state))
    of_type(tagwell.PluginStatus, memory.status().plugins[0], "name current stale failed deferred")
    store.poll()
    note("profile_changed", store.profile_changed())
    note("namespaces", store.namespaces())
    note("erase", store.erase(namespace="imported"))
    of_type(tagwell.Compacted, compacted := store.compact())
    assert min(compacted.bytes_before, compacted.bytes_after) > 0
    if "://" not in store.label:
        with tagwell.Store(store.backup(path="backup.db"), read_only=True) as copy:
            note("backup", [copy.namespaces(), copy.read_only, copy.migrated])


async def await_it(location):
    async with tagwell.AsyncStore(location, background=False) as store:
        memory = of_type(tagwell.AsyncMemory, store.namespace("awaited"))
        note("async add_many", await memory.add_many(RECORDS))
        note("async search", (await memory.search("Oslo"))[0].record)
        note("async context", (await memory.context("Oslo")).ids[-1])
        note("async graph", await of_type(tagwell.AsyncGraph, memory.graph).tags("Oslo"))
        state = of_type(tagwell.AsyncState, memory.state("app"))
        await state.update({"a": 1, "b": 2})
        await state.discard(["b"])
        note("async state", [await state.get("a"), await state.get("b", 0)])
        note("async erase", await store.erase("awaited"))


def without_a_store(location):
    profile = tagwell.Profile.of_store(location)
    note("checked", profile.check({"content": "Hello", "written_at": "2026"}).written_at)
    mapping = tagwell.Profile({"plugins": ["chrono"]})
    (extracted,) = mapping.extract([{"id": "x", "content": "1 March 2027"}], written_at="2026")
    of_type(tagwell.Extracted, extracted, "id tags errors")
    (chrono,) = [each for each in mapping.installed() if each.selected]
    of_type(tagwell.InstalledPlugin, chrono, "name deferred error")
    note("fold", tagwell.fold("Straße"))
    note("without_passwords", tagwell.without_passwords("postgresql://app:hush@db/memory"))
    note("default_store", Path(tagwell.default_store()).name)
    note(
        "limits",
        {name: getattr(tagwell.limits, name) for name in dir(tagwell.limits) if name.isupper()},
    )
    note("Skipped", tagwell.Skipped("sound effects").entries)
    note("Importer", tagwell.Importer.suffixes)
    vector = tagwell.Vector(model="mine", values=[0.6, 0.8])
    note("Vector", [vector.kind, vector.model, vector.start, vector.end])
    assert issubclass(tagwell.UnavailableError, tagwell.PluginError)


def in_another_zone(memory):
    os.environ["TZ"] = "JST-9"
    time.tzset()
    for label, moment in (
        ("a naive datetime", datetime.fromisoformat("2026-03-04")),
        ("no zone", "2026-03-04"),
    ):
        note(f"in Tokyo, {label}", memory.add("Hi.", written_at=moment).written_at.timestamp())


warnings.simplefilter("error", tagwell.TagwellWarning)
location = sys.argv[1]
refused(tagwell.NoStoreError, tagwell.Store, location, create=False)
tuning = {"cache_bytes": 2**24, "lock_timeout": 60, "progress": lambda done, total: None}
with tagwell.Store(location, profile="agent", background=False, **tuning) as store:
    memory = store.namespace(name="team")
    memory.add_many(RECORDS)
    change_facts(memory)
    find(memory)
    read_files(memory)
    look_after(store, memory)
asyncio.run(await_it(location))
without_a_store(location)
with tagwell.open(location, background=False, **tuning) as memory:
    in_another_zone(memory)
finish()
