"""Facts about the whole store: its format, index version, origin and profile."""

from collections.abc import Iterable

from tagwell_engine.store.databases.database import Session


def read_meta(session: Session) -> dict[str, str]:
    return dict(ask_meta(session))


def ask_meta(session: Session) -> Iterable[tuple[str, str]]:
    """Queue the query, so that it shares a round trip with the next read."""
    return session.execute("SELECT name, value FROM tw_meta")


def drop_meta(session: Session, name: str) -> None:
    session.execute("DELETE FROM tw_meta WHERE name = ?", name)


def write_meta(session: Session, **values: object) -> None:
    session.execute_many(
        "INSERT INTO tw_meta VALUES (?, ?) ON CONFLICT (name) DO UPDATE SET value = excluded.value",
        [(name, str(value)) for name, value in values.items()],
    )
