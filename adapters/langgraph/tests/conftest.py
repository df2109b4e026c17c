import pytest

import tagwell
from tagwell_langgraph import TagwellStore


@pytest.fixture(autouse=True)
def _no_tracing(monkeypatch):
    """Whatever the developer's environment holds, nothing is sent to LangSmith."""
    for name in ("LANGSMITH_TRACING", "LANGSMITH_TRACING_V2", "LANGCHAIN_TRACING_V2"):
        monkeypatch.setenv(name, "false")


@pytest.fixture
def store(location):
    with tagwell.Store(location) as opened:
        yield TagwellStore(opened)
