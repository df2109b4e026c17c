"""Plugins from outside: the package that `plugins new` writes, and the tutorial's."""

import json
import re
import shlex
import subprocess
import sys
from importlib.metadata import requires
from pathlib import Path

import pytest
from support.agents import connected
from support.commands import rows
from support.serving import serving

import tagwell
from tagwell.pipeline.host import load_plugins
from tagwell.pipeline.profile import load_profile
from tagwell_cli.scaffold import NAME_LENGTH, write_plugin_package

ROOT = Path(__file__).parents[1]
TUTORIAL = ROOT / "docs" / "how-to" / "writing-a-plugin.md"
EXAMPLE = ROOT / "examples" / "tagwell-money"


def run_module(*arguments, cwd, python=sys.executable):
    done = subprocess.run([python, "-B", "-m", *arguments], cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.mark.slow
def test_a_new_package_passes_the_whole_kit_with_only_the_core(tmp_path):
    folder = write_plugin_package("ticket-ids", tmp_path)
    assert folder == tmp_path / "tagwell-ticket-ids"
    python = tmp_path / "venv" / "bin" / "python"
    run_module("uv", "venv", "--python", sys.executable, "venv", cwd=tmp_path)
    install = ["pip", "install", "--python", python, "--constraints", ROOT / "constraints.txt"]
    run_module("uv", *install, "--no-sources", ROOT / "core", folder, "pytest", cwd=tmp_path)
    installed = run_module("uv", "pip", "freeze", "--python", python, cwd=tmp_path)
    assert re.findall(r"^(?:tagwell|numpy|psycopg)[\w-]*", installed, re.M) == [
        "tagwell-core",
        "tagwell-ticket-ids",
    ]
    report = run_module("pytest", "-v", cwd=folder, python=python)
    assert "TestConformance::test_huge_input PASSED" in report
    skipped = [line for line in report.splitlines() if " SKIPPED" in line]
    assert [line for line in skipped if "vectors" not in line and "rerank" not in line] == []
    opening = subprocess.run([python, "-c", "import tagwell; tagwell.open()"], capture_output=True)
    assert b"tagwell.open needs Tagwell's engine" in opening.stderr


@pytest.mark.slow
def test_its_field_answers_a_range_filter_on_every_surface(tmp_path, distributions):
    folder, store = write_plugin_package("ticket-ids", tmp_path), tmp_path / "memory.db"
    distributions.install_project(folder)
    assert [each for each in requires("tagwell-ticket-ids") if "tagwell" in each] == []
    between = {"$fields": {"ticket": {"$gt": 40, "$lt": 100}}}
    with tagwell.open(store) as memory:
        memory.add("The store has the default profile already.")
    with tagwell.open(store, profile=folder / "profile.yaml") as memory:
        for key, text in ("around", "#7 and #300"), ("within", "#42"), ("none", "#soon"):
            memory.add(f"Closes {text}", id=key)
        answers = [[hit.to_json() for hit in memory.search("closes", filter=between)]]
    answers.append(rows("search", "closes", "--filter", json.dumps(between), "--store", store))
    with connected(store) as agent:
        answers.append(agent("search", query="closes", filter=between)["results"])
    with serving(store) as server:
        reply = server.api("default").post("/search", json={"query": "closes", "filter": between})
        answers.append(reply.json()["results"])
    assert [[hit["id"] for hit in answer] for answer in answers] == [["within"]] * 4


@pytest.mark.slow
@pytest.mark.parametrize("name", ["no", "none", "class", "s3_keys", "x" * NAME_LENGTH])
def test_its_profile_selects_it_whatever_its_name(tmp_path, distributions, name):
    folder = write_plugin_package(name, tmp_path)
    distributions.install_project(folder)
    choice = load_profile(folder / "profile.yaml").plugins[-1]
    (plugin,) = load_plugins([choice])
    assert (plugin.name, plugin.version.version) == (name, "0.1.0")
    assert plugin.extract(tagwell.Record(content="a #Win")) == [tagwell.Term("#win")]


def test_a_new_package_is_tidy(tmp_path):
    folder = write_plugin_package("tidy", tmp_path)
    style = ["--config", ROOT / "ruff.toml", "--no-cache"]
    assert "All checks passed" in run_module("ruff", "check", *style, cwd=folder)
    assert "already formatted" in run_module("ruff", "format", "--check", *style, cwd=folder)


def test_the_prefix_is_not_doubled(tmp_path):
    assert write_plugin_package("tagwell-units", tmp_path) == tmp_path / "tagwell-units"


@pytest.mark.parametrize(
    ("name", "complaint"),
    [
        *[(name, "cannot name a plugin") for name in ("", "A", "3d", "a b", "../a", "a-", "a\n")],
        *[(name, "is taken") for name in ("core", "literal", "wordnet", "llm")],
        ("x" * (NAME_LENGTH + 1), "longer than the limit"),
    ],
)
def test_a_bad_name_is_refused_and_nothing_is_written(tmp_path, name, complaint):
    with pytest.raises(tagwell.InputError, match=complaint):
        write_plugin_package(name, tmp_path)
    assert list(tmp_path.iterdir()) == []


def test_an_installed_plugin_keeps_its_name(tmp_path, distributions):
    distributions.install("my-units", "class Units: ...")
    with pytest.raises(tagwell.InputError, match="is taken"):
        write_plugin_package("my_units", tmp_path)


def test_an_existing_folder_is_left_alone(tmp_path):
    readme = write_plugin_package("units", tmp_path) / "README.md"
    readme.write_text("my own words")
    with pytest.raises(tagwell.InputError, match="tagwell-units: File exists"):
        write_plugin_package("units", tmp_path)
    assert readme.read_text() == "my own words"


def test_a_missing_parent_is_named(tmp_path):
    with pytest.raises(tagwell.InputError, match=r"absent.*No such file or directory"):
        write_plugin_package("units", tmp_path / "absent")


@pytest.mark.slow
def test_the_example_installs_and_passes_its_tests(distributions):
    distributions.install_project(EXAMPLE)
    report = run_module("pytest", "-v", "-p", "no:cacheprovider", cwd=EXAMPLE)
    assert "TestConformance::test_huge_input PASSED" in report


def test_the_tutorial_shows_the_example_as_it_is():
    tutorial = TUTORIAL.read_text("utf-8")
    blocks = re.findall(r"^```\w+\n(.*?)^```", tutorial, re.DOTALL | re.MULTILINE)
    for path in ("src/tagwell_money/__init__.py", "profile.yaml"):
        assert (EXAMPLE / path).read_text("utf-8") in blocks


def test_the_tutorials_commands_end_with_the_deal(tmp_path, distributions, monkeypatch):
    distributions.install_project(EXAMPLE)
    monkeypatch.chdir(tmp_path)
    Path("profile.yaml").write_bytes((EXAMPLE / "profile.yaml").read_bytes())
    commands = re.findall(r"^tagwell (.*deals.db.*)", TUTORIAL.read_text("utf-8"), re.MULTILINE)
    results = [rows(*shlex.split(command)) for command in commands]
    assert [row["id"] for row in results[1]] == [row["id"] for row in results[-1]] == ["deal"]
