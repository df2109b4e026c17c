"""How current a namespace's tags are."""

from collections import Counter

from tagwell.contracts.reports import Failed, PluginStatus, Status, TagsHeld
from tagwell.pipeline.host import LoadedPlugin
from tagwell_engine.pipeline.pipeline import Pipeline
from tagwell_engine.store.formats import FORMAT
from tagwell_engine.store.storage import Storage
from tagwell_engine.store.tables import Tables

FAILURES_SHOWN = 3


def status(store: Storage, namespace: str, pipeline: Pipeline) -> Status:
    with store.reading(namespace) as tables:
        tallies, held = tables.derivations.tallies(), []
        for number, records in sorted(tallies.items()):
            version = tables.registry.taggers[number].version
            held.append(TagsHeld(version.name, version.version, version.fingerprint, records))
        plugins = [_of_plugin(tables, plugin, tallies, held) for plugin in pipeline.plugins]
    names = {plugin.name for plugin in plugins}
    return Status(
        store=store.label,
        format=FORMAT,
        namespace=namespace,
        profile=pipeline.profile.source,
        records=tables.namespace.records,
        plugins=plugins,
        retired=[tags for tags in held if tags.name not in names],
    )


def _of_plugin(
    tables: Tables, plugin: LoadedPlugin, tallies: Counter[int], held: list[TagsHeld]
) -> PluginStatus:
    taggers = tables.registry.equivalents(plugin.version)
    current = sum(tallies[tagger] for tagger in taggers)
    failed = tables.derivations.count_failed(taggers)
    failures = tables.derivations.latest_failures(taggers, FAILURES_SHOWN) if failed else []
    records = tables.records.by_doc(failure.doc for failure in failures) if failures else {}
    latest = [
        Failed(records[failure.doc].row.id, failure.error, failure.attempts)
        for failure in failures
        if failure.doc in records
    ]
    return PluginStatus(
        name=plugin.name,
        version=plugin.version.version,
        current=current,
        stale=tables.namespace.records - current - failed,
        failed=failed,
        deferred=plugin.deferred,
        versions=[tags for tags in held if tags.name == plugin.name],
        failures=latest,
    )
