"""The commands about one record."""

from typing import Annotated

from tagwell.contracts.drafts import Draft
from tagwell.pipeline.pipeline import Pipeline
from tagwell.pipeline.when import read_moment
from tagwell_cli import terminal, views
from tagwell_cli.opening import profile_of, reading, writing
from tagwell_cli.options import Around, Common, RecordId, WrittenAt, text_or_stdin
from tagwell_cli.parameters import Argument, Option, UsageError

Properties = Annotated[
    list[str] | None,
    Option("--property", "-p", metavar="LABEL:VALUE", help="A property to set. Repeatable."),
]
Thread = Annotated[
    str | None, Option(metavar="NAME", help="The conversation or document that it is part of.")
]


def add(
    common: Common,
    text: Annotated[str, Argument(metavar="TEXT", help="The content, or - for standard input.")],
    id: Annotated[
        str | None,
        Option("--id", metavar="ID", help="Its id. One that exists gets a new version."),
    ] = None,
    properties: Properties = None,
    thread: Thread = None,
    written_at: WrittenAt = None,
) -> None:
    """Store and tag a record, and print its id."""
    # Checked before the store is opened, so that a refusal neither creates nor changes one.
    fields = {"content": text_or_stdin(text), "id": id, "properties": properties, "thread": thread}
    draft = Draft.of(fields)
    moment = None
    if written_at is not None:
        moment = read_moment(written_at, Pipeline(profile_of(common)).parser)
    with writing(common, create=True) as memory:
        record = memory.add(
            draft.content, id=id, properties=draft.properties, thread=thread, written_at=moment
        )
        terminal.show_each([record], lambda each: [terminal.plain(each.id)], common.json)


def update(
    common: Common,
    id: RecordId,
    text: Annotated[
        str | None, Argument(metavar="TEXT", help="New content, or - for standard input.")
    ] = None,
    properties: Properties = None,
    unset: Annotated[
        list[str] | None,
        Option(metavar="LABEL", help="Remove this label, or one LABEL:VALUE. Repeatable."),
    ] = None,
    thread: Thread = None,
    written_at: WrittenAt = None,
) -> None:
    """Make a new version of a record. Labels named are replaced, and the others stay."""
    if all(change is None for change in (text, properties, unset, thread, written_at)):
        raise UsageError("give new text, -p, --unset, --thread or --written-at")
    content = None if text is None else text_or_stdin(text)
    with writing(common) as memory:
        record = memory.update(
            id,
            content,
            properties=properties or (),
            unset=unset or (),
            thread=thread,
            written_at=written_at,
        )
        terminal.show_each(
            [record], lambda each: views.brief(each, f"version {each.version}"), common.json
        )


def delete(
    common: Common,
    id: Annotated[str | None, Argument(metavar="ID", help="The record's id.")] = None,
    thread: Annotated[
        str | None, Option(metavar="NAME", help="Delete every record of this thread instead.")
    ] = None,
    purge: Annotated[bool, Option("--purge", help="Erase the history too, for good.")] = False,
) -> None:
    """Remove a record, or a whole thread, from every lookup."""
    if (id is None) == (thread is None):
        raise UsageError("give either a record's id or --thread")
    with writing(common) as memory:
        deleted = memory.delete(id, thread=thread, purge=purge)
        said = f"{'purged' if purge else 'deleted'} {terminal.counted(deleted, 'record')}"
        terminal.show_each([{"deleted": deleted, "purged": purge}], lambda _: [said], common.json)


def get(
    common: Common,
    id: RecordId,
    as_of: Annotated[
        str | None, Option(metavar="WHEN", help="As it stood at the end of this time.")
    ] = None,
    around: Around = 0,
) -> None:
    """Show a record, as it is now or as it was."""
    if around and as_of is not None:
        raise UsageError("--around shows the thread as it is now, so it cannot go with --as-of")
    with reading(common) as memory:
        record = memory.get(id, as_of=as_of)
        before, after = memory.around(id, around) if around else ([], [])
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
        derived = [tag.to_json() for tag in memory.tags(id)]
        if not derived:
            terminal.note("the record has no tags")
        elif common.json:
            terminal.show_each(derived, lambda _: (), as_json=True)
        else:
            terminal.show(*views.tags(derived))
