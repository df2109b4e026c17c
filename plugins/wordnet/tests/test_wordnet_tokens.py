import json
import unicodedata
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

PIECES = [*"aAsS1 '’-_.\\\"/%\n", "\\u00e9", "\\ud83d", "n't", "://", "www.", "Will ", "\u0301"]
ODD_TEXT = st.lists(st.sampled_from(PIECES) | st.characters()).map("".join)
seeded = settings(derandomize=True, deadline=None, database=None, max_examples=300)


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("The contracts of ours are due", "contract due"),
        ("the landlord’s and James' dogs' ‘bowls’", "landlord james dog bowl"),
        ("We won't, can’t and shouldn't've; Dana'll ship", "dana ship"),
        ("O'Brien à l'hôtel", "obrien brien hotel"),
        ("wait—what renewals…contracts", "wait renewal contract"),
        ("invoice-exporter state-of-the-art", "invoice exporter state art"),
        ("e-mail Wi-Fi co-founders", "email mail wifi cofounder founder"),
        ("max_upload_retries __init__", "max upload retry init"),
        ("maxRetries GitHub", "maxretry max retry github git hub"),
        ("parseHTTPResponse listAPIs", "parsehttpresponse parse http response listapi list api"),
        ("python3 INV88412 base64Decoder a3f9bcd2e", "python inv base decoder"),
        ("https://www.acme.example/annual%20reports/caf%C3%A9", "acme example annual report cafe"),
        ("--dry-run on Node.js", "dryrun dry run nodejs node"),
        ("HTTP errors", "http error"),
        ("Renée’s cafés in Łódź, Straße", "renee cafe lodz strasse"),
        ("ＡＰＩ ﬁnal Acme™ re\u00adnewals one\u200btwo", "api final acme renewal one two"),
        ("Российский Ελλάδα हिन्दी مَرْحَبًا", "российский ελλαδα हिन्दी مرحبا"),
        ("Mei签了合同renewals", "mei renewal"),
        (r'{"a":"one\nrenewals\tcaf\u00e9s \"two\""}', "one renewal cafe two"),
        (r'{"a":"{\"b\":\"one\\nrefunds caf\\u00e9\"}"}', "one refund cafe"),
        (r"C:\new\tom src\tests", "new tom src test"),
        (r'{"a":"C:\\temp","b":"one\ntwo"}', "temp one two"),
        ("Will met May at the WHO", "will meet may who"),
        ("Will you come? May I ask who will?", "come ask"),
    ],
)
def test_words_are_found(terms, content, expected):
    assert terms(content) == expected.split()


@seeded
@given(ODD_TEXT)
def test_a_query_asks_for_every_term_of_the_same_text(terms, query, text):
    assert set(terms(text)) <= {term for term, weight in query(text) if weight == 1}
    assert all(0 < len(term) <= 256 and " " not in term for term in terms(text))


@seeded
@given(st.text(st.characters(categories=["L", "Mn", "Zs"], max_codepoint=0x52F)))
def test_unicode_form_makes_no_difference(terms, text):
    assert terms(unicodedata.normalize("NFC", text)) == terms(unicodedata.normalize("NFD", text))


@seeded
@given(st.lists(st.sampled_from(["renewals", "cafés", "Ελλάδα", "𝐀𝐂𝐌𝐄", '"', "\n", "\t", " "])))
def test_json_gives_the_terms_of_the_text_it_holds(terms, pieces):
    text = "".join(pieces)
    assert terms(json.dumps(text)) == terms(text)


def test_long_text_is_counted_like_short_text(terms):
    line = "Acme's contracts, and a contract-renewal. "
    assert Counter(terms(line * 1000)) == Counter(terms(line) * 1000)


@pytest.mark.parametrize(
    "unit",
    [
        "a",
        "aB",
        "a1",
        "a-",
        "a'",
        "\\",
        "\\u0041",
        "%41://",
        "C:",
        "\u0f72\u0f71",
        "\ufdfa",
        "\u0f73",
    ],
)
def test_a_long_run_is_read_to_its_end(terms, unit):
    # A quadratic pattern would take minutes.
    assert terms(unit * (200_000 // len(unit)) + ",renewals")[-1] == "renewal"
