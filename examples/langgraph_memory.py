"""A LangGraph graph that remembers what each user says. It needs no model and no embeddings.

python examples/langgraph_memory.py
"""

import tempfile
import uuid
from pathlib import Path
from typing import TypedDict

from langgraph.config import get_store
from langgraph.graph import START, StateGraph
from langsmith import tracing_context

import tagwell
from tagwell_langgraph import TagwellStore


class Turn(TypedDict, total=False):
    user: str
    said: str
    recalled: list[str]


def recall(state: Turn) -> Turn:
    """An application would put these texts into its model's prompt."""
    items = get_store().search(("memories", state["user"]), query=state["said"], limit=3)
    return {"recalled": [item.value["text"] for item in items]}


def remember(state: Turn) -> Turn:
    get_store().put(("memories", state["user"]), uuid.uuid4().hex, {"text": state["said"]})
    return {}


TURNS = [
    ("ann", "I am allergic to walnuts."),
    ("ann", "My sister lives in Porto."),
    ("ann", "What am I allergic to?"),
    ("bob", "What am I allergic to?"),
]

with (
    tracing_context(enabled=False),
    tempfile.TemporaryDirectory() as folder,
    tagwell.Store(Path(folder) / "memory.db") as store,
):
    builder = StateGraph(Turn).add_sequence([recall, remember]).add_edge(START, "recall")
    graph = builder.compile(store=TagwellStore(store))
    for user, said in TURNS:
        recalled = graph.invoke({"user": user, "said": said})["recalled"]
        print(f"{user}: {said} -> {' '.join(recalled) or '(nothing recalled)'}")
