"""`check` notices damaged pages and rows, and nothing about them raises a raw exception."""

import random
from pathlib import Path

import pytest
from support.stores import all_rows, ids, quiet, sql

import tagwell

only_sqlite = pytest.mark.parametrize("database", ["sqlite"])
# These have no checksum. At worst, damage to them re-derives tags or changes a setting.
UNCHECKED = ("tw_meta", "tw_namespaces", "tw_plugins", "tw_taggers", "tw_segments")


@pytest.fixture
def filled(memory):
    for edit in range(2):
        memory.add_many(
            {"id": f"r{n}", "thread": "t", "content": f"apple {n} on {edit + 1} May 2027 " * n}
            for n in (1, 2, 3, 40, 300)
        )
    memory.delete("r2", purge=True)
    memory.state("scope")["key"] = "value"
    memory.store.state("scope")["key"] = "value"
    return memory


@pytest.mark.parametrize(
    ("damage", "problem"),
    [
        ("UPDATE tw_records SET content = content || '!' WHERE id = 'r3'", "(1), such as 'r3'"),
        ("UPDATE tw_records SET version = 7 WHERE id = 'r3'", "damaged records"),
        ("UPDATE tw_records SET properties = '[' WHERE id = 'r3'", "damaged records"),
        ("UPDATE tw_history SET written_at = 1", "damaged earlier versions"),
        ("UPDATE tw_bases SET body = substr(body, 2)", "damaged earlier versions"),
        ("UPDATE tw_purges SET purged_at = 1", "damaged purge markers"),
        ("UPDATE tw_state SET value = '1' WHERE ns = 0", "damaged entries of state"),
        ("UPDATE tw_namespaces SET next_doc = 2", "damaged counters"),
    ],
)
def test_damaged_data_is_named_and_not_called_repaired(filled, location, damage, problem):
    assert filled.check().ok
    sql(location, damage)
    report = filled.check(repair=True)
    assert problem in " ".join(report.problems)
    assert not report.ok


@only_sqlite
def test_a_damaged_page_is_noticed(filled, location, tmp_path):
    def data(path):
        return {table: rows for table, rows in all_rows(path).items() if table not in UNCHECKED}

    filled.close()
    good, chance, expected = Path(location).read_bytes(), random.Random(0), data(location)
    ((size,),) = sql(location, "PRAGMA page_size")
    noticed = 0
    for number, start in enumerate(list(range(0, len(good), size)) * 2):
        damaged = bytearray(good)
        used = [place for place in range(start, start + size) if good[place]] or [start]
        if number < len(good) // size:
            damaged[start : start + size] = chance.randbytes(size)
        else:
            damaged[chance.choice(used)] ^= 1 << chance.randrange(8)
        (path := tmp_path / f"damaged-{number}.db").write_bytes(damaged)
        try:
            with quiet(path) as memory:
                passed = memory.check(all_namespaces=True).ok
        except tagwell.TagwellError:
            passed = False
        assert not passed or data(path) == expected
        noticed += not passed
    assert noticed > 1.5 * len(good) // size


@only_sqlite
def test_repair_rebuilds_sqlites_own_indexes(filled, location):
    filled.close()
    ((size,),) = sql(location, "PRAGMA page_size")
    ((page,),) = sql(location, "SELECT rootpage FROM sqlite_master WHERE name = 'tw_records_by_id'")
    stored = bytearray(Path(location).read_bytes())
    stored[stored.index(b"r40", (page - 1) * size) + 2] = ord("1")
    Path(location).write_bytes(stored)
    with quiet(location) as memory:
        report = memory.check(repair=True)
        assert "tw_records_by_id" in report.problems[0]
        assert report.ok
        assert ids([memory.get("r40")]) == ["r40"]
