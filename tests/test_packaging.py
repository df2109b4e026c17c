"""Every distribution could be published, and the root package knows of each one."""

import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from packaging.version import Version

ROOT = Path(__file__).parent.parent
FIRST_RELEASE = Version("0.1.0+tagwell")


def settings(folder):
    return tomllib.loads((ROOT / folder / "pyproject.toml").read_text("utf-8"))


TOOLS = settings(".")["tool"]
STACK = TOOLS["hatch"]["metadata"]["hooks"]["custom"]
MEMBERS = {
    path.parent.relative_to(ROOT).as_posix(): settings(path.parent)["project"]
    for pattern in TOOLS["uv"]["workspace"]["members"]
    for path in sorted(ROOT.glob(f"{pattern}/pyproject.toml"))
}
FOLDERS = {project["name"]: folder for folder, project in MEMBERS.items()}


def requirements(folder, extras):
    project = MEMBERS[folder]
    optional = [line for extra in extras for line in project["optional-dependencies"][extra]]
    return list(map(Requirement, [*project["dependencies"], *optional]))


def all_requirements(folder):
    return requirements(folder, MEMBERS[folder].get("optional-dependencies", ()))


@pytest.mark.parametrize("folder", MEMBERS)
def test_a_member_could_be_published(folder):
    project = MEMBERS[folder]
    version = Version(project["version"])
    assert version.local is None
    assert version > FIRST_RELEASE
    assert (ROOT / folder / "LICENSE").read_bytes() == (ROOT / "LICENSE").read_bytes()
    assert "LICENSE" in project.get("license-files", ["LICENSE"])
    assert (ROOT / folder / project["readme"]).is_file()
    assert list((ROOT / folder).glob("src/*/py.typed"))


@pytest.mark.parametrize("folder", MEMBERS)
def test_a_member_takes_a_range_of_its_siblings(folder):
    for requirement in all_requirements(folder):
        if requirement.name.startswith("tagwell"):
            assert {each.operator for each in requirement.specifier} == {">=", "<"}
            assert MEMBERS[FOLDERS[requirement.name]]["version"] in requirement.specifier


@pytest.mark.parametrize("extra", [None, *STACK["extras"]])
def test_an_install_has_a_path_for_every_member_that_it_needs(extra):
    """pip would look on an index for one that the root does not list."""
    listed = [each.partition("[") for each in STACK["members"] + STACK["extras"].get(extra, [])]
    needed = {
        FOLDERS[requirement.name]
        for folder, _, extras in listed
        for requirement in requirements(folder, filter(None, extras.rstrip("]").split(",")))
        if requirement.name.startswith("tagwell")
    }
    assert needed <= {folder for folder, _, _ in listed}


def test_the_root_knows_every_member():
    offered = [*STACK["members"], *(each for extra in STACK["extras"].values() for each in extra)]
    assert {each.partition("[")[0] for each in offered} == set(MEMBERS)
    assert set(TOOLS["uv"]["sources"]) == set(FOLDERS)
    packages = {
        path.parent.name for each in MEMBERS for path in ROOT.glob(f"{each}/src/*/py.typed")
    }
    linter = TOOLS["importlinter"]
    assert set(linter["root_packages"]) == packages
    (public,) = [each for each in linter["contracts"] if each.get("id") == "public-api"]
    assert set(public["source_modules"]) == packages - {"tagwell", "tagwell_engine"}


def test_every_library_is_pinned_for_the_checks():
    lines = (ROOT / "constraints.txt").read_text("utf-8").splitlines()
    pinned = {line.partition("==")[0] for line in lines}
    needed = {
        canonicalize_name(each.name) for folder in MEMBERS for each in all_requirements(folder)
    }
    assert needed - set(FOLDERS) - pinned == set()


def test_there_is_no_symbolic_link():
    """A clone on Windows would turn one into a text file."""
    folders = [ROOT / name for name in (*MEMBERS, "docs", "examples", "tests")]
    paths = [*ROOT.glob("[!.]*"), *(path for folder in folders for path in folder.rglob("*"))]
    assert [path for path in paths if path.is_symlink() and ".venv" not in path.parts] == []
