"""No everyday call makes SQLite read a whole namespace, whatever its planner would like."""

import re

from support.stores import quiet

from tagwell_engine.store.databases.sqlite import SqliteSession

# These stay small, or are read whole by design.
SMALL = {
    "tw_columns",
    "tw_meta",
    "tw_namespaces",
    "tw_plugins",
    "tw_taggers",
    "tw_tallies",
    "tw_segments",
    "tw_tail",
}
WHOLE = re.compile(r"SCAN (tw_\w+)|SEARCH (tw_\w+) .*\(ns=\?\)")


def test_everyday_calls_use_more_of_an_index_than_the_namespace(tmp_path, monkeypatch):
    execute, steps = SqliteSession.execute, []

    def explained(session, sql, *values):
        # The least or first entry of an index is one step, though its plan reads like a scan.
        if not re.search(r"min\(|ns = \? LIMIT 1", sql):
            steps.extend(
                (row[3], sql) for row in execute(session, f"EXPLAIN QUERY PLAN {sql}", *values)
            )
        return execute(session, sql, *values)

    with quiet(tmp_path / "m.db", profile="graph") as memory:
        monkeypatch.setattr(SqliteSession, "execute", explained)
        for key in "abc":
            memory.add("Acme renewed on 1 May 2027.", id=key, thread="t", properties=["k:v"])
        memory.update("a", "Acme cancelled on 2 May 2027.")
        memory.delete("b")
        memory.get("a", as_of=memory.history("a")[0].changed_at)
        memory.search("Acme in May 2027", about="2027", thread="t", explain=True, around=1)
        for filters in (
            {"about": "2027"},
            {"about": "2027", "where": ["k:v"]},
            {"thread": "t"},
            {},
        ):
            assert len(memory.timeline(**filters)) == 2
        memory.graph.contents("Acme", memory.graph.tag("renew").id)
        memory.graph.walk("Acme")
        memory.status()
    scans = [
        (step, sql)
        for step, sql in steps
        if (m := WHOLE.match(step)) and (m[1] or m[2]) not in SMALL
    ]
    assert len(steps) > 100
    assert scans == []
