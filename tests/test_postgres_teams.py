"""PostgreSQL as teams run it: shared, pooled, and set up in many ways."""

import os
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import psycopg
import pytest
from psycopg.conninfo import conninfo_to_dict, make_conninfo
from support.proxies import PGBOUNCER, CountingProxy, pgbouncer
from support.stores import ids, quiet, sql, wait_until

import tagwell
from tagwell_engine.store.databases.connecting import connect
from tagwell_engine.store.storage import Storage


@pytest.fixture
def database():
    return "postgres"


@pytest.fixture
def bouncer(postgres, location):
    if not PGBOUNCER and not os.environ.get("CI"):
        pytest.skip("no pgbouncer: `apt-get install pgbouncer`")
    return lambda sessions: pgbouncer(postgres, location, sessions)


def opened(location, **options):
    return closing(connect(location, read_only=False, create=False, **options))


def keywords(url):
    return make_conninfo(**conninfo_to_dict(url))


def write(database, namespace):
    with database.writing(namespace) as session:
        return session.value("SELECT 1")


@pytest.mark.parametrize(("held", "wanted"), [("a", "a"), ("a", None), (None, "a"), (None, None)])
def test_a_wait_is_bounded_and_names_the_holder(location, held, wanted):
    with (
        opened(f"{location}?application_name=stuck") as stuck,
        opened(location, lock_timeout=0.1) as other,
    ):
        with stuck.writing(held) as session:
            backend = session.value("SELECT pg_backend_pid()")
            with pytest.raises(tagwell.StoreError) as refusal:
                write(other, wanted)
        assert f"locked by stuck (process {os.getpid()} on " in str(refusal.value)
        assert f"pg_terminate_backend({backend})" in str(refusal.value)
        assert write(other, wanted) == 1


def test_a_wait_for_the_whole_store_lets_other_namespaces_through(location, monkeypatch):
    monkeypatch.setattr("tagwell_engine.store.databases.postgres.STORE_LOCK_ATTEMPT_SECONDS", 0.05)
    with opened(location) as database, ThreadPoolExecutor(1) as threads:
        with database.writing("a") as session:
            session.value("SELECT 1")
            whole = threads.submit(write, database, None)
            assert [write(database, "b") for _ in range(20)] == [1] * 20
            assert not whole.done()
        assert whole.result() == 1


def test_pgbouncer_in_transaction_mode(bouncer):
    def work(number):
        memory.add(f"apple n{number}x", id=str(number))
        return ids(memory.search(f"n{number}x"))

    with bouncer(3) as url, quiet(url) as memory, ThreadPoolExecutor(6) as threads:
        memory.add_many(f"pear {n}" for n in range(300))
        assert list(threads.map(work, range(30))) == [[str(n)] for n in range(30)]
        assert memory.delete("3", purge=True)
        assert memory.check().problems == []


def test_nothing_is_left_in_a_pooled_session(bouncer):
    def session_state():
        with psycopg.connect(url, prepare_threshold=None) as neighbour:
            return neighbour.execute(
                "SELECT name, setting FROM pg_settings "
                "UNION ALL SELECT name, statement FROM pg_prepared_statements "
                "UNION ALL SELECT mode, '' FROM pg_locks "
                "WHERE locktype = 'advisory' AND pid = pg_backend_pid()"
            ).fetchall()

    with bouncer(1) as url:
        before = session_state()
        with quiet(url) as memory:
            for number in range(8):
                memory.add(f"apple {number}")
                memory.search("apple")
            assert session_state() == before


def test_reads_and_writes_travel_together(memory, location):
    def transact():
        with database.writing("a") as session:
            first, second = session.execute("SELECT 1"), session.execute("SELECT ?", 2)
            assert [*first, *second] == [(1,), (2,)]
            session.insert("tw_meta", [("a", "100%"), ("b", "?")])
        with database.reading() as session:
            session.end_with_next_read()
            assert session.value("SELECT value FROM tw_meta WHERE name = 'a'") == "100%"

    with CountingProxy(location) as proxy, opened(proxy.url) as database:
        assert proxy.count(transact) == 3


def test_a_queued_write_that_fails_undoes_its_transaction(memory, location):
    with opened(location) as database:
        with pytest.raises(tagwell.StoreError, match="duplicate"), database.writing() as session:
            session.insert("tw_meta", [("mine", "1"), ("format", "1")])
        with database.reading() as session:
            assert session.rows("SELECT 1 FROM tw_meta WHERE name = 'mine'") == []


@pytest.mark.parametrize(
    "spelling",
    [
        keywords,
        lambda url: make_conninfo(url, application_name="it's me").replace("=", " = "),
        lambda url: f"{url}?application_name=me@example.org&keepalives=1&client_encoding=LATIN1",
        lambda url: "postgres://?" + keywords(url).replace(" ", "&"),
    ],
)
def test_whatever_libpq_accepts_opens_the_store(memory, location, tmp_path, monkeypatch, spelling):
    monkeypatch.chdir(tmp_path)
    with quiet(spelling(location)) as same:
        same.add("日本", id="a")
    assert memory.get("a").content == "日本"
    assert list(tmp_path.iterdir()) == []


def test_a_schema_named_after_the_role_hides_nothing(memory, location):
    memory.add("apples", id="a")
    sql(location, "CREATE SCHEMA AUTHORIZATION CURRENT_USER")
    memory.add("pears", id="b")
    with quiet(location) as later:
        assert ids(later.timeline()) == ["a", "b"]


def test_a_chosen_schema_has_its_own_store(memory, location):
    memory.add("apples")
    sql(location, 'CREATE SCHEMA "Team A"')
    with quiet(f"{location}?options=-csearch_path%3D%22Team%5C%20A%22,public") as other:
        other.add("pears", id="b")
        assert ids(other.timeline()) == ["b"]


def test_a_latin1_database_is_refused(postgres):
    url = postgres.new_database("ENCODING 'LATIN1' TEMPLATE template0")
    with pytest.raises(tagwell.StoreError, match=r"encoding LATIN1.*UTF8"):
        quiet(url)


def test_a_stuck_writer_blocks_only_its_namespace(memory, location):
    memory.add("pears")
    with opened(location) as stuck, stuck.writing("default") as session:
        session.value("SELECT 1")
        with tagwell.Store(location, lock_timeout=0.2) as store:
            store.namespace("new").add("apples", id="a")
            assert store.erase("new") == 1
            store.state("scope")["key"] = 1
            assert store.namespace().search("pears").total == 1
            with pytest.raises(tagwell.StoreError, match=r"namespace 'default'.*locked by tagwell"):
                store.namespace().add("waits")


def test_an_idle_store_sends_nothing(location, monkeypatch):
    polls = []
    monkeypatch.setattr("tagwell_engine.upkeep.background.POLL_SECONDS", 0.01)
    monkeypatch.setattr(Storage, "file_state", lambda self: polls.append(proxy.bytes_sent))
    with CountingProxy(location) as proxy, tagwell.open(proxy.url) as memory:
        memory.add("apples")
        # The worker goes round 50 times in a row without a byte.
        wait_until(lambda: polls[-50:] == [proxy.bytes_sent] * 50)


def test_an_add_takes_four_round_trips_at_most(location):
    with CountingProxy(location) as proxy, quiet(proxy.url) as memory:
        memory.add("The first write creates the namespace.")
        text, options = "Acme renewed on 5 May 2027.", {"thread": "t", "properties": ["k:v"]}
        assert proxy.count(lambda: memory.add(text, **options)) == 3
        assert proxy.count(lambda: memory.add(text, id="a", **options)) == 4
        assert proxy.count(lambda: memory.add("Acme left on 6 May 2027.", id="a")) == 4
        assert proxy.count(lambda: memory.update("a", properties=["k:w"])) == 4
        assert proxy.count(lambda: memory.delete("a")) == 4


def test_reading_the_stores_state_takes_one_round_trip(location):
    with CountingProxy(location) as proxy, tagwell.Store(proxy.url, background=False) as store:
        state = store.state("tokens")
        state["key"] = "value"
        assert proxy.count(lambda: state["key"]) == 1
