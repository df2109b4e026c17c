"""`tagwell extract`: what the plugins make of a text, with no store."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Annotated, Any

from tagwell import Problem, read_files
from tagwell.contracts.derivations import Tags
from tagwell.contracts.drafts import Draft, checked_content
from tagwell.contracts.rows import WRITTEN, Row
from tagwell.contracts.tags import DerivedTag
from tagwell.contracts.times import now, to_micros
from tagwell.pipeline.pipeline import Job, Pipeline
from tagwell.pipeline.profile import DEFAULT, load_profile
from tagwell.pipeline.when import read_moment
from tagwell_cli import terminal, views
from tagwell_cli.file_options import FileOptions
from tagwell_cli.options import Common, WrittenAt, text_or_stdin
from tagwell_cli.parameters import Argument, Exit, Option, UsageError

BATCH_RECORDS, BATCH_CHARACTERS = 200, 1_000_000


@dataclass
class Extracted:
    id: str | None
    tags: list[dict[str, Any]] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)

    def to_json(self) -> dict[str, Any]:
        return {"id": self.id, "tags": self.tags, "errors": self.errors}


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
    pipeline = Pipeline(load_profile(DEFAULT if common.profile is None else common.profile))
    moment = now() if written_at is None else read_moment(written_at, pipeline.parser)
    items: Iterable[Draft | Problem]
    if file is not None:
        items = _read(file, file_options.checked(), common.profile)
    else:
        content = text_or_stdin(text or "")
        items = [Draft(content=checked_content(content) if content.strip() else "")]
    failed = False
    for batch in _batches(items):
        for result in _derive(batch, pipeline, to_micros(moment)):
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


def _derive(batch: list[Draft | Problem], pipeline: Pipeline, moment: int) -> Iterator[Extracted]:
    rows = [_row(item, moment) for item in batch if isinstance(item, Draft)]
    wanted = {plugin.name: range(len(rows)) for plugin in pipeline.plugins if rows}
    outcomes = {name: iter(each) for name, each in pipeline.run(Job(rows, wanted)).items()}
    for item in batch:
        if isinstance(item, Problem):
            yield Extracted(None, errors=[str(item)])
            continue
        result = Extracted(item.id)
        for plugin in pipeline.plugins:
            if isinstance(outcome := next(outcomes[plugin.name]), str):
                where = f" on the record {item.id!r}" if item.id else ""
                result.errors.append(f"plugin {plugin.name!r} failed{where}: {outcome}")
            else:
                for tag in Tags.unpack(outcome).of_content():
                    result.tags.append(
                        DerivedTag(tag, plugin.name, plugin.version.version).to_json()
                    )
        yield result


def _row(draft: Draft, moment: int) -> Row:
    written_at = to_micros(draft.written_at) if draft.written_at else moment
    return Row(0, "", 0, draft.id or "", WRITTEN, 1, content=draft.content, written_at=written_at)


def _view(result: Extracted) -> Iterator[str]:
    if result.id:
        yield terminal.styled(f"# {result.id}", "faint")
    yield from views.tags(result.tags) if result.tags or result.errors else ["no tags"]
