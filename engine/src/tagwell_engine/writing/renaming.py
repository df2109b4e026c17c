"""Giving a record another id."""

from collections.abc import Sequence

from tagwell.contracts.rows import pack_list
from tagwell_engine.store.entries import Entries
from tagwell_engine.store.tables import Tables
from tagwell_engine.writing.edits import Delete, Edit, Update
from tagwell_engine.writing.history_edits import MoveIn, MoveOut, Purge

# The scope of state that holds, by a record's id, the ids that it has had.
FORMER_IDS = "tagwell.former_ids"


def note_former_ids(tables: Tables, old_id: str, new_id: str) -> None:
    entries = Entries(tables.session, tables.namespace, FORMER_IDS)
    known = entries.get([old_id, new_id])
    former = {old_id, *known.get(old_id, ()), *known.get(new_id, ())} - {new_id}
    entries.drop([old_id])
    entries.put({new_id: pack_list(sorted(former))})


def purges_under_former_ids(tables: Tables, purges: Sequence[Delete]) -> dict[str, list[Purge]]:
    """For each purge of a renamed record, those that stop an old archive from bringing it back."""
    former = Entries(tables.session, tables.namespace, FORMER_IDS).get(each.id for each in purges)
    versions, lives = tables.history.heads(former), tables.records.by_id(former)
    found = {}
    for key, old_ids in former.items():
        births = {row.born_at for row in versions.get(key, ())}
        births |= {lives[key].row.born_at} if key in lives else set()
        found[key] = [Purge(old_id, births=births) for old_id in old_ids]
    return found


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
