"""Turning a note's front matter and fields into a record's fields and properties."""

import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from itertools import islice
from typing import Any, Literal

from tagwell import Draft, InputError, limits
from tagwell_importers.colours import without_colours
from tagwell_importers.notes import markup
from tagwell_importers.notes.front_matter import Entries
from tagwell_importers.problems import quoted
from tagwell_importers.roles import OPTIONAL_FIELDS, field_named, spelling
from tagwell_importers.rows.nesting import flattened
from tagwell_importers.rows.values import RawRow, kind_of, labelled, listed, plain
from tagwell_importers.standard import StandardImporter

# All keys are as `spelling` gives them.
DATES = ("date", "created")
# These give the time if no key above does, and stay properties too.
OTHER_DATES = (
    *("createdat", "createdon", "createddate", "createdtime", "datecreated", "creationdate"),
    *("creationtime", "ctime", "datetime", "timestamp"),
)
# These count only with a whole date: `published` also holds `true`, or the year of a book.
PUBLISHED = ("published", "publishedat", "publishdate", "publisheddate", "datepublished", "pubdate")
SHORTEST_DATE = len("20260304")
STARTS = ("start", "startdate", "starttime", "startat", "starts", "startsat", "begin", "date")
ENDS = ("end", "enddate", "endtime", "endat", "ends", "endsat")
ISO_DAY_OR_MONTH = re.compile(r"\d{4}-\d\d(-\d\d)?")
LABELS = {"title": "title", "tag": "tags", "tags": "tags", "alias": "aliases", "aliases": "aliases"}
# Org writes a time as <2026-03-04 Wed 14:30>, or in square brackets.
ORG_TIME = re.compile(r"[<\[](\d{4}-\d\d-\d\d)(?: [^\d\s>\]]+)?( \d\d:\d\d)?[>\]]")

Place = Literal["front matter", "top", "body"]
"""Where entries stand. Those in the body may describe one bullet, rather than the note."""


class Metadata:
    """A bad value costs a warning, and neither the note nor its other values."""

    def __init__(self, importer: StandardImporter, *, has_id: bool, namespaced: bool) -> None:
        self._importer, self._has_id, self._namespaced = importer, has_id, namespaced
        self._roles, self._times = importer.settings.roles, importer.times
        self.fields: dict[str, Any] = {}
        self.properties: list[str] = []
        self.links: list[str] = []
        self.warnings: list[str] = []

    def add(self, entries: Entries, place: Place) -> None:
        """Entries in the body set neither the note's time nor its title."""
        row = flattened(RawRow(0, [k for k, _ in entries], [v for _, v in entries]), self._roles)
        entries = [(key.strip(), value) for key, value in zip(row.names, row.values, strict=True)]
        self._importer.columns_seen.update(
            spelling(key) for key, _ in entries if self._roles.of(key)
        )
        entries = [(key, value) for key, value in entries if key and value not in (None, "")]
        kept: Entries = []
        for key, value in entries:
            for role in self._roles_of(key, place):
                if role == "keep" or (role != "ignore" and not self._set(role, key, value)):
                    kept.append((key, value))
        period = self._period(kept)
        if place != "body" and "written_at" not in self.fields:
            unclaimed = [(key, value) for key, value in entries if not self._roles.of(key)]
            if (taken := self._take_time(unclaimed)) in kept and place == "front matter":
                kept.remove(taken)
        # Tags first, as in a table's row.
        for key, value in sorted(kept, key=lambda entry: spelling(entry[0]) != "tags"):
            if place != "body" or LABELS.get(spelling(key)) not in ("title", "aliases"):
                self._keep(key, value, as_typed=place == "front matter")
        if period and not self.values_of("period"):
            self.properties.append(f"period:{period}")

    def values_of(self, label: str) -> list[str]:
        prefix = f"{label}:"
        return [each.removeprefix(prefix) for each in self.properties if each.startswith(prefix)]

    def _roles_of(self, key: str, place: Place) -> list[str]:
        roles = self._roles.of(key) or [self._roles.extra or "keep"]
        # A note's content is its text. These other fields must be asked for with `map`.
        barred = {"content", *["id"] * self._has_id}
        if not self._roles.is_named(key):
            barred.update(
                OPTIONAL_FIELDS, () if place == "front matter" else ("thread", "properties")
            )
        return [
            role if role == "ignore" or (place != "body" and role not in barred) else "keep"
            for role in roles
        ]

    def _set(self, field: str, key: str, value: Any) -> bool:
        try:
            if field == "properties":
                label = None if field_named(key) == field else key
                given = list(islice(listed(value, label), limits.PROPERTIES_PER_RECORD + 1))
                self.properties += Draft.of({"content": ".", "properties": given}).properties
                return True
            if field == "written_at" and isinstance(value, list) and len(value) == 1:
                # Obsidian saves a value as a list if its property has that type anywhere.
                value = value[0]
            if field == "data":
                value = plain(value)
            elif field == "supersedes":
                value = value if isinstance(value, list) else [value]
            elif not isinstance(value, str):
                raise InputError(f"it must be text, not {kind_of(value)}")
            elif field in ("written_at", "expires_at"):
                value = self._time(value)
            Draft.of({"content": ".", field: value})
        except InputError as error:
            self.warnings.append(f"{quoted(key)} is only kept as a property: {error}")
            return False
        return self.fields.setdefault(field, value) is value

    def _take_time(self, entries: Entries) -> tuple[str, Any] | None:
        """Set the time from the best key. Returns that entry, if it should not be a property."""
        for keys in DATES, *([key] for key in OTHER_DATES), PUBLISHED:
            for key, value in entries:
                if keys is PUBLISHED and len(value) < SHORTEST_DATE:
                    continue
                if spelling(key) in keys and self._set("written_at", key, value):
                    return (key, value) if keys is DATES else None
        return None

    def _time(self, text: str) -> datetime:
        return self._times.read(self._bare(text))

    def _bare(self, time: str) -> str:
        """A time without the markup around it."""
        return ORG_TIME.sub(r"\1\2", markup.unlinked(time, namespaced=self._namespaced).strip())

    def _period(self, entries: Entries) -> str | None:
        """`start` and `end` as an ISO 8601 range, which the chrono plugin reads."""
        by_key = {spelling(key): value for key, value in entries if isinstance(value, str)}
        start, end = (next((by_key[k] for k in keys if k in by_key), "") for keys in (STARTS, ENDS))
        if not (start and end):
            return None
        try:
            start, end = self._iso(start), self._iso(end, is_end=True)
        except InputError:
            # Such keys also hold times of day, page numbers and places.
            return None
        return f"{start}/{end}" if start[: len(end)] <= end else None

    def _iso(self, text: str, *, is_end: bool = False) -> str:
        """A range includes the whole of its last day, month or year."""
        if ISO_DAY_OR_MONTH.fullmatch(text):
            return text
        moment = self._time(text)
        if ":" in text:
            return moment.astimezone(UTC).isoformat(timespec="seconds").replace("+00:00", "Z")
        day = self._times.on_the_clock(moment).date()
        if is_end:
            with suppress(InputError):
                named = self._importer.when(self._bare(text))
                day += timedelta(max(round((named.end - named.start) / timedelta(1)) - 1, 0))
        return day.isoformat()

    def _keep(self, key: str, value: Any, *, as_typed: bool) -> None:
        """With `as_typed`, a value keeps its markup too, so that a filter on either finds it."""
        also = [key] if spelling(key) in ("tag", "alias") else []
        try:
            given = labelled(LABELS.get(spelling(key), key), value)
            for each in islice(given, limits.PROPERTIES_PER_RECORD + 1):
                label, _, text = each.partition(":")
                # Zola keeps a page's tags in a table.
                label = "tags" if label == "taxonomies.tags" else label
                self.links += markup.links(text, namespaced=self._namespaced)
                items = self._items(label, text, is_list=isinstance(value, list))
                if as_typed and ("[[" in text or label == "aliases"):
                    items.append(text.removeprefix("#") if label == "tags" else text)
                for item in items:
                    for name in label, *also:
                        self._append(key, f"{name}:{without_colours(item)}")
        except InputError as error:
            self.warnings.append(f"{quoted(key)} is left out: {error}")

    def _items(self, label: str, text: str, *, is_list: bool) -> list[str]:
        """The values that one piece of text holds, without their markup."""
        if label == "tags":
            tags = markup.tag_list(text, is_one_item=is_list)
            if tags == [text] and not (is_list or self._namespaced):
                # `tags: a b` is two tags to Obsidian and Jekyll, and one to others.
                tags += text.split()
            return markup.with_parents(tags)
        if "[[" in text and not markup.WIKILINK.sub("", text).strip(" ,"):
            items = [link[0] for link in markup.WIKILINK.finditer(text)]
        else:
            items = markup.items(text) if label == "aliases" and not is_list else [text]
        names = [markup.unlinked(item, namespaced=self._namespaced) for item in items]
        return [*names, *markup.link_labels(text)]

    def _append(self, key: str, text: str) -> None:
        if len(text) > limits.PROPERTY_LENGTH:
            self.warnings.append(f"{quoted(key)} is cut to {limits.PROPERTY_LENGTH:,} characters")
        draft = Draft.of({"content": ".", "properties": [text[: limits.PROPERTY_LENGTH]]})
        self.properties += draft.properties
