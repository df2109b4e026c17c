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


def test_a_pdf_s_filled_fields_and_comments_are_read():
    annotations = [
        "/Widget /FT /Tx /T (Name) /V (Ana Lima)",
        "/Widget /FT /Btn /T (Smoker) /V /Off",
        "/Widget /FT /Tx /Parent << /T (City) /V (Porto) /FT /Tx >>",
        "/Text /T (Rui) /Contents (Check the date)",
        "/Popup /Contents (Repeated)",
    ]
    listed = "".join(f"<< /Rect [0 0 9 9] /Subtype {each} >>" for each in annotations)
    [text] = read("a.pdf", pdf("Form", annotations=listed)).contents
    assert text == "Form\n\nName: Ana Lima\nCity: Porto\nRui: Check the date"


@pytest.mark.parametrize(
    ("drawn", "expected"),
    [
        ("mLs", "سلام"),
        ("mPs", "سلام"),
        ("tyb 12 mLs", "سلام 12 بيت"),
        ("we tyb mLs here and now", "we سلام بيت here and now"),
        ("W", "حَبيبي"),
    ],
)
def test_arabic_in_a_pdf_is_in_reading_order(drawn, expected):
    letters = dict(zip("smbytLPW", [*"سمبيت", "لا", "\ufefc", "حَبيبي"], strict=True))
    assert read("a.pdf", pdf(drawn, letters=letters)).contents == [expected]


def test_a_word_document_s_equations_comments_headers_and_date():
    spaces = "http://schemas.openxmlformats.org"
    word = f'xmlns:w="{spaces}/wordprocessingml/2006/main"'
    a_b, two = "<r><t>a+b</t></r>", "<r><t>2</t></r>"
    equation = f"<oMath><f><num>{a_b}</num><den>{two}</den></f></oMath>"
    markup = (
        f'<w:p><oMathPara xmlns="{spaces}/officeDocument/2006/math">{equation}</oMathPara></w:p>'
        '<w:p><w:r><w:commentReference w:id="0"/></w:r></w:p>'
    )
    line = "<w:p><w:r><w:t>{}</w:t></w:r></w:p>".format
    members = {
        "word/comments.xml": f'<w:comments {word}><w:comment w:id="0">{line("Too high")}'
        "</w:comment></w:comments>",
        "word/header1.xml": f"<w:hdr {word}>{line('Acme Ltd')}{line(7)}</w:hdr>",
        "docProps/core.xml": "<core><created>2019-05-04T10:00:00Z</created></core>",
    }
    [draft] = read("a.docx", docx(("", "Mean:"), markup=markup, members=members)).drafts
    assert draft.content.startswith("Mean:\n\n(a+b)/2\n")
    assert "Too high" in draft.content
    assert draft.content.endswith("Acme Ltd")
    assert draft.written_at == datetime(2019, 5, 4, 10, tzinfo=UTC)


def test_a_web_page_s_date_and_descriptions_of_pictures():
    page = '<html><meta property="article:published_time" content="2019-05-04"><img alt="A map">'
    [draft] = read("a.html", page).drafts
    assert (draft.content, draft.written_at.year) == ("A map", 2019)
