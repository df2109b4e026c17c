"""Seeded random operations give what LangGraph's own stores give."""

import asyncio
import random

import pytest
from langgraph.store.base import GetOp, ListNamespacesOp, MatchCondition, PutOp, SearchOp
from langgraph.store.memory import InMemoryStore
from langgraph.store.postgres import PostgresStore

LABELS = ["users", "user", "User", "a b"]
KEYS = ["k", "K", "", " ", "é", "e\u0301", "a\0b", "long" * 200, "sha256:0"]
SCALARS = [None, True, 0, 1, 2.5, -(2**70), "", "tea", "Tea", "a\0b", [1, "x"], {"deep": [None]}]
EVERYTHING = 10_000


def labels(dice, least):
    return tuple(dice.choices(LABELS, k=dice.randint(least, 2)))


def value(dice):
    return {
        "n": dice.randint(0, 5),
        "any": dice.choice(SCALARS),
        "inner": {"any": dice.choice(SCALARS)},
    }


def condition(dice):
    return dice.choice(
        [
            None,
            {"any": dice.choice(SCALARS)},
            {"any": {"$ne": dice.choice(SCALARS)}, "missing": None},
            {"inner": {"any": {"$eq": dice.choice(SCALARS)}}},
            {"n": {dice.choice(["$gt", "$gte", "$lt", "$lte"]): dice.randint(0, 5), "$ne": 3}},
        ]
    )


def operation(dice):
    kind = dice.choices(["put", "delete", "get", "search", "list"], [5, 2, 2, 2, 1])[0]
    namespace, key = labels(dice, 1), dice.choice(KEYS)
    if kind in ("put", "delete"):
        index = dice.choice([None, False, ["any"]])
        return PutOp(namespace, key, value(dice) if kind == "put" else None, index)
    if kind == "get":
        return GetOp(namespace, key)
    if kind == "search":
        return SearchOp(labels(dice, 0), condition(dice), EVERYTHING)
    path = tuple(dice.choices([*LABELS, "*"], k=dice.randint(0, 2)))
    matching = (MatchCondition(dice.choice(["prefix", "suffix"]), path),)
    return ListNamespacesOp(
        matching, dice.choice([None, 1, 2]), dice.randint(1, 9), dice.randrange(2)
    )


def comparable(op, result):
    """Times and the order of unranked items are each store's own. repr tells True from 1."""
    if isinstance(op, SearchOp):
        return sorted((item.namespace, item.key, repr(item.value)) for item in result)
    if isinstance(op, GetOp) and result:
        return result.namespace, result.key, repr(result.value)
    return result


def without_empty_namespaces(store):
    """`InMemoryStore` goes on listing a namespace that was emptied, or only read."""
    copy = InMemoryStore()
    copy.batch(PutOp(i.namespace, i.key, i.value) for i in store.search((), limit=EVERYTHING))
    return copy


@pytest.mark.parametrize("is_async", [False, True])
def test_random_batches_agree_with_the_reference(store, is_async):
    dice, reference = random.Random(is_async), InMemoryStore()
    for _ in range(60):
        ops = [operation(dice) for _ in range(dice.randint(1, 5))]
        listing = without_empty_namespaces(reference)
        expected = [
            listing.batch([op])[0] if isinstance(op, ListNamespacesOp) else result
            for op, result in zip(ops, reference.batch(ops), strict=True)
        ]
        found = asyncio.run(store.abatch(ops)) if is_async else store.batch(iter(ops))
        assert list(map(comparable, ops, found)) == list(map(comparable, ops, expected)), ops
    everything = SearchOp((), limit=EVERYTHING)
    left = comparable(everything, *store.batch([everything]))
    assert left == comparable(everything, *reference.batch([everything])) != []


@pytest.mark.parametrize("database", ["sqlite"])
def test_items_are_listed_in_the_order_of_langgraphs_postgres_store(store, postgres):
    dice = random.Random(0)
    with PostgresStore.from_conn_string(postgres.new_database()) as reference:
        reference.setup()
        for _ in range(40):
            put = PutOp(labels(dice, 1), dice.choice("abc"), {"n": dice.randint(0, 2)})
            wanted = dice.choice([None, {"n": 1}])
            listing = SearchOp(labels(dice, 0), wanted, dice.randint(1, 5), dice.randrange(3))
            pages = []
            for each in (store, reference):
                each.batch([put])
                pages.append([(i.namespace, i.key, i.value) for i in each.batch([listing])[0]])
            assert pages[0] == pages[1]
