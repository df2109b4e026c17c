"""Fields: filtering by them, counting them, and keeping their index true."""

import operator
import random
from datetime import UTC, date, datetime
from decimal import Decimal

import pytest
from support.stores import all_rows, ids, quiet, sql

import tagwell
from tagwell import Field

# "money=12.5=USD who=Ann due=2027-03-01" states three fields.
STATED = """
import datetime, re, tagwell

class Stated(tagwell.Plugin):
    kinds = (tagwell.Field,)

    @tagwell.hookimpl
    def extract(self, record):
        for found in re.finditer(r"(\\w+)=([^\\s=]+)(?:=(\\S+))?", record.content):
            read = {"money": float, "n": int, "due": datetime.date.fromisoformat}.get(found[1], str)
            yield tagwell.Field(found[1], read(found[2]), found[3] or "", *found.span())
"""
PROFILE = {"plugins": ["wordnet", "stated"]}
LONG = "https://example.org/" + "x" * 3000
RECORDS = {
    "cheap": "roof money=20=USD who=Ann due=2027-03-01",
    "dear": "roof money=900=USD who=ANN who=Bo",
    "mixed": "roof money=100=USD money=900=EUR due=2027-06-01",
    "owed": f"wall money=-0.1=USD n=9007199254740993 url={LONG}1",
    "none": "roof",
}


@pytest.fixture
def memory(location, distributions):
    distributions.install("stated", STATED)
    with quiet(location, profile=PROFILE) as memory:
        memory.add_many({"id": key, "content": text} for key, text in RECORDS.items())
        yield memory


def passing(memory, fields):
    return " ".join(ids(memory.timeline(filter={"$fields": fields})))


def test_filters_compare_one_value_at_a_time(memory):
    for fields, expected in [
        ({"money": {"$gt": 500}}, "dear mixed"),
        ({"money": {"$gt": 500, "$unit": "usd"}}, "dear"),
        ({"money": {"$gt": 100, "$lt": 900}}, ""),
        ({"money": {"$gte": 100, "$lte": "100"}}, "mixed"),
        ({"money": {"$gte": 100, "$ne": 900}}, "mixed"),
        ({"money": {"$gte": 100, "$not": {"$unit": "USD"}}}, "mixed"),
        ({"money": {"$not": {"$gt": 500, "$unit": "USD"}}}, "cheap mixed owed none"),
        ({"money": {"$unit": "EUR"}}, "mixed"),
        ({"money": -0.1}, "owed"),
        ({"money": {"$in": [Decimal("20.00"), 7]}}, "cheap"),
        ({"money": {"$in": []}}, ""),
        ({"money": {"$lt": "zebra"}}, ""),
        ({"money": {"$exists": False}}, "none"),
        ({"n": 9007199254740993}, "owed"),
        ({"n": 9007199254740992}, ""),
        ({"Who": "ann"}, "cheap dear"),
        ({"who": {"$ne": "Bo"}}, "cheap mixed owed none"),
        ({"who": {"$gt": "Ann"}}, "dear"),
        ({"due": {"$lt": "2027-04-01"}}, "cheap"),
        ({"due": date(2027, 6, 1)}, "mixed"),
        ({"url": f"{LONG}1"}, "owed"),
        ({"url": f"{LONG}2"}, ""),
        ({"who": "Ann", "money": {"$lt": 50}}, "cheap"),
        ({"$or": [{"who": "Bo"}, {"n": {"$exists": True}}]}, "dear owed"),
        ({"who": "'; DROP TABLE tw_fields; -- ?"}, ""),
    ]:
        assert passing(memory, fields) == expected, fields


def test_every_lookup_takes_the_filter_wherever_a_label_may_stand(memory):
    dear = {"$not": {"$or": [{"$fields": {"money": {"$lt": 500}}}, {"org": "Acme"}]}}
    assert set(ids(memory.search("roof", filter=dear))) == {"dear", "none"}
    assert set(memory.context("roof", filter=dear).ids) == {"dear", "none"}
    assert ids(memory.timeline(filter=dear)) == ["dear", "none"]
    assert sum(bar.records for bar in memory.histogram(filter=dear)) == 2
    assert memory.delete(filter=dear) == 2


def test_fields_and_properties_never_mix(memory):
    memory.add("roof", id="labelled", properties=["money:5000", "note:who=Cy"])
    assert ids(memory.timeline(filter={"money": {"$gt": 500}})) == ["labelled"]
    assert passing(memory, {"money": {"$gt": 1000}}) == passing(memory, {"who": "Cy"}) == ""
    assert memory.counts(label="who") == []


def test_values_are_counted_once_for_each_record(memory):
    memory.add("roof who=Ann who=ann")
    assert [each.to_json() for each in memory.counts(field="who")] == [
        {"property": "who:Ann", "records": 3, "value": "Ann", "unit": ""},
        {"property": "who:Bo", "records": 1, "value": "Bo", "unit": ""},
    ]
    page = memory.counts("roof", field="money", limit=3)
    assert [(e.value, e.unit) for e in page] == [(20, "USD"), (100, "USD"), (900, "EUR")]
    assert (page.total, page.records) == (4, 5)
    assert [each.value for each in memory.counts(field="who", latest=1)] == ["Ann"]
    with pytest.raises(tagwell.InputError, match="not both"):
        memory.counts(label="org", field="who")


def test_each_label_and_unit_is_summed_up(memory):
    march, june = (datetime(2027, month, 1, tzinfo=UTC) for month in (3, 6))
    assert memory.fields("roof") == [
        tagwell.FieldSummary("money", "USD", 3, 20, 900),
        tagwell.FieldSummary("due", "", 2, march, june),
        tagwell.FieldSummary("who", "", 2, None, None),
        tagwell.FieldSummary("money", "EUR", 1, 900, 900),
    ]


def test_tags_show_the_value_and_its_span(memory):
    tag = next(tag for tag in memory.tags("cheap") if tag.kind == "field")
    assert (tag.label, tag.value, tag.unit) == ("money", 20, "USD")
    assert RECORDS["cheap"][tag.start : tag.end] == "money=20=USD"


def test_the_index_follows_edits_and_leaves_nothing_of_a_purge(memory, location):
    memory.update("dear", content="roof money=5=USD")
    memory.add("roof", supersedes=["mixed"])
    assert passing(memory, {"money": {"$gt": 500}}) == ""
    past = memory.timeline(filter={"$fields": {"money": 900}}, include_past=True)
    assert ids(past) == ["mixed"]
    memory.delete("owed", purge=True)
    assert "example.org" not in repr(all_rows(location))
    assert memory.check().problems == []
    memory.store.erase("default")
    assert all_rows(location)["tw_fields"] == []


@pytest.mark.filterwarnings("ignore:the store keeps its own profile")
def test_the_index_follows_an_upgrade_and_a_change_of_profile(memory, location, distributions):
    doubled = STATED.replace('"money": float', '"money": lambda text: 2 * float(text)')
    distributions.install("stated", doubled, "2.0")
    with quiet(location) as upgraded:
        assert passing(upgraded, {"money": 20}) == "cheap"
        assert upgraded.retag().changed == 4
        assert passing(upgraded, {"money": {"$in": [20, 1800]}}) == "dear mixed"
    with quiet(location, profile={"plugins": ["wordnet"]}) as without:
        assert passing(without, {"money": {"$exists": True}}) == ""
        assert without.fields() == []
        without.retag(prune=True)
    assert all_rows(location)["tw_fields"] == []


def test_check_finds_and_mends_a_damaged_index(memory, location):
    sql(location, "DELETE FROM tw_fields WHERE label = 'who'")
    report = memory.check(repair=True)
    assert "the field index does not match" in report.problems[0]
    assert report.repaired
    assert passing(memory, {"who": "Bo"}) == "dear"


@pytest.mark.parametrize("database", ["sqlite"])
def test_ranges_equal_plain_comparison(memory):
    chance = random.Random(1)
    numbers = [chance.uniform(-1, 1) * 10 ** chance.randint(-9, 18) for _ in range(80)] + [0.0]
    other = memory.store.namespace("numbers")
    other.add_many(f"money={number}" for number in numbers)
    for edge in [*numbers[::8], 0]:
        for name in "gt", "ge", "lt", "le":
            comparison = {f"${name[0]}t{name[1].strip('t')}": edge}
            found = other.counts(field="money", limit=99, filter={"$fields": {"money": comparison}})
            expected = sorted(each for each in numbers if getattr(operator, name)(each, edge))
            assert [each.value for each in found] == expected


@pytest.mark.parametrize("database", ["sqlite"])
def test_a_wrong_filter_is_refused_with_its_cause(memory):
    for given, message in [
        ({"$fields": {}}, "expected a filter"),
        ({"$fields": ["money"]}, "expected a filter"),
        ({"$fields": {"$gt": 5}}, "in place of a label"),
        ({"$fields": {"money": {"$units": "USD"}}}, r"unknown operator.*\$unit"),
        ({"$fields": {"money": {"$unit": 5}}}, "takes text"),
        ({"$fields": {"money": None}}, r"\$exists"),
        ({"$fields": {"money": float("nan")}}, "finite"),
        ({"$fields": {"who": "a\0"}}, "NUL"),
        ({"money": {"$unit": "USD"}}, "unknown operator"),
    ]:
        with pytest.raises(tagwell.InputError, match=message):
            memory.timeline(filter=given)


@pytest.mark.parametrize(
    "arguments",
    [
        ("", 1),
        ("$gt", 1),
        ("a:b", 1),
        ("x" * 65, 1),
        ("a", True),
        ("a", None),
        ("a", [1]),
        ("a", float("inf")),
        ("a", "\0"),
        ("a", 1, None),
        ("a", 1, "", -1),
        ("a", 1, "", 5, 4),
    ],
    ids=str,
)
def test_a_field_that_could_not_be_stored_cannot_be_made(arguments):
    with pytest.raises((TypeError, ValueError), match="a Field's"):
        Field(*arguments)
