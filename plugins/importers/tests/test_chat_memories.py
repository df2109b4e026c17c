"""The MCP memory server's file, and mem0's."""

import pytest
from support.exports import Read, jsonl, write

ANA = {"type": "entity", "name": "Ana", "entityType": "person", "observations": ["Likes tea"]}
ACME = {"type": "entity", "name": "Acme", "entityType": "company", "observations": []}
WORKS = {"type": "relation", "from": "Ana", "to": "Acme", "relationType": "works_at"}


def test_each_observation_and_relation_is_a_record(tmp_path):
    got = Read(write(tmp_path / "memory.json", jsonl(ANA, ACME, WORKS)))

    assert got.texts == ["Ana: Likes tea", "Acme: company", "Ana works_at Acme"]
    assert got.values("entity") == ["Ana", "Acme", "Ana", "Acme"]


def test_a_rewritten_graph_adds_only_what_is_new(tmp_path, memory):
    memory.import_files([write(tmp_path / "memory.jsonl", jsonl(ANA, WORKS))])
    rewritten = jsonl(WORKS, ANA | {"observations": ["Cycles", "Likes tea"]})

    report = memory.import_files([write(tmp_path / "memory.jsonl", rewritten)])

    assert (report.added, report.updated, report.unchanged) == (1, 0, 2)


def test_what_concurrent_writes_left_is_recovered(tmp_path):
    damaged = jsonl(ANA).strip() + jsonl(WORKS) + 'ions":[]}\n' + jsonl(ACME)

    got = Read(write(tmp_path / "memory.json", damaged))

    assert len(got.texts) == 3
    assert [(problem.line, problem.refused) for problem in got.problems] == [(2, False)]


MEMORIES = [
    {
        "id": "m1",
        "memory": "Likes tea",
        "created_at": "2026-03-01T02:00:00-08:00",
        "user_id": "ana",
        "run_id": "r1",
        "metadata": {"weight": 0.5, "tags": ["a", "b"], "origin": {"app": "chat"}},
    },
    {"id": "m2", "memory": "Cycles", "created_at": None, "metadata": None, "actor_id": "Rui"},
]


@pytest.mark.parametrize("content", [{"results": MEMORIES}, MEMORIES], ids=["results", "list"])
def test_mem0(tmp_path, content):
    got = Read(write(tmp_path / "all.json", content))

    assert (got.texts, got.speakers) == (["Likes tea", "Cycles"], ["ana", "Rui"])
    assert (got.threads, got.times[0]) == (["r1", None], "2026-03-01T02:00:00-08:00")
    assert (got.values("weight"), got.values("tags")) == (["0.5"], ["a", "b"])
    assert got.records[0].data == MEMORIES[0]["metadata"]
    assert got.problems == []


@pytest.mark.parametrize(
    ("count", "page", "warning"), [(20, {}, "raise top_k"), (3, {"count": 9}, "3 of 9 memories")]
)
def test_a_mem0_export_that_looks_incomplete_gets_a_warning(tmp_path, count, page, warning):
    results = [{"id": str(number), "memory": "A fact"} for number in range(count)]

    got = Read(write(tmp_path / "all.json", page | {"results": results}))

    assert len(got.texts) == count
    assert [(warning in p.cause, p.refused) for p in got.problems] == [(True, False)]
