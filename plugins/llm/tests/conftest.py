import os
import socket
import time
from types import SimpleNamespace

import pytest

import tagwell
from tagwell_llm import Llm, endpoint, plugin
from tagwell_llm.testing import FakeServer


@pytest.fixture(autouse=True)
def _only_loopback(monkeypatch):
    """Whatever the developer's environment holds, and whatever a bug does, no record leaves."""
    for name in list(os.environ):
        if name.startswith("OPENAI_") or name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)
    resolve, others = socket.getaddrinfo, []

    def loopback(host, *args, **kwargs):
        if host != "127.0.0.1":
            others.append(host)
            raise socket.gaierror
        return resolve(host, *args, **kwargs)

    monkeypatch.setattr(socket, "getaddrinfo", loopback)
    yield
    assert not others


@pytest.fixture
def server(_only_loopback, monkeypatch):
    with FakeServer() as fake:
        monkeypatch.setenv("OPENAI_BASE_URL", fake.url)
        yield fake


@pytest.fixture
def clock(monkeypatch):
    """A clock that moves only when the plugin sleeps, and lists the sleeps."""
    fake = SimpleNamespace(now=5000.0, sleeps=[], time=lambda: 1_800_000_000)

    def sleep(seconds):
        time.sleep(min(seconds, 0))  # refuses what the real one would
        if seconds:
            fake.sleeps.append(seconds)
            fake.now += seconds

    fake.sleep, fake.monotonic = sleep, lambda: fake.now
    monkeypatch.setattr(endpoint, "time", fake)
    monkeypatch.setattr(plugin, "time", fake)
    return fake


@pytest.fixture
def extract():
    def links(content="Acme renewed the contract.", **settings):
        found = Llm(Llm.Settings(**settings)).extract(tagwell.Record(content=content))
        return [(link.cue, link.tag) for link in found]

    return links
