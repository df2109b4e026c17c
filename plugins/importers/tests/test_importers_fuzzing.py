"""Whatever a file holds, a reader gives records and problems, and loses no text."""

import csv
import io
import json
from collections import Counter
from unittest.mock import patch

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.files import read

from tagwell_importers import json_cursor
from tagwell_importers.identity import Tally
from tagwell_importers.rows import json_rows

quick = settings(derandomize=True, max_examples=200, deadline=None)

PIECES = [
    *(character.encode() for character in '{}[]",:;\t\n\r \\#`\0é\ufeff'),
    *(b'"content"', b'"id"', b'"properties"', b'"written_at"', b'{"content":"x",', b"a:b"),
    *(b"1e99", b"9999999999999", b"null", b"2027-03-01", b"9999-12-31 23:00", b"\\ud800", b"\xff"),
    *(b"---\n", b"```\n", b"# ", b"sep=", b"date: ", b"id: ", b"&a ", b"*a", b"? ", b"- "),
]
STARTS = [b"", b"[", b"---\n", b"---\na: ", b"content,written_at,properties\nx,"]
soup = st.lists(st.sampled_from(PIECES), max_size=25).map(b"".join)
letters = st.characters(codec="utf-8", exclude_characters="\0\r\ufeff")
texts = st.text(st.sampled_from('",;\t\n\\ #`=-') | letters, max_size=40).filter(str.strip)
values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=8) | soup.map(str),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner),
    max_leaves=5,
)


@pytest.mark.slow
@settings(quick, max_examples=500)
@given(
    st.sampled_from(["a.jsonl", "a.csv", "a.tsv", "a.md", "a.txt", "a"]),
    st.sampled_from(STARTS),
    soup,
    st.sampled_from([b"", b"\n---\ntext"]),
    st.sampled_from([{}, {"extra": "keep", "split": True, "part_size": 5}, {"encoding": "utf-16"}]),
)
def test_any_bytes_give_a_record_or_a_word(name, start, middle, end, layout):
    assert any(read(name, start + middle + end, **layout))


@pytest.mark.slow
@quick
@given(st.dictionaries(st.sampled_from(["id", "thread", "properties", "written_at", "x"]), values))
def test_any_row_is_stored_or_refused(fields):
    result = read("a.jsonl", json.dumps({"content": "x", **fields}), extra="keep")
    assert len(result.drafts) + len(result.refusals) == 1


plain_values = st.sampled_from(
    [
        *("x", " ", "", None, 7, [], ["a:b", "a: b"], ["bare"], 'a": b', "2027-03-01"),
        *("2027-03-01T09:00:00.123456789Z", "2027-03-01T09:00+01:00", "2027-03-01T09:00"),
    ]
)
plain_keys = st.sampled_from(["content", "id", "thread", "properties", "written_at", "ID"])


@quick
@given(st.lists(st.tuples(plain_keys, plain_values), max_size=3), st.sampled_from([":", " : "]))
def test_the_fast_path_gives_what_the_general_path_does(pairs, colon):
    line = '{"content":"x"' + "".join(f',"{k}"{colon}{json.dumps(v)}' for k, v in pairs) + "}"
    with patch.object(json_rows, "plain_fields", lambda _: None):
        expected = read("a.jsonl", line)
    assert read("a.jsonl", line) == expected


@quick
@given(st.lists(texts, min_size=1), st.sampled_from(",;\t|"), st.sampled_from(["\n", "\r\n"]))
def test_a_table_is_read_as_it_was_written(contents, delimiter, ending):
    file = io.StringIO()
    table = [("id", "content"), *enumerate(contents)]
    csv.writer(file, delimiter=delimiter, lineterminator=ending).writerows(table)
    assert read("a.csv", file.getvalue()).contents == contents


@quick
@given(st.lists(texts), st.sampled_from([None, 1]), st.booleans(), st.integers(1, 30))
def test_an_array_is_read_wherever_its_chunks_end(contents, indent, escaped, chunk):
    text = json.dumps([{"content": each} for each in contents], indent=indent, ensure_ascii=escaped)
    with patch.object(json_cursor, "CHUNK_LENGTH", chunk):
        result = read("a.json", text)
    assert (result.contents, result.refusals) == (contents, [])


@quick
@given(st.lists(texts, min_size=1, max_size=4), st.sampled_from([None, 1]), st.data())
def test_an_array_that_is_cut_anywhere_is_noticed(contents, indent, data):
    text = json.dumps([{"content": each} for each in contents], indent=indent)
    result = read("a.json", text[: data.draw(st.integers(1, len(text) - 1))])
    assert result.contents == contents[: len(result.contents)]
    assert ["cut off" in refusal for refusal in result.refusals] == [True]


@quick
@given(st.lists(texts | st.sampled_from(["", "# Title", "```", "==="])), st.integers(1, 60))
def test_a_split_loses_nothing_but_space(lines, size):
    text = "Start\n" + "\n".join(lines)
    parts = read("a.md", text, split=True, part_size=size).contents
    assert "".join("".join(parts).split()) == "".join(text.split())
    assert max(map(len, parts)) <= size


def test_the_tally_counts_as_a_dict_would():
    tally, counter = Tally(), Counter()
    for name in (str(number * number % 40_009) for number in range(70_000)):
        counter[name] += 1
        assert tally.add(name) == counter[name]
