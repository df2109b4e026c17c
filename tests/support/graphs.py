"""For tests of the graph: a link plugin that does as it is told, and stores of format 1."""

import importlib
import sqlite3
import sys
import zipfile
from contextlib import closing
from pathlib import Path

import psycopg
from support.distributions import module_name, write_wheel
from support.stores import is_postgres, write_profile

DUMPS = Path(__file__).parents[1] / "fixtures" / "format1"
# "cue>tag; cue>tag" gives those links.
PAIRS = """
import tagwell

class Pairs(tagwell.Plugin):
    kinds = (tagwell.Link,)

    @tagwell.hookimpl
    def extract(self, record):
        pairs = [part.partition(">") for part in record.content.split(";") if ">" in part]
        return [tagwell.Link(cue.strip(), tag.strip()) for cue, _, tag in pairs]
"""


def unpack(distributions, name, source, plugin="Pairs"):
    """Install by unzipping the wheel, which is quick enough to do for every test of a mutant."""
    wheel = write_wheel(distributions.site, name, source, "1.0", {name: plugin}, "tagwell.plugins")
    with zipfile.ZipFile(wheel) as z:
        z.extractall(distributions.site)
    sys.modules.pop(module_name(name), None)
    importlib.invalidate_caches()


def linking_profile(folder, distributions):
    unpack(distributions, "pairs", PAIRS)
    return write_profile(folder, "plugins: [wordnet, literal, pairs]")


def summary(tags):
    return [(tag.tag, tag.records) for tag in tags]


def load_format_1(location):
    """Fill an empty place from the dump that the last commit of format 1 wrote."""
    if is_postgres(location):
        with psycopg.connect(location) as connection:
            connection.execute((DUMPS / "postgres.sql").read_text(encoding="utf-8"))
    else:
        with closing(sqlite3.connect(location)) as connection:
            connection.executescript((DUMPS / "sqlite.sql").read_text(encoding="utf-8"))
