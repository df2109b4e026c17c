"""Random writes, deletes, purges, re-tags, forks and kills lose nothing. `make bench` runs more."""

import pytest
from support import model

pytestmark = pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")


@pytest.mark.slow
def test_the_store_agrees_with_a_dictionary(location):
    counts = model.run(location, seed=1, writers=6, kills=24)
    assert counts["kills"] == 24
    assert all(counts[what] for what in ("add", "add_many", "delete", "purge", "interrupted"))


@pytest.mark.parametrize("database", ["sqlite"])
def test_the_model_notices_a_lost_write(location, monkeypatch):
    monkeypatch.setattr("tagwell.Memory.delete", lambda *_, **__: 1)
    with pytest.raises(AssertionError):
        model.run(location, seed=1, writers=1, kills=10)
