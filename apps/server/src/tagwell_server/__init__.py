"""Tagwell as a service: MCP, an HTTP API and a web explorer."""

from tagwell_server.tokens import Token, Tokens

__all__ = ["Token", "Tokens"]
