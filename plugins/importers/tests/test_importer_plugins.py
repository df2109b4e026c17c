"""Importers from other distributions, and the conformance kit."""

import inspect
import re
from pathlib import Path

import pytest
from support.files import docx, pdf, write_all, zipped

import tagwell
from tagwell.testing import ImporterConformance
from tagwell_importers import registry

TUTORIAL = Path(__file__).parents[3] / "docs" / "how-to" / "writing-an-importer.md"
SAMPLE, SOURCE = re.findall(r"```(?:srt|python)\n(.*?)```", TUTORIAL.read_text("utf-8"), re.S)
CHECKS = [name for name in vars(ImporterConformance) if name.startswith("test_")]


@pytest.fixture
def install(distributions):
    def install(source):
        distributions.install("srt", source, group="tagwell.importers")
        registry.installed.cache_clear()

    yield install
    registry.installed.cache_clear()


def failed_checks(importer, name, content, tmp_path):
    write_all(tmp_path, {f"samples/{name}": content})
    kit = ImporterConformance()
    kit.importer, kit.samples = importer, [tmp_path / "samples" / name]
    failed = []
    for check in CHECKS:
        method = getattr(kit, check)
        try:
            method(*[tmp_path] * len(inspect.signature(method).parameters))
        except pytest.fail.Exception:
            failed.append(check)
    return failed


def test_the_tutorials_importer_conforms_and_imports(install, tmp_path):
    install(SOURCE)
    assert failed_checks("srt", "talk.srt", SAMPLE, tmp_path) == []
    write_all(tmp_path, {"a.zip": zipped({"talk.txt": f"{SAMPLE}\n3\n"})})
    with tagwell.open(tmp_path / "memory.db") as memory:
        report = memory.import_files(tmp_path / "a.zip", properties=["from:tv"])
        assert memory.get("talk.txt#1").properties == ["at:00:00:01", "from:tv"]
    assert (report.added, report.skipped_by_reason) == (1, {"sound effects": 1})
    assert [(problem.line, problem.refused) for problem in report.problems] == [(9, True)]


@pytest.mark.parametrize(
    ("old", "new", "check"),
    [
        ("bool(START.match(source.head_text))", "True", "other_formats"),
        ("#{lines[0]}", "#{__import__('uuid').uuid4()}", "importing_again"),
        ("source.open_text()", "open(source.label)", "from_a_zip"),
        ('len(lines) < 3 or " --> " not in lines[1]', "lines[1] is None", "damaged"),
        ('" ".join(lines[2:])', "repr(source.head)", "windows"),
        ("if has_text:", "if False:", "give_records"),
    ],
)
def test_the_kit_finds_a_fault(old, new, check, install, tmp_path):
    install(SOURCE.replace(old, new))
    assert any(check in name for name in failed_checks("srt", "talk.srt", SAMPLE, tmp_path))


@pytest.mark.parametrize(
    ("importer", "name", "content"),
    [
        ("csv", "a.csv", 'id,content\n1,"One,\nand more"\n2,Two\n'),
        ("json", "a.json", '[{"content": "One"},\n{"content": "Two"}]'),
        ("markdown", "a.md", "---\ntags: [a]\ndate: 2026-03-04\n---\n# One\n\n[[Two]]\n"),
        ("text", "a.txt", "One\nTwo\n"),
        ("html", "a.html", "<html><h1>One</h1>\n<pre>Two\nlines</pre>"),
        ("docx", "a.docx", docx(("Heading1", "One"), ("", "Two"))),
        ("pdf", "a.pdf", pdf("One", "Two")),
    ],
    ids=range(7),
)
def test_the_standard_importers_conform(importer, name, content, tmp_path):
    assert failed_checks(importer, name, content, tmp_path) == []


def test_an_importer_that_cannot_load_costs_no_other_format(install, tmp_path):
    install("import not_installed\nclass Srt: ...")
    write_all(tmp_path, {"a.md": "Text"})
    warning, draft = tagwell.read_files(tmp_path / "a.md")
    assert ("not_installed" in warning.cause, warning.refused, draft.content) == (
        True,
        False,
        "Text",
    )
    with pytest.raises(tagwell.PluginError, match="not_installed"):
        tagwell.read_files([], format="srt")
