"""The MCP server. Its public surface is the tools: their names, arguments and replies."""
