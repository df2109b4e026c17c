"""One running server for the whole session. Each test has a namespace of its own in it."""

import pytest
from support.serving import serving


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    store = tmp_path_factory.mktemp("served") / "memory.db"
    with serving(store, "--profile", "agent", "--allow-host", "memory.example") as running:
        yield running
        assert "ERROR" not in running.log()


@pytest.fixture
def namespace(server):
    return server.new_namespace()


@pytest.fixture
def api(server, namespace):
    return server.api(namespace)


@pytest.fixture
def served(server, namespace):
    """The test's namespace, reached without the server."""
    return server.store.namespace(namespace)
