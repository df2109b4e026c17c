"""A folder of notes to sync, on SQLite unless a test asks for both databases."""

import time
from types import SimpleNamespace

import pytest
from support.files import write_all

from tagwell_importers.syncing import mirror


@pytest.fixture
def database():
    return "sqlite"


@pytest.fixture
def vault(tmp_path):
    write_all(tmp_path / "vault", {"a.md": "Apples", "sub/b.md": "Bananas"})
    return tmp_path / "vault"


@pytest.fixture
def settled(monkeypatch):
    """Sync does not trust the stamp of a file that has only just changed."""
    clock = SimpleNamespace(time_ns=lambda: time.time_ns() + 60 * 10**9)
    monkeypatch.setattr(mirror, "time", clock)
