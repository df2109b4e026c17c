"""A bulk write stores what single writes would, however it is cut into batches."""

import random

import pytest
from support.stores import quiet

import tagwell
from tagwell_engine.pipeline.executors import Executor
from tagwell_engine.writing import batches, writer

CONTENTS = ["Apples ripen on 1 May 2027.", "Did Zoë plant PEAR-12?", "the", "plums and apples"]


@pytest.fixture(autouse=True)
def _small_batches(monkeypatch):
    monkeypatch.setattr(batches, "FULL", (3, 10**6))
    monkeypatch.setattr(batches, "SECONDS_PER_COMMIT", 3600)


@pytest.fixture
def _reading_ahead(monkeypatch):
    monkeypatch.setattr(Executor, "depth", 2)


@pytest.fixture
def commits(monkeypatch):
    """The number of edits in each transaction."""
    sizes, commit = [], writer.Writer._commit

    def counted(self, batch, *others):
        sizes.append(len(batch.edits))
        return commit(self, batch, *others)

    monkeypatch.setattr(writer.Writer, "_commit", counted)
    return sizes


def mixed_records(chance):
    for number in range(90):
        is_odd = chance.random() < 0.1 and number
        earlier = str(chance.randrange(number or 1))
        yield {
            "id": earlier if is_odd and number % 2 else str(number),
            "content": chance.choice(CONTENTS),
            "properties": chance.choice([[], ["org:Acme"], ["title:Apples", "tag:fruit"]]),
            "thread": chance.choice([None, "a", "b"]),
            "written_at": f"2026-01-{chance.randint(1, 9):02}",
            "supersedes": [earlier] if is_odd and not number % 2 else [],
        }


def contents(memory):
    records = [entry.record for entry in memory.timeline(limit=999, include_past=True)]
    hits = memory.search("apple acme pear in May 2027", limit=999)
    return (
        [(record, memory.tags(record.id), len(memory.history(record.id))) for record in records],
        [(hit.record.id, pytest.approx(hit.score)) for hit in hits],
        list(memory.graph.tags("fruit")),
    )


@pytest.mark.slow
@pytest.mark.usefixtures("_reading_ahead")
@pytest.mark.parametrize("seed", range(3))
def test_batches_store_what_single_writes_do(location, seed):
    records = list(mixed_records(random.Random(seed)))
    with tagwell.Store(location, profile="agent", background=False) as store:
        bulk, single = store.namespace("bulk"), store.namespace("single")
        for memory in bulk, single:
            memory.add("soon deleted", id="40")
            memory.delete("40")
        bulk.ingest(records)
        for record in records:
            single.ingest([record])
        assert contents(bulk) == contents(single)
        assert bulk.check().problems == []


@pytest.mark.usefixtures("_reading_ahead")
def test_batches_of_new_records_share_a_transaction(tmp_path, commits):
    with quiet(tmp_path / "store.db") as memory:
        memory.ingest({"id": str(n), "content": "apple"} for n in range(20))
        assert commits == [12, 8]
        memory.ingest({"id": str(n), "content": "pear"} for n in range(6))
        assert commits[2:] == [3, 3]


@pytest.mark.usefixtures("_reading_ahead")
def test_slow_batches_are_committed_one_by_one(tmp_path, commits, monkeypatch):
    monkeypatch.setattr(batches, "SECONDS_PER_COMMIT", 0)
    with quiet(tmp_path / "store.db") as memory:
        memory.ingest(["apple"] * 7)
    assert commits == [3, 3, 1]


@pytest.mark.usefixtures("_reading_ahead")
def test_a_bad_record_costs_none_that_were_waiting_for_their_transaction(memory):
    with pytest.raises(tagwell.InputError, match="record 8: content is empty"):
        memory.ingest([*["apple"] * 7, " ", "pear"])
    assert memory.status().records == 7


@pytest.mark.usefixtures("_reading_ahead")
def test_ctrl_c_costs_no_batch_that_was_waiting_for_its_transaction(memory):
    def records():
        yield from ["apple"] * 10
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        memory.ingest(records())
    assert memory.status().records == 6


def test_in_one_process_a_batch_is_stored_before_the_next_is_read(memory):
    def records():
        for number in range(10):
            assert memory.status().records == number - number % 3
            yield "apple"

    assert memory.ingest(records()).added == 10
