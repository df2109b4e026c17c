"""Making a process's profile and plugin versions the ones that the store wants its tags from."""

import warnings

from tagwell.contracts.errors import TagwellWarning
from tagwell.contracts.plugin import PluginVersion
from tagwell.pipeline.pipeline import Pipeline
from tagwell.pipeline.remembered import remember
from tagwell_engine.store.indexes.graph.upkeep import follow_profile
from tagwell_engine.store.indexes.registry import Registry
from tagwell_engine.store.meta import read_meta, write_meta
from tagwell_engine.store.storage import Storage


def adopt(store: Storage, pipeline: Pipeline, *, chosen: bool, force: bool = False) -> None:
    """`chosen` says that the caller named the profile, rather than took the store's own."""
    profile = remember(pipeline) if chosen or not store.profile else store.profile
    versions = [plugin.version for plugin in pipeline.plugins]
    names = {version.name for version in versions}
    with store.surveying() as session:
        registry = Registry(session)
        meta = read_meta(session)
    held = meta.get("profile"), meta.get("cue_naming"), registry.active
    if held != (profile, store.cues.signature, names) or _to_promote(registry, versions, force):
        with store.administering() as session:
            registry = Registry(session)
            if chosen or force or read_meta(session).get("profile") == store.profile:
                write_meta(session, profile=profile)
                for version in _to_promote(registry, versions, force):
                    registry.promote(version)
                toggled = registry.active ^ names
                registry.activate(names)
                follow_profile(session, store.cues, toggled)
    warn_if_outranked(registry, versions)


def fill_graph(store: Storage) -> None:
    """Index the links that a migration or a rebuild left waiting, leaving the profile alone."""
    with store.surveying() as session:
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
