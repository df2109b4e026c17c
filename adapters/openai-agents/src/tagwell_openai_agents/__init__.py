"""Tagwell as memory for the OpenAI Agents SDK: a session, and a filter that recalls from others."""

from tagwell_openai_agents.recall import RecallFilter
from tagwell_openai_agents.session import TagwellSession

__all__ = ["RecallFilter", "TagwellSession"]
