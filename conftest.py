"""Fixtures for real parts: both databases, and really installed plugins."""

import itertools
import os

import pytest
from support.distributions import Distributions
from support.postgres import PostgresServer, find_binaries

import tagwell

NO_POSTGRES = "no PostgreSQL binaries: put initdb on the PATH, or `apt-get install postgresql`"
# A test on PostgreSQL takes several times as long, so only these files' are in the quick tier.
QUICK_ON_POSTGRES = ("test_records.py", "test_search_model.py", "test_store.py")


@pytest.fixture(scope="session")
def postgres():
    """A throwaway server, shared by the whole run."""
    binaries = find_binaries()
    if binaries is None:
        if os.environ.get("CI"):
            pytest.fail(NO_POSTGRES, pytrace=False)
        pytest.skip(NO_POSTGRES)
    with PostgresServer(binaries) as server:
        yield server


@pytest.fixture(params=["sqlite", "postgres"])
def database(request):
    """The kind of store under test. Parametrise `database` to run a test on one kind only."""
    return request.param


@pytest.fixture
def new_location(database, request, tmp_path):
    """A function that gives one more place for a store, of the same kind as `location`."""
    if database == "sqlite":
        numbers = itertools.count(1)
        yield lambda: str(tmp_path / f"store-{next(numbers)}.db")
        return
    server = request.getfixturevalue("postgres")
    urls = []

    def new_database():
        urls.append(server.new_database())
        return urls[-1]

    yield new_database
    for url in urls:
        server.drop_database(url)


@pytest.fixture
def location(new_location):
    """The path of a file that does not exist yet, or the URL of an empty database."""
    return new_location()


@pytest.fixture
def memory(location):
    """A new store under the default profile, with no background work."""
    with tagwell.open(location, background=False) as opened:
        yield opened


@pytest.fixture
def distributions(tmp_path_factory, monkeypatch):
    """Installs plugins where this process and its subprocesses find them."""
    installed = Distributions(tmp_path_factory.mktemp("site"))
    monkeypatch.syspath_prepend(installed.site)
    monkeypatch.setenv("PYTHONPATH", str(installed.site), prepend=os.pathsep)
    yield installed
    installed.close()


def pytest_collection_modifyitems(items):
    for item in items:
        database = item.callspec.params.get("database") if hasattr(item, "callspec") else None
        if database == "postgres" and item.path.name not in QUICK_ON_POSTGRES:
            item.add_marker(pytest.mark.slow)


def pytest_terminal_summary(terminalreporter):
    skipped = terminalreporter.stats.get("skipped", [])
    if count := sum(NO_POSTGRES in str(report.longrepr) for report in skipped):
        terminalreporter.section("POSTGRESQL WAS NOT TESTED", sep="!", red=True, bold=True)
        terminalreporter.line(f"{count} skipped, with {NO_POSTGRES}", red=True)
