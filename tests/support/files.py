"""Reading bytes as `tagwell import` would, without a store."""

import io
from typing import NamedTuple

from tagwell import Draft, Problem, read_files


class Read(NamedTuple):
    drafts: list
    refusals: list
    warnings: list

    @property
    def contents(self):
        return [draft.content for draft in self.drafts]


def read_path(paths, **options):
    items = list(read_files(paths, **options))
    problems = [item for item in items if isinstance(item, Problem)]
    assert not [problem for problem in problems if "its importer failed" in problem.cause]
    return Read(
        [item for item in items if isinstance(item, Draft)],
        [str(problem) for problem in problems if problem.refused],
        [str(problem) for problem in problems if not problem.refused],
    )


def read(name, data, **options):
    return read_path(
        io.BytesIO(data if isinstance(data, bytes) else data.encode()), name=name, **options
    )
