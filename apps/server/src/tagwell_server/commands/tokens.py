"""`tagwell tokens`."""

from datetime import UTC, datetime
from operator import attrgetter
from typing import Annotated

from tagwell_cli import (
    Argument,
    Common,
    Group,
    Option,
    UsageError,
    add_command,
    open_store,
    terminal,
)
from tagwell_server.tokens import Token, Tokens

Name = Annotated[str, Argument(metavar="NAME", help="The token's name, such as 'laptop'.")]


def create(
    common: Common,
    name: Name,
    also_read: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="Let it read this namespace too. Repeatable."),
    ] = None,
    all_namespaces: Annotated[
        bool, Option("--all-namespaces", help="Let it use every namespace, and read the metrics.")
    ] = False,
    admin: Annotated[
        bool,
        Option("--admin", help="Let it use every namespace, manage tokens and erase namespaces."),
    ] = False,
    read_only: Annotated[bool, Option("--read-only", help="Let it change nothing.")] = False,
    expires_at: Annotated[
        str | None, Option(metavar="WHEN", help="When it stops working; by default, never.")
    ] = None,
) -> None:
    """Make a token for one namespace, 'default' unless named, and show its secret once."""
    if (all_namespaces or admin) and common.namespace is not None:
        wider = "--admin" if admin else "--all-namespaces"
        raise UsageError(f"give --namespace (or TAGWELL_NAMESPACE) or {wider}, not both")
    with open_store(common, create=True) as store:
        token, secret = Tokens(store).create(
            name,
            None if all_namespaces or admin else common.namespace_name,
            also_read=also_read or (),
            read_only=read_only,
            expires_at=expires_at,
            admin=admin,
        )
    if common.json:
        terminal.show_json({**token.to_json(), "token": secret})
    else:
        terminal.show(secret)
        until = f", until {_time(token.expires_at)}" if token.expires_at else ""
        terminal.note(f"{name!r} may {_rights(token)}{until}; its secret cannot be shown again")


def list_tokens(common: Common) -> None:
    """List the tokens, without their secrets."""
    with open_store(common, adopt=False) as store:
        tokens = Tokens(store).all()
    terminal.show_table(
        tokens,
        {
            "name": attrgetter("name"),
            "may": _rights,
            "created": lambda token: _time(token.created_at),
            "expires": lambda token: _time(token.expires_at),
        },
        common.json,
    )
    if not tokens:
        terminal.note("there are no tokens; make one with 'tagwell tokens create NAME'")


def revoke(common: Common, name: Name) -> None:
    """Revoke a token. Running servers refuse it, and its browser sessions, at once."""
    with open_store(common, adopt=False) as store:
        Tokens(store).revoke(name)
    if common.json:
        terminal.show_json({"revoked": name})
    else:
        terminal.show(f"revoked {terminal.plain(name)}")


def _rights(token: Token) -> str:
    where = "all namespaces" if token.namespace is None else repr(token.namespace)
    rights = f"{'read' if token.read_only else 'read and write'} {where}"
    if token.also_read:
        return f"{rights}, and read {', '.join(map(repr, token.also_read))}"
    return f"{rights}, manage tokens and erase namespaces" if token.admin else rights


def _time(moment: datetime | None) -> str:
    return f"{moment.astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}" if moment else "never"


app = Group("Create, list and revoke tokens for 'tagwell serve'.")
add_command(app, create)
add_command(app, list_tokens, name="list")
add_command(app, revoke)
