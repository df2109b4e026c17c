"""The commands that find records: by words, by time and by property."""

from typing import Annotated, Literal
from zoneinfo import ZoneInfo

from tagwell import Bucket, Context, Memory, Order
from tagwell_cli import terminal, views
from tagwell_cli.filters import Filters
from tagwell_cli.hits import show_hits
from tagwell_cli.opening import reading
from tagwell_cli.options import Around, Common, Cursor, Limit, defaults_of, text_or_stdin
from tagwell_cli.parameters import Argument, Option, UsageError

NOTHING = "no records match"
BAR_WIDTH = 40
LABEL_LENGTHS = {"hour": 16, "day": 10, "week": 10, "month": 7, "year": 4}
CONTEXT, SIMILAR = defaults_of(Memory.context), defaults_of(Memory.similar)
BRIEF = defaults_of(Memory.brief)

Query = Annotated[
    str,
    Argument(metavar="QUERY", help='Words, dates or a question; also "a phrase" and a prefix*.'),
]
MaxTokens = Annotated[
    int, Option(metavar="N", min=1, help="Keep the text within about this many tokens.")
]
AlsoRead = Annotated[
    list[str] | None, Option(metavar="NAME", help="Read this namespace too. Repeat it for more.")
]
ExcludeThread = Annotated[
    str | None, Option(metavar="NAME", help="Leave out this thread, such as the one in the prompt.")
]


def search(
    common: Common,
    filters: Filters,
    query: Query,
    limit: Limit = 10,
    cursor: Cursor = None,
    exact: Annotated[
        bool,
        Option("--exact", help="Leave out records that only their neighbours or topic brought."),
    ] = False,
    explain: Annotated[
        bool, Option("--explain", help="Show what each signal and tag added to the score.")
    ] = False,
    around: Around = 0,
    also_read: AlsoRead = None,
) -> None:
    """Find the records that best match a query."""
    with reading(common) as memory:
        hits = memory.search(
            query,
            **filters,
            limit=limit,
            cursor=cursor,
            exact=exact,
            explain=explain,
            around=around,
            also_read=also_read or (),
        )
        show_hits(memory, hits, query, common.json)
        views.note_page(hits, NOTHING, filters.get("timezone"))


def context(
    common: Common,
    filters: Filters,
    query: Query,
    max_tokens: MaxTokens = CONTEXT["max_tokens"],
    exclude_thread: ExcludeThread = None,
    no_standing: Annotated[
        bool, Option("--no-standing", help="Do not open with the user's standing statements.")
    ] = False,
    also_read: AlsoRead = None,
) -> None:
    """Print the best evidence for a query, ready for a prompt."""
    with reading(common) as memory:
        packed = memory.context(
            query,
            max_tokens=max_tokens,
            standing=not no_standing,
            exclude_thread=exclude_thread,
            also_read=also_read or (),
            **filters,
        )
        _show_context(packed, "no record is relevant", common.json)


def brief(
    common: Common,
    filters: Filters,
    max_tokens: MaxTokens = BRIEF["max_tokens"],
    exclude_thread: ExcludeThread = None,
    also_read: AlsoRead = None,
) -> None:
    """Print what an agent should know before any question."""
    with reading(common) as memory:
        packed = memory.brief(
            max_tokens, exclude_thread=exclude_thread, also_read=also_read or (), **filters
        )
        _show_context(packed, "there is no standing statement and no thread", common.json)


def _show_context(packed: Context, if_empty: str, as_json: bool) -> None:
    lines = packed.text.split("\n") if packed else []
    terminal.show_each([packed], lambda _: map(terminal.plain, lines), as_json)
    if not packed:
        terminal.note("no record fits; raise --max-tokens" if packed.left_out else if_empty)


def similar(
    common: Common,
    filters: Filters,
    text: Annotated[
        str, Argument(metavar="TEXT", help="A new record's content, or - for standard input.")
    ],
    limit: Limit = SIMILAR["limit"],
) -> None:
    """Find the records that a new one would repeat or contradict."""
    content = text_or_stdin(text)
    with reading(common) as memory:
        hits = memory.similar(content, limit=limit, **filters)
        show_hits(memory, hits, content, common.json)
        views.note_page(hits, "no record is similar", filters.get("timezone"))


def timeline(
    common: Common,
    filters: Filters,
    query: Annotated[
        str | None, Option("--query", metavar="QUERY", help="Only records that match this.")
    ] = None,
    by: Annotated[
        Order | None,
        Option(
            metavar="mentioned|written",
            help="The time to order by; by default, mentioned if --about is given.",
        ),
    ] = None,
    reverse: Annotated[bool, Option("--reverse", help="Latest first.")] = False,
    histogram: Annotated[
        Literal["hour", "day", "week", "month", "year"] | None,
        Option(
            metavar="UNIT",
            help="Count the records by hour, day, week, month or year instead.",
        ),
    ] = None,
    limit: Limit = 50,
    cursor: Cursor = None,
    also_read: AlsoRead = None,
) -> None:
    """List records by the time they mention or were written."""
    if histogram and cursor:
        raise UsageError("a histogram has only one page, so it takes no --cursor")
    if histogram and also_read:
        raise UsageError("a histogram counts one namespace, so it takes no --also-read")
    with reading(common) as memory:
        if histogram:
            buckets = memory.histogram(histogram, **filters, query=query, by=by)
            bars = buckets[::-1] if reverse else buckets
            _show_histogram(bars, histogram, filters.get("timezone"), common.json)
            views.note_page(buckets, NOTHING, filters.get("timezone"))
            return
        entries = memory.timeline(
            **filters,
            query=query,
            by=by,
            reverse=reverse,
            limit=limit,
            cursor=cursor,
            also_read=also_read or (),
        )
        terminal.show_each(entries, views.entry, common.json)
        views.note_page(entries, NOTHING, filters.get("timezone"))


def counts(
    common: Common,
    filters: Filters,
    query: Annotated[
        str | None, Argument(metavar="QUERY", help="Count only records that match this.")
    ] = None,
    label: Annotated[
        str | None, Option("--label", metavar="LABEL", help="Count only this label's values.")
    ] = None,
    field: Annotated[
        str | None,
        Option(
            "--field", metavar="LABEL", help="Count this field's values instead, such as email."
        ),
    ] = None,
    limit: Limit = 20,
) -> None:
    """Count records by property, commonest first."""
    with reading(common) as memory:
        page = memory.counts(query, label=label, field=field, **filters, limit=limit)
        terminal.show_table(
            page,
            {"records": lambda each: each.records, "property": lambda each: each.property},
            common.json,
        )
        kind = "property" if field is None else "field"
        views.note_page(page, f"no record that matches has such a {kind}", filters.get("timezone"))


def fields(
    common: Common,
    filters: Filters,
    query: Annotated[
        str | None, Argument(metavar="QUERY", help="Count only records that match this.")
    ] = None,
) -> None:
    """List the fields that plugins have derived, with their units and ranges."""
    with reading(common) as memory:
        page = memory.fields(query, **filters)
        terminal.show_table(
            page,
            {
                "field": lambda each: each.label,
                "unit": lambda each: each.unit,
                "records": lambda each: each.records,
                "min": lambda each: _bound(each.to_json()["min"]),
                "max": lambda each: _bound(each.to_json()["max"]),
            },
            common.json,
        )
        views.note_page(page, "no record that matches has a field", filters.get("timezone"))


def _bound(value: object) -> str:
    return "" if value is None else f"{value:.12g}" if isinstance(value, float) else str(value)


def _show_histogram(buckets: list[Bucket], unit: str, zone: str | None, as_json: bool) -> None:
    local = ZoneInfo(zone) if zone else None
    tallest = max((bucket.records for bucket in buckets), default=1)
    terminal.show_table(
        buckets,
        {
            unit: lambda each: each.start.astimezone(local).isoformat()[: LABEL_LENGTHS[unit]],
            "records": lambda each: each.records,
            "": lambda each: "#" * max(1, each.records * BAR_WIDTH // tallest),
        },
        as_json,
    )
