"""Naming columns, and the faults of tables that would otherwise pass in silence."""

import io
import json
from datetime import date

import pytest
from support.files import read, read_path, write_all

NESTED = {"key": "k", "message": {"body": {"text": "Hi"}, "role": "user"}, "sent": ["2027-03-01"]}


@pytest.mark.parametrize("wrap", [lambda row: row, lambda row: {"rows": [row]}])
def test_a_dotted_name_reaches_a_nested_key(wrap):
    fields = {"content": "message.body.text", "id": "key", "written_at": "sent.0"}
    [draft] = read("a.json", json.dumps(wrap(NESTED)), map=fields, keep=["message.role"]).drafts
    assert (draft.content, draft.id, draft.properties) == ("Hi", "k", ["message.role:user"])
    assert draft.written_at.date() == date(2027, 3, 1)


def test_the_rest_of_a_nested_object_is_not_dropped_in_silence():
    options = {"map": {"content": "message.body.text"}, "ignore": ["key", "sent"]}
    [refusal] = read("a.json", json.dumps(NESTED), **options).refusals
    assert "no field 'message.role'" in refusal
    options["ignore"].append("message")
    assert read("a.json", json.dumps(NESTED), **options)[1:] == ([], [])


def test_a_key_that_has_a_dot_is_still_found():
    assert read("a.jsonl", '{"a.b": "Hi"}', map={"content": "a.b"}).contents == ["Hi"]


@pytest.mark.parametrize(
    ("name", "text"),
    [("a.csv", "content,author\nx,Ann\n"), ("a.jsonl", '{"content": "x", "author": "Ann"}')],
)
@pytest.mark.parametrize(
    "option",
    [
        {"keep": ["auhtor"]},
        {"ignore": ["auhtor"]},
        {"map": {"thread": "auhtor"}},
        {"map": {"properties": "auhtor"}},
    ],
)
def test_a_mistyped_column_refuses_the_file(name, text, option):
    result = read(name, text, extra="keep", **option)
    [refusal] = result.refusals
    assert (result.drafts, "'auhtor'" in refusal, "mean 'author'?" in refusal) == ([], True, True)


def test_a_column_need_not_be_in_every_row_or_file(tmp_path):
    later = '{"content": "x"}\n{"content": "y", "chat": "c", "pin": 1}\n'
    write_all(tmp_path, {"a.csv": "content,chat\nw,b\n", "b.jsonl": later})
    result = read_path(tmp_path, map={"thread": "chat"}, ignore=["pin", "nowhere"])
    assert [draft.thread for draft in result.drafts] == ["b", None, "c"]
    assert result[1:] == ([], ["--ignore: no file has a column 'nowhere'"])


def test_a_column_may_fill_several_fields():
    options = {"map": ["id=key", "thread=key"], "keep": ["key"]}
    [draft] = read("a.csv", "key,content\n7,x\n", **options).drafts
    assert (draft.id, draft.thread, draft.properties) == ("7", "7", ["key:7"])


class Pipe(io.BytesIO):
    def seekable(self):
        return False


@pytest.mark.parametrize(
    ("cells", "options", "first"),
    [
        (["03/04/2027", "25/04/2027"], {}, date(2027, 4, 3)),
        (["03/04/2027 9:10 AM", "4/25/2027 9:10 PM"], {}, date(2027, 3, 4)),
        (["3.4.27", "4.25.27"], {}, date(2027, 3, 4)),
        (["03/04/2027", *["01/01/2027"] * 7000, "25/04/2027"], {}, date(2027, 4, 3)),
        (["03/04/2027"], {"date_order": "mdy"}, date(2027, 3, 4)),
    ],
    ids=range(5),
)
def test_the_whole_column_decides_the_day_order(cells, options, first):
    table = "content,written_at\n" + "".join(f"x,{cell}\n" for cell in cells)
    result = read_path(Pipe(table.encode()), **options)
    assert (result.drafts[0].written_at.date(), len(result.drafts)) == (first, len(cells))


def test_a_column_that_shows_both_orders_settles_nothing():
    result = read("a.csv", "content,written_at\na,25/04/2027\nb,03/04/2027\nc,04/25/2027\n")
    [refusal] = result.refusals
    assert (result.contents, "line 3" in refusal, "--date-order" in refusal) == (
        ["a", "c"],
        True,
        True,
    )


@pytest.mark.parametrize(
    "cell", ["2027-07-10 12:00", "July 10, 2027 at noon", "July 10, 2027 16:00 UTC"]
)
def test_the_imports_zone_overrides_the_profiles(cell, tmp_path):
    write_all(tmp_path, {"p.yaml": "plugins: [{name: chrono, settings: {timezone: Asia/Tokyo}}]"})
    options = {"profile": tmp_path / "p.yaml", "timezone": "America/New_York"}
    [draft] = read("a.csv", f'content,written_at\nx,"{cell}"\n', **options).drafts
    assert draft.written_at.timestamp() == 1815235200  # 2027-07-10T16:00:00Z


@pytest.mark.parametrize(
    "cells",
    [
        [("1", '"Open'), ("2", "plain"), ("3", 'a 12"')],
        [('"1', 'a 12"'), ("2", "plain")],
        [("1", '"Open'), ("2", 'said "hi" twice'), ("3", "last")],
    ],
)
@pytest.mark.parametrize("end", ["\n", ""])
def test_stray_quotes_in_a_tsv_merge_nothing(cells, end):
    result = read("a.tsv", "\n".join(map("\t".join, [("id", "content"), *cells])) + end)
    assert [(draft.id, draft.content) for draft in result.drafts] == cells


def test_a_quoted_header_may_hold_line_breaks():
    text = 'Report\n"Kept\nby",content,"Written\nAt"\nAnn,x,2027-03-01\nBo,y,never\n'
    result = read("a.csv", text, keep=["kept by"])
    assert [(d.content, d.properties) for d in result.drafts] == [("x", ["Kept by:Ann"])]
    assert result.refusals[0].startswith("a.csv, line 6: written_at")
