"""`hooks run`: handle one event, and exit 0 whatever happens.

A client takes exit code 2 to mean "block the prompt", and Typer exits 2 on a wrong flag, so this
command parses its own. That also keeps Typer's import time off every prompt.
"""

import argparse
import json
import os
import sys
import threading
from typing import Any, NoReturn

import tagwell
from tagwell_hooks import last_error
from tagwell_hooks.clients import client_named
from tagwell_hooks.events import parse_event, remember
from tagwell_hooks.recall import recall

MAX_TOKENS = 500
TIMEOUT_SECONDS = 8
LOCK_SECONDS = 2
NEW_STORE_PROFILE = "agent"


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise tagwell.InputError(f"hooks run: {message}")


def main(arguments: list[str]) -> int:
    """Handle the event on standard input, and return the exit code, which is always 0.

    Args:
        arguments: The words that follow `hooks run`.
    """
    try:
        options = _parse(arguments)
        watchdog = threading.Timer(options.timeout, _give_up, [options.timeout])
        watchdog.daemon = True
        watchdog.start()
        try:
            _handle(options)
        finally:
            watchdog.cancel()
    except tagwell.TagwellError as error:
        last_error.report(str(error))
    except (Exception, SystemExit) as error:  # a plugin may call sys.exit
        last_error.report(f"{type(error).__name__}: {error}")
    return 0


def open_store(location: str | None, profile: str | None, **options: Any) -> "tagwell.Store":
    """Open the store with its own profile, or create it with one that suits conversations."""
    options["background"] = False
    if profile is None:
        try:
            return tagwell.Store(location, create=False, **options)
        except tagwell.NoStoreError:
            profile = NEW_STORE_PROFILE
    return tagwell.Store(location, profile=profile, **options)


def _parse(arguments: list[str]) -> argparse.Namespace:
    parser = _Parser(add_help=False)
    parser.add_argument("client")
    for name in ("store", "profile", "namespace"):
        parser.add_argument(f"--{name}", default=os.getenv(f"TAGWELL_{name.upper()}") or None)
    parser.add_argument("--max-tokens", type=int, default=MAX_TOKENS)
    parser.add_argument("--timeout", type=int, default=TIMEOUT_SECONDS)
    parser.add_argument("--json", action="store_true")
    return parser.parse_args(arguments)


def _handle(options: argparse.Namespace) -> None:
    # Read first: Codex counts it as a failure if we exit before it has written the event.
    raw = sys.stdin.buffer.read()
    if not (event := parse_event(client_named(options.client), raw)):
        return
    with open_store(options.store, options.profile, lock_timeout=LOCK_SECONDS) as store:
        memory = store.namespace(options.namespace or event.project.namespace)
        try:
            # Recall comes first, because it works while another process holds the write lock.
            if event.turn.speaker == "user" and options.max_tokens > 0:
                _add_context(recall(memory, event.turn, options.max_tokens))
        finally:
            remember(memory, event)


def _add_context(context: str) -> None:
    if context:
        output = {"hookEventName": "UserPromptSubmit", "additionalContext": context}
        print(json.dumps({"hookSpecificOutput": output}), flush=True)


def _give_up(seconds: int) -> None:
    """End the process wherever it is stuck. The database rolls back an unfinished write."""
    last_error.report(
        f"gave up after {seconds} seconds; `tagwell hooks import` stores what was missed"
    )
    os._exit(0)
