"""`fill STORE` writes records and their history. `read STORE` notes all of it, and
`resume STORE` goes on writing."""

import sys
import warnings
from pathlib import Path

from transcript import RECORDS, finish, note, store_of

import tagwell

PROFILE = "plugins: [wordnet, chrono, literal, links, {name: money, settings: {dollar: CAD}}]"
ODD_TEXT = 'Zoë\'s 契約 \U0001f600\r\n\ttab, "quotes" and \\ %s ?'
IDS = [*(record["id"] for record in RECORDS), "odd/id #1", "long", "deleted", "back", "purged"]


def fill(store):
    Path("profile.yaml").write_text(PROFILE)
    with tagwell.open(store, profile="profile.yaml", namespace="другой") as other:
        other.add("Globex renewed nothing.", id="renewal")
    with tagwell.open(store, background=False) as memory:
        memory.add_many(RECORDS)
        memory.add(ODD_TEXT, id="odd/id #1", properties=["url:https://example.org/a:b"])
        for edit in range(4):
            memory.add("A long report. " * 500 + f"Edit {edit}.", id="long", thread=f"t{edit}")
        memory.update("hire", properties=["team:ops"], written_at="1969-07-20")
        for name in "deleted", "back", "purged":
            memory.add(f"This one is {name}.", id=name)
        memory.export("before-the-purge.jsonl")
        memory.delete("deleted")
        memory.delete("back")
        memory.add("It is back.", id="back")
        memory.delete("purged", purge=True)
        memory.export("archive.jsonl", all_namespaces=True)


def restore(store):
    with tagwell.open(store, profile="profile.yaml") as memory:
        memory.restore("archive.jsonl", all_namespaces=True)


def history(memory, id):
    try:
        return memory.history(id)
    except tagwell.NotFoundError:
        return None


def read(store):
    for namespace in "default", "другой":
        with tagwell.open(store, namespace=namespace, background=False) as memory:
            memory.retag()
            queries = ["renewing", "1,200,000 CAD", "契約", "deleted", "9 June 2026"]
            answers = {
                "namespaces": store_of(memory).namespaces(),
                "plugins": [each.name for each in memory.status().plugins],
                "records": [entry.record for entry in memory.timeline()],
                "history": {name: history(memory, name) for name in IDS},
                "found": [[h.record.id for h in memory.search(q, limit=1)] for q in queries],
                "mentions": memory.timeline(about="2027"),
                "counts": memory.counts(),
                "linked": memory.graph.contents("Oslo", "move"),
                "check": memory.check(),
            }
        note(namespace, answers)
    assert answers["namespaces"] == {"default": 9, "другой": 1}
    with tagwell.open(store) as memory:
        note("an older archive", memory.restore("before-the-purge.jsonl"))
        note("the purged record", history(memory, "purged"))


def resume(store):
    with tagwell.open(store, background=False) as memory:
        assert memory.update("long", "A short report.").version == 5
        assert memory.search("short")[0].record.id == "long"
        assert memory.check().ok


# A warning here would say that today's plugins look older than the release's.
warnings.simplefilter("error", tagwell.TagwellWarning)
*actions, store = sys.argv[1:]
for action in actions:
    {"fill": fill, "restore": restore, "read": read, "resume": resume}[action](store)
finish()
