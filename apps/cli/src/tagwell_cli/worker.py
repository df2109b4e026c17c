"""`tagwell worker`: re-tagging for good, through changes of profile and upgrades of plugins."""

import importlib
import os
import signal
import sys
import time
from contextlib import closing

from tagwell.contracts.errors import TagwellError
from tagwell.contracts.text import checked_name
from tagwell.pipeline.cues import cue_naming
from tagwell.pipeline.host import installed_plugins
from tagwell.pipeline.pipeline import Pipeline
from tagwell.pipeline.profile import load_profile
from tagwell.pipeline.remembered import recall_pipeline, remember
from tagwell.store.meta import read_meta
from tagwell.store.storage import Storage
from tagwell.upkeep.adoption import adopt
from tagwell.upkeep.background import Background
from tagwell_cli import terminal
from tagwell_cli.opening import location_of, namespace_of, note_migration
from tagwell_cli.options import Common

POLL_SECONDS = 1.0


def worker(common: Common) -> None:
    """Keep tags current until stopped.

    Runs deferred plugins too. Covers all namespaces unless one is named. Without --profile it
    follows the store's profile as that changes. It restarts itself when one of its plugins is
    upgraded, and stops on SIGINT or SIGTERM.
    """
    for ending in signal.SIGINT, signal.SIGTERM:
        signal.signal(ending, signal.default_int_handler)
    try:
        with closing(_Worker(common)) as running:
            running.until_upgraded()
    except KeyboardInterrupt:
        return
    os.execv(sys.executable, [sys.executable, *sys.orig_argv[1:]])


class _Worker:
    def __init__(self, common: Common) -> None:
        self._common = common
        self._namespace = checked_name(namespace_of(common), "namespace")
        self._chosen = None if common.profile is None else Pipeline(load_profile(common.profile))
        self._background: Background | None = None
        self._start()

    def close(self) -> None:
        if self._background:
            self._background.stop()
            self._store.close()

    def until_upgraded(self) -> None:
        loaded = seen = self._loaded_versions()
        complaint = None
        while True:
            time.sleep(POLL_SECONDS)
            try:
                if self._follow_profile():
                    loaded = self._loaded_versions()
            except TagwellError as error:
                if str(error) != complaint:
                    terminal.warn(f"the worker is waiting: {error}")
                complaint = str(error)
                continue
            complaint = None
            before, seen = seen, _versions_on_disk(loaded)
            # An installer takes the old version away first, so wait until it has finished.
            if seen != loaded and seen == before and seen.keys() == loaded.keys():
                newer = [f"{name} {seen[name]}" for name in seen if seen[name] != loaded[name]]
                terminal.note(f"restarting with {', '.join(newer)}")
                return

    def _follow_profile(self) -> bool:
        """Start again if the store has adopted another profile, and say whether it had."""
        with self._store.surveying() as session:
            if read_meta(session).get("profile") == self._remembered:
                return False
        if self._chosen:
            raise TagwellError("the store has adopted another profile than this worker's --profile")
        self._start()
        return True

    def _start(self) -> None:
        store = Storage(location_of(self._common), read_only=False, create=False)
        try:
            note_migration(store.migrated)
            pipeline = self._chosen or recall_pipeline(store.profile)
            store.cues = cue_naming(pipeline.parser)
            adopt(store, pipeline, chosen=bool(self._chosen))
        except BaseException:
            store.close()
            raise
        self.close()
        self._store, self._pipeline = store, pipeline
        self._remembered = (not self._chosen and store.profile) or remember(pipeline)
        everywhere = self._common.all_namespaces
        self._background = Background(store, pipeline, self._namespace, others=everywhere)
        self._background.start()
        plugins = ", ".join(map(" ".join, self._loaded_versions().items()))
        terminal.note(f"keeping {store.label} current with {plugins}")

    def _loaded_versions(self) -> dict[str, str]:
        return {plugin.name: plugin.version.version for plugin in self._pipeline.plugins}


def _versions_on_disk(names: dict[str, str]) -> dict[str, str]:
    importlib.invalidate_caches()
    try:
        points = [point for point in installed_plugins() if point.name in names]
        return {p.name: version for p in points if p.dist and (version := p.dist.version)}
    except (OSError, KeyError, TypeError):
        # Metadata that an installer has half written.
        return {}
