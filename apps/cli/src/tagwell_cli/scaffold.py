"""Writes a new plugin's package, ready to install and to pass the conformance kit."""

import json
import re
import shutil
from importlib.metadata import entry_points
from pathlib import Path
from string import Template

from tagwell import InputError, Profile

VALID_NAME = re.compile(r"[a-z][a-z0-9]*(?:[-_][a-z0-9]+)*")
NAME_LENGTH = 40
# Tagwell's own distributions, less "tagwell-". Installing a namesake would replace one.
OUR_NAMES = (
    *("core", "engine", "cli", "server", "hooks", "langgraph", "openai-agents", "importers"),
    *("chrono", "embed", "links", "literal", "llm", "quantities", "rerank", "snowball"),
    *("standing", "wordnet"),
)

PYPROJECT = """\
[build-system]
requires = ["hatchling>=1.27"]
build-backend = "hatchling.build"

[project]
name = "tagwell-$name"
# Raise this whenever the tags change: stores then re-derive them.
version = "0.1.0"
description = "A Tagwell plugin"
readme = "README.md"
requires-python = ">=3.11"
# Install this beside Tagwell, and do not list Tagwell here: it is not on PyPI,
# where pip would look for it.
dependencies = ["pydantic>=2"]

[project.entry-points."tagwell.plugins"]
$name = "$module:$plugin_class"

[tool.hatch.build.targets.wheel]
packages = ["src/$module"]
"""

PLUGIN = '''\
"""A Tagwell plugin. It reads #hashtags and #123 until you give `extract` a job of its own."""

import re

import pydantic

import tagwell

HASHTAG = re.compile(r"(?<!\\w)#(?:(?P<number>[0-9]{1,9})\\b|\\w+)")


class $plugin_class(tagwell.Plugin):
    kinds = (tagwell.Term, tagwell.Field)

    class Settings(pydantic.BaseModel):
        ignore_case: bool = True

    settings: Settings

    @tagwell.hookimpl
    def extract(self, record: tagwell.Record) -> list[tagwell.Tag]:
        tags: list[tagwell.Tag] = []
        for match in HASHTAG.finditer(record.content):
            # A term is for search; a field is a value to filter by and to count.
            hashtag = match[0].casefold() if self.settings.ignore_case else match[0]
            tags.append(tagwell.Term(hashtag))
            if match["number"]:
                start, end = match.span()
                tags.append(tagwell.Field("ticket", int(match["number"]), start=start, end=end))
        return tags
'''

TESTS = """\
import tagwell
import tagwell.testing
from $module import $plugin_class


class TestConformance(tagwell.testing.Conformance):
    plugin = "$name"
    samples = ("Shipped the #Roadmap today, which closes #42",)


def test_a_hashtag_becomes_a_term():
    record = tagwell.Record(content="Shipped the #Roadmap today")
    tags = $plugin_class().extract(record)
    assert tags == [tagwell.Term("#roadmap")]


def test_a_number_becomes_a_field():
    tags = $plugin_class().extract(tagwell.Record(content="Closes #42"))
    assert tagwell.Field("ticket", 42, start=7, end=10) in tags
"""

README = """\
# tagwell-$name

A plugin for Tagwell. In this folder, and in the environment where Tagwell is installed:

```sh
pip install -e . pytest
pytest
tagwell add "Shipped the #Roadmap, which closes #42" --store trial.db --profile profile.yaml
tagwell timeline --filter '{"$$fields": {"ticket": {"$$gt": 40}}}' --store trial.db
```

The tests need only `tagwell-core`. The plugin is `src/$module/__init__.py`, and its hooks are in
Tagwell's `docs/reference/extending.md`.
"""

FILES = {
    "pyproject.toml": PYPROJECT,
    "README.md": README,
    "profile.yaml": "# Tagwell's default plugins, and this one.\nplugins:\n$plugins",
    "src/$module/__init__.py": PLUGIN,
    "tests/test_$module.py": TESTS,
}


def write_plugin_package(name: str, parent: Path) -> Path:
    """Write the plugin `name` to the new folder `parent`/tagwell-NAME, and return that folder."""
    name = _checked(name.removeprefix("tagwell-"))
    words = re.split("[-_]", name)
    plugins = [
        f"name: {plugin}\n    settings: {json.dumps(settings)}" if settings else plugin
        for plugin, settings in Profile().settings.items()
    ]
    # Quoted, because YAML reads names such as `no` and `null` as other things.
    plugins.append(f'"{name}"')
    values = {
        "name": name,
        "module": "_".join(["tagwell", *words]),
        "plugin_class": "".join(word.capitalize() for word in [*words, "plugin"]),
        "plugins": "".join(f"  - {plugin}\n" for plugin in plugins),
    }
    files = {
        Template(path).substitute(values): Template(text).substitute(values)
        for path, text in FILES.items()
    }
    folder = parent / f"tagwell-{name}"
    try:
        _write_all(folder, files)
    except OSError as error:
        raise InputError(f"cannot create {folder}: {error.strerror}") from None
    return folder


def _checked(name: str) -> str:
    if len(name) > NAME_LENGTH:
        raise InputError(f"a plugin's name is longer than the limit of {NAME_LENGTH} characters")
    if not VALID_NAME.fullmatch(name):
        raise InputError(
            f"{name!r} cannot name a plugin: start with a letter, and use lower-case letters, "
            "digits and hyphens, as in 'ticket-ids'"
        )
    taken = [*OUR_NAMES, *entry_points(group="tagwell.plugins").names]
    # Installers take tagwell-a_b and tagwell-a-b for one package, and would replace the other.
    if name.replace("_", "-") in [other.replace("_", "-") for other in taken]:
        raise InputError(f"the name {name!r} is taken, by Tagwell or by an installed plugin")
    return name


def _write_all(folder: Path, files: dict[str, str]) -> None:
    folder.mkdir()
    try:
        for path, text in files.items():
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / path).write_text(text, encoding="utf-8")
    except BaseException:
        shutil.rmtree(folder)
        raise
