"""Tagwell as a LangGraph store and a LangChain retriever."""

from tagwell_langgraph.retriever import TagwellRetriever
from tagwell_langgraph.store import TagwellStore

__all__ = ["TagwellRetriever", "TagwellStore"]
