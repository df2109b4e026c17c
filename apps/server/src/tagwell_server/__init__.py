"""Tagwell as a service: MCP, an HTTP API and a web explorer."""
