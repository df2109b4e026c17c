"""`hooks run`: handle one event, and exit 0 whatever happens.

Any other command exits 2 on a wrong flag, which a client takes to mean "block the prompt".
"""

import json
import os
import sys
import threading
from typing import Annotated, Any

import tagwell
from tagwell_cli import Argument, Common, Option, UsageError, call
from tagwell_hooks import log
from tagwell_hooks.clients import client_named
from tagwell_hooks.conversation import Conversation
from tagwell_hooks.events import parse_event

MAX_TOKENS = 500
TIMEOUT_SECONDS = 8
LOCK_SECONDS = 2
NEW_STORE_PROFILE = "agent"

ClientName = Annotated[str, Argument(metavar="CLIENT", help="claude-code, codex or gemini.")]
MaxTokens = Annotated[
    int,
    Option(
        metavar="N",
        min=0,
        max=2000,
        help="The most context for a prompt. The brief gets twice as much, and 0 adds none.",
    ),
]
Timeout = Annotated[int, Option(metavar="SECONDS", min=1, help="When a hook gives up.")]


def main(arguments: list[str]) -> int:
    """Handle the event on standard input, and return the exit code, which is always 0.

    Args:
        arguments: The words that follow `hooks run`.
    """
    try:
        call(run, arguments)
    except (tagwell.TagwellError, UsageError) as error:
        log.report(str(error))
    except (Exception, SystemExit) as error:  # a plugin may call sys.exit
        log.report(f"{type(error).__name__}: {error}")
    return 0


def run(
    common: Common,
    client: ClientName,
    max_tokens: MaxTokens = MAX_TOKENS,
    timeout: Timeout = TIMEOUT_SECONDS,
) -> None:
    """Handle one event from standard input. The client runs this, and it always exits 0."""
    watchdog = threading.Timer(timeout, _give_up, [timeout])
    watchdog.daemon = True
    watchdog.start()
    try:
        _handle(common, client, max_tokens)
    finally:
        watchdog.cancel()


def open_store(common: Common, **options: Any) -> "tagwell.Store":
    """Open the store with its own profile, or create it with one that suits conversations."""
    options["background"] = False
    if common.profile is None:
        try:
            return tagwell.Store(common.store, create=False, **options)
        except tagwell.NoStoreError:
            pass
    return tagwell.Store(common.store, profile=common.profile or NEW_STORE_PROFILE, **options)


def _handle(common: Common, client: str, max_tokens: int) -> None:
    # Read first: Codex counts it as a failure if we exit before it has written the event.
    raw = sys.stdin.buffer.read()
    if not (event := parse_event(client_named(client), raw)):
        return
    log.note_run(client, event.name)

    def tell(context: str) -> None:
        if context:
            output = {"hookEventName": event.name, "additionalContext": context}
            print(json.dumps({"hookSpecificOutput": output}), flush=True)

    conversation = Conversation(event)
    try:
        if conversation.needs_store:
            with open_store(common, lock_timeout=LOCK_SECONDS) as store:
                memory = store.namespace(common.namespace or conversation.project.namespace)
                conversation.handle(memory, max_tokens, tell)
    finally:
        conversation.save()


def _give_up(seconds: int) -> None:
    """End the process wherever it is stuck. The database rolls back an unfinished write."""
    log.report(f"gave up after {seconds} seconds; `tagwell hooks import` stores what was missed")
    os._exit(0)
