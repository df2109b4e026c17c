"""`tagwell mcp`."""

from typing import Annotated

from tagwell_cli import Common, Option, needs_extra

MaxTokens = Annotated[
    int, Option(metavar="N", min=500, help="Keep each MCP reply within about this many tokens.")
]
DEFAULT_MAX_TOKENS = 2000


def mcp(
    common: Common,
    read_only: Annotated[
        bool, Option("--read-only", help="Offer no writing tools, and leave the store as it is.")
    ] = False,
    max_tokens: MaxTokens = DEFAULT_MAX_TOKENS,
) -> None:
    """Serve one namespace to an MCP client over stdio, re-tagging in the background."""
    with needs_extra("mcp"):
        from tagwell_server.mcp.stdio import serve

    serve(
        common.store,
        profile=common.profile,
        namespace=common.namespace_name,
        read_only=read_only,
        max_tokens=max_tokens,
    )
