"""The namespace `all-projects` holds copies of parts of coding projects' records.

A copy's id is its source's namespace, a slash, and its source's id. It goes when its source does.
"""

from collections.abc import Callable

from tagwell_engine.api import deleting
from tagwell_engine.api.runtime import Runtime
from tagwell_engine.store.namespaces import NOT_YET_STORED
from tagwell_engine.writing.writer import Writer, counted

COPIES = "all-projects"
# How the name of a coding project's namespace starts.
PROJECT = "project-"


def remove_orphans(runtime: Runtime, is_source: Callable[[str], bool]) -> None:
    """Delete the copies of deleted records, and purge those of records that have no history left.

    Args:
        runtime: The store's.
        is_source: Whether a namespace is one that records were removed from.
    """
    storage = runtime.storage
    with storage.reading(COPIES) as tables:
        if tables.namespace.ns == NOT_YET_STORED:
            return
        copies = set(tables.purges.stored_ids())
    deleted: list[str] = []
    purged: list[str] = []
    for copy in copies:
        namespace, _, source = copy.partition("/")
        if source and namespace.startswith(PROJECT) and is_source(namespace):
            with storage.reading(namespace) as tables:
                if not tables.records.existing([source]):
                    (deleted if tables.history.having_versions([source]) else purged).append(copy)
    if deleted or purged:
        writer = Writer(storage, COPIES, runtime.pipeline, runtime.traffic)
        counted(writer.write(deleting.by_id(deleted, None, purge=False)))
        counted(writer.write(deleting.by_id(purged, None, purge=True)))
