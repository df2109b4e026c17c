"""A pytest plugin that keeps every test, the plugins' own too, independent of its machine."""

import os
import tempfile

import pytest
from hypothesis.internal.conjecture import providers

USER_FOLDERS = ("HOME", "XDG_DATA_HOME", "XDG_CACHE_HOME")


def pytest_configure(config):
    """Runs before any import or wide-scoped fixture could read the real environment."""
    patch = pytest.MonkeyPatch()
    home = tempfile.TemporaryDirectory(prefix="tagwell-home-")
    config.add_cleanup(home.cleanup)
    config.add_cleanup(patch.undo)
    for name in [name for name in os.environ if name.startswith("TAGWELL_")]:
        patch.delenv(name)
    for name in USER_FOLDERS:
        patch.setenv(name, home.name)
    # All workers and later runs share one download of each model.
    models = config.rootpath / ".models_cache"
    patch.setenv("HF_HUB_CACHE", os.environ.get("HF_HUB_CACHE", str(models)))
    # Hypothesis mixes in constants of whichever modules are imported so far, which defeats a seed.
    patch.setattr(providers, "_get_local_constants", providers.Constants)


@pytest.fixture(autouse=True)
def _own_data_folder(monkeypatch):
    """A test that uses the default store does not meet another test's."""
    with tempfile.TemporaryDirectory(dir=os.environ["HOME"]) as folder:
        monkeypatch.setenv("XDG_DATA_HOME", folder)
        yield
