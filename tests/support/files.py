"""Reading bytes as `tagwell import` would, without a store."""

import io
from functools import cache
from pathlib import Path
from typing import NamedTuple

from tagwell.contracts.drafts import Draft
from tagwell.pipeline.pipeline import Pipeline
from tagwell.pipeline.profile import parse_profile
from tagwell.pipeline.when import read_when
from tagwell_importers.layout import Layout
from tagwell_importers.problems import Problem
from tagwell_importers.reader import FileReader
from tagwell_importers.sources import OpenFile, Source


class Read(NamedTuple):
    drafts: list
    refusals: list
    warnings: list

    @property
    def contents(self):
        return [draft.content for draft in self.drafts]


@cache
def _pipeline(timezone):
    plugins = [{"name": "chrono", "settings": {"timezone": timezone}}]
    return Pipeline(parse_profile({"plugins": plugins}, "test"))


def read(name, data, timezone="UTC", **layout):
    data = data if isinstance(data, bytes) else data.encode()
    reader = FileReader(Layout(**layout), lambda when: read_when(when, _pipeline(timezone).parser))
    items = list(reader.read(OpenFile(Source(name, Path(name), None), io.BytesIO(data))))
    problems = [item for item in items if isinstance(item, Problem)]
    return Read(
        [item for item in items if isinstance(item, Draft)],
        [str(problem) for problem in problems if problem.refused],
        [str(problem) for problem in problems if not problem.refused],
    )
