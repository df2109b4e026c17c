"""What `import tagwell` offers is documented, and closed under the types that it gives out."""

import dataclasses
import inspect
import re
import subprocess
import sys
import tomllib
import typing
from pathlib import Path

import pytest

import tagwell

CLASSES = [each for name in tagwell.__all__ if inspect.isclass(each := getattr(tagwell, name))]
FUNCTIONS = [
    *(each for name in tagwell.__all__ if inspect.isfunction(each := getattr(tagwell, name))),
    *(
        each
        for cls in CLASSES
        for name, each in inspect.getmembers(cls, inspect.isroutine)
        if name[0] != "_" and (getattr(each, "__module__", None) or "").startswith("tagwell")
    ),
]


def own_types(annotation):
    if inspect.isclass(annotation) and annotation.__module__.startswith("tagwell"):
        yield annotation
    for inner in filter(None, [typing.get_origin(annotation), *typing.get_args(annotation)]):
        yield from own_types(inner)


def test_every_public_parameter_is_documented():
    undocumented = [
        f"{each.__qualname__}({name})"
        for each in [*FUNCTIONS, tagwell.Store, tagwell.AsyncStore, tagwell.Plugin]
        for name in inspect.signature(each).parameters
        if name != "self" and not re.search(rf"^\s+\**{name}: \S", each.__doc__ or "", re.M)
    ]
    assert undocumented == []


def test_every_type_that_is_given_out_can_be_imported():
    returned = [inspect.signature(each).return_annotation for each in FUNCTIONS]
    fields = [f.type for c in CLASSES if dataclasses.is_dataclass(c) for f in dataclasses.fields(c)]
    given_out = {cls for annotation in returned + fields for cls in own_types(annotation)}
    assert tagwell.PluginStatus in given_out
    assert given_out - set(CLASSES) == set()


def test_the_version_is_the_distributions():
    root = Path(__file__).parent.parent
    # The engine uses the core's internals, so the two are released together.
    for folder in "core", "engine", ".":
        project = tomllib.loads((root / folder / "pyproject.toml").read_text("utf-8"))["project"]
        assert tagwell.__version__ == project["version"], folder


@pytest.mark.parametrize(
    ("program", "unwanted"),
    [
        ("import tagwell", {"numpy", "asyncio", "pydantic"}),
        ("import tagwell; tagwell.open('a.db').search('x')", {"pydantic", "asyncio", "typer"}),
    ],
)
def test_slow_libraries_load_only_when_needed(tmp_path, program, unwanted):
    command = [sys.executable, "-c", f"{program}; import sys; print(*sys.modules)"]
    loaded = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
    assert unwanted & set(loaded.stdout.split()) == set()
