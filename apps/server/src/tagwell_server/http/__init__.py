"""The HTTP server: the API under /v1, MCP at /mcp, and the explorer around them."""
