"""What every part of a `Memory` shares: the store, the plugins, and their lifetime."""

import os
from datetime import datetime
from typing import Self

from tagwell.contracts.tags import Interval
from tagwell.contracts.text import checked_name
from tagwell.graph.operators import Graph
from tagwell.pipeline.cues import cue_naming
from tagwell.pipeline.pipeline import Pipeline
from tagwell.pipeline.profile import load_profile
from tagwell.pipeline.remembered import recall_pipeline
from tagwell.pipeline.when import When, read_moment, read_when
from tagwell.store.database import Location
from tagwell.store.storage import IndexReader, Storage
from tagwell.upkeep import adoption
from tagwell.upkeep.background import Background


class Opened:
    def __init__(
        self,
        location: Location,
        *,
        profile: str | os.PathLike[str] | None,
        namespace: str,
        create: bool,
        read_only: bool,
        adopt: bool,
        background: bool,
    ) -> None:
        self.namespace = checked_name(namespace, "namespace")
        self._chose_profile = profile is not None
        # A bad profile is refused before it can cause a store to be created.
        chosen = None if profile is None else Pipeline(load_profile(profile))
        self._store = store = Storage(location, read_only=read_only, create=create)
        try:
            self._pipeline = chosen or recall_pipeline(store.profile)
            store.cues = cue_naming(self._pipeline.parser)
            if adopt:
                adoption.adopt(store, self._pipeline, chosen=self._chose_profile)
            elif not read_only:
                adoption.fill_graph(store)
        except BaseException:
            store.close()
            raise
        self._plugin_names = [plugin.name for plugin in self._pipeline.plugins]
        self._searching = IndexReader(store, namespace, self._plugin_names)
        self.graph = Graph(store, namespace, self._pipeline)
        self.migrated = store.migrated
        """What opening did to a store of an older format, if it was one."""
        self._background = Background(store, self._pipeline, namespace)
        if background:
            self._background.start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<Memory {self.namespace!r} in {self._store.label}>"

    def close(self) -> None:
        """Stop background work and let go of the store. Unfinished tags are made next time."""
        self._background.stop()
        self._store.close()

    def when(self, when: When) -> Interval:
        """The interval that this memory's profile takes a time such as "March 2027" for."""
        return read_when(when, self._pipeline.parser)

    def _moment(self, when: When) -> datetime:
        return read_moment(when, self._pipeline.parser)
