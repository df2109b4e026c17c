"""One running server for the whole session. Each test has a namespace of its own in it."""

import pytest
from support.serving import serving


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    store = tmp_path_factory.mktemp("served") / "memory.db"
    hosts = "--allow-host", "memory.example", "--allow-host", "proxy.example:8443"
    with serving(store, "--profile", "agent", *hosts) as running:
        yield running
        assert "ERROR" not in running.log()


@pytest.fixture
def namespace(server):
    return server.new_namespace()


@pytest.fixture
def api(server, namespace):
    return server.api(namespace)


@pytest.fixture
def admin(server):
    return server.client(server.token(admin=True), "/v1")


@pytest.fixture
def served(server, namespace):
    """The test's namespace, reached without the server."""
    return server.store.namespace(namespace)
