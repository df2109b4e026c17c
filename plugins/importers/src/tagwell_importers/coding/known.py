"""What a namespace has had of a transcript. The hooks and `import` both ask here."""

from collections.abc import Collection

from tagwell import Memory, NotFoundError, Record


def has_history(memory: Memory, id_: str) -> bool:
    """Whether the record is stored, or was deleted and not purged."""
    try:
        return bool(memory.history(id_, limit=1))
    except NotFoundError:
        return False


def was_stored(memory: Memory, id_: str) -> bool:
    """Whether the record is stored, deleted or purged."""
    return has_history(memory, id_) or bool(memory.purged([id_]))


def names_more_files(properties: Collection[str], old: Record) -> bool:
    """A record of edited files changes by itself, while its turn goes on."""
    return "kind:edit" in properties and set(old.properties) < set(properties)
