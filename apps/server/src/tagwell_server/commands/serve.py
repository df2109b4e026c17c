"""`tagwell serve`."""

from ipaddress import ip_address
from typing import Annotated

from tagwell_cli import Common, Option, needs_extra, open_store, terminal
from tagwell_server.commands.mcp import DEFAULT_MAX_TOKENS, KeepSecrets, MaxTokens
from tagwell_server.sessions import Sessions
from tagwell_server.tokens import Tokens


def serve(
    common: Common,
    host: Annotated[
        str, Option("--host", metavar="ADDRESS", help="The address to listen on.")
    ] = "127.0.0.1",
    port: Annotated[
        int, Option("--port", metavar="N", min=0, max=65535, help="The port; 0 takes a free one.")
    ] = 8470,
    allow_host: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="Also answer to this name, such as a proxy's. Repeatable."),
    ] = None,
    workers: Annotated[
        int, Option(metavar="N", min=1, max=64, help="Serve from this many processes.")
    ] = 1,
    sign_in: Annotated[
        bool, Option("--sign-in", help="Print a sign-in link even if the store has tokens.")
    ] = False,
    access_log: Annotated[
        bool, Option("--access-log", help="Log each request's id, route, status and time.")
    ] = False,
    rate_limit: Annotated[
        int,
        Option(
            metavar="N", min=0, help="Requests a second for each token and worker; 0 is no limit."
        ),
    ] = 1000,
    max_tokens: MaxTokens = DEFAULT_MAX_TOKENS,
    keep_secrets: KeepSecrets = False,
) -> None:
    """Serve the HTTP API, MCP at /mcp and the explorer, until interrupted."""
    with needs_extra("server"):
        from tagwell_server.http.app import Settings
        from tagwell_server.http.running import listen, run, url_of
        from tagwell_server.mcp.server import Options

    with listen(host, port) as listener:
        url = url_of(listener)
        if common.namespace is not None:
            terminal.warn("the server has every namespace; it is a token that is limited to one")
        if not ip_address(listener.getsockname()[0]).is_loopback:
            terminal.warn("other machines can connect over plain HTTP; put a TLS proxy in front")
        # Opened here first, so that it is created or migrated once, and not by every worker.
        with open_store(common, create=True) as store:
            needs_link = sign_in or not Tokens(store).all()
            link = f"{url}/sign-in?code={Sessions(store).new_code()}" if needs_link else None
            _announce(store.label, url, link, as_json=common.json)
        hosts, mcp = (host, *(allow_host or ())), Options(max_tokens, keep_secrets)
        settings = Settings(common.store, common.profile, hosts, rate_limit, mcp)
        run(settings, listener, workers=workers, access_log=access_log)


def _announce(store: str, url: str, link: str | None, *, as_json: bool) -> None:
    if as_json:
        terminal.show_json({"store": store, "url": url, "sign_in": link})
    else:
        terminal.show(
            f"Serving {terminal.plain(store)}",
            f"  Explorer  {url}",
            f"  MCP       {url}/mcp",
            f"  API       {url}/openapi.json",
        )
        if link:
            terminal.show("Sign in with this link. It works once, within an hour:")
            terminal.show(f"  {link}")
        else:
            terminal.show("To sign in, paste a token, or start again with --sign-in for a link.")
    terminal.flush()
