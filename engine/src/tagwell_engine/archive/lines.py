"""The archive's lines: a header, then each namespace's name and versions, then a footer."""

import io
import re
from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any

from tagwell.contracts.drafts import Draft, packed_json
from tagwell.contracts.errors import InputError
from tagwell.contracts.rows import DELETED, UNKNOWN_BIRTH, WRITTEN, Row, pack_list
from tagwell.contracts.text import checked_name
from tagwell.contracts.times import as_utc, from_micros, iso, offset_of, to_micros
from tagwell_engine.store.records.purges import Marker, id_hash

FORMAT = 3
HEADER, NAMESPACE, FOOTER = "tagwell_archive", "namespace", "end_of_archive"
ORIGIN = re.compile(r"[0-9a-f]{16}")
LAST_YEAR = to_micros(datetime(9999, 1, 1, tzinfo=UTC))


def header(namespaces: list[str]) -> dict[str, Any]:
    """The second key still marks the file as an archive if the first is damaged."""
    return {HEADER: FORMAT, "tagwell_checksums": "crc32", "namespaces": namespaces}


def require_binary(file: object, method: str) -> None:
    if isinstance(file, io.TextIOBase) or not hasattr(file, method):
        raise InputError("an archive is a path, or a file that is open in binary mode")


def to_line(row: Row) -> dict[str, Any]:
    return {
        **row._replace(superseded_by=None).to_version().to_json(),
        "born_at": iso(from_micros(row.born_at)),
    }


def purge_line(marker: Marker) -> dict[str, Any]:
    birth = {} if marker.born_at == UNKNOWN_BIRTH else {"born_at": iso(from_micros(marker.born_at))}
    return {"id_hash": marker.id_hash, **birth, "purged_at": iso(from_micros(marker.purged_at))}


def from_purge_line(line: Mapping[str, Any]) -> Marker:
    """Format 1 has the id itself, and only format 3 has `born_at`."""
    if "purged_at" not in line:
        raise InputError("a purge needs an id_hash and a purged_at")
    if "id" in line:
        hashed = id_hash(checked_name(line["id"], "id"))
    else:
        hashed = checked_name(line.get("id_hash", ""), "id_hash")
    born_at = _micros(line, "born_at") if "id_hash" in line and "born_at" in line else UNKNOWN_BIRTH
    return Marker(hashed, born_at, _clock(line, "purged_at"))


def from_line(line: Mapping[str, Any]) -> Row:
    try:
        record_id = checked_name(line["id"], "id")
        changed_at, origin, sequence = _clock(line, "changed_at"), line["origin"], line["sequence"]
        if not (isinstance(origin, str) and ORIGIN.fullmatch(origin)):
            raise InputError("origin must be 16 hexadecimal digits")
        if type(sequence) is not int or not 0 <= sequence < 2**62:
            raise InputError("sequence must be a whole number")
        row = Row(
            *(changed_at, origin, sequence, record_id, DELETED if line["deleted"] else WRITTEN),
            born_at=min(_micros(line, "born_at"), changed_at),
            thread=None if line["thread"] is None else checked_name(line["thread"], "thread"),
            written_at=_micros(line, "written_at"),
            utc_offset=offset_of(datetime.fromisoformat(line["written_at"])),
        )
        if row.action == DELETED:
            return row
        optional = {key: line.get(key) for key in ("data", "supersedes")}
        draft = Draft.of({"content": line["content"], "properties": line["properties"], **optional})
        return row._replace(
            content=draft.content,
            properties=pack_list(draft.properties),
            data=None if draft.data is None else packed_json(draft.data, "data"),
            supersedes=pack_list(draft.supersedes) if draft.supersedes else None,
            expires_at=_micros(line, "expires_at") if "expires_at" in line else None,
        )
    except KeyError as absent:
        raise InputError(f"the key {absent} is missing") from None


def _clock(line: Mapping[str, Any], key: str) -> int:
    """The record's next versions must come later, and still be times."""
    if (micros := _micros(line, key)) >= LAST_YEAR:
        raise InputError(f"{key} is in the year 9999, which leaves no time for later versions")
    return micros


def _micros(line: Mapping[str, Any], key: str) -> int:
    try:
        return to_micros(as_utc(datetime.fromisoformat(line[key])))
    except (ValueError, TypeError):
        raise InputError(f"{key} is not an ISO 8601 time") from None
