"""Opening the store as each kind of command needs it, and what a short one does afterwards."""

import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from typing import Any

import tagwell
import tagwell as api
from tagwell.contracts.errors import NoStoreError, StoreError, TagwellError
from tagwell.contracts.reports import Migrated
from tagwell.api.store import DEFAULT_NAMESPACE, Memory, default_store
from tagwell.pipeline.profile import DEFAULT, Profile, load_profile
from tagwell.pipeline.remembered import recall
from tagwell.store.database import Location
from tagwell.store.storage import Storage
from tagwell_cli import terminal
from tagwell_cli.options import Common

CATCH_UP_SECONDS, GIVE_UP_SECONDS = 1.0, 1.5


def opened(common: Common, *, adopt: bool, create: bool = False) -> Memory:
    memory = api.open(
        common.store,
        profile=common.profile,
        namespace=namespace_of(common),
        create=create,
        adopt=adopt,
        background=False,
    )
    note_migration(memory.migrated)
    return memory


def open_store(common: Common, **options: Any) -> "tagwell.Store":
    """Open the store that the command names."""
    defaults = {"profile": common.profile, "create": False, "background": False}
    store = tagwell.Store(common.store, **defaults | options)
    note_migration(store.migrated)
    return store


def note_migration(report: Migrated | None) -> None:
    if report:
        kept = ", ".join(f"{each.table} {each.after}" for each in report.tables if each.before)
        terminal.note(
            f"migrated from format {report.from_format} to {report.to_format}; "
            f"rows, the same before and after: {kept}"
        )


@contextmanager
def reading(common: Common) -> Iterator[Memory]:
    """Nothing is written until the answer is out, so a store that is locked still gives one."""
    with opened(common, adopt=False) as memory:
        yield memory
        _after_answering(memory, common, may_tag=common.profile is None)


@contextmanager
def writing(common: Common, *, create: bool = False) -> Iterator[Memory]:
    with opened(common, adopt=True, create=create) as memory:
        yield memory
        _after_answering(memory, common, may_tag=True)


def profile_of(common: Common) -> Profile:
    """The profile that the store would be opened with, whether or not there is a store yet."""
    if common.profile is not None:
        return load_profile(common.profile)
    try:
        with closing(Storage(location_of(common), read_only=False, create=False)) as store:
            note_migration(store.migrated)
            return recall(store.profile) if store.profile else load_profile(DEFAULT)
    except NoStoreError:
        return load_profile(DEFAULT)


def location_of(common: Common) -> Location:
    return default_store() if common.store is None else common.store


def namespace_of(common: Common) -> str:
    return DEFAULT_NAMESPACE if common.namespace is None else common.namespace


def _after_answering(memory: Memory, common: Common, *, may_tag: bool) -> None:
    """Trouble from here on is only a warning: the command has done its job."""
    terminal.flush()
    try:
        plugins = memory.status().plugins
        if may_tag and any(each.stale + each.failed for each in plugins if not each.deferred):
            # On a thread, so that neither another process's lock nor a slow plugin holds this one.
            helper = threading.Thread(target=_catch_up, args=[common], daemon=True)
            helper.start()
            helper.join(GIVE_UP_SECONDS)
            plugins = memory.status().plugins
    except StoreError as error:
        terminal.warn(str(error))
        return
    left = [
        f"{plugin.name} has {terminal.counted(number, f'{state} record')}"
        for plugin in plugins
        for state, number in [("stale", plugin.stale), ("failed", plugin.failed)]
        if number
    ]
    if left:
        terminal.note(f"left to tag: {', '.join(left)}; run 'tagwell retag' or 'tagwell worker'")


def _catch_up(common: Common) -> None:
    try:
        with opened(replace(common, profile=None), adopt=True) as memory:
            memory.catch_up(CATCH_UP_SECONDS)
    except TagwellError as error:
        terminal.try_note(f"warning: cannot bring tags up to date: {error}")
