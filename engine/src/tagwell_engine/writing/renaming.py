"""Giving a record another id."""

from tagwell_engine.store.tables import Tables
from tagwell_engine.writing.edits import Edit, MoveIn, MoveOut, Update


def renaming(tables: Tables, old_id: str, new_id: str) -> list[Edit]:
    """The edits, which must share a transaction. They fail if a record has changed meanwhile."""
    current = tables.records.get(old_id).row._replace(superseded_by=None)
    versions = [*tables.history.oldest_first(old_id, 0), current]
    edits: list[Edit] = [
        MoveIn(new_id, [row._replace(id=new_id) for row in versions]),
        MoveOut(old_id, if_version=current.version),
    ]
    for _, _, row in tables.records.by_id(tables.supersessions.naming([old_id])).values():
        ids = [new_id if key == old_id else key for key in row.superseded_ids()]
        fields = {"supersedes": row.superseding(list(dict.fromkeys(ids))).supersedes}
        edits.append(Update(row.id, fields, [], [], if_version=row.version))
    return edits
