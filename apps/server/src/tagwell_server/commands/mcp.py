"""`tagwell mcp`."""

from typing import Annotated

from tagwell_cli import Common, Option, needs_extra

MaxTokens = Annotated[
    int, Option(metavar="N", min=500, help="Keep each MCP reply within about this many tokens.")
]
DEFAULT_MAX_TOKENS = 2000
KeepSecrets = Annotated[
    bool, Option("--keep-secrets", help="Store the passwords and keys that MCP's tools are given.")
]


def mcp(
    common: Common,
    also_read: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="Look things up in this namespace too. Repeatable."),
    ] = None,
    read_only: Annotated[
        bool, Option("--read-only", help="Offer no writing tools, and leave the store as it is.")
    ] = False,
    max_tokens: MaxTokens = DEFAULT_MAX_TOKENS,
    keep_secrets: KeepSecrets = False,
) -> None:
    """Serve one namespace to an MCP client over stdio, re-tagging in the background."""
    with needs_extra("mcp"):
        from tagwell_server.mcp.server import Options
        from tagwell_server.mcp.stdio import serve

    serve(
        common.store,
        Options(max_tokens, keep_secrets),
        profile=common.profile,
        namespace=common.namespace_name,
        also_read=also_read or (),
        read_only=read_only,
        is_project=common.project,
    )
