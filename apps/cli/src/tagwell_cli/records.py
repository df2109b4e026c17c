"""The commands about one record."""

from dataclasses import dataclass
from typing import Annotated, Any

from tagwell import InputError, NoStoreError
from tagwell_cli import terminal, views
from tagwell_cli.filters import Conditions
from tagwell_cli.opening import opened, profile_of, reading, writing
from tagwell_cli.options import (
    Around,
    Common,
    IncludePast,
    RecordId,
    WrittenAt,
    json_value,
    text_or_stdin,
)
from tagwell_cli.parameters import Argument, Option, UsageError

Properties = Annotated[
    list[str] | None,
    Option("--property", "-p", metavar="LABEL:VALUE", help="A property to set. Repeatable."),
]
# What `update --clear` sets each field to.
CLEARED: dict[str, Any] = {"data": None, "supersedes": [], "expires-at": None}


@dataclass(frozen=True)
class Fields:
    """The options that `add` and `update` share, under the names of their Python arguments."""

    properties: Properties = None
    thread: Annotated[
        str | None, Option(metavar="NAME", help="The conversation or document that it is part of.")
    ] = None
    written_at: WrittenAt = None
    data: Annotated[
        str | None,
        Option(
            metavar="JSON", help="A value to keep with it, which is neither tagged nor searched."
        ),
    ] = None
    supersedes: Annotated[
        list[str] | None, Option(metavar="ID", help="A record that it replaces. Repeatable.")
    ] = None
    expires_at: Annotated[str | None, Option(metavar="WHEN", help="When it stops being true.")] = (
        None
    )

    def given(self) -> dict[str, Any]:
        given = {name: value for name, value in vars(self).items() if value is not None}
        if self.data is not None:
            given["data"] = json_value(self.data, "--data")
        return given


def add(
    common: Common,
    fields: Fields,
    text: Annotated[str, Argument(metavar="TEXT", help="The content, or - for standard input.")],
    id: Annotated[
        str | None,
        Option("--id", metavar="ID", help="Its id. One that exists gets a new version."),
    ] = None,
) -> None:
    """Store and tag a record, and print its id."""
    given = {"id": id, **fields.given(), "content": text_or_stdin(text)}
    # Checked before the store is opened, so that a refusal neither creates nor changes one.
    draft = profile_of(common).check(given)
    try:
        with writing(common, create=not draft.supersedes) as memory:
            record = memory.add(**given)
            terminal.show_each([record], lambda _: [terminal.plain(record.id)], common.json)
    except NoStoreError:
        raise InputError("there is no store yet, so there is no record to supersede") from None


def add_messages(
    common: Common,
    messages: Annotated[
        str, Argument(metavar="JSON", help="A list of messages, or - for standard input.")
    ],
    thread: Annotated[str, Option(metavar="NAME", help="The conversation.")],
    properties: Properties = None,
) -> None:
    """Store a chat's new turns, and print their ids.

    The messages are as OpenAI, Anthropic, Gemini, LangChain or the Vercel AI SDK write them. A
    turn that the thread already has is not stored again.
    """
    given = json_value(text_or_stdin(messages), "the messages")
    with writing(common, create=True) as memory:
        records = memory.add_messages(given, thread=thread, properties=properties or ())
        terminal.show_each(records, lambda record: [terminal.plain(record.id)], common.json)


def update(
    common: Common,
    fields: Fields,
    id: RecordId,
    text: Annotated[
        str | None, Argument(metavar="TEXT", help="New content, or - for standard input.")
    ] = None,
    unset: Annotated[
        list[str] | None,
        Option(metavar="LABEL", help="Remove this label, or one LABEL:VALUE. Repeatable."),
    ] = None,
    clear: Annotated[
        list[str] | None,
        Option(metavar="FIELD", help="Remove its data, supersedes or expires-at. Repeatable."),
    ] = None,
) -> None:
    """Make a new version of a record. Labels named are replaced, and the others stay."""
    changes = fields.given()
    for field in dict.fromkeys(each.replace("_", "-") for each in clear or ()):
        if field not in CLEARED:
            raise UsageError(f"--clear takes one of {', '.join(CLEARED)}, not {field!r}")
        if (name := field.replace("-", "_")) in changes:
            raise UsageError(f"give --{field} or --clear {field}, not both")
        changes[name] = CLEARED[field]
    if text is None and not (changes or unset):
        raise UsageError("give new text, or an option that changes the record, such as -p")
    content = None if text is None else text_or_stdin(text)
    with writing(common) as memory:
        record = memory.update(id, content, unset=unset or (), **changes)
        terminal.show_each(
            [record], lambda each: views.brief(each, f"version {each.version}"), common.json
        )


def delete(
    common: Common,
    conditions: Conditions,
    id: Annotated[str | None, Argument(metavar="ID", help="The record's id.")] = None,
    purge: Annotated[bool, Option("--purge", help="Erase the history too, for good.")] = False,
    dry_run: Annotated[bool, Option("--dry-run", help="Only count the records.")] = False,
) -> None:
    """Delete a record, or all that meet some conditions.

    Conditions reach superseded and expired records too. History stays unless --purge is given.
    """
    if (id is None) == (not conditions):
        raise UsageError("give either a record's id or a condition, such as --thread or --where")
    with opened(common, adopt=False) if dry_run else writing(common) as memory:
        count = memory.delete(id, purge=purge, dry_run=dry_run, **conditions)
        verb = "purge" if purge else "delete"
        said = f"{f'would {verb}' if dry_run else f'{verb}d'} {terminal.counted(count, 'record')}"
        row = {"deleted": count, "purged": purge} | ({"dry_run": True} if dry_run else {})
        terminal.show_each([row], lambda _: [said], common.json)


def get(
    common: Common,
    id: RecordId,
    as_of: Annotated[
        str | None, Option(metavar="WHEN", help="As it stood at the end of this time.")
    ] = None,
    around: Around = 0,
    include_past: IncludePast = False,
) -> None:
    """Show a record, as it is now or as it was."""
    if around and as_of is not None:
        raise UsageError("--around shows the thread as it is now, so it cannot go with --as-of")
    with reading(common) as memory:
        record = memory.get(id, as_of=as_of)
        before, after = memory.around(id, around, include_past=include_past) if around else ([], [])
        if common.json:
            sides = {"before": before, "after": after} if around else {}
            thread = {side: [each.to_json() for each in near] for side, near in sides.items()}
            terminal.show_json({**record.to_json(), **thread})
        else:
            heading, *body = views.whole(record)
            terminal.show(heading, *views.neighbours(before), *body, *views.neighbours(after))


def history(common: Common, id: RecordId) -> None:
    """Show every version of a record, oldest first."""
    with reading(common) as memory:
        terminal.show_each(memory.history(id), views.version, common.json)


def tags(common: Common, id: RecordId) -> None:
    """Show a record's tags, and the plugins that made them."""
    with reading(common) as memory:
        derived = memory.tags(id)
        if not derived:
            terminal.note("the record has no tags")
        elif common.json:
            terminal.show_each(derived, lambda _: (), as_json=True)
        else:
            terminal.show(*views.tags(derived))
