"""Plugins from outside: the package that `plugins new` writes, and the tutorial's."""

import re
import subprocess
import sys
from importlib.metadata import requires
from pathlib import Path

import pytest

import tagwell
from tagwell.pipeline.host import load_plugins
from tagwell.pipeline.profile import load_profile
from tagwell_cli.scaffold import NAME_LENGTH, write_plugin_package

ROOT = Path(__file__).parents[3]
EXAMPLE = ROOT / "examples" / "tagwell-money"


def run_module(*arguments, cwd):
    done = subprocess.run(
        [sys.executable, "-B", "-m", *arguments], cwd=cwd, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_a_new_package_installs_and_passes_the_whole_kit(tmp_path, distributions):
    folder = write_plugin_package("ticket-ids", tmp_path)
    assert folder == tmp_path / "tagwell-ticket-ids"
    distributions.install_project(folder)
    report = run_module("pytest", "-v", cwd=folder)
    assert "TestConformance::test_huge_input PASSED" in report
    skipped = [line for line in report.splitlines() if " SKIPPED" in line]
    assert [line for line in skipped if "vectors" not in line and "rerank" not in line] == []
    assert [each for each in requires("tagwell-ticket-ids") if "tagwell" in each] == []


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


def test_the_example_installs_and_passes_its_tests(distributions):
    distributions.install_project(EXAMPLE)
    report = run_module("pytest", "-v", "-p", "no:cacheprovider", cwd=EXAMPLE)
    assert "TestConformance::test_huge_input PASSED" in report


def test_the_tutorial_shows_the_example_as_it_is():
    tutorial = (ROOT / "docs" / "how-to" / "writing-a-plugin.md").read_text("utf-8")
    blocks = re.findall(r"^```\w+\n(.*?)^```", tutorial, re.DOTALL | re.MULTILINE)
    for path in ("src/tagwell_money/__init__.py", "profile.yaml"):
        assert (EXAMPLE / path).read_text("utf-8") in blocks
