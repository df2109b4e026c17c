"""Opens a store with the profile and the keys that this release added, then changes profiles."""

import warnings

from transcript import RECORDS, finish, note

import tagwell

NEW_KEYS = {
    "plugins": ["wordnet", "literal", {"name": "snowball", "settings": {"languages": ["de"]}}],
    "search": {
        "typo": 0.4,
        "title": 2,
        "stub": 0.5,
        "meaning": 0.1,
        "min_cosine": 0.3,
        "recency": 0.1,
        "present_words": ["now"],
        "past_words": ["once"],
    },
}


def plugins(memory):
    return {each.name: each.deferred for each in memory.status().plugins}


warned = []
warnings.showwarning = lambda message, *where: warned.append(str(message))
for name, profile in ("agent", "agent"), ("new keys", NEW_KEYS):
    with tagwell.open(f"{name}.db", profile=profile, background=False) as memory:
        memory.add_many(RECORDS)
        memory.add("Die Verträge: paid yesterday.", id="x", written_at="2026-06-10")
        found = [hit.record.id for hit in memory.search("renewing contracts", exact=True)]
        tags = [t for t in memory.tags("x") if t.kind == "interval" or t.plugin == "snowball"]
        note(name, {"deferred": plugins(memory), "found": found, "tags": tags})
for profile in "default", "chat", "agent":
    tagwell.open("growing.db", profile=profile, background=False).close()
    with tagwell.open("growing.db", background=False) as memory:
        note(f"grown to {profile}", memory.status().profile)
note("profile warnings", list(warned))

tagwell.open("agent.db", profile={"plugins": ["literal"]}, background=False).close()
with tagwell.open("agent.db", background=False) as memory:
    note("a smaller profile", "kept links" if "links" in plugins(memory) else "dropped links")
finish()
