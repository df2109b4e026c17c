"""Stores of format 3 and archives of format 2, as the release d771c08 wrote them."""

import io
import json
import sqlite3
from contextlib import closing
from pathlib import Path

import psycopg
import pytest
from support.schemas import schema
from support.stores import ids, is_postgres, quiet, sql

DUMPS = Path(__file__).parent / "fixtures" / "format3"


@pytest.fixture
def old(location):
    if is_postgres(location):
        with psycopg.connect(location) as connection:
            connection.execute((DUMPS / "postgres.sql").read_text(encoding="utf-8"))
    else:
        with closing(sqlite3.connect(location)) as connection:
            connection.executescript((DUMPS / "sqlite.sql").read_text(encoding="utf-8"))
    return location


def lines_of(archive):
    """All but the header, without checksums."""
    return [{**json.loads(line), "crc32": None} for line in archive.splitlines()[1:]]


def exported(memory):
    memory.export(file := io.BytesIO(), all_namespaces=True)
    return lines_of(file.getvalue())


def test_an_old_store_opens_whole(old, database, new_location):
    with quiet(old) as memory:
        assert (memory.store.migrated.from_format, memory.status().format) == (3, 4)
        assert exported(memory) == lines_of((DUMPS / f"{database}.archive.jsonl").read_bytes())
        assert (memory.state("app")["cursor"], memory.store.state("app")["key"]) == (7, "value")
        assert ids(memory.search("live")) == ["rome"], "format 3 had made Paris current again"
        assert memory.purged(["turn3"]) == {"turn3"}
        assert memory.check(all_namespaces=True).problems == []
        memory.update("long", "Written after the migration.")
        assert len(memory.history("long")) == 3
    quiet(new := new_location()).close()
    assert schema(old) == schema(new)


def test_an_old_archive_restores_whole(memory, database):
    archive = DUMPS / f"{database}.archive.jsonl"
    memory.restore(archive, all_namespaces=True)
    assert sorted(map(repr, exported(memory))) == sorted(map(repr, lines_of(archive.read_bytes())))
    assert memory.check(all_namespaces=True).problems == []


def test_a_migration_does_not_hide_damage(old):
    sql(old, "UPDATE tw_records SET content = 'flipped' WHERE id = 'rome'")
    with quiet(old) as memory:
        assert "damaged records (1), such as 'rome'" in memory.check().problems[0]


@pytest.mark.parametrize("database", ["sqlite"])
def test_an_old_backup_is_replaced_by_the_next(old, tmp_path):
    with closing(sqlite3.connect(old)) as source, closing(sqlite3.connect(tmp_path / "b")) as copy:
        source.backup(copy)
    with quiet(old) as memory:
        memory.add("A write, which gives the store a new origin.")
        memory.store.backup(tmp_path / "b")
    assert sql(tmp_path / "b", "SELECT value FROM tw_meta WHERE name = 'format'") == [("4",)]
