"""`tagwell worker`: re-tags until stopped, through changes of profile and upgrades of plugins."""

import importlib
import os
import signal
import subprocess
import sys
import time
from contextlib import closing
from importlib.metadata import entry_points

from tagwell import Store, TagwellError
from tagwell_cli import terminal
from tagwell_cli.opening import open_store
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
    command = [sys.executable, *sys.orig_argv[1:]]
    if sys.platform == "win32":  # There, execv splits arguments at spaces and leaves the console.
        sys.exit(subprocess.call(command))
    os.execv(sys.executable, command)


class _Worker:
    def __init__(self, common: Common) -> None:
        self._common = common
        self._store, self._loaded = self._open()

    def close(self) -> None:
        self._store.close()

    def until_upgraded(self) -> None:
        seen, complaint = self._loaded, None
        while True:
            time.sleep(POLL_SECONDS)
            try:
                self._follow_profile()
            except TagwellError as error:
                if str(error) != complaint:
                    terminal.warn(f"the worker is waiting: {error}")
                complaint = str(error)
                continue
            complaint = None
            self._store.poll()
            loaded = self._loaded
            before, seen = seen, _versions_on_disk(loaded)
            # An installer removes the old version first, so wait until it has finished.
            if seen != loaded and seen == before and seen.keys() == loaded.keys():
                newer = [f"{name} {seen[name]}" for name in seen if seen[name] != loaded[name]]
                terminal.note(f"restarting with {', '.join(newer)}")
                return

    def _follow_profile(self) -> None:
        if not self._store.profile_changed():
            return
        if self._common.profile is not None:
            raise TagwellError("the store has adopted another profile than this worker's --profile")
        # The old store stays open if the new profile cannot be loaded, to be asked again.
        old = self._store
        self._store, self._loaded = self._open()
        old.close()

    def _open(self) -> tuple[Store, dict[str, str]]:
        """The store, with its background work running, and the version of each of its plugins."""
        name = self._common.namespace_name
        store = open_store(self._common, background=self._common.all_namespaces or [name])
        loaded = {each.name: each.version for each in store.namespace(name).status().plugins}
        plugins = ", ".join(map(" ".join, loaded.items()))
        terminal.note(f"keeping {store.label} current with {plugins}")
        return store, loaded


def _versions_on_disk(names: dict[str, str]) -> dict[str, str]:
    importlib.invalidate_caches()
    try:
        points = [point for point in entry_points(group="tagwell.plugins") if point.name in names]
        return {p.name: version for p in points if p.dist and (version := p.dist.version)}
    except (OSError, KeyError, TypeError):
        # An installer has half written the metadata.
        return {}
