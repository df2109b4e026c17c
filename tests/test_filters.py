"""`filter` and `include_past`, in every lookup."""

from datetime import UTC, date, datetime
from decimal import Decimal

import pytest
import time_machine
from hypothesis import given, settings
from hypothesis import strategies as st
from support.stores import ids, quiet

import tagwell
from tagwell_engine.store.indexes.terms.terms import sortable

RECORDS = {
    "a": ["org:Acme", "priority:3", "due:2026-03-05", "tier:gold", "tier:new", "open:true"],
    "b": ["ORG:ACME", "priority:10", "due:2026-03-05T01:00+02:00", "user:1234567890123456789"],
    "c": ["org:Blue", "priority:-2.5", "zip:01234", "user:1234567890123456788"],
    "d": ["priority:high", "zip:1234", "tags:cooking", "tag:#home"],
}


@pytest.fixture(scope="module")
def filled(tmp_path_factory):
    with quiet(tmp_path_factory.mktemp("filters") / "store.db") as memory:
        memory.add_many(
            {"id": k, "content": "A plan.", "properties": v} for k, v in RECORDS.items()
        )
        yield memory


@pytest.mark.parametrize(
    ("condition", "expected"),
    [
        ({}, "abcd"),
        ({"Org": "acme"}, "ab"),
        ({"org": "Acme", "priority": {"$gte": 3, "$lt": 10}}, "a"),
        ({"priority": {"$gt": 3}}, "b"),
        ({"priority": {"$lte": "3"}}, "ac"),
        ({"priority": 3.0}, "a"),
        ({"priority": {"$ne": 3}}, "bcd"),
        ({"priority": {"$not": {"$gte": 0}}}, "cd"),
        ({"priority": {"$in": [10, "HIGH"]}}, "bd"),
        ({"priority": {"$in": []}}, ""),
        ({"tier": {"$nin": ["gold"]}}, "bcd"),
        ({"due": {"$exists": False}}, "cd"),
        ({"due": {"$lt": date(2026, 3, 5)}}, "b"),
        ({"due": datetime(2026, 3, 4, 23, tzinfo=UTC)}, "b"),
        ({"due": "2026-03-05T00:00Z"}, "a"),
        ({"org": {"$gt": "ACME"}}, "c"),
        ({"tags": "#Cooking", "tag": "home"}, "d"),
        ({"open": True}, "a"),
        ({"zip": "01234"}, "c"),
        ({"user": 1234567890123456789}, "b"),
        ({"$or": [{"org": "Blue"}, {"$not": {"org": {"$exists": True}}}]}, "cd"),
        ({"$and": [{"tier": "gold"}, {"tier": "new"}]}, "a"),
    ],
)
def test_what_a_filter_keeps(filled, condition, expected):
    assert sorted(ids(filled.search("plan", filter=condition))) == list(expected)
    assert sorted(ids(filled.timeline(filter=condition))) == list(expected)
    assert sum(bucket.records for bucket in filled.histogram(filter=condition)) == len(expected)
    assert len(filled.search("plan", filter=condition, limit=1)) == min(len(expected), 1)


def nested(depth):
    return {"$not": nested(depth - 1)} if depth else {"org": "Acme"}


@pytest.mark.parametrize(
    ("condition", "message"),
    [
        ({"priority": {"$gtee": 3}}, r"unknown operator '\$gtee'.*\$eq, \$ne, \$gt, \$gte.*\$or"),
        ({"$nor": []}, r"\$and, \$or, \$not can"),
        ({"$or": []}, "one or more"),
        ({"$and": [{}]}, "expected a filter"),
        ({"org": {}}, "expected comparisons"),
        ({"org": ["a", "b"]}, r"perhaps you want \$in"),
        ({"org": None}, r"perhaps you want \$exists"),
        ({"org": {"$in": "Acme"}}, "takes a list"),
        ({"org": {"$exists": "yes"}}, "true or false"),
        ({"org:Acme": True}, "not a label"),
        ({3: 4}, "label must be text"),
        ({"priority": float("nan")}, "finite"),
        ("org:Acme", "expected a filter"),
        (nested(17), "limit of 16 levels"),
        ({"n": {"$in": list(range(1001))}}, "limit of 1,000"),
    ],
)
def test_a_wrong_filter_is_refused_with_its_cause(filled, condition, message):
    with pytest.raises(tagwell.InputError, match=message):
        filled.search("plan", filter=condition)


@settings(derandomize=True, deadline=None)
@given(st.lists(st.decimals(allow_nan=False, allow_infinity=False), min_size=2, max_size=2))
def test_a_numbers_term_sorts_as_the_number(pair):
    for a, b in (pair, (pair[0], Decimal(f"{pair[0]:f}1"))):
        assert (sortable(a) < sortable(b), sortable(a) == sortable(b)) == (a < b, a == b)


def test_every_lookup_leaves_out_past_records(memory):
    def found(**options):
        lookups = [
            memory.search("lease", **options),
            memory.timeline(limit=3, **options),
            memory.timeline(thread="t", limit=3, **options),
            memory.timeline(about="2040", limit=3, **options),
            memory.timeline(where=["kind:fact"], limit=3, **options),
        ]
        [names] = {"".join(sorted(ids(page))) for page in lookups}
        assert memory.counts(**options)[0].records == len(names)
        assert sum(bucket.records for bucket in memory.histogram(**options)) == len(names)
        [hit] = memory.search("lease", limit=1, around=5, **options)
        assert "".join(sorted(ids([*hit.before, hit, *hit.after]))) == names
        return names

    fields = {"thread": "t", "properties": ["kind:fact"]}
    memory.add("The lease ends in May 2040.", id="a", **fields)
    memory.add("The lease ends in June 2040.", id="b", expires_at="2039-01-01", **fields)
    memory.add("The lease ends in July 2040.", id="c", supersedes=["a"], **fields)
    assert (found(), found(include_past=True)) == ("bc", "abc")
    with time_machine.travel(datetime(2039, 1, 2, tzinfo=UTC)):
        assert found() == "c"
    memory.delete("c")
    assert found() == "ab"
