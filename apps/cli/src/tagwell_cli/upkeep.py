"""The commands that look after a store."""

from collections.abc import Iterator
from functools import partial
from typing import Annotated

from tagwell import Checked, Retagged, Status
from tagwell_cli import terminal, views
from tagwell_cli.opening import opened
from tagwell_cli.options import Common, Workers
from tagwell_cli.parameters import Exit, Option
from tagwell_cli.progress import progress_bar
from tagwell_cli.terminal import counted, plain


def status(common: Common) -> None:
    """Count the records, and each plugin's stale and failed tags."""
    with opened(common, adopt=False) as memory:
        terminal.show_each([memory.status()], _status, common.json)


def namespaces(common: Common) -> None:
    """List the store's namespaces, each with its number of records."""
    with opened(common, adopt=False) as memory:
        rows = [
            {"namespace": name, "records": size} for name, size in memory.store.namespaces().items()
        ]
    terminal.show_table(
        rows,
        {"namespace": lambda row: row["namespace"], "records": lambda row: row["records"]},
        common.json,
    )


def retag(
    common: Common,
    workers: Workers,
    dry_run: Annotated[
        bool, Option("--dry-run", help="Show what would change, with samples, and change nothing.")
    ] = False,
    force: Annotated[
        bool, Option("--force", help="Derive every tag again, even over a newer plugin's.")
    ] = False,
    switch: Annotated[
        bool, Option("--switch", help="Make --profile the store's, even if it has fewer plugins.")
    ] = False,
    prune: Annotated[
        bool, Option("--prune", help="Switch, and drop the tags of plugins that have left.")
    ] = False,
) -> None:
    """Derive every stale or failed tag now.

    Covers all namespaces unless one is named. The exit status is 1 if a plugin fails on a record.
    """
    adopt = not (dry_run or switch or prune)
    with opened(common, adopt=adopt) as memory, progress_bar("Tagging") as advance:
        report = memory.retag(
            force=force,
            switch=switch,
            prune=prune,
            dry_run=dry_run,
            all_namespaces=common.all_namespaces,
            jobs=workers.jobs,
            dask=workers.dask,
            progress=advance,
        )
    terminal.show_each([report], partial(_retagged, dry_run=dry_run), common.json)
    if report.failed and not dry_run:
        raise Exit(1)


def check(
    common: Common,
    repair: Annotated[
        bool, Option("--repair", help="Build the indexes again from the records.")
    ] = False,
) -> None:
    """Look for damage, and verify the indexes against the records.

    Covers all namespaces unless one is named. The exit status is 1 if a problem remains.
    """
    with opened(common, adopt=repair) as memory:
        report = memory.check(repair=repair, all_namespaces=common.all_namespaces)
    terminal.show_each([report], partial(_checked, repair=repair), common.json)
    if not report.ok:
        raise Exit(1)


def _status(report: Status) -> Iterator[str]:
    yield f"store      {plain(report.store)} (format {report.format})"
    yield f"profile    {plain(report.profile)}"
    yield f"namespace  {plain(report.namespace)}"
    yield f"records    {report.records:,}"
    yield ""
    rows = [
        [
            each.name + " (deferred)" * each.deferred,
            each.version,
            each.current,
            each.stale,
            each.failed,
        ]
        for each in report.plugins
    ]
    yield from terminal.table(["plugin", "version", "current", "stale", "failed"], rows)
    for plugin in report.plugins:
        for held in plugin.versions if plugin.stale else ():
            tagger = f"{held.name} {held.version} (settings {held.fingerprint[:8]})"
            yield plain(f"{tagger} made the tags of {counted(held.records, 'record')}")
        for failure in plugin.failures:
            tries = counted(failure.attempts, "attempt")
            yield plain(f"{plugin.name} failed on {failure.id} ({tries}): {failure.error}")
    for held in report.retired:
        yield plain(
            f"{held.name} {held.version} has left the profile; 'tagwell retag --prune' drops its "
            f"tags from {counted(held.records, 'record')}"
        )


def _retagged(report: Retagged, dry_run: bool) -> Iterator[str]:
    counts = {"changed": report.changed, "failed": report.failed}
    if report.pruned:
        counts["pruned"] = report.pruned
    if not dry_run:
        counts["left"] = report.left
    outcome = ", ".join(f"{number:,} {what}" for what, number in counts.items())
    yield f"{'would tag' if dry_run else 'tagged'} {counted(report.derived, 'record')}: {outcome}"
    for sample in report.samples if dry_run else ():
        yield f"{terminal.styled(sample.id, 'name')}  {plain(sample.plugin)}"
        for sign, tags in ("+", sample.added), ("-", sample.removed):
            if tags:
                yield f"{views.INDENT}{sign} {', '.join(map(views.tag, tags))}"


def _checked(report: Checked, repair: bool) -> Iterator[str]:
    yield from map(plain, report.problems)
    found = counted(len(report.problems), "problem") if report.problems else "no problems"
    yield f"checked {counted(report.records, 'record')}: {found}"
    if report.repaired:
        yield "the indexes were built again"
    elif report.problems and not repair:
        yield "'tagwell check --repair' builds the indexes again"
