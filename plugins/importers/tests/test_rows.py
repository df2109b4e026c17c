"""Rows as people really save them give the clean file's records, or a message with the cause."""

import json
from datetime import UTC, datetime

import pytest
from support.files import read

from tagwell import Draft, limits
from tagwell_importers.rows import json_rows, tables

ROWS = [
    {
        "id": "1",
        "content": 'Café, "au lait";\nthen tea',
        "properties": ["org:Acme, Inc.", "tier:gold"],
        "written_at": "2026-09-14T09:10:00Z",
    },
    {"content": "No id"},
]
JSONL = "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in ROWS)
CSV = """\
id,content,properties,written_at
1,"Café, ""au lait"";
then tea","org:Acme, Inc.; tier:gold",2026-09-14T09:10:00Z
,No id,,
"""
SEMICOLONS = """\
id;content;properties;written_at
1;"Café, ""au lait"";
then tea";org:Acme, Inc.|tier:gold;14.09.2026 09:10
;No id;;
"""
TSV = SEMICOLONS.replace(";", "\t").replace('""\t', '"";')

SAME = {
    "a byte-order mark and CRLF": ("a.jsonl", "\ufeff" + JSONL.replace("\n", "\r\n")),
    "blank lines": ("a.jsonl", "\n \n" + JSONL.replace("\n", "\n\n")),
    "files joined without a line ending": ("a.jsonl", JSONL.replace("\n", "\ufeff", 1)),
    "commas after the lines": ("a.jsonl", JSONL.replace("\n", ",\n")),
    "a numeric id": ("a.jsonl", JSONL.replace('"1"', "1")),
    "an id from pandas": ("a.jsonl", JSONL.replace('"1"', "1.0")),
    "nulls": ("a.jsonl", JSONL.replace('id"}', 'id", "id": null, "properties": null}')),
    "other spellings of keys": ("a.jsonl", JSONL.replace("written_at", "writtenAt")),
    "properties as an object": (
        "a.jsonl",
        JSONL.replace(
            '["org:Acme, Inc.", "tier:gold"]', '{"org": "Acme, Inc.", "tier": ["gold"], "x": null}'
        ),
    ),
    "an array on one line": ("a.json", json.dumps(ROWS)),
    "an array that is named as lines": ("a.jsonl", json.dumps(ROWS, indent=2)),
    "indented objects": ("a.json", "\n".join(json.dumps(row, indent=2) for row in ROWS)),
    "an array inside an object": ("a.json", json.dumps({"n": 2, "records": ROWS}, indent=1)),
    "an array in a code fence": ("a.json", f"```json\n{json.dumps(ROWS, indent=1)}\n```\n"),
    "a comment": ("a.jsonl", "// exported today\n" + JSONL),
    "JSON with no suffix": ("data", JSONL),
    "CSV": ("a.csv", CSV),
    "CSV with no suffix": ("data", CSV),
    "Excel's CSV": ("A.CSV", "\ufeff" + CSV.replace("\n", "\r\n")),
    "an old Mac's CSV": ("a.csv", CSV.replace("\n", "\r")),
    "CSV in a code fence": ("a.csv", f"```csv\n{CSV}```"),
    "semicolons": ("a.csv", SEMICOLONS),
    "a sep line": ("a.csv", "sep=;\n" + SEMICOLONS),
    "title and empty rows": ("a.csv", "Content,,,\n,,,\n\n" + CSV + ",,,\n\n"),
    "the header's case": ("a.csv", CSV.replace("content,", " Content ,").replace("n_at", "n At")),
    "an empty last column": ("a.csv", CSV.replace("_at\n", "_at,\n").replace("Z\n", "Z,,\n")),
    "a short row": ("a.csv", CSV.replace("No id,,", "No id")),
    "a repeated header": ("a.csv", CSV.replace(",No", CSV.partition("\n")[0] + "\n,No")),
    "spaces after commas": ("a.csv", CSV.replace("id,c", "id, c").replace('1,"', '1 , "')),
    "a list from pandas": (
        "a.csv",
        CSV.replace("org:Acme, Inc.; tier:gold", "['org:Acme, Inc.', 'tier:gold']"),
    ),
    "TSV": ("a.tsv", TSV),
    "Excel's tab-separated text": ("a.txt", TSV),
}


@pytest.mark.parametrize("variant", SAME)
def test_a_variant_gives_the_clean_files_records(variant):
    clean = read("a.jsonl", JSONL).drafts
    assert clean[0] == Draft(**ROWS[0] | {"written_at": datetime(2026, 9, 14, 9, 10, tzinfo=UTC)})
    assert read(*SAME[variant])[:2] == (clean, [])


def test_the_ids_that_rows_are_given_never_change():
    assert [draft.id for draft in read("a.csv", "content\nyes\nyes\n").drafts] == [
        "06459576140e53770289",
        "06459576140e53770289-2",
    ]


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252"])
@pytest.mark.parametrize(("name", "text"), [("a.txt", TSV), ("a.csv", CSV), ("a.jsonl", JSONL)])
def test_another_encoding_must_be_named(encoding, name, text):
    [refusal] = read(name, text.encode(encoding)).refusals
    assert f"--encoding {encoding}" in refusal
    assert read(name, text.encode(encoding), encoding=encoding) == read("a.jsonl", JSONL)


GOOD = '{"content": "good"}\n'
BAD_LINES = {
    '{"content": "x", "content": "y"}': "both 'content' and 'content' give content",
    '{"content": "x", "author": "Ann"}': "no field 'author'",
    '{"content": "x", "created_at": "2027"}': "--map written_at=created_at",
    '{"content": "x", "version": "2.1 beta"}': "no field 'version'",
    '{"text": "x"}': "no field 'content', only 'text'",
    '{"content": 5}': "content must be text, not a number",
    '{"content": "\\ud800"}': "lone surrogate",
    '{"content": "x", "id": true}': "id must be text or a number, not true",
    '{"content": "x", "properties": ["bare"]}': "not label:value",
    '{"content": "x", "properties": [5]}': "a property must be text",
    '{"content": "x",}': "comma",
    '{"content": "x': "the line ends inside a string",
    "[1, 2]": "expected a JSON object",
    "[INFO] started": "not valid JSON",
    "[" * 100_000: "limit of 64 levels",
    "2027 was a year": "not valid JSON",
    '{"content": "x", "properties": ' + "[" * 70 + "]" * 70 + "}": "a property must be text",
    '{"content": "x", "properties": ' + '{"a":' * 70 + "1" + "}" * 71: "limit of 64 levels",
    '{"content": ' + "[" * 100_000: "limit of 64 levels",
}


@pytest.mark.parametrize("line", BAD_LINES, ids=lambda line: line[:50])
@pytest.mark.parametrize("before", [0, 1])
def test_a_bad_line_costs_no_other(line, before):
    result = read("a.jsonl", GOOD * before + line + "\n" + GOOD)
    [refusal] = result.refusals
    assert refusal.startswith(f"a.jsonl, line {before + 1}: ")
    assert BAD_LINES[line] in refusal
    assert result.contents == ["good"] * (before + 1)


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.jsonl", GOOD + '{"content": "cu', "line 2: the file is cut off"),
        ("a.json", f'[{GOOD}, {{"content": "cu', "line 2: the file is cut off"),
        ("a.json", f"[{GOOD}", "its array is never closed"),
        ("a.json", f"[{GOOD}, 7]", "line 2: item 2: expected a JSON object"),
        ("a.json", f"[{GOOD}, {{oops}}, {GOOD}]", "line 2: not valid JSON"),
        ("a.csv", "content,id\ngood,1\ncu", "line 3: the file is cut off"),
        ("a.csv", 'id,content\n1,good\n2,"cu', "line 3: a quote on line 3 is never closed"),
        ("a.csv", 'id,content\n1,"stray\n2,good\n', "line 2: a quote on line 2 is never closed"),
        ("a.csv", "id,content\n1,a, b\n2,good\n", "line 2: 3 cells under a header of 2"),
        ("a.csv", ",content\n0,indexed\n,good\n", "line 2: a record has no field 'column 1'"),
    ],
)
def test_a_fault_is_named_and_the_good_row_is_kept(name, text, message):
    result = read(name, text)
    [refusal] = result.refusals
    assert message in refusal
    assert result.contents == ["good"]


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("a.csv", "key;text\n1;x\n", "(found 'key', 'text'); name the column"),
        ("a.csv", "content,Tags\nx,y\n", "--map properties=Tags"),
        ("a.xlsx", b"PK\3\4", "save the sheet as CSV"),
        ("notes", "Some words", "--format"),
    ],
)
def test_a_file_is_refused_with_advice(name, data, message):
    [refusal] = read(name, data).refusals
    assert message in refusal


def test_a_mapped_column_must_exist():
    [refusal] = read("a.csv", "content\nx\n", map={"id": "key"}).refusals
    assert "no column 'key'" in refusal


@pytest.mark.parametrize(
    ("name", "text"), [("a.csv", "content\n"), ("a.csv", ""), ("a.json", "[]")]
)
def test_a_file_without_rows_gets_a_warning(name, text):
    assert read(name, text) == ([], [], [f"{name}: it holds no records"])


def test_text_that_needs_no_quotes():
    assert read("a.csv", "content\nHello, world\n").contents == ["Hello, world"]
    tabs = 'id\tcontent\n1\t"Hello," she said\n2\t"Open\n3\tplain\n'
    assert read("a.tsv", tabs).contents == ['"Hello," she said', '"Open', "plain"]


def test_extra_fields_become_properties_as_they_were_written():
    line = '{"content": "x", "id": 123456789012345678901234, "n": 1.10, "a": {"b": [true]}, '
    [draft] = read("a.jsonl", line + '"tags": "p, q"}', extra="keep").drafts
    assert draft.id == "123456789012345678901234"
    assert draft.properties == ["tags:p", "tags:q", "n:1.10", "a.b:true"]


def written_at(value, **options):
    result = read("a.jsonl", json.dumps({"content": "x", "written_at": value}), **options)
    return result.drafts[0].written_at if result.drafts else result.refusals[0]


@pytest.mark.parametrize(
    "value",
    [
        "2027-03-14T09:10:00Z",
        "2027-03-14 10:10:00.000+01:00",
        " 2027-03-14 09:10 ",
        "2027-03-14 09:10:00 UTC",
        "2027/03/14 09:10",
        "14/03/2027 09:10",
        "3/14/2027 9:10:00 AM",
        "March 14, 2027 at 9:10am",
        "Sun, 14 Mar 2027 09:10:00 +0000",
        "20270314091000",
        1805015400,
        1805015400.0,
        "1805015400000",
        1805015400000000000,
    ],
)
def test_spellings_of_a_time(value):
    assert written_at(value) == datetime(2027, 3, 14, 9, 10, tzinfo=UTC)


@pytest.mark.parametrize(
    ("value", "message"),
    [
        ("03/04/2027", "--time-format"),
        ("yesterday", "depends on the day of the import"),
        ("2026..", "a range"),
        (46460, "ambiguous"),
        ("2027-02-30", "2027-02-30"),
        ("0001-01-01T00:00+05:00", "0001-01-01"),
    ],
)
def test_a_time_that_is_not_clear_is_refused(value, message):
    assert message in written_at(value)


@pytest.mark.parametrize(
    ("local", "utc"),
    [
        ("2027-01-10 12:00", "2027-01-10T12:00Z"),
        ("2027-07-10 12:00", "2027-07-10T11:00Z"),
        ("2027-03-28 00:30", "2027-03-28T00:30Z"),
        ("2027-03-28 12:00:00.5", "2027-03-28T11:00:00.5Z"),
    ],
)
def test_a_time_without_a_zone_is_in_the_profiles(local, utc):
    assert written_at(local, timezone="Europe/London") == datetime.fromisoformat(utc)


@pytest.mark.parametrize(
    ("name", "shape"),
    [("a.csv", 'content\n"{}"\ngood\n'), ("a.json", f'[{{"content":"{{}}"}},{GOOD}]')],
)
def test_content_up_to_the_limit_is_read(name, shape):
    largest = "a" * limits.CONTENT_BYTES
    assert list(map(len, read(name, shape.replace("{}", largest)).contents)) == [len(largest), 4]
    result = read(name, shape.replace("{}", largest + "a"))
    assert (result.contents, "limit of 16 MiB" in result.refusals[0]) == (["good"], True)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ('"x": [' + "1," * 3_000_000 + "1]", "limit of 1,000,000 values"),
        ('"x": [' + "1," * 1000 + "1]", "limit of 1,000 properties"),
        (",".join(f'"{number}": null' for number in range(2000)), "limit of 2,000 fields"),
        (f'"{"x" * 513}": 1', "limit of 512"),
        (f'"x": {{"{"y" * 9000}": 1}}', "limit of 8,192"),
    ],
    ids=range(5),
)
@pytest.mark.parametrize("shape", ["{}", "[{}]"])
def test_a_row_past_a_limit_is_refused(fields, message, shape):
    row = f'{{"content": "x", {fields}}}'
    [refusal] = read("a.json", shape.format(row), extra="keep").refusals
    assert message in refusal


def test_commas_in_content_are_not_values():
    content = '",' * (limits.JSON_VALUES_PER_ROW + 1)
    assert read("a.jsonl", json.dumps({"content": content})).contents == [content]


def test_a_line_past_the_limit_is_passed_over(monkeypatch):
    monkeypatch.setattr(limits, "LINE_BYTES", 100)
    monkeypatch.setattr(tables, "ROW_LENGTH", 100)
    for name, start, good, cause in [
        ("a.jsonl", GOOD, GOOD, json_rows.TOO_LONG),
        ("a.csv", "content\n", "good\n", tables.TOO_LONG),
    ]:
        result = read(name, f"{start}{'a' * 500}\n{good}")
        assert (result.contents[-1], result.refusals) == ("good", [f"{name}, line 2: {cause}"])
