"""The manual's examples run, and its links lead somewhere."""

import inspect
import re
import subprocess
import sys
from pathlib import Path

import pytest
from support.stores import write_profile

import tagwell
from tagwell.pipeline.profile import load_profile
from tagwell_engine.pipeline.pipeline import Pipeline

ROOT = Path(__file__).parent.parent
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md"), *ROOT.glob("plugins/*/README.md")])


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)


def pages_with(language):
    pages = [page for page in PAGES if blocks(page, language)]
    return pytest.mark.parametrize("page", pages, ids=lambda page: str(page.relative_to(ROOT)))


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.slow
@pages_with("python")
def test_python_examples_run(page, tmp_path):
    script = tmp_path / "example.py"
    script.write_text("\n".join(blocks(page, "python")), "utf-8")
    done = subprocess.run([sys.executable, script], cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")


def test_the_example_profile_loads(tmp_path):
    (text,) = blocks(ROOT / "docs" / "reference" / "profiles.md", "yaml")
    assert Pipeline(load_profile(write_profile(tmp_path, text))).plugins[-1].deferred


@pytest.mark.slow
@pytest.mark.parametrize("page", ["README.md", "docs/quickstart.md"])
def test_the_first_pages_show_real_output(page):
    for step in re.split(r"^\$ ", "".join(blocks(ROOT / page, "console")), flags=re.M)[1:]:
        command, _, shown = step.partition("\n")
        done = subprocess.run(
            command.replace("tagwell", f"'{sys.executable}' -m tagwell", 1),
            shell=True,
            cwd=ROOT,
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, f"{command}: {done.stderr}"
        assert done.stdout.strip() == shown.strip()


def test_every_link_leads_somewhere():
    broken = []
    for page in PAGES:
        for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append((page.name, path, anchor))
    assert broken == []


def test_every_page_is_in_the_readme_and_every_method_in_the_api_page():
    readme, api = (
        (ROOT / name).read_text("utf-8") for name in ("README.md", "docs/reference/python.md")
    )
    pages = [page.relative_to(ROOT).as_posix() for page in ROOT.glob("docs/**/*.md")]
    assert [page for page in pages if f"({page})" not in readme] == []
    classes = tagwell.Store, tagwell.Memory
    methods = [name for cls in classes for name, _ in inspect.getmembers(cls, inspect.isfunction)]
    assert [name for name in methods if name[0] != "_" and f"`{name}(" not in api] == []
