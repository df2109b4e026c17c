"""After any sequence of writes, every way of reading equals a brute-force answer."""

import random
from collections import Counter
from datetime import UTC, datetime, timedelta

import pytest
from support.brute_force import Entry, Ranked

import tagwell
from tagwell.contracts.hits import REASONS
from tagwell.pipeline.profile import load_profile
from tagwell_engine.pipeline.pipeline import Pipeline
from tagwell_engine.search import corpus, neighbours, scoring, shortlist, topics
from tagwell_engine.store.indexes.terms import columns, merging, segments
from tagwell_engine.timeline import listing

COMMON = ["contract", "contracts", "renew", "renewals", "painted", "painting", "lake", "the", "my"]
RARE = [
    "kayak",
    "invoice",
    "Oslo",
    "Acme",
    "88412",
    "budget",
    "violin",
    "mice",
    "東京",
    "ago",
    "pizza",
]
DATES = ["3 March 2026", "March 2026", "2026-04-02", "3 to 7 March 2026", "in 2026"]
PROPERTIES = ["org:Acme", "org:ACME", "org:Blue Lake", "city:Oslo", "due:2026-03-05", "kind:note"]
PROPERTIES += [
    "rank:3",
    "rank:3.0",
    "rank:-12",
    "rank:10",
    "rank:high",
    "due:2026-03-05T10:00+02:00",
]
SPEAKERS = [[], [], ["speaker:user"], ["speaker:assistant"]]
PROPERTIES += ["title:Kayak budget", "alias:The lake", "title:lake"]
SPECIAL = [
    "cont*",
    "re*",
    "ka*",
    "88*",
    "contrcat",
    "vioiln",
    "invioce",
    "bugdets",
    "88413",
    "laker",
    "dinner",
    "did you",
]
# Records and queries for the signals that random ones may miss.
RARE_RECORDS = [
    {"content": "The tuba is in the attic behind the trunk", "properties": []},
    {"content": "The tuba is now in the cellar behind the boiler", "properties": []},
    {"content": "Order 55123", "properties": [], "thread": "a"},
    {"content": "Brass", "properties": ["title:Brass", "kind:trombone"]},
]
RARE_QUERIES = ["does tuba", "brass", "trombnoe attic", "when lake", "where cont*", "my dinner"]
RARE_QUERIES += ["did you renew", "instrument 55123"]
OPERANDS = {
    "rank": [3, 3.0, -12.5, 0, 10, "3", "high"],
    "due": ["2026-03-05", "2026-03-05T08:00Z", "2026-03-04T23:00", "2026"],
    "ORG": ["acme", "Blue Lake", "B"],
}
WINDOWS = ["2026-03", "2026-03-03", "2026-03-05..2026-04-02", "2026-04.."]
THREADS = [None, None, "a", "b", "c", "d", "e", "f"]
START = datetime(2026, 2, 25, tzinfo=UTC)
WITH_A_FEATURE = {
    "plugins": ["wordnet", {"name": "chrono", "settings": {"relative": "anchor"}}, "literal"],
    "search": {"features": {"name": 0.5}, "before": [0.4, 0, 0.2]},
}


class Model:
    """Makes each random write to the store and to a dict, which keeps the order of first writes."""

    def __init__(self, memory, profile, seed):
        self.memory, self.chance = memory, random.Random(seed)
        self.pipeline = Pipeline(load_profile(profile))
        self.live = {}

    def text(self, most):
        words = self.chance.choices(COMMON * 4 + RARE, k=self.chance.randint(1, most))
        return " ".join(words + self.chance.choices(DATES, k=self.chance.choice([0, 0, 1])))

    def state(self):
        chance = self.chance
        sentences = [self.text(4) + chance.choice([".", "?", " yesterday."]) for _ in range(2)]
        if chance.random() < 0.05:
            sentences = ["Kayak budget"]
        return {
            "content": " ".join(sentences[: chance.randint(1, 2)]),
            "properties": chance.sample(PROPERTIES, chance.randint(0, 4)) + chance.choice(SPEAKERS),
            "thread": chance.choice(THREADS),
            "written_at": START + timedelta(days=4 * chance.randrange(12)),
            "expires_at": chance.choice([None] * 8 + [START.replace(year=y) for y in (2001, 2999)]),
        }

    def keep(self, name, state):
        self.live[name] = Entry.of(tagwell.Record(id=name, **state), self.pipeline)

    def write(self):
        chance, memory = self.chance, self.memory
        action = chance.choices(["add", "update", "delete", "drop thread"], [10, 8, 4, 0.3])[0]
        if action == "add" or not self.live:
            ids = [f"r{number}" for number in chance.sample(range(90), chance.choice([1, 1, 5]))]
            states = {name: self.state() for name in ids}
            memory.add_many([{"id": name, **state} for name, state in states.items()])
            for name, state in states.items():
                self.keep(name, state)
            return
        old = self.live[chance.choice(list(self.live))].record
        if action == "update":
            state = {key: getattr(old, key) for key in self.state()}
            key = chance.choice(list(state))
            state[key] = self.state()[key]
            memory.add(id=old.id, **state)
            self.keep(old.id, state)
        elif action == "delete" or not old.thread:
            memory.delete(old.id, purge=chance.random() < 0.2)
            del self.live[old.id]
        else:
            memory.delete(thread=old.thread)
            self.live = {name: e for name, e in self.live.items() if e.record.thread != old.thread}

    def entries(self):
        return sorted(self.live.values(), key=lambda entry: entry.record.written_at)

    def filter(self, depth=2):
        chance = self.chance
        if depth and chance.random() < 0.4:
            key = chance.choice(["$and", "$or", "$not"])
            parts = [self.filter(depth - 1) for _ in range(2)]
            return {key: parts[0] if key == "$not" else parts}
        label = chance.choice(list(OPERANDS))
        one, two = chance.sample(OPERANDS[label], 2)
        comparisons = dict.fromkeys(("$eq", "$ne", "$gt", "$gte"), one) | {"$lt": two, "$lte": two}
        comparisons |= {"$in": [one, two], "$nin": [one, two], "$not": {"$gte": two}}
        comparisons["$exists"] = chance.random() < 0.5
        return {label: dict(chance.sample(list(comparisons.items()), chance.choice([1, 1, 2])))}

    def request(self):
        chance = self.chance
        query = chance.choice([self.text(4), self.text(2), chance.choice(DATES)])
        query = (
            chance.choice(["", "", "when ", "where ", "does ", "Blue Lake ", "Oslo Acme "]) + query
        )
        phrase = " ".join(chance.choices(COMMON, k=chance.randint(1, 2)))
        query += chance.choice(["", "", f' "{phrase}"', f" {chance.choice(SPECIAL)}"])
        if chance.random() < 0.1:
            query = chance.choice(["kayak budget", "the lake", "Lake"])
        options = {
            "where": [chance.choice(PROPERTIES).upper()],
            "about": self.memory.when(chance.choice(WINDOWS)),
            "written": self.memory.when(chance.choice(WINDOWS)),
            "thread": chance.choice("abcz"),
            "filter": self.filter(),
            "include_past": True,
            "without": chance.sample(["contracts", "kayak", "mouse", "renew"], 2),
        }
        filters = {key: value for key, value in options.items() if chance.random() < 0.17}
        return query, filters, chance.choice([1, 3, 7])


def all_pages(read, limit, **options):
    items, cursor = [], None
    while True:
        page = read(limit=limit, cursor=cursor, **options)
        items += page
        if not (cursor := page.next_cursor):
            return items
        assert len(page) == limit


def check_search(memory, entries, ranked, query, filters, limit):
    allowed = {entry.record.id for entry in entries if entry.passes(ranked.parser, **filters)}
    hits = memory.search(query, limit=10**6, explain=True, **filters)
    scores = {hit.record.id: hit.score for hit in hits}
    assert scores == pytest.approx(ranked.among(allowed), rel=1e-4)
    newest_first = [entry.record.id for entry in reversed(entries) if entry.record.id in scores]
    assert [hit.record.id for hit in hits] == sorted(newest_first, key=lambda name: -scores[name])
    assert {hit.record.id for hit in hits if hit.matched} == ranked.matched & allowed
    assert hits.total == len(ranked.matched & allowed)
    for hit in hits:
        assert sum(part.score for part in hit.explanation) == pytest.approx(hit.score, rel=1e-4)
    paged = all_pages(memory.search, limit * 2, query=query, **filters)
    assert [(hit.record.id, hit.score) for hit in paged] == list(scores.items())
    exact = all_pages(memory.search, limit * 2, query=query, exact=True, **filters)
    expected = ranked.among(allowed & ranked.matched)
    assert {hit.record.id: hit.score for hit in exact} == pytest.approx(expected, rel=1e-4)
    return {part.signal for hit in hits for part in hit.explanation}


def check_timeline(model, chosen, options, limit):
    memory, about = model.memory, options.get("about")
    mentioning = [e for e in model.live.values() if e in chosen and e.mentions(about)]

    def vagueness(mention):
        length = (mention[1] - mention[0]) // timedelta(microseconds=1)
        is_vague = about and mention[1] - mention[0] > about.end - about.start
        return (length.bit_length() + 1) // 2 if is_vague else 0

    def first(entry):
        return min(entry.mentions(about), key=vagueness)

    mentioning.sort(key=first)
    for by, entries in ("written", chosen), ("mentioned", mentioning):
        for step in (1, -1):
            listed = all_pages(memory.timeline, limit * 2, by=by, reverse=step < 0, **options)
            expected = entries[::step]
            if by == "mentioned":
                expected.sort(key=lambda entry: vagueness(first(entry)))
            assert [each.record.id for each in listed] == [e.record.id for e in expected]
    days = Counter(entry.record.written_at.date() for entry in chosen)
    buckets = memory.histogram("day", by="written", timezone="UTC", **options)
    assert [(each.start.date(), each.records) for each in buckets] == sorted(days.items())


def check_counts(memory, chosen, options):
    expected = Counter(p for e in chosen for p in {p.casefold() for p in e.record.properties})
    counts = [(each.property.casefold(), each.records) for each in memory.counts(**options)]
    assert counts == sorted(expected.items(), key=lambda pair: (-pair[1], pair[0]))


@pytest.mark.parametrize(("profile", "seed"), [("default", 1), (WITH_A_FEATURE, 2)])
def test_reads_equal_a_brute_force_answer(location, monkeypatch, profile, seed):
    for module, sizes in (
        (
            merging,
            {"TAIL_SIZE": 150, "MERGE_WIDTH": 3, "FULL_SEGMENT": 900, "TOLERATED_TOMBSTONES": 5},
        ),
        (segments, {"BLOCK_BYTES": 150}),
        (columns, {"PAGE": 16, "WORTH_CHECKING": 1}),
        (corpus, {"MIN_LENGTH": 25}),
        (neighbours, {"FULL_LENDER": 30}),
        (scoring, {"DOCS_PER_BATCH": 16}),
        (shortlist, {"FEW_RECORDS": 20}),
        (topics, {"MAX_HOLDERS": 8}),
        (listing, {"FEW_RECORDS": 8, "MENTIONS_PER_READ": 3}),
    ):
        for name, size in sizes.items():
            monkeypatch.setattr(module, name, size)
    signals = set()
    with tagwell.open(location, profile=profile, background=False) as memory:
        model = Model(memory, profile, seed)
        for _ in range(40):
            for _ in range(model.chance.randint(1, 6)):
                model.write()
            entries, (query, filters, limit) = model.entries(), model.request()
            ranked = Ranked(entries, model.pipeline, query)
            signals |= check_search(memory, entries, ranked, query, filters, limit)
            chosen = [entry for entry in entries if entry.passes(ranked.parser, **filters)]
            if model.chance.random() < 0.5:
                chosen = [entry for entry in chosen if entry.record.id in ranked.matched]
                filters["query"] = query
            check_timeline(model, chosen, filters, limit)
            check_counts(memory, chosen, filters)
        for number, fields in enumerate(RARE_RECORDS):
            memory.add(id=f"rare{number}", written_at=START, **fields)
            model.keep(f"rare{number}", {**fields, "written_at": START})
        entries = model.entries()
        for query in RARE_QUERIES:
            ranked = Ranked(entries, model.pipeline, query)
            signals |= check_search(memory, entries, ranked, query, {}, 20)
        assert memory.check().problems == []
    unused = {"meaning", "rerank", *["feature"] * (profile == "default")}
    assert signals == REASONS.keys() - unused
