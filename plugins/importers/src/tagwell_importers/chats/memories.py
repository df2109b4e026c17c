"""Other memory stores: the MCP memory server's graph, and mem0's `get_all`."""

from collections.abc import Iterator
from typing import Any

import tagwell
from tagwell_importers.chats.json_stream import (
    JsonImporter,
    any_line_has,
    json_lines,
    paths_in,
    values_at,
)
from tagwell_importers.chats.messages import (
    MALFORMED,
    Entry,
    as_list,
    as_object,
    as_text,
    as_time,
    digest,
    message,
)

MEM0_LABELS = ("user_id", "agent_id", "app_id", "role")
MEM0_DEFAULT_TOP_K = 20
METADATA_PROPERTIES = 100


class McpMemory(JsonImporter):
    """Reads a record for each observation and each relation."""

    def fits(self, head: str) -> bool:
        entity, relation = {"type", "name", "observations"}, {"type", "from", "to", "relationType"}
        return any_line_has(head, entity, relation)

    def read(self, source: tagwell.Source) -> Iterator[Entry]:
        with source.open_text() as stream:
            for line in json_lines(stream, source.label):
                if not isinstance(line, dict):
                    yield line
                elif line.get("type") == "entity" and as_text(line.get("name")):
                    yield from _entity(line)
                else:
                    yield _relation(line)


def _entity(line: dict[str, Any]) -> Iterator[Entry]:
    name, kind = as_text(line["name"]), as_text(line.get("entityType"))
    observations = list(filter(str.strip, map(as_text, as_list(line.get("observations")))))
    # The server rewrites its file on each save, so only the text identifies an observation.
    for observation in observations or [kind]:
        text = f"{name}: {observation}" if observation else name
        yield message(
            "mcp-memory", digest(name, observation), text, thread=name, entity=name, type=kind
        )


def _relation(line: dict[str, Any]) -> Entry:
    triple = [as_text(line.get(key)) for key in ("from", "relationType", "to")]
    if not all(triple):
        return MALFORMED
    subject, relation, target = triple
    return message(
        "mcp-memory",
        digest(*triple),
        " ".join(triple),
        thread=subject,
        relation=relation,
        properties=[("entity", subject), ("entity", target)],
    )


class Mem0(JsonImporter):
    """Reads what `get_all` returned, saved as JSON."""

    def fits(self, head: str) -> bool:
        paths = paths_in(head)
        is_bare_list = {"*.id", "*.memory"} <= paths and paths.isdisjoint({"*.content", "*.text"})
        return is_bare_list or {"results.*.id", "results.*.memory"} <= paths

    def read(self, source: tagwell.Source) -> Iterator[Entry]:
        read, total = 0, None
        for found in values_at(source, "results.*", "*", "count"):
            if found.path == "count":
                total = found.value
            else:
                read += 1
                yield _memory(as_object(found.value))
        if isinstance(total, int) and total > read:
            cause = f"it holds {read:,} of {total:,} memories; import the other pages too"
            yield tagwell.Problem(source.label, cause, refused=False)
        elif total is None and read == MEM0_DEFAULT_TOP_K:
            cause = f"get_all stops at {read} memories by default; if there are more, raise top_k"
            yield tagwell.Problem(source.label, cause, refused=False)


def _memory(fields: dict[str, Any]) -> Entry:
    if not (key := as_text(fields.get("id"))):
        return MALFORMED
    metadata = as_object(fields.get("metadata"))
    labelled = {label: fields.get(label) for label in MEM0_LABELS}
    labelled["category"] = fields.get("categories")
    properties = [
        (label, str(item).lower() if isinstance(item, bool) else as_text(item))
        for label, value in (*labelled.items(), *metadata.items())
        for item in as_list(value) or [value]
    ]
    record = message(
        "mem0",
        key,
        as_text(fields.get("memory")),
        thread=as_text(fields.get("run_id")),
        time=as_time(fields.get("created_at")) or as_time(fields.get("updated_at")),
        speaker=as_text(fields.get("actor_id") or fields.get("role") or fields.get("user_id")),
        properties=properties[:METADATA_PROPERTIES],
    )
    # Nested metadata cannot be a property, so `data` keeps all of it.
    return {**record, "data": metadata} if metadata and isinstance(record, dict) else record
