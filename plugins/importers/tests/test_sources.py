"""Folders, zips and streams."""

import io
import zipfile

import pytest
from support.files import read, read_path, write_all, zipped

from tagwell import InputError, read_files
from tagwell_importers.sources import zips


def test_a_zip_is_read_as_its_folder_would_be(tmp_path):
    files = {
        "vault/.obsidian/templates.json": '{"folder": "T"}',
        "vault/T/Day.md": "A template",
        "vault/Café.md": "A note",
        "vault/rows.csv": "id,content\n1,A row\n",
        "vault/more.zip": zipped({"Inner.txt": "Nested"}),
        "__MACOSX/vault/._Café.md": b"\0\5",
    }
    write_all(tmp_path, {"notes.zip": zipped(files)})
    result = read_path(tmp_path, root=tmp_path)
    assert [(draft.id, draft.content) for draft in result.drafts] == [
        ("notes.zip/vault/Café.md", "A note"),
        ("notes.zip/vault/more.zip/Inner.txt", "Nested"),
        ("1", "A row"),
    ]
    assert result.refusals == []


def test_a_zip_in_a_pipe_is_read():
    class Pipe(io.BytesIO):
        def seekable(self):
            return False

    assert read_path(Pipe(zipped({"a.md": "Text"}))).contents == ["Text"]


def test_names_in_a_zip_stay_inside_it():
    data = zipped({"../../up.md": "One", "/top.md": "Two", "win\\sub.md": "Three"})
    ids = [draft.id for draft in read("a.zip", data).drafts]
    assert ids == ["a.zip/top.md", "a.zip/up.md", "a.zip/win/sub.md"]


def test_utf8_names_without_the_flag_are_decoded():
    data = zipped({"CafXX.md": "Text"}).replace(b"CafXX", "Café".encode())
    assert read("a.zip", data).drafts[0].id == "a.zip/Café.md"


@pytest.mark.parametrize("nested", [False, True])
def test_a_zip_that_expands_too_far_is_refused_unread(nested, monkeypatch):
    monkeypatch.setattr(zips, "RATIO_APPLIES_FROM", 1000)
    bomb = zipped({"a.md": "Text", "b.jsonl": " " * 3_000_000})
    result = read("a.zip", zipped({"inner.zip": bomb}) if nested else bomb)
    assert (result.drafts, "400 times its own size" in result.refusals[0]) == ([], True)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (zipped({"a.md": "Text"})[:-10], "damaged or cut off"),
        (b"Not a zip", "damaged or cut off"),
        (zipped({"photo.png": b"\x89PNG"}), "no file of a known format"),
        (zipped({"b.zip": zipped({"c.zip": zipped({"a.md": "Text"})})}), "limit of 2 levels"),
        (zipped({"a.md": "Text"}, zipfile.ZIP_BZIP2), "unpack it first"),
    ],
    ids=range(5),
)
def test_a_zip_that_cannot_be_read_says_why(data, message):
    assert message in read("a.zip", data).refusals[0]


def test_a_damaged_member_costs_no_other():
    data = zipped({"a.md": "First", "b.md": "Second"}, zipfile.ZIP_STORED)
    result = read("a.zip", data.replace(b"First", b"Worst"))
    assert (result.contents, result.refusals[0][:25]) == (["Second"], "a.zip/a.md: it is damaged")


@pytest.mark.parametrize(
    ("pattern", "left"),
    [
        ("drafts", ["a.md", "sub/c.txt"]),
        ("./drafts/", ["a.md", "sub/c.txt", "sub/drafts/d.md"]),
        ("drafts/*", ["a.md", "sub/c.txt", "sub/drafts/d.md"]),
        ("*.md", ["sub/c.txt"]),
        ("sub/**/*.md", ["a.md", "drafts/b.md", "sub/c.txt"]),
    ],
)
def test_exclude_takes_gitignore_patterns(pattern, left, tmp_path):
    write_all(
        tmp_path, {name: name for name in ("a.md", "drafts/b.md", "sub/c.txt", "sub/drafts/d.md")}
    )
    assert read_path(tmp_path, exclude=[pattern]).contents == left


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"format": "cvs"}, "there is no format 'cvs'"),
        ({"timezone": "Mars/Base"}, "no time zone"),
        ({"date_order": "ymd"}, "dmy or mdy"),
        ({"properties": ["bare"]}, "label:value"),
        ({"part_size": 0}, "--part-size"),
    ],
)
def test_a_bad_option_is_refused_before_any_file_is_read(options, message):
    with pytest.raises(InputError, match=message):
        read_files("missing", **options)


def test_a_file_open_as_text_is_refused():
    with pytest.raises(InputError, match="binary mode"):
        read_path(io.StringIO("Text"))
