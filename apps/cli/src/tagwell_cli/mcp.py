"""The command that serves a store to an agent."""

from typing import Annotated

from typer import Option

from tagwell import TagwellError
from tagwell_cli.options import Common


def mcp(
    common: Common,
    read_only: Annotated[
        bool, Option("--read-only", help="Offer no writing tools, and leave the store as it is.")
    ] = False,
    max_tokens: Annotated[
        int, Option(metavar="N", min=500, help="Keep each reply within about this many tokens.")
    ] = 2000,
) -> None:
    """Serve one namespace to an MCP client over stdio, re-tagging in the background."""
    try:
        from tagwell_server.mcp.process import serve
    except ImportError as error:
        if (error.name or "").partition(".")[0] != "mcp":
            raise
        raise TagwellError(
            "the MCP SDK (2.x) is not installed; install Tagwell's 'mcp' extra"
        ) from None
    serve(
        common.store,
        profile=common.profile,
        namespace=common.namespace_name,
        read_only=read_only,
        max_tokens=max_tokens,
    )
