"""Marks on the records that a sweep has given to plugins, and has had no outcome for."""

from collections.abc import Collection, Iterable

from tagwell_engine.store.tables import Tables

_OWN = "FROM tw_attempts WHERE ns = ? AND plugin IN (?*)"


def marked(tables: Tables, names: Iterable[str]) -> set[int]:
    plugins = tables.registry.numbers(names)
    return set(tables.session.column(f"SELECT doc {_OWN}", tables.namespace.ns, plugins))


def mark(tables: Tables, names: Iterable[str], docs: Collection[int]) -> None:
    ns, plugins = tables.namespace.ns, tables.registry.numbers(names)
    tables.session.execute_many(
        "INSERT INTO tw_attempts VALUES (?, ?, ?) ON CONFLICT DO NOTHING",
        [(ns, doc, plugin) for doc in docs for plugin in plugins if tables.namespace.next_doc],
    )


def unmark(tables: Tables, names: Iterable[str], docs: Collection[int]) -> None:
    ns, plugins = tables.namespace.ns, tables.registry.numbers(names)
    tables.session.execute(f"DELETE {_OWN} AND doc IN (?*)", ns, plugins, list(docs))
