"""PostgreSQL's plans stay linear while its statistics are out of date."""

import pytest
from support.stores import quiet, write_profile

from tagwell_engine.store.databases.postgres import PostgresSession

RECORDS = 2000


@pytest.fixture
def database():
    return "postgres"


def rows_visited(plan):
    own = (plan["Actual Rows"] + plan.get("Rows Removed by Filter", 0)) * plan["Actual Loops"]
    return own + sum(map(rows_visited, plan.get("Plans", [])))


def test_a_new_plugin_finds_its_work_in_one_pass(location, tmp_path, monkeypatch):
    profile = write_profile(tmp_path, "plugins: [wordnet, {name: literal, deferred: true}]")
    execute, visited = PostgresSession.execute, []

    def explained(session, statement, *values):
        if statement.startswith("SELECT") and "tw_derivations" in statement:
            ((plans,),) = execute(session, f"EXPLAIN (ANALYZE, FORMAT JSON) {statement}", *values)
            visited.append(rows_visited(plans[0]["Plan"]))
        return execute(session, statement, *values)

    with quiet(location, profile=profile) as memory:
        memory.add_many(f"apple n{n}" for n in range(RECORDS))
        monkeypatch.setattr(PostgresSession, "execute", explained)
        assert memory.retag().derived == RECORDS
    assert 0 < sum(visited) < RECORDS, "each block is read a few times, and holds 16 records"
