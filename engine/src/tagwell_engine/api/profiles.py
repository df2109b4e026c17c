"""`Profile`: what a profile's plugins can do without a store."""

import os
from collections.abc import Iterable
from contextlib import closing
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from typing import Any, Self

from tagwell.contracts.derivations import Tags
from tagwell.contracts.drafts import Draft
from tagwell.contracts.errors import NoStoreError, ProfileError
from tagwell.contracts.rows import WRITTEN, Row
from tagwell.contracts.serializable import Serializable
from tagwell.contracts.tags import DerivedTag, When
from tagwell.contracts.times import now, offset_of, to_micros
from tagwell.contracts.zones import zone_of
from tagwell.pipeline.discovery import Installed
from tagwell.pipeline.host import Loader
from tagwell.pipeline.profile import DEFAULT, ProfileSource, load_profile
from tagwell_engine.api.store import default_store
from tagwell_engine.pipeline.pipeline import Job, Pipeline
from tagwell_engine.pipeline.remembered import recall, recall_pipeline
from tagwell_engine.pipeline.when import read_moment
from tagwell_engine.store.databases.connecting import connect
from tagwell_engine.store.formats import identify
from tagwell_engine.writing.arguments import NewRecord, draft_of


@dataclass(frozen=True)
class Extracted(Serializable):
    """The tags that one record would get, and the failure of each plugin that gave none."""

    id: str | None
    tags: list[DerivedTag] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class InstalledPlugin(Serializable):
    """An installed plugin, and its place in a profile."""

    name: str
    version: str
    package: str
    selected: bool
    deferred: bool
    error: str | None
    """Why it cannot be loaded, if it cannot."""


class Profile:
    """A profile, with no store. Its plugins are loaded when they are first needed.

    Args:
        profile: A shipped name, a YAML file or a mapping; by default, `default`.
    """

    def __init__(self, profile: ProfileSource | None = None) -> None:
        self._profile = load_profile(DEFAULT if profile is None else profile)
        self._remembered: str | None = None

    @classmethod
    def of_store(cls, store: str | os.PathLike[str] | None = None) -> Self:
        """The profile that a store remembers, or `default` if there is no store. It only reads.

        Args:
            store: A SQLite file or a `postgresql://` URL; by default, a file in your data folder.
        """
        found, location = cls(), default_store() if store is None else store
        try:
            database = connect(location, read_only=True, create=False)
            with closing(database), database.reading() as session:
                meta = identify(session, database.label) or {}
        except NoStoreError:
            return found
        if remembered := meta.get("profile"):
            found._profile, found._remembered = recall(remembered), remembered
        return found

    @property
    def selected(self) -> list[str]:
        """The names of the plugins that it selects, whether or not they are installed."""
        return [choice.name for choice in self._profile.plugins]

    @property
    def settings(self) -> dict[str, dict[str, Any]]:
        """By the name of each plugin that it selects, the settings that it gives that plugin."""
        return {choice.name: dict(choice.settings) for choice in self._profile.plugins}

    def installed(self) -> list[InstalledPlugin]:
        """Every installed plugin, by name. One that is broken has an `error`."""
        installed, chosen = Installed(), {choice.name: choice for choice in self._profile.plugins}
        return [
            InstalledPlugin(
                name=point.name,
                version=point.dist.version if point.dist else "0",
                package=point.dist.name if point.dist else "",
                selected=point.name in chosen,
                deferred=point.name in chosen and chosen[point.name].deferred,
                error=self._load_error(installed, point.name),
            )
            for point in installed.points
        ]

    @staticmethod
    def schema() -> dict[str, Any]:
        """A profile's JSON Schema, for an editor, with the settings of the installed plugins."""
        from tagwell.pipeline.schema import profile_schema

        return profile_schema()

    def check(self, record: NewRecord) -> Draft:
        """Validate a record and read its times, or raise the `InputError` that `add` would.

        Args:
            record: A string, a `Record`, or a mapping of `Memory.add`'s arguments.
        """
        return draft_of(record, self._pipeline.parser)

    def extract(
        self, records: Iterable[NewRecord], *, written_at: When | None = None
    ) -> list[Extracted]:
        """The tags that each record would get, from deferred plugins too.

        Args:
            records: Strings, `Record`s, or mappings of `Memory.add`'s arguments.
            written_at: The time of those that have none; by default, now.
        """
        pipeline = self._pipeline
        moment = (
            now().astimezone(zone_of())
            if written_at is None
            else read_moment(written_at, pipeline.parser)
        )
        drafts = list(map(self.check, [records] if isinstance(records, str) else records))
        rows = [_row(draft, draft.written_at or moment) for draft in drafts]
        outcomes = pipeline.run(Job(rows, dict.fromkeys(pipeline.names, range(len(rows)))))
        results = [Extracted(draft.id) for draft in drafts]
        for plugin in pipeline.plugins:
            for result, outcome in zip(results, outcomes[plugin.name], strict=True):
                if isinstance(outcome, str):
                    where = f" on the record {result.id!r}" if result.id else ""
                    result.errors.append(f"plugin {plugin.name!r} failed{where}: {outcome}")
                else:
                    tags, version = Tags.unpack(outcome).of_content(), plugin.version.version
                    result.tags.extend(DerivedTag(tag, plugin.name, version) for tag in tags)
        return results

    @cached_property
    def _pipeline(self) -> Pipeline:
        return recall_pipeline(self._remembered) if self._remembered else Pipeline(self._profile)

    def _load_error(self, installed: Installed, name: str) -> str | None:
        """A plugin that is not selected is only imported, since it may need settings to start."""
        try:
            if name in self.selected:
                Loader(self._profile.plugins).load(name)
            else:
                installed.find(name)
        except ProfileError as error:
            return str(error).removeprefix("plugins: ")
        return None


def _row(draft: Draft, written_at: datetime) -> Row:
    """A version that was never stored, with only what plugins read."""
    return Row(
        changed_at=0,
        origin="",
        sequence=0,
        id=draft.id or "",
        action=WRITTEN,
        version=1,
        content=draft.content,
        written_at=to_micros(written_at),
        utc_offset=offset_of(written_at),
    )
