import subprocess
import sys
from datetime import UTC, datetime
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import tagwell
import tagwell.testing
from tagwell_quantities import Quantities

LINES = Path(__file__).with_name("cases.txt").read_text("utf-8").splitlines()
CASES = [[part.strip() for part in line.split("=>")] for line in LINES if not line.startswith("# ")]
PIECES = (
    "0|1|50|1,200|.|,|-|/|'|\"|½|$|€|%| |\n|`|k|m|h|s|ſ|K|İ|usd|a|half|one|and|hundred|mile|cents"
)


def fields(content, **options):
    tags = Quantities(Quantities.Settings(**options)).extract(tagwell.Record(content=content))
    return [tag for tag in tags if isinstance(tag, tagwell.Field)]


class TestConformance(tagwell.testing.Conformance):
    plugin = "quantities"
    samples = ("The roof cost $1.2k.", "She ran 5 miles in 40 minutes.")


def test_cases():
    found = {text: "; ".join(f"{f.value} {f.unit}" for f in fields(text)) for text, _ in CASES}
    assert [(text, found[text]) for text, expected in CASES if found[text] != expected] == []


def test_a_field_has_its_label_and_its_words():
    content = "Zoë paid -$1.2k for 5'11\", 3 kg, 2 L, 1h30m, 9°C, 4 GB and 5%."
    assert [(f.label, content[f.start : f.end]) for f in fields(content)] == [
        ("money", "-$1.2k"),
        ("length", "5'11\""),
        ("mass", "3 kg"),
        ("volume", "2 L"),
        ("duration", "1h30m"),
        ("temperature", "9°C"),
        ("size", "4 GB"),
        ("percent", "5%"),
    ]


def test_a_query_with_a_plain_number_compiles_no_patterns():
    script = (
        "import sys, tagwell_quantities;"
        "tagwell_quantities.Quantities().read_query('did one of us retry order 7?', None);"
        "sys.exit('tagwell_quantities.numerals' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


def test_a_setting_says_what_a_dollar_is():
    found = fields("$5, 5 dollars, 5 cents, US$5", dollar="cad")
    assert [field.unit for field in found] == ["CAD", "CAD", "CAD", "USD"]
    with pytest.raises(ValueError, match="dollar: expected a code such as CAD, not 'loonie'"):
        Quantities.Settings(dollar="loonie")


@pytest.mark.parametrize(
    ("query", "content"),
    [("1,200,000 dollars", "$1.2m"), ("five km", "5000 m"), ("90 minutes", "1h30")],
)
def test_one_way_to_write_a_quantity_finds_another(query, content):
    (asked,) = Quantities().read_query(query, datetime.now(UTC))
    assert asked in Quantities().extract(tagwell.Record(content=content))


@settings(derandomize=True, deadline=None, database=None, max_examples=400)
@given(st.lists(st.sampled_from(PIECES.split("|"))), st.sampled_from(["", " "]))
def test_any_text_gives_spans_in_order(pieces, gap):
    content = gap.join(pieces)
    edges = [edge for field in fields(content) for edge in (field.start, field.end)]
    assert edges == sorted(edges)
    assert all(0 <= edge <= len(content) for edge in edges)


@pytest.mark.parametrize("unit", ["7", "1,", "1.", "1 ", "one ", "$", "`a", "a", "1-", " "])
def test_a_long_run_is_read_to_its_end(unit):
    # A quadratic pattern would take minutes.
    assert fields(unit * (20_000 // len(unit)) + "\nIt is 88412 km.")[-1].value == 88412000
