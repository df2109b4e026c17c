"""The two promises to a release: its programs keep working, and what it stored opens whole.

Each script in programs/ runs under the release and under today's code, and prints what it saw.
Today's answers may add keys, but may not lose or change one, except as breaks.py allows.
"""

import ast
import re
import shlex
import shutil
import tomllib
from pathlib import Path

import pytest
from releases.breaks import BREAKS, MANUAL, Break

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[2]
SURFACE = Path(__file__).parent / "programs" / "surface.py"

# Their values depend on the run, the release or the ranking, so only their types are compared.
VARYING = {
    *("changed_at", "created_at", "origin", "now", "store", "next_cursor", "path", "token"),
    *("format", "fingerprint", "plugin_version", "score", "explanation", "command"),
    *("bytes", "bytes_before", "bytes_after"),
}
# The options of every command, those of the servers' programs, and those for a shell or cluster.
FLAGS_TESTED_ELSEWHERE = {
    *("--store", "--profile", "--namespace", "--json", "-h", "--help", "--version"),
    *("--read-only", "--max-tokens", "--install-completion", "--show-completion", "--dask"),
    *("--host", "--port", "--allow-host", "--workers", "--sign-in", "--access-log"),
}
# Types that no program names. Their members are compared with the rest of the surface.
TYPES_NOT_NAMED = {
    "Failed",
    "Folder",
    "Order",
    "Source",
    "TableCount",
    "TagChange",
    "TagsHeld",
    "When",
}


def differences(old, new, varying=frozenset(), breaks=(), path="", exact=True):
    """Describe each thing in `old` that `new` lacks or has changed."""
    for each in breaks:
        if old != new and re.fullmatch(each.path, path):
            new = each.adapt(old, new)
    if isinstance(old, dict) and isinstance(new, dict):
        for key, value in old.items():
            if key not in new:
                yield f"{path}/{key} is gone"
                continue
            # A record's version is a number, and a plugin's is text.
            varies = key in varying or (key == "version" and isinstance(value, str))
            place = f"{path}/{key}"
            yield from differences(value, new[key], varying, breaks, place, exact and not varies)
    elif isinstance(old, list) and isinstance(new, list) and not exact:
        for first, other in zip(old[:1], new[:1] or [None], strict=False):
            yield from differences(first, other, varying, breaks, f"{path}/0", exact)
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        for place, (one, other) in enumerate(zip(old, new, strict=True)):
            yield from differences(one, other, varying, breaks, f"{path}/{place}", exact)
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


def test_a_break_excuses_only_its_own_change():
    breaks = [Break("b is new", "/ids", lambda old, new: sorted(set(new) - {"b"}))]
    old, new = {"ids": ["a"], "more": []}, {"ids": ["b", "c"], "more": ["b"]}
    assert list(differences(old, new, breaks=breaks)) == [
        "/ids/0 was 'a', and is 'c'",
        "/more was [], and is ['b']",
    ]


def test_every_break_has_its_upgrade_step():
    changelog = " ".join((ROOT / "CHANGELOG.md").read_text("utf-8").split())
    assert [each.step for each in BREAKS if each.step not in changelog] == []


@pytest.fixture
def compare(released, today, tmp_path):
    """Runs the programs of one name under both, and returns the release's answers."""

    def answers(installation, program, new_location):
        # Both use one folder, because a project's namespace is named after its path.
        folder = tmp_path / "work"
        shutil.rmtree(folder, ignore_errors=True)
        return installation.answers(program, *[new_location()] if new_location else [], cwd=folder)

    def compare(name, new_location=None):
        found = []
        for program in released.programs(name):
            old, new = (answers(each, program, new_location) for each in (released, today))
            assert list(differences(old, new, VARYING, BREAKS)) == [], program
            found.append(old)
        return found

    return compare


@pytest.fixture(scope="module")
def surface(released, tmp_path_factory):
    return released.answers(SURFACE, cwd=tmp_path_factory.mktemp("surface"))


def test_every_name_parameter_and_flag_is_still_there(surface, today, tmp_path):
    assert list(differences(surface, today.answers(SURFACE, cwd=tmp_path), breaks=BREAKS)) == []


def test_a_python_program_gets_the_same_answers(compare, new_location):
    assert compare("library", new_location)


def test_the_python_programs_use_all_that_the_release_offers(released, surface):
    nodes = ast.walk(ast.parse("".join(p.read_text("utf-8") for p in released.programs("library"))))
    texts = [getattr(node, field, None) for node in nodes for field in ("attr", "arg", "value")]
    used = {word for text in texts if isinstance(text, str) for word in text.split()}
    offered = set(surface["python"]) - TYPES_NOT_NAMED
    for owner in "open", "Store", "Memory", "graph":
        for method, parameters in surface["python"].get(owner, {}).items():
            offered |= {method, *parameters}
    assert offered - used == set()


def test_a_shell_script_gets_the_same_answers(compare, surface):
    script = [line for answers in compare("commands") for line in answers]

    for command, flags in surface["commands"].items():
        lines = [line for line in script if f"{line} ".startswith(f"{command} ")]
        used = {word for line in lines for word in shlex.split(line)}
        assert set(flags) - used - FLAGS_TESTED_ELSEWHERE == set(), command


def test_an_mcp_client_gets_the_same_answers(compare):
    runs = compare("agent")

    offered = {f"{tool} {name}" for tool, names in runs[0]["tools"].items() for name in names}
    assert offered == {used for answers in runs for used in answers["arguments used"]}


def test_an_http_client_gets_the_same_answers(compare, surface):
    assert compare("service") or "serve" not in surface["commands"]


def test_profiles_and_their_keys_mean_the_same(compare):
    assert compare("profiles")


def test_the_example_plugin_passes_its_own_tests(today, tmp_path):
    tests = today.source / "examples" / "tagwell-money" / "tests"
    quick = ["-k", "not huge_input and not process"]
    assert b" passed" in today.run("-m", "pytest", "-q", *quick, tests, cwd=tmp_path)


def test_the_examples_in_the_release_s_manual_run(today, tmp_path):
    pages = [today.source / "README.md", *today.source.glob("docs/**/*.md")]
    block = re.compile(r"^```python\n(.*?)^```", re.M | re.S)
    examples = {page: block.findall(page.read_text("utf-8")) for page in pages}
    assert any(examples.values())
    for page, blocks in examples.items():
        if blocks:
            # A plugin's page asserts its exact tags, which a new version of it may improve.
            skip_asserts = ["-O"] if page.parent.name == "plugins" else []
            code = "\n".join(blocks)
            for each in BREAKS:
                code = each.adapt(code) if each.path == MANUAL else code
            today.run(*skip_asserts, "-c", code, cwd=tmp_path / page.stem)


def test_a_released_store_and_archive_open_whole(released, today, new_location, tmp_path):
    for program in released.programs("stored"):
        store, cwd = new_location(), tmp_path / program.parent.name
        old = released.answers(program, "fill", "read", store, cwd=cwd)

        migrated = today.answers(program, "read", "resume", store, cwd=cwd)
        restored = today.answers(program, "restore", "read", new_location(), cwd=cwd)

        assert old
        assert list(differences(old, migrated)) == []
        assert list(differences(old, restored)) == []


def test_every_extra_is_still_offered(released):
    def extras(folder):
        settings = tomllib.loads((folder / "pyproject.toml").read_text("utf-8"))
        return set(settings["tool"]["hatch"]["metadata"]["hooks"]["custom"]["extras"])

    assert extras(released.source) <= extras(ROOT)
