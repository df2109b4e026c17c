"""The two promises to a release: its programs keep working, and what it stored opens whole.

Each script in programs/ runs under the release and under today's code, and prints what it saw.
Today's answers may add keys, but may not lose or change one.
"""

import ast
import re
import shlex
import tomllib
from pathlib import Path

import pytest

PROGRAMS = Path(__file__).parent / "programs"

# Their values depend on the run, the release or the ranking, so only their types are compared.
VARYING = {
    *("changed_at", "origin", "now", "store", "next_cursor", "path"),
    *("format", "fingerprint", "plugin_version", "score", "explanation"),
}
# The options of every command, those of programs/agent.py, and those that need a shell or cluster.
FLAGS_TESTED_ELSEWHERE = {
    *("--store", "--profile", "--namespace", "--json", "-h", "--help", "--version"),
    *("--read-only", "--max-tokens", "--install-completion", "--show-completion", "--dask"),
}


def differences(old, new, varying=frozenset(), path="", exact=True):
    """Describe each thing in `old` that `new` lacks or has changed."""
    if isinstance(old, dict) and isinstance(new, dict):
        for key, value in old.items():
            if key not in new:
                yield f"{path}/{key} is gone"
                continue
            # A record's version is a number, and a plugin's is text.
            varies = key in varying or (key == "version" and isinstance(value, str))
            yield from differences(value, new[key], varying, f"{path}/{key}", exact and not varies)
    elif isinstance(old, list) and isinstance(new, list) and not exact:
        for first, other in zip(old[:1], new[:1] or [None], strict=False):
            yield from differences(first, other, varying, f"{path}/0", exact)
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        for place, (one, other) in enumerate(zip(old, new, strict=True)):
            yield from differences(one, other, varying, f"{path}/{place}", exact)
    elif old != new and (exact or (old is not None and type(old) is not type(new))):
        yield f"{path} was {old!r:.300}, and is {new!r:.300}"


@pytest.mark.parametrize(
    ("new", "expected"),
    [
        ({"ids": ["a"], "score": 2.0, "more": 1}, []),
        ({"ids": ["b"], "score": 1.0}, ["/ids/0 was 'a', and is 'b'"]),
        ({"ids": [], "score": 1.0}, ["/ids was ['a'], and is []"]),
        ({"ids": ["a"], "score": "1"}, ["/score was 1.0, and is '1'"]),
        ({"ids": ["a"]}, ["/score is gone"]),
    ],
)
def test_the_comparison_allows_only_additions(new, expected):
    assert list(differences({"ids": ["a"], "score": 1.0}, new, VARYING)) == expected


@pytest.fixture(scope="module")
def surface(released, tmp_path_factory):
    return released.program("surface", cwd=tmp_path_factory.mktemp("surface"))


def test_every_name_parameter_and_flag_is_still_there(surface, today, tmp_path):
    assert list(differences(surface, today.program("surface", cwd=tmp_path))) == []


def test_a_python_program_gets_the_same_answers(released, today, new_location, tmp_path):
    old = released.program("library", new_location(), cwd=tmp_path / "old")
    new = today.program("library", new_location(), cwd=tmp_path / "new")
    assert list(differences(old, new, VARYING)) == []


def test_the_python_program_uses_all_that_the_release_offers(surface):
    nodes = ast.walk(ast.parse((PROGRAMS / "library.py").read_text("utf-8")))
    texts = [getattr(node, field, None) for node in nodes for field in ("attr", "arg", "value")]
    used = {word for text in texts if isinstance(text, str) for word in text.split()}
    offered = set(surface["python"])
    for owner in "open", "Memory", "graph":
        for method, parameters in surface["python"][owner].items():
            offered |= {method, *parameters}
    assert offered - used == set()


def test_a_shell_script_gets_the_same_answers(released, today, surface, tmp_path):
    old = released.program("commands", cwd=tmp_path / "old")
    assert list(differences(old, today.program("commands", cwd=tmp_path / "new"), VARYING)) == []

    for command, flags in surface["commands"].items():
        lines = [line for line in old if f"{line} ".startswith(f"{command} ")]
        used = {word for line in lines for word in shlex.split(line)}
        assert set(flags) - used - FLAGS_TESTED_ELSEWHERE == set(), command


def test_an_mcp_client_gets_the_same_answers(released, today, tmp_path):
    old = released.program("agent", cwd=tmp_path / "old")
    assert list(differences(old, today.program("agent", cwd=tmp_path / "new"), VARYING)) == []

    offered = [f"{tool} {name}" for tool, names in old["tools"].items() for name in names]
    assert sorted(offered) == old["arguments used"]


def test_profiles_and_their_keys_mean_the_same(released, today, tmp_path):
    old = released.program("profiles", cwd=tmp_path / "old")
    assert list(differences(old, today.program("profiles", cwd=tmp_path / "new"), VARYING)) == []


def test_the_example_plugin_passes_its_own_tests(today, tmp_path):
    tests = today.source / "examples" / "tagwell-money" / "tests"
    quick = ["-k", "not huge_input and not process"]
    assert b" passed" in today.run("-m", "pytest", "-q", *quick, tests, cwd=tmp_path)


def test_the_examples_in_the_release_s_manual_run(today, tmp_path):
    pages = {page: page.read_text("utf-8") for page in today.source.glob("docs/**/*.md")}
    examples = {
        page: re.findall(r"^```python\n(.*?)^```", pages[page], re.M | re.S) for page in pages
    }
    assert any(examples.values())
    for page, blocks in examples.items():
        if blocks:
            # A plugin's page asserts its exact tags, which a new version of it may improve.
            skip_asserts = ["-O"] if page.parent.name == "plugins" else []
            today.run(*skip_asserts, "-c", "\n".join(blocks), cwd=tmp_path / page.stem)


def test_a_released_store_and_archive_open_whole(released, today, new_location, tmp_path):
    store = new_location()
    old = released.program("stored", "fill", "read", store, cwd=tmp_path)
    assert old["default"]["namespaces"] == {"default": 9, "другой": 1}

    migrated = today.program("stored", "read", store, cwd=tmp_path)
    restored = today.program("stored", "restore", "read", new_location(), cwd=tmp_path)

    assert list(differences(old, migrated)) == []
    assert list(differences(old, restored)) == []


def test_every_extra_is_still_offered(released):
    def extras(folder):
        settings = tomllib.loads((folder / "pyproject.toml").read_text("utf-8"))
        return set(settings["tool"]["hatch"]["metadata"]["hooks"]["custom"]["extras"])

    assert extras(released.source) <= extras(PROGRAMS.parents[2])
