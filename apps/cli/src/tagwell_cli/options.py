"""The options that several commands share. Each field of a dataclass is an option."""

import inspect
import json
import os
import sys
from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Any

from tagwell import InputError, limits
from tagwell_cli.parameters import Argument, Option, UsageError

RecordId = Annotated[str, Argument(metavar="ID", help="The record's id.")]
Limit = Annotated[int, Option("--limit", "-n", metavar="N", min=1, help="Show at most this many.")]
Cursor = Annotated[
    str | None, Option("--cursor", metavar="CURSOR", help="Go on from where the last page ended.")
]
Around = Annotated[
    int,
    Option(metavar="N", min=0, help="Also show this many records of the thread on each side."),
]
IncludePast = Annotated[bool, Option(help="Include superseded and expired records.")]
WrittenAt = Annotated[str | None, Option(metavar="WHEN", help="When the text was written.")]


@dataclass(frozen=True)
class Common:
    """The options that every command takes. Each is None or false unless it was given."""

    store: Annotated[
        str | None,
        Option(
            envvar="TAGWELL_STORE",
            metavar="PATH|URL",
            help="A SQLite file, or a PostgreSQL URL or connection string; by default, a file in "
            "your data folder.",
        ),
    ] = None
    profile: Annotated[
        str | None,
        Option(
            envvar="TAGWELL_PROFILE",
            metavar="NAME|PATH",
            help="A shipped profile's name or a YAML file; by default, the store's own.",
        ),
    ] = None
    namespace: Annotated[
        str | None,
        Option(
            envvar="TAGWELL_NAMESPACE", metavar="NAME", help="An isolated set of records to use."
        ),
    ] = None
    json: Annotated[bool, Option("--json", help="Print one JSON object a line.")] = False
    project: Annotated[
        bool, Option(help="Use the namespace of the project around the working folder.")
    ] = False

    def __post_init__(self) -> None:
        if self.project:
            from tagwell_importers.coding.projects import project_of

            namespace = project_of(".").namespace
            # An option outranks a variable.
            if self.namespace not in (None, namespace, os.getenv("TAGWELL_NAMESPACE")):
                raise UsageError("give --namespace or --project, not both")
            object.__setattr__(self, "namespace", namespace)

    @property
    def namespace_name(self) -> str:
        """The namespace that was named, or "default"."""
        return "default" if self.namespace is None else self.namespace

    @property
    def all_namespaces(self) -> bool:
        """Commands that look after a whole store do so unless a namespace is named."""
        return self.namespace is None


@dataclass(frozen=True)
class Workers:
    jobs: Annotated[
        int | None,
        Option(
            metavar="N",
            min=1,
            max=1024,
            help="Derive tags on this many processes; by default, all cores.",
        ),
    ] = None
    dask: Annotated[
        str | None, Option(metavar="ADDRESS", help="Derive tags on this Dask scheduler's cluster.")
    ] = None


def defaults_of(function: Callable[..., Any]) -> dict[str, Any]:
    """The defaults of a function of the Python API, so that options need not repeat them."""
    return {name: each.default for name, each in inspect.signature(function).parameters.items()}


def json_value(text: str, flag: str) -> Any:
    def without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        # json would keep only the last, which makes a filter match more than it says.
        if len(fields := dict(pairs)) < len(pairs):
            raise ValueError("an object has the same key twice")
        return fields

    try:
        return json.loads(text, object_pairs_hook=without_repeats)
    except (ValueError, RecursionError) as error:
        example = """'{"org": "Acme"}'"""
        raise UsageError(f"{flag} takes JSON, such as {example}: {error}") from None


def text_or_stdin(text: str) -> str:
    """`-` stands for standard input, less the line ending that closes it."""
    if text != "-":
        return text
    data = sys.stdin.buffer.read(limits.CONTENT_BYTES + len("\ufeff\r\n".encode()) + 1)
    try:
        return data.decode("utf-8-sig").removesuffix("\n").removesuffix("\r")
    except UnicodeDecodeError as error:
        if len(data) > limits.CONTENT_BYTES:
            cause = f"larger than the limit of {limits.CONTENT_BYTES >> 20} MiB"
        else:
            cause = f"not UTF-8 text (byte {error.start + 1}); 'tagwell import' has --encoding"
        raise InputError(f"standard input is {cause}") from None
