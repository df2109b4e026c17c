"""The command that serves a store to an agent."""

from typing import Annotated

from typer import Option

from tagwell.contracts.errors import TagwellError
from tagwell_cli.opening import location_of, namespace_of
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
        location_of(common),
        profile=common.profile,
        namespace=namespace_of(common),
        read_only=read_only,
        max_tokens=max_tokens,
    )
