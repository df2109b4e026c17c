"""`tagwell tokens`."""

from operator import attrgetter
from typing import Annotated

import typer

from tagwell_cli import Argument, Common, Option, UsageError, add_command, open_store, terminal
from tagwell_server.tokens import Token, Tokens

Name = Annotated[str, Argument(metavar="NAME", help="The token's name, such as 'laptop'.")]


def create(
    common: Common,
    name: Name,
    all_namespaces: Annotated[
        bool, Option("--all-namespaces", help="Let it use every namespace, and read the metrics.")
    ] = False,
    read_only: Annotated[bool, Option("--read-only", help="Let it change nothing.")] = False,
) -> None:
    """Make a token for one namespace, 'default' unless named, and show its secret once."""
    if all_namespaces and common.namespace is not None:
        raise UsageError("give --namespace (or TAGWELL_NAMESPACE) or --all-namespaces, not both")
    namespace = None if all_namespaces else common.namespace_name
    with open_store(common, create=True) as store:
        token, secret = Tokens(store).create(name, namespace, read_only=read_only)
    if common.json:
        terminal.show_json({**token.to_json(), "token": secret})
    else:
        terminal.show(secret)
        terminal.note(f"{name!r} may {_rights(token)}; its secret cannot be shown again")


def list_tokens(common: Common) -> None:
    """List the tokens, without their secrets."""
    with open_store(common, adopt=False) as store:
        tokens = Tokens(store).all()
    terminal.show_table(
        tokens,
        {"name": attrgetter("name"), "may": _rights, "created": attrgetter("created_at")},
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
        terminal.show(f"revoked {name}")


def _rights(token: Token) -> str:
    where = "all namespaces" if token.namespace is None else repr(token.namespace)
    return f"{'read' if token.read_only else 'read and write'} {where}"


app = typer.Typer(no_args_is_help=True, help="Create, list and revoke tokens for 'tagwell serve'.")
add_command(app, create)
add_command(app, list_tokens, name="list")
add_command(app, revoke)
