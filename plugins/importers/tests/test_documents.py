"""PDF, DOCX and HTML."""

import sys
from datetime import UTC, datetime

import pytest
from support.files import docx, pdf, read, read_path, write_all, zipped

PAGE = """<!DOCTYPE html>
<html><head><meta charset="windows-1252"><title>Caf\xe9 guide</title><style>p {}</style></head>
<body><nav><a href="/">Home</a></nav><script>track()</script><!-- a remark -->
<p>Before   the <b>first</b>
heading &amp; more.
<h2><a href="#beans">Beans</a></h2>
<ul><li>Arabica<li>Robusta</ul><table><tr><th>Roast<td>Dark<tr><th>Grind<td>Fine</table>
<pre>if hot:
    pour()</pre><p hidden>Unseen</p><p style="DISPLAY: none">Unseen</p>
""".encode("cp1252")
REPORT = docx(("Heading1", "Results"), ("", "Sales rose."), ("Heading2", "Risks"), ("", "Few."))
PAGES = pdf("First page", "", "Third page")


def parts(result):
    assert result.refusals == []
    return [(draft.content, draft.properties[-1]) for draft in result.drafts]


@pytest.mark.parametrize("name", ["a.html", "download"])
def test_a_web_page_gives_its_text_under_its_headings(name):
    assert parts(read(name, PAGE)) == [
        ("Before the first heading & more.", "title:Café guide"),
        (
            "Beans\n\nArabica\nRobusta\n\nRoast Dark\nGrind Fine\n\nif hot:\n    pour()",
            "section:Beans",
        ),
    ]


def test_deep_nesting_is_read():
    assert read("a.html", "<div>" * 5000 + "Café").contents == ["Café"]


@pytest.mark.parametrize("name", ["a.docx", "download"])
def test_a_word_document_is_split_at_its_headings(name):
    assert parts(read(name, REPORT)) == [
        ("Results\n\nSales rose.", "section:Results"),
        ("Risks\n\nFew.", "section:Risks"),
    ]


@pytest.mark.parametrize("name", ["a.pdf", "download", "misnamed.txt"])
def test_each_part_of_a_pdf_names_its_page(name):
    result = read(name, PAGES)
    assert parts(result) == [("First page", "page:1"), ("Third page", "page:3")]
    assert [(each.id, each.thread) for each in result.drafts] == [
        (f"{name}#{n}", name) for n in (1, 2)
    ]
    assert result.drafts[0].written_at == datetime(2026, 3, 4, 14, 30, tzinfo=UTC)


def test_documents_in_a_zip_are_read():
    assert len(parts(read("a.zip", zipped({"a.docx": REPORT, "b.pdf": PAGES})))) == 4


def test_a_scanned_page_gets_a_warning():
    [warning] = read("a.pdf", pdf("Text", None)).warnings
    assert warning.endswith("may be scans: 2")


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("a.pdf", pdf(None), "probably a scan"),
        ("a.pdf", PAGES[:40], "damaged or cut off"),
        ("a.docx", REPORT[:-30], "damaged"),
        ("a.docx", zipped({"a.txt": "Text"}), "not a DOCX"),
        ("a.docx", docx(), "no text"),
        ("a.html", "<html><script>draw()</script></html>", "no text"),
    ],
    ids=range(6),
)
def test_a_document_that_cannot_be_read_says_why(name, data, message):
    [refusal] = read(name, data).refusals
    assert message in refusal


@pytest.mark.parametrize(
    ("name", "data", "library"),
    [("a.pdf", PAGES, "pypdfium2"), ("a.docx", REPORT, "mammoth"), ("a.html", PAGE, "bs4")],
    ids=range(3),
)
def test_a_missing_extra_is_named_and_does_not_fail_a_folder(
    name, data, library, monkeypatch, tmp_path
):
    monkeypatch.setitem(sys.modules, library, None)
    write_all(tmp_path, {name: data, "b.md": "Text"})
    assert "'documents' extra" in read_path(tmp_path / name).refusals[0]
    result = read_path(tmp_path)
    assert (result.contents, result.refusals) == (["Text"], [])
    assert "'documents' extra" in result.warnings[0]
