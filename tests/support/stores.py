"""Small helpers that tests of a store share."""

import sqlite3
import textwrap
import time
from contextlib import closing

import psycopg

import tagwell

WORDS = """
import tagwell

class Words(tagwell.Plugin):
    @tagwell.hookimpl
    def extract(self, record):
        return [tagwell.Term(PREFIX + word) for word in record.content.split()]

    @tagwell.hookimpl
    def read_query(self, text, now):
        return [tagwell.Term(word) for word in text.split()]
"""


def words_plugin(prefix):
    """A plugin whose tags show which version made them: a query must spell the prefix out."""
    return f"PREFIX = {prefix!r}\n{WORDS}"


def quiet(location, **options):
    """Open with no background work, so that a test decides when tags are derived."""
    return tagwell.open(location, background=False, **options)


def write_profile(folder, text, name="profile.yaml"):
    path = folder / name
    path.write_text(textwrap.dedent(text), encoding="utf-8")
    return path


def ids(results):
    return [getattr(result, "record", result).id for result in results]


def counts(memory, name):
    """A plugin's (current, stale, failed)."""
    plugin = next(plugin for plugin in memory.status().plugins if plugin.name == name)
    return plugin.current, plugin.stale, plugin.failed


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.02)


def is_postgres(location):
    return str(location).startswith("postgresql://")


def sql(location, statement):
    """Run one statement behind the store's back."""
    connect = psycopg.connect if is_postgres(location) else sqlite3.connect
    with closing(connect(location)) as connection:
        cursor = connection.execute(statement)
        rows = cursor.fetchall() if cursor.description else []
        connection.commit()
        return rows


def table_names(location):
    if is_postgres(location):
        listing = "SELECT tablename FROM pg_tables WHERE schemaname = current_schema()"
    else:
        listing = "SELECT name FROM sqlite_master WHERE type = 'table'"
    return sorted(name for (name,) in sql(location, listing))


def all_rows(location):
    """Every table's rows, in an order that does not depend on the database."""
    return {
        table: sorted(sql(location, f"SELECT * FROM {table}"), key=repr)
        for table in table_names(location)
    }
