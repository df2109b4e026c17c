"""Opening the store as each kind of command needs it, and the brief re-tagging after an answer."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, TypeVar

import tagwell
from tagwell import Memory, Store, StoreError, TagwellError
from tagwell_cli import terminal
from tagwell_cli.options import Common
from tagwell_cli.progress import progress_bar

CATCH_UP_SECONDS, GIVE_UP_SECONDS = 1.0, 1.5

Opened = TypeVar("Opened", Store, Memory)


def open_store(common: Common, **options: Any) -> Store:
    """Open the store that the command names, and show the progress of any migration.

    Args:
        common: The command's options.
        **options: As for `tagwell.Store`, but `create` and `background` are false by default.
    """
    return _open(Store, common, options)


def opened(common: Common, *, adopt: bool, create: bool = False) -> Memory:
    """The namespace that the command names. Closing it closes its store.

    Args:
        common: The command's options.
        adopt: Let the store adopt the profile and the installed plugins' versions.
        create: Create the store if there is none.
    """
    options = {"namespace": common.namespace_name, "adopt": adopt, "create": create}
    return _open(tagwell.open, common, options)


@contextmanager
def reading(common: Common) -> Iterator[Memory]:
    """For a lookup. Nothing is written until the answer is out, so a locked store still gives one.

    Args:
        common: The command's options.
    """
    with opened(common, adopt=False) as memory:
        yield memory
        _after_answering(memory, common, may_tag=common.profile is None)


@contextmanager
def writing(common: Common, *, create: bool = False) -> Iterator[Memory]:
    """For a change. The store adopts the profile.

    Args:
        common: The command's options.
        create: Create the store if there is none.
    """
    with opened(common, adopt=True, create=create) as memory:
        yield memory
        if common.profile and memory.store.profile_changed():  # The store kept its own.
            with opened(replace(common, profile=None), adopt=False) as own:
                _after_answering(own, common, may_tag=True)
        else:
            _after_answering(memory, common, may_tag=True)


def profile_of(common: Common) -> "tagwell.Profile":
    """The profile that the store would be opened with, whether or not there is a store yet."""
    if common.profile is None:
        return tagwell.Profile.of_store(common.store)
    return tagwell.Profile(common.profile)


def _open(opener: Callable[..., Opened], common: Common, options: dict[str, Any]) -> Opened:
    defaults = {"profile": common.profile, "create": False, "background": False}
    with progress_bar("Migrating") as advance:
        result = opener(common.store, progress=advance, **defaults | options)
    if report := (result.store if isinstance(result, Memory) else result).migrated:
        terminal.note(f"migrated the store from format {report.from_format} to {report.to_format}")
    return result


def _after_answering(memory: Memory, common: Common, *, may_tag: bool) -> None:
    """The command has done its job, so trouble from here on is only a warning."""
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
