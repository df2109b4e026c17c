"""The options that several commands share. Each field of a dataclass is an option."""

import sys
from dataclasses import dataclass
from typing import Annotated, Any

from tagwell.contracts import limits
from tagwell.contracts.errors import InputError
from tagwell_cli.parameters import Argument, Option

RecordId = Annotated[str, Argument(metavar="ID", help="The record's id.")]
Limit = Annotated[int, Option("--limit", "-n", metavar="N", min=1, help="Show at most this many.")]
Cursor = Annotated[
    str | None, Option("--cursor", metavar="CURSOR", help="Go on from where the last page ended.")
]
Around = Annotated[
    int,
    Option(metavar="N", min=0, help="Also show this many records of the thread on each side."),
]
WrittenAt = Annotated[str | None, Option(metavar="WHEN", help="When the text was written.")]


@dataclass(frozen=True)
class Common:
    """The options that every command takes. Each is None unless it was given."""

    store: Annotated[
        str | None,
        Option(
            envvar="TAGWELL_STORE",
            metavar="PATH|URL",
            help="A SQLite file or a postgresql:// URL; by default, a file in your data folder.",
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

    @property
    def namespace_name(self) -> str:
        """The namespace that was named, or "default"."""
        return "default" if self.namespace is None else self.namespace

    @property
    def all_namespaces(self) -> bool:
        """Commands that look after a whole store do so unless a namespace is named."""
        return self.namespace is None


@dataclass(frozen=True)
class Filters:
    where: Annotated[
        list[str] | None,
        Option(metavar="LABEL:VALUE", help="Only records with this property. Repeatable."),
    ] = None
    about: Annotated[
        str | None, Option(metavar="WHEN", help="Only records that mention this time.")
    ] = None
    written: Annotated[
        str | None, Option(metavar="WHEN", help="Only records written at this time.")
    ] = None
    thread: Annotated[str | None, Option(metavar="NAME", help="Only this thread.")] = None

    def keywords(self) -> dict[str, Any]:
        return {**vars(self), "where": self.where or ()}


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
