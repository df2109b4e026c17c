import pytest
from agents import set_trace_processors, set_tracing_disabled


@pytest.fixture(autouse=True)
def _no_tracing():
    """By default the SDK uploads a trace of every run to OpenAI."""
    set_tracing_disabled(True)
    set_trace_processors([])
