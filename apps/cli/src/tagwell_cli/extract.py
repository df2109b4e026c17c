"""`tagwell extract`: what the plugins make of a text, with no store."""

from collections.abc import Iterable, Iterator
from typing import Annotated, Any

from tagwell import Draft, Extracted, Problem, Profile, read_files
from tagwell_cli import terminal, views
from tagwell_cli.file_options import FileOptions
from tagwell_cli.options import Common, WrittenAt, text_or_stdin
from tagwell_cli.parameters import Argument, Exit, Option, UsageError

BATCH_RECORDS, BATCH_CHARACTERS = 200, 1_000_000


def extract(
    common: Common,
    file_options: FileOptions,
    text: Annotated[
        str | None, Argument(metavar="TEXT", help="The content, or - for standard input.")
    ] = None,
    file: Annotated[
        str | None,
        Option("--file", metavar="FILE", help="Read records as 'tagwell import' would instead."),
    ] = None,
    written_at: WrittenAt = None,
) -> None:
    """Show the tags that a text would get, without a store.

    Uses the default profile unless one is named. Gives one result for each record, in order. One
    that is refused, or that a plugin fails on, has its errors in its place, and the exit status
    is 1.
    """
    if (text is None) == (file is None):
        raise UsageError("give either a text or --file")
    profile = Profile(common.profile)
    items: Iterable[Draft | Problem]
    if file is not None:
        items = _read(file, file_options.checked(), common.profile)
    else:
        content = text_or_stdin(text or "")
        # A store refuses blank content, but here it simply has no tags.
        items = [profile.check(content) if content.strip() else Draft(content="")]
    failed = False
    for batch in _batches(items):
        drafts = [item for item in batch if isinstance(item, Draft)]
        results = iter(profile.extract(drafts, written_at=written_at))
        for item in batch:
            result = next(results) if isinstance(item, Draft) else Extracted(None, [], [str(item)])
            terminal.show_each([result], _view, common.json)
            for error in result.errors:
                terminal.note(f"error: {error}")
                failed = True
    if failed:
        raise Exit(1)


def _read(name: str, options: dict[str, Any], profile: str | None) -> Iterator[Draft | Problem]:
    options["extra"] = options["extra"] or "ignore"
    for item in read_files(name, profile=profile, **options):
        if isinstance(item, Problem) and not item.refused:
            terminal.warn(str(item))
        elif isinstance(item, Draft | Problem):
            yield item


def _batches(items: Iterable[Draft | Problem]) -> Iterator[list[Draft | Problem]]:
    batch: list[Draft | Problem] = []
    size = 0
    for item in items:
        batch.append(item)
        size += len(item.content) if isinstance(item, Draft) else 0
        if len(batch) >= BATCH_RECORDS or size >= BATCH_CHARACTERS:
            yield batch
            batch, size = [], 0
    yield batch


def _view(result: Extracted) -> Iterator[str]:
    if result.id:
        yield terminal.styled(f"# {result.id}", "faint")
    yield from views.tags(result.tags) if result.tags or result.errors else ["no tags"]
