"""Watching a folder."""

import queue
import threading
from unittest.mock import Mock

from support.files import write_all
from support.syncing import (
    stored,
)

import tagwell
from tagwell_importers.syncing import watching


def test_a_watch_tries_again_while_the_store_is_locked(monkeypatch):
    monkeypatch.setattr(watching, "RETRY_SECONDS", 0)
    sync, warnings = Mock(side_effect=[tagwell.StoreError("locked"), "report"]), []
    assert watching.persistently(sync, threading.Event(), warnings.append) == "report"
    assert warnings == ["locked"]


def test_watching_follows_a_save_by_renaming_and_outlasts_the_folder(memory, vault, tmp_path):
    events, stop = queue.Queue(), threading.Event()
    options = {"watch": stop, "on_sync": events.put, "on_problem": events.put}
    watcher = threading.Thread(target=memory.sync, args=[vault], kwargs=options)

    def wait_for(condition):
        while not condition(events.get(timeout=120)):
            pass

    watcher.start()
    try:
        wait_for(lambda _: len(stored(memory)) == 2)
        write_all(vault, {".a.md.tmp": "Apricots"})
        (vault / ".a.md.tmp").replace(vault / "a.md")
        wait_for(lambda _: stored(memory)["a.md"] == "Apricots")
        away = vault.rename(tmp_path / "away")
        wait_for(lambda event: "nothing was changed" in str(event))
        (away / "sub/b.md").unlink()
        away.rename(vault)
        wait_for(lambda _: stored(memory) == {"a.md": "Apricots"})
    finally:
        stop.set()
        watcher.join()
    assert [version.deleted for version in memory.history("a.md")] == [False, False]
