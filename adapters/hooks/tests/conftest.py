import pytest
from support.coding_agent import Agent


@pytest.fixture
def agent(tmp_path, monkeypatch, capsys):
    return Agent(tmp_path.resolve(), monkeypatch, capsys)
