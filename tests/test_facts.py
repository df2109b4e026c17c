"""Facts that change: `supersedes`, `expires_at` and `data`, through history and merges."""

import io
from datetime import UTC, date, datetime

import pytest
from support.stores import all_rows, ids, quiet

import tagwell

only_sqlite = pytest.mark.parametrize("database", ["sqlite"])


def copy_into(target, source):
    archive = io.BytesIO()
    source.export(archive)
    return target.restore(io.BytesIO(archive.getvalue()))


def successors(memory, *record_ids):
    return [memory.get(each).superseded_by for each in record_ids]


@pytest.fixture
def moved(memory):
    memory.add("Ana lives in Paris", id="paris", thread="chat")
    memory.add("Ana lives in Berlin", id="berlin", thread="chat", supersedes=["paris"])
    return memory


def test_a_superseded_record_is_kept_but_left_out_of_lookups(moved):
    assert successors(moved, "paris", "berlin") == ["berlin", None]
    assert moved.get("paris").version == 1
    assert ids(moved.search("Ana")) == ids(moved.timeline()) == ["berlin"]
    assert moved.around("berlin") == ([], [])
    assert ids(moved.timeline(include_past=True)) == ["paris", "berlin"]
    assert moved.check().problems == []


@pytest.mark.parametrize(
    "undo",
    [
        lambda memory: memory.delete("berlin"),
        lambda memory: memory.delete("berlin", purge=True),
        lambda memory: memory.update("berlin", supersedes=[]),
        lambda memory: memory.add("Ana visited Berlin", id="berlin"),
    ],
    ids=["delete", "purge", "update", "add"],
)
def test_it_comes_back_once_nothing_supersedes_it(moved, undo):
    undo(moved)
    assert successors(moved, "paris") == [None]
    assert "paris" in ids(moved.search("Paris"))
    assert moved.check().problems == []


def test_it_stays_past_through_edits_and_while_any_record_supersedes_it(moved):
    moved.add("Ana lives in Rome", id="rome", supersedes="paris")
    assert moved.update("paris", "Ana lived in Paris").superseded_by == "rome"
    moved.delete("rome")
    moved.delete("paris")
    assert moved.add("Ana lives in Paris", id="paris").superseded_by == "berlin"


def test_an_as_of_read_says_what_superseded_it_then(moved):
    before, after = (moved.history(each)[0].changed_at for each in ("paris", "berlin"))
    moved.delete("berlin")
    assert moved.get("paris", as_of=before).superseded_by is None
    assert moved.get("paris", as_of=after).superseded_by == "berlin"
    assert moved.get("berlin", as_of=after).supersedes == ["paris"]


def test_a_cycle_or_a_missing_record_is_refused_and_changes_nothing(moved, location):
    moved.add("Ana lives in Rome", id="rome", supersedes=["berlin"])
    before = all_rows(location)
    with pytest.raises(tagwell.InputError, match=r"cycle: .*'rome' supersedes 'berlin'"):
        moved.update("paris", supersedes=["rome"])
    with pytest.raises(tagwell.InputError, match="cycle: 'self' supersedes 'self'"):
        moved.add("x", id="self", supersedes=["self"])
    with pytest.raises(tagwell.NotFoundError, match="'oslo'"):
        moved.add("x", supersedes=["oslo"])
    assert all_rows(location) == before


def test_a_stream_may_name_a_record_that_comes_later(memory):
    memory.ingest([{"id": "new", "content": "x", "supersedes": ["old"]}])
    assert memory.add("y", id="old").superseded_by == "new"


def test_peers_that_supersede_each_other_agree_on_the_later_word(memory, new_location):
    memory.add_many({"id": city, "content": f"Ana lives in {city}"} for city in ("paris", "berlin"))
    with quiet(new_location()) as peer:
        copy_into(peer, memory)
        memory.update("berlin", supersedes=["paris"])
        peer.update("paris", supersedes=["berlin"])
        copy_into(peer, memory)
        copy_into(memory, peer)
        for each in memory, peer:
            assert successors(each, "paris", "berlin") == [None, "paris"]
    memory.delete("paris")
    assert successors(memory, "berlin") == [None]


def test_a_purged_id_leaves_the_records_that_named_it(moved, location):
    moved.update("berlin", "Ana has moved")
    moved.delete("paris", purge=True)
    assert [version.supersedes for version in moved.history("berlin")] == [[], []]
    assert "paris" not in repr(all_rows(location)).lower()
    assert moved.check().problems == []


@pytest.mark.parametrize("added_again", [False, True])
def test_a_merge_does_not_bring_a_purged_id_back_into_supersedes(memory, added_again):
    peer = memory.store.namespace("peer")
    memory.add("Ana lives in Paris", id="home")
    copy_into(peer, memory)
    peer.add("Ana lives in Berlin", id="berlin", supersedes=["home"])
    memory.delete("home", purge=True)
    if added_again:
        memory.add("Ben lives in Rome", id="home")
    copy_into(memory, peer)
    copy_into(peer, memory)
    for each in memory, peer:
        assert each.get("berlin").supersedes == []
        assert ids(each.timeline()) == ["berlin", "home"][: 1 + added_again]
        assert each.check().problems == []


def test_a_record_is_past_once_it_has_expired(memory):
    memory.add("The door code is 1234", id="old", expires_at="2020-01-01")
    memory.add("The door code is 5678", id="new", expires_at=date(2999, 1, 1))
    assert memory.get("old").expires_at == datetime(2020, 1, 1, tzinfo=UTC)
    assert ids(memory.search("door")) == ["new"]
    assert memory.update("old", "The door code is 4321").expires_at is not None
    assert memory.update("old", expires_at=None).expires_at is None
    assert len(memory.search("door")) == 2


VALUES = [{"z": [1, 1.0, None], "a": {"nul": "\0"}}, 2**80, False, 0, "", [], "zebra", 1e-320]


def test_data_comes_back_exactly_and_is_not_searched(memory, new_location):
    memory.add_many({"id": f"r{n}", "content": "x", "data": v} for n, v in enumerate(VALUES))
    with quiet(new_location()) as peer:
        copy_into(peer, memory)
        for each in memory, peer:
            assert repr([each.get(f"r{n}").data for n in range(len(VALUES))]) == repr(VALUES)
    assert memory.search("zebra") == []


def test_data_has_a_history_and_only_a_change_makes_a_version(memory):
    memory.add("x", id="a", data={"n": 1})
    memory.add("x", id="a", data={"n": 1})
    memory.update("a", "y")
    memory.update("a", data=[2])
    memory.update("a", data=None)
    assert [version.data for version in memory.history("a")] == [{"n": 1}, {"n": 1}, [2], None]
    assert "data" not in memory.get("a").to_json()


def nested(levels):
    return [nested(levels - 1)] if levels else 0


@only_sqlite
@pytest.mark.parametrize("data", [{1: "a"}, [{None: 1}], float("nan"), {1}, b"x", nested(65)])
def test_data_that_would_not_read_back_is_refused(memory, data):
    with pytest.raises(tagwell.InputError, match=r"^data is"):
        memory.add("x", data=data)


@only_sqlite
def test_properties_may_be_a_mapping(memory):
    given = {"org": "Acme", "priority": 3, "tier": ["gold", "new"], "ok": True, "none": None}
    stored = ["org:Acme", "priority:3", "tier:gold", "tier:new", "ok:true"]
    assert memory.add("x", id="a", properties=given).properties == stored
    changed = memory.update("a", properties={"tier": [], "ok": None, "due": date(2027, 3, 1)})
    assert changed.properties == ["org:Acme", "priority:3", "due:2027-03-01"]
    for wrong in {"a": {"b": 1}}, {"a:b": 1}, {1: 1}:
        with pytest.raises(tagwell.InputError, match="property"):
            memory.add("x", properties=wrong)


def test_deleting_by_condition_counts_first_and_reaches_past_records(moved):
    moved.add_many({"id": f"n{n}", "content": "x", "properties": {"n": n}} for n in range(5))
    assert moved.delete(filter={"n": {"$gte": 3}}, dry_run=True) == 2
    assert moved.status().records == 7
    assert moved.delete(filter={"n": {"$gte": 3}}) == moved.delete(thread="chat") == 2
    assert moved.delete(["n0", "never there"]) == moved.delete(where=["n:1"], purge=True) == 1
    assert ids(moved.timeline(include_past=True)) == ["n2"]


@only_sqlite
@pytest.mark.parametrize(
    "nothing",
    [{}, {"where": []}, {"filter": {}}, {"filter": {"$and": []}}, {"include_past": True}],
    ids=str,
)
def test_deleting_with_no_condition_is_refused(moved, nothing):
    with pytest.raises(tagwell.InputError):
        moved.delete(**nothing)
    assert moved.status().records == 2


@only_sqlite
@pytest.mark.parametrize(
    "condition", [{"where": {"user": None}}, {"where": {"user": []}}, {"without": ["the"]}], ids=str
)
def test_a_condition_that_cannot_narrow_a_deletion_is_refused(moved, condition):
    with pytest.raises(tagwell.InputError, match=next(iter(condition))):
        moved.delete(thread="chat", **condition)
    assert moved.status().records == 2


@only_sqlite
def test_one_string_stands_for_a_list_of_one(memory):
    memory.add("A note.", id="ab")
    assert memory.existing("ab") == {"ab"}
    state = memory.state("mine")
    state.update({"a": 1, "ab": 2})
    state.discard("ab")
    assert list(state) == ["a"]


@only_sqlite
def test_an_argument_of_the_wrong_type_is_refused_by_name(memory, location):
    memory.add("A note.", id="a")
    calls = {
        "unset": lambda: memory.update("a", unset=5),
        "expires_at": lambda: memory.update("a", expires_at=5),
        "id takes": lambda: memory.delete({"a": "label"}),
        "ids": lambda: memory.existing(None),
        "as_of": lambda: memory.get("a", as_of=5),
        "where": lambda: memory.search("note", where=5),
        "written": lambda: memory.search("note", written=2026),
        "unit": lambda: memory.histogram(["day"]),
        "content": lambda: memory.snippet(None),
        "phrases": lambda: memory.snippet("A note.", phrases=5),
        "scope": lambda: memory.state(None),
        "lock_timeout": lambda: tagwell.Store(location, lock_timeout="5"),
    }
    for name, call in calls.items():
        with pytest.raises(tagwell.InputError, match=name):
            call()
