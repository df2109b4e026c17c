"""What the tests of `Memory.sync` share."""

import pytest

both_databases = pytest.mark.parametrize("database", ["sqlite", "postgres"])
SECTIONS = "# One\n\nFirst.\n\n# Two\n\nSecond.\n"


def counts(report):
    names = "added", "updated", "deleted", "unchanged", "refused"
    return {name: getattr(report, name) for name in names if getattr(report, name)}


def stored(memory):
    return {entry.record.id: entry.record.content for entry in memory.timeline(limit=1000)}


def described(memory):
    records = (entry.record for entry in memory.timeline(limit=1000))
    return {each.id: (each.content, each.thread, set(each.properties)) for each in records}


def snapshot(folder):
    return {path: path.stat().st_mtime_ns for path in [folder, *folder.rglob("*")]}


def everything_in(memory):
    scopes = "tagwell.files", "tagwell.folders", "tagwell.sync"
    return str([memory.state(scope).items() for scope in scopes])
