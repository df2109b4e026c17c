"""What opening a store creates, refuses and leaves alone."""

import stat
from contextlib import suppress
from pathlib import Path

import pytest
from support.stores import all_rows, ids, quiet, sql, table_names, wait_until

import tagwell
from tagwell_engine.store import indexes
from tagwell_engine.store.storage import Storage

only_sqlite = pytest.mark.parametrize("database", ["sqlite"])


@pytest.mark.parametrize("option", [{"create": False}, {"read_only": True}])
def test_a_reader_never_creates_a_store(location, database, option):
    with pytest.raises(tagwell.StoreError, match="no store"):
        tagwell.open(location, **option)
    assert not (Path(location).exists() if database == "sqlite" else table_names(location))


@only_sqlite
def test_a_bad_profile_creates_no_store(location):
    with pytest.raises(tagwell.ProfileError, match="chat, default, graph, llm"):
        tagwell.open(location, profile="defualt")
    assert not Path(location).exists()


@only_sqlite
def test_new_files_are_private(memory, location):
    memory.add("private")
    modes = [stat.S_IMODE(path.stat().st_mode) for path in Path(location).parent.glob("*.db*")]
    assert modes == [0o600] * 3


@pytest.mark.parametrize("what", ["format", "index"])
def test_a_newer_store_is_refused_untouched(memory, location, what):
    sql(location, f"UPDATE tw_meta SET value = '99' WHERE name = '{what}'")
    before = all_rows(location)
    with pytest.raises(tagwell.StoreError, match=f"{what} 99.*upgrade"):
        tagwell.open(location)
    with pytest.raises(tagwell.StoreError, match="newer Tagwell"):
        memory.add("from a process that was already running")
    assert all_rows(location) == before


@pytest.mark.parametrize("content", [b"x", b"some notes\n" * 500, None])
def test_a_foreign_file_is_refused_untouched(tmp_path, content):
    path = tmp_path / "theirs.db"
    if content:
        path.write_bytes(content)
    else:
        sql(path, "CREATE TABLE theirs (x)")
    before = path.read_bytes()
    with pytest.raises(tagwell.StoreError, match="not a Tagwell store"):
        tagwell.open(path)
    assert path.read_bytes() == before
    assert [each.name for each in tmp_path.glob("theirs*")] == ["theirs.db"]


def test_a_new_index_version_rebuilds_the_index(location, monkeypatch):
    with quiet(location) as memory:
        memory.add("apples", id="a")
    sql(location, "DELETE FROM tw_tail")
    monkeypatch.setattr(indexes, "VERSION", indexes.VERSION + 1)
    with pytest.raises(tagwell.StoreError, match="migrate"):
        tagwell.open(location, read_only=True)
    with quiet(location) as memory:
        assert ids(memory.search("apples")) == ["a"]


def test_read_only_reads_and_refuses_every_write(memory, location):
    memory.add("apples", id="a")
    before = all_rows(location)
    with tagwell.open(location, read_only=True, profile="chat") as reader:
        assert ids(reader.search("apples")) == ["a"]
        for write in (lambda: reader.add("x"), lambda: reader.delete("a"), reader.retag):
            with pytest.raises(tagwell.StoreError, match="read-only"):
                write()
    assert all_rows(location) == before


def test_a_closed_store_says_so(memory):
    memory.close()
    with pytest.raises(tagwell.StoreError, match="closed"):
        memory.search("x")


@pytest.mark.parametrize(
    "url",
    [
        "postgresql://nobody:s3cret@{place}/missing",
        "postgresql://{place}/missing?password=s3cret",
        "postgresql://{place}/missing?password=s3cret&no_such_option=1",
        "postgresql://nobody:s3cret%zz@{place}/missing",
        "postgresql://nobody:a@s3cret@{place}/missing",
        "postgresql://nobody:s3cret/a@{place}/missing",
        "postgresql://127.0.0.1:s3cret/missing",
        "postgresql+psycopg://nobody:s3cret@{place}/missing",
        "host=127.0.0.1 password=s3cret no_such_option=1",
    ],
)
def test_a_password_reaches_no_message(postgres, url):
    place = postgres.url("x").rpartition("@")[2].removeprefix("postgresql://").removesuffix("/x")
    with pytest.raises(tagwell.StoreError) as refusal:
        tagwell.open(url.format(place=place))
    assert "s3cret" not in str(refusal.value)
    assert refusal.value.__cause__ is None


@pytest.mark.parametrize("database", ["postgres"])
@pytest.mark.parametrize("mode", ["fast", "immediate"])
def test_an_open_store_survives_a_server_restart(memory, postgres, mode):
    memory.add("before", id="a")
    postgres.restart(mode)
    memory.add("apples", id="b")
    assert ids(memory.timeline()) == ["a", "b"]


@pytest.mark.parametrize("converted_by", ["this reader", "one that loads no plugins"])
def test_a_reader_finds_cues_after_the_index_is_rebuilt(location, monkeypatch, converted_by):
    with quiet(location, profile="graph") as memory:
        memory.add("Acme renewed the contract.")
        before = memory.graph.tags("acme")
    monkeypatch.setattr(indexes, "VERSION", indexes.VERSION + 1)
    if converted_by != "this reader":
        Storage(location, read_only=False, create=False).close()
    with quiet(location, adopt=False) as memory:
        assert memory.graph.tags("acme") == before != []


def test_a_server_that_stays_down_is_a_clear_error_until_it_is_back(postgres, monkeypatch):
    monkeypatch.setattr("tagwell_engine.store.databases.postgres_session.RECONNECT_SECONDS", 1)
    with quiet(postgres.new_database()) as memory:
        postgres.stop()
        try:
            for _ in range(2):
                with pytest.raises(tagwell.StoreError, match="no connection in 1 s"):
                    memory.add("lost")
        finally:
            postgres.start()
        wait_until(lambda: _answers(memory))


def _answers(memory):
    with suppress(tagwell.StoreError):
        return memory.status().records == 0
