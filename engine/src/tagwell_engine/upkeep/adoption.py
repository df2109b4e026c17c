"""Making a process's profile and plugin versions the ones that the store wants its tags from."""

import json
import warnings
from collections.abc import Mapping

from tagwell.contracts.errors import TagwellWarning
from tagwell.contracts.plugin import PluginVersion
from tagwell.pipeline.profile import load_profile
from tagwell_engine.pipeline.pipeline import Pipeline
from tagwell_engine.pipeline.remembered import remember
from tagwell_engine.store.indexes.graph.upkeep import follow_profile
from tagwell_engine.store.indexes.graph.writing import link_plugins
from tagwell_engine.store.indexes.registry import Registry
from tagwell_engine.store.meta import read_meta, write_meta
from tagwell_engine.store.storage import Storage


def adopt(
    store: Storage, pipeline: Pipeline, *, chosen: bool, force: bool = False, switch: bool = False
) -> None:
    """`chosen` says that the caller named the profile, rather than took the store's own.

    Other processes may rely on the store's plugins, so only `switch` takes any away.
    """
    profile = remember(pipeline) if chosen or not store.profile else store.profile
    versions = [plugin.version for plugin in pipeline.plugins]
    with store.reading_store() as session:
        registry, meta = Registry(session), read_meta(session)
    current = meta.get("profile")
    # A switch must not undo one that another process has made since this one opened the store.
    switch = switch and current in (store.profile, profile)
    if current and not switch and (lost := _lost(current, profile)):
        if chosen:
            _add_plugins(store, [v for v in versions if v.name not in lost], force)
            _warn_of_losses(pipeline.profile.source, list(lost.values()))
        return
    names = {version.name for version in versions}
    held = current, meta.get("cue_naming"), registry.active
    wanted = profile, store.cues.signature, names if switch else names | registry.active
    if held != wanted or _to_promote(registry, versions, force):
        with store.administering() as session:
            registry, latest = Registry(session), read_meta(session).get("profile")
            if latest == (current if chosen or force else store.profile):
                write_meta(session, profile=profile)
                for version in _to_promote(registry, versions, force):
                    registry.promote(version)
                active = names if switch else names | registry.active
                toggled = registry.active ^ active
                registry.activate(active)
                follow_profile(session, store.cues, toggled)
        if chosen and latest != current:  # Another process came first, so compare again.
            adopt(store, pipeline, chosen=chosen, force=force)
    warn_if_outranked(registry, versions)


def _add_plugins(store: Storage, versions: list[PluginVersion], force: bool) -> None:
    """Let these plugins tag the store's records, though its profile stays as it is."""
    fill_graph(store)
    with store.reading_store() as session:
        registry = Registry(session)
    if not all(registry.leading(each) or outranked(registry, each) for each in versions) or force:
        with store.administering() as session:
            registry = Registry(session)
            for version in _to_promote(registry, versions, force):
                registry.promote(version)
            joining = {version.name for version in versions} - registry.active
            registry.activate(registry.active | joining)
            # One that returns may have left links behind, which the graph must take in again.
            if link_plugins(read_meta(session)).intersection(registry.numbers(joining)):
                follow_profile(session, store.cues, joining)


def _lost(current: str, proposed: str) -> dict[str, str]:
    """By plugin, what a store would lose. One file's settings may be edited freely."""
    if current == proposed:
        return {}
    old, new = _choices(current), _choices(proposed)
    lost = {name: name for name in old if name not in new}
    if json.loads(current)["source"] != json.loads(proposed)["source"]:
        kept = [name for name in old if name in new]
        lost |= {
            name: f"{name}'s {key}"
            for name in kept
            for key, value in old[name].items()
            if value is not None and key not in new[name]
        }
    return lost


def _choices(remembered: str) -> dict[str, Mapping[str, object]]:
    """Each plugin's settings. Nothing is loaded, since a plugin may no longer be installed."""
    kept = json.loads(remembered)
    if "copy" in kept:
        return {each["name"]: each["settings"] for each in kept["copy"]["plugins"]}
    return {each.name: each.settings for each in load_profile(kept["source"]).plugins}


def _warn_of_losses(source: str, lost: list[str]) -> None:
    warnings.warn(
        f"the store keeps its own profile, because {source} lacks {', '.join(lost)}; to drop "
        "that for every process, run 'tagwell retag --switch' with the new profile",
        TagwellWarning,
        stacklevel=1,
    )


def fill_graph(store: Storage) -> None:
    """Index the links that a migration or a rebuild left waiting, leaving the profile alone."""
    with store.reading_store() as session:
        if "cue_naming" in read_meta(session):
            return
    with store.administering() as session:
        follow_profile(session, store.cues, toggled=())


def warn_if_outranked(registry: Registry, versions: list[PluginVersion]) -> None:
    for version in versions:
        if outranked(registry, version):
            warnings.warn(
                f"the store's tags are from {version.name} "
                f"{registry.leads[version.name].version.version}, newer than the {version.version} "
                "installed here, so they are left alone; upgrade it, or go back with "
                "'tagwell retag --force'",
                TagwellWarning,
                stacklevel=1,  # One place for all callers, so that Python shows it once.
            )


def outranked(registry: Registry, version: PluginVersion) -> bool:
    """Whether the store's tags are from a later release of the plugin, which tags differently."""
    lead = registry.leads.get(version.name)
    if lead is None or lead.version.output_version == version.output_version:
        return False
    return _is_older(version.version, lead.version.version)


def _is_older(release: str, other: str) -> bool:
    from packaging.version import InvalidVersion, Version

    try:
        return Version(release) < Version(other)
    except InvalidVersion:
        return False


def _to_promote(
    registry: Registry, versions: list[PluginVersion], force: bool
) -> list[PluginVersion]:
    """Those that are to lead. One that tags like the lead does so only if it is a later release."""

    def replaces_lead(version: PluginVersion) -> bool:
        lead = registry.leads.get(version.name)
        if lead and lead.version.output == version.output:
            return lead.version != version and _is_older(lead.version.version, version.version)
        return force or not outranked(registry, version)

    return list(filter(replaces_lead, versions))
