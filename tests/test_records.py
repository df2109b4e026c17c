"""Adding, changing and deleting records, and their history."""

import io
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
import time_machine
from support.stores import all_rows, ids, is_postgres, quiet, sql

import tagwell
from tagwell.contracts import limits

MAY = datetime(2023, 5, 8, 13, 56, tzinfo=UTC)


def terms(memory, record_id):
    return {tag.term for tag in memory.tags(record_id) if tag.kind == "term"}


def test_a_record_comes_back_as_it_was_given(memory):
    content = "  Zoë's 100% \\N ? %s 'quoted'; --\t\r\n😀 \\x00"
    added = memory.add(content, id="a?b", properties=["url:x://y"], thread="t", written_at=MAY)
    assert added == tagwell.Record(
        id="a?b", content=content, properties=["url:x://y"], thread="t", written_at=MAY
    )
    assert memory.get("a?b") == added
    many = memory.add_many({"content": content, "id": f"\\N\t{n}"} for n in range(40))
    assert [memory.get(record.id) for record in many] == many


def test_each_tag_names_the_plugin_version_that_made_it(memory):
    record = memory.add(
        "Contracts for PROJ-2021 renew on 1 March 2027, at $500. I always pay by card."
    )
    versions = {plugin.name: plugin.version for plugin in memory.status().plugins}
    tags = memory.tags(record.id)
    assert {(tag.plugin, tag.plugin_version) for tag in tags} == set(versions.items())
    assert {"contract", "renew", "proj-2021"} <= terms(memory, record.id)
    assert [tag.text for tag in tags if tag.kind == "interval"] == ["1 March 2027"]


def test_adding_the_same_state_again_changes_nothing(memory, location):
    first = memory.add("apples", id="a", properties=["x:1", "y:2"])
    before = all_rows(location)
    assert memory.add("apples", id="a", properties=["y:2", "x:1"]) == first
    assert all_rows(location) == before


def test_a_changed_state_is_a_new_version_and_keeps_the_time_written(memory):
    memory.add("apples", id="a", written_at=MAY)
    second = memory.add("pears", id="a")
    assert (second.version, second.written_at) == (2, MAY)
    assert terms(memory, "a") == {"pear"}
    assert ids(memory.search("apples", exact=True)) == []


def test_one_id_twice_in_a_batch_makes_two_versions(memory):
    memory.add_many([{"id": "a", "content": "apples"}, {"id": "a", "content": "pears"}])
    assert [version.content for version in memory.history("a")] == ["apples", "pears"]
    assert terms(memory, "a") == {"pear"}


def test_update_replaces_the_labels_named_and_keeps_the_rest(memory):
    memory.add("note", id="a", properties=["org:Acme", "org:Bolt", "k:1", "k:2", "due:soon"])
    updated = memory.update("a", properties=["Org:Cogs"], unset=["due", "k:1"])
    assert (updated.content, updated.properties) == ("note", ["k:2", "Org:Cogs"])
    assert ids(memory.search("Acme")) == []
    assert ids(memory.search("Cogs")) == ["a"]


def test_as_of_reads_the_version_that_was_current_then(memory):
    memory.add("first", id="a", written_at=MAY)
    memory.update("a", "second")
    memory.delete("a")
    memory.add("third", id="a")
    first, second, deletion, third = memory.history("a")
    assert [version.version for version in memory.history("a")] == [1, 2, 3, 4]
    assert deletion.deleted
    for version in (first, second, third):
        assert memory.get("a", as_of=version.changed_at).content == version.content
    for moment in (first.changed_at - timedelta(microseconds=1), deletion.changed_at):
        with pytest.raises(tagwell.NotFoundError):
            memory.get("a", as_of=moment)


def test_a_deleted_record_is_in_no_lookup(memory):
    memory.add("apples on 1 March 2027", id="a", properties=["org:Acme"])
    assert memory.delete("a") == 1
    assert memory.search("apples Acme") == memory.timeline() == memory.timeline(about="2027") == []
    for call in (memory.get, memory.tags, memory.delete, memory.update):
        with pytest.raises(tagwell.NotFoundError, match="'a'"):
            call("a")
    assert memory.check().problems == []


def test_a_thread_is_deleted_or_purged_whole(memory):
    memory.add_many({"id": f"{t}{n}", "content": "turn", "thread": t} for t in "ab" for n in (1, 2))
    assert memory.delete(thread="a") == 2
    assert ids(memory.timeline()) == ["b1", "b2"]
    assert memory.delete(thread="a", purge=True) == 2
    with pytest.raises(tagwell.NotFoundError):
        memory.history("a1")


@pytest.mark.slow
def test_a_purge_leaves_no_trace_of_the_text(memory, location):
    memory.add("xylophone", id="a", properties=["who:zanzibar"], thread="quokka")
    memory.add_many(f"filler number {n} " * 20 for n in range(9000))
    memory.update("a", "xylophone wombat")
    memory.delete("a", purge=True)
    cells = [cell for rows in all_rows(location).values() for row in rows for cell in row]
    stored = b"".join(cell if isinstance(cell, bytes) else str(cell).encode() for cell in cells)
    if not is_postgres(location):
        stored += b"".join(path.read_bytes() for path in Path(location).parent.glob("*.db*"))
    words = ["xylophone", "wombat", "zanzibar", "quokka"]
    assert [word for word in words if word.encode() in stored] == []
    assert b"filler" in stored
    assert memory.check().problems == []


def test_namespaces_share_nothing(memory, location):
    memory.add_many([{"id": "a", "content": "apples"}, "pears"])
    score = memory.search("apples")[0].score
    with quiet(location, namespace="other") as other:
        assert other.search("apples") == []
        other.add_many([{"id": "a", "content": "plums"}, *["apples"] * 20])
        assert other.store.namespaces() == {"default": 2, "other": 21}
    assert memory.get("a").content == "apples"
    assert [hit.score for hit in memory.search("apples", exact=True)] == [score]


def test_around_follows_time_then_the_order_of_first_writing(memory):
    memory.add_many(
        {"id": f"D1:{n}", "content": "x", "thread": "t", "written_at": MAY} for n in (2, 10, 3)
    )
    memory.add("x", id="early", thread="t", written_at="2020")
    memory.update("D1:2", "edited")
    before, after = memory.around("D1:10", 5)
    assert (ids(before), ids(after)) == (["early", "D1:2"], ["D1:3"])


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"content": " \n"}, "empty"),
        ({"content": 7}, "content"),
        ({"content": "a\0b"}, "NUL"),
        ({"content": "a\ud800"}, "surrogate"),
        ({"content": "é" * (limits.CONTENT_BYTES // 2 + 1)}, "16 MiB"),
        ({"content": "x", "id": "i" * (limits.NAME_LENGTH + 1)}, "limit"),
        ({"content": "x", "thread": "a\0"}, "NUL"),
        ({"content": "x", "properties": ["plain"]}, "label:value"),
        ({"content": "x", "properties": [f"n:{n}" for n in range(1001)]}, "limit"),
        ({"content": "x", "written_at": "whenever"}, "whenever"),
        ({"content": "x", "written_at": "..2026"}, "no start"),
        ({"content": "x", "tags": ["urgent"]}, "derived"),
        ({"content": "x", "colour": "red"}, "colour"),
    ],
)
def test_one_bad_record_refuses_the_whole_call(memory, fields, cause):
    with pytest.raises(tagwell.InputError, match=f"record 2: .*{cause}"):
        memory.add_many(["good", fields])
    assert memory.status().records == 0


def test_a_stream_keeps_what_came_before_a_bad_record(memory):
    with pytest.raises(tagwell.InputError, match="record 3"):
        memory.ingest(iter(["one", "two", "", "four"]))
    assert memory.status().records == 2


def test_names_at_their_limit_fit_both_databases(location):
    name = "".join(chr(0x20000 + n * 37) for n in range(limits.NAME_LENGTH))
    with quiet(location, namespace=name) as memory:
        memory.add("first", id=name, thread=name, properties=[f"{name}:{name * 10}"])
        memory.update(name, "second")
        assert ids(memory.search("second", where=[f"{name}:{name * 10}"], thread=name)) == [name]


@pytest.mark.parametrize("database", ["postgres"])
def test_a_purge_reaches_the_samples_that_postgresql_keeps(location):
    samples = "SELECT tablename FROM pg_stats s WHERE s::text LIKE '%Zebra%'"
    names = {"a": "Acme", "b": "Bolt", "z": "Zebra"}
    with quiet(location, profile="graph") as memory:
        for verb in "renewed", "signed":
            memory.add_many({"id": key, "content": f"{names[key]} {verb} it."} for key in names)
        sql(location, "ANALYZE")
        assert sql(location, samples)
        memory.delete("z", purge=True)
    assert sql(location, samples) == []


@pytest.mark.parametrize("database", ["sqlite"])
@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda memory: memory.update("a", unset=[1]), "unset takes text"),
        (lambda memory: memory.counts(label=1), "label must be text"),
        (lambda memory: memory.add_many(["x"], jobs="2"), "jobs must be"),
        (lambda memory: memory.export(io.StringIO()), "binary mode"),
        (lambda memory: memory.restore(io.StringIO("{}")), "binary mode"),
    ],
)
def test_an_argument_of_the_wrong_type_is_named(memory, call, cause):
    record = memory.add("apples", id="a", properties=["org:Acme"])
    with pytest.raises(tagwell.InputError, match=cause):
        call(memory)
    assert memory.update("a", properties=None, unset=None) == record


def test_a_stream_keeps_what_came_before_its_own_failure(memory):
    with pytest.raises(ZeroDivisionError):
        memory.ingest(f"ratio {1 / n}" for n in (2, 1, 0))
    assert memory.status().records == 2


def test_what_the_store_gives_out_can_be_given_back(memory):
    memory.add("first", id="a", written_at=memory.when("May 2023"))
    memory.update("a", "second")
    [restored] = memory.add_many(memory.history("a")[:1])
    assert (restored.content, restored.version) == ("first", 3)
    assert restored.written_at == datetime(2023, 5, 1, tzinfo=UTC)


def test_a_query_past_its_limit_is_refused(memory):
    assert memory.search("x" * limits.QUERY_LENGTH) == []
    with pytest.raises(tagwell.InputError, match="limit of 100,000"):
        memory.search("x" * (limits.QUERY_LENGTH + 1))


@pytest.mark.parametrize("database", ["sqlite"])
@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("in 2 hours", datetime(2026, 12, 30, 1, 38, tzinfo=UTC)),
        ("in a year", datetime(2027, 12, 29, 23, 38, tzinfo=UTC)),
        ("three weeks from now", datetime(2027, 1, 19, 23, 38, tzinfo=UTC)),
        ("2 days ago", datetime(2026, 12, 27, 23, 38, tzinfo=UTC)),
        ("next year", datetime(2027, 1, 1, tzinfo=UTC)),
    ],
)
def test_an_expiry_that_is_counted_from_now_is_not_cut_short(memory, text, expected):
    with time_machine.travel(datetime(2026, 12, 29, 23, 38, tzinfo=UTC), tick=False):
        assert memory.add("Parking permit.", expires_at=text).expires_at == expected


def test_a_terminals_colour_codes_are_kept_and_give_no_tags(memory):
    coloured = "\x1b[1;31merror\x1b[0m in \x1b[32m5 kg\x1b[0m"
    plain = "       error     in      5 kg    "
    memory.add(coloured, id="coloured")
    memory.add(plain, id="plain")
    assert memory.get("coloured").content == coloured
    assert memory.tags("coloured") == memory.tags("plain")
