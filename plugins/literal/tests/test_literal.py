import json
import unicodedata
from collections import Counter
from datetime import UTC, datetime

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import tagwell
import tagwell.testing
from tagwell_literal import Literal
from tagwell_wordnet import WordNet

PIECES = [*"aAI12 '’-_.,:@+#&\\\"%\n合ガ🎉", "\\u5408", "\\ud83d", "://", "\u0301", "\u3099"]
ODD_TEXT = st.lists(st.sampled_from(PIECES) | st.characters()).map("".join)
seeded = settings(derandomize=True, deadline=None, database=None, max_examples=300)


def terms(content, plugin=Literal()):  # noqa: B008
    tags = plugin.extract(tagwell.Record(content=content))
    return [tag.term for tag in tags if tag.kind == "term" for _ in range(tag.count)]


def query(text):
    return {tag.term: tag.weight for tag in Literal().read_query(text, datetime.now(UTC))}


class TestConformance(tagwell.testing.Conformance):
    plugin = "literal"


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("Plain words are left to a dictionary.", ""),
        ("Invoice #88412, (7).", "88412 7"),
        ("$1,200.50 or 1,2,3", "1200.50 1 2 3 1200.5"),
        ("PROJ-2021 well-known", "proj-2021 2021"),
        ("S3's INV88412 21st v1.2.3", "s3 inv88412 88412 21st 21 v1.2.3 1.2.3 1.2"),
        ("192.0.2.7:8080", "192.0.2.7:8080 192.0.2.7 192.0 192.0.2 8080"),
        ("https://acme.example/browse/OPS-7?x=a%20b2", "ops-7 7 x b2"),
        ("max_upload_retries", "max_upload_retries"),
        ("OpenAI getS3Bucket", "ai gets3bucket s3"),
        ("Dana.Lee@example.com.", "dana.lee@example.com"),
        ("The AI team ported the UI to Go", "ai ui go"),
        ("plan B, C++, C#, R&D, U.S.A.", "b c++ c# r&d usa"),
        ("I'll say we've seen it’s Al's; don't, l'hôtel", "al"),
        ("Tell us if IT is in the US", "it us"),
        ("THIS IS THE END OF QA", "qa"),
        ("２０２７ ٢٠٢٧ Éd घर", "2027 2027 ed घर"),
        ("Mei签合同S3", "s3 签合 合同 签 合 同"),
        ("猫。ｶﾞｲﾄﾞ", "猫 ガイ イド"),
        ("서울 ไทย", "서울 서 울 ไท ทย"),
        ("done🎉 👍🏽 ❤️", "🎉 👍 ❤"),
        (r'{"a":"one\n88412\t\u5408\ud83c\udf89"}', "88412 🎉 合"),
        (r"C:\test1", "c test1"),
        (r"C:\My Files\r2 and src\test1", "c r2 test1"),
        ("C++17", "c++ c++17 17"),
        ("9fceb02d0ae5", "9fceb02d0ae5 9fceb02 9fceb02d 9fceb02d0a"),
        ("(555) 010-4477", "555 010-4477 010 4477 5550104477"),
        ("+49 30 901820", "49 30 901820 4930901820 30901820"),
        ("1.200,50 € or $3.2bn", "1.200 50 3.2bn 3.2 1200.5 3200000000"),
        ("4.10, 3.141 and 5m", "4.10 3.141 5m"),
        ("2027-03-01 10", "2027-03-01 2027 03 01 10"),
    ],
)
def test_what_is_tagged(content, expected):
    assert terms(content) == expected.split()


@pytest.mark.parametrize("written", ["S3", "AI", "PROJ-2021", "US", "IT", "C++", "U.S.", "Éd"])
def test_a_lower_case_query_asks_for_what_capitals_made(written):
    assert query(written.lower()) == dict.fromkeys(terms(written), 1) != {}


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("Mail <Dana.Lee+x@Example.co.uk>.", "email dana.lee+x@example.co.uk"),
        ("hi\\no'neil@example.com", "email o'neil@example.com"),
        ("git@example.com:a/b.git logo@2x.png react@18.2.0 @dana", ""),
        ("See https://example.com/a_(b)?q=1.", "url https://example.com/a_(b)?q=1"),
        (
            "[a](http://example.com/a), **www.example.org**",
            "url http://example.com/a url www.example.org",
        ),
        ("https://u:p@example.com/555-010-4477", "url https://u:p@example.com/555-010-4477"),
        ("+1 (555) 010-4477 or (555) 010-4477", "phone +15550104477 phone 5550104477"),
        ("+44 (0)20 7946 0958, 020 7946 0958", "phone +442079460958 phone 02079460958"),
        ("(555-010-4477), (+49) 30 901820", "phone 5550104477 phone +4930901820"),
        ("06 12 34 56 78; 07700 900123", "phone 0612345678 phone 07700900123"),
        ("Call me on 5550104477, fax: 010-4477", "phone 5550104477 phone 0104477"),
        ("5550104477, order 555-010-4477, 4111 1111 1111 1111, 192.168.100.200", ""),
        ("call on 2027-03-01 10:00, +1234567.89, 1 200 000 000, 978-3-16-148410-0", ""),
    ],
)
def test_contacts_are_fields(content, expected):
    tags = Literal().extract(tagwell.Record(content=content))
    assert " ".join(f"{t.label} {t.value}" for t in tags if t.kind == "field") == expected


def test_a_field_has_its_span():
    content = "Zoë: Dana@example.com, (+1 555 010 4477), https://example.com."
    fields = [
        tag for tag in Literal().extract(tagwell.Record(content=content)) if tag.kind == "field"
    ]
    spans = {content[field.start : field.end] for field in fields}
    assert spans == {"Dana@example.com", "+1 555 010 4477", "https://example.com"}


def test_an_arabic_word_is_found_behind_its_article(tmp_path):
    forms = ["كتاب", "الكتاب", "والكتاب", "بالكتاب", "للكتاب", "الكِتَاب،"]
    with tagwell.open(tmp_path / "memory.db") as memory:
        memory.add_many([*forms, "الله", "المدرسة"])
        for form in forms:
            assert sorted(hit.record.content for hit in memory.search(form)) == sorted(forms)
        assert memory.search("له") == []


def test_function_words_count_only_among_keywords():
    assert query("us visa") == {"us": 1}
    assert query("tell us about it") == query("TELL US ABOUT IT") == {}
    assert query("what did IT say") == {"it": 1}


def test_an_unspaced_word_does_not_ask_for_its_characters():
    assert query("合同") == {"合同": 1}
    assert query("猫") == {"猫": 1}
    assert 0 < query("我的猫在哪里")["猫"] < 1


@pytest.mark.parametrize(
    ("asked", "other"),
    [("4.1", "4.12.7"), ("4.12.7", "4.12.8"), ("4.1", "4.10"), ("a1b2c3d4", "a1b2c3d5")],
)
def test_a_similar_code_is_not_found(asked, other):
    assert not query(asked).keys() & terms(other)


def test_a_code_past_the_length_limit_is_still_found():
    code = "7z" * 200
    assert query(code).keys() == set(terms(code)) == {code[:128]}


@seeded
@given(ODD_TEXT)
def test_any_text_gives_short_terms_and_finds_itself(text):
    found = terms(text)
    assert all(0 < len(term) <= 128 for term in found)
    assert not found or query(text).keys() & found


@seeded
@given(st.text(st.characters(categories=["Ll", "Lo"]), min_size=1, max_size=6))
def test_a_word_of_any_script_is_tagged_and_only_once(word):
    words = terms(word, WordNet(WordNet.Settings(stop_words=[])))
    assume(not word.isascii() and any(map(str.isalpha, unicodedata.normalize("NFKD", word))))
    assert not set(words) & set(terms(word))
    # Function words, ligatures of whole phrases and Arabic vowel points are tagged by neither.
    may_spell_a_function_word = len(word) <= 2 and set(word) & set("øłđı")
    if unicodedata.is_normalized("NFKD", word) and not may_spell_a_function_word:
        assert words or terms(word)


@seeded
@given(st.text("é1 サガパ서울한й"))
def test_unicode_form_and_json_escapes_make_no_difference(text):
    assert terms(unicodedata.normalize("NFD", text)) == terms(json.dumps(text)) == terms(text)


def test_long_text_is_counted_like_short_text():
    line = "PROJ-2021 is due in 2021 合同 "
    assert Counter(terms(line * 1000)) == Counter(terms(line) * 1000)


@pytest.mark.parametrize(
    "unit",
    [
        *("7", "1.", "1,", "1,000", "1 ", "+1", "1.1a", "a.", "a@", "a-", "_", "'s"),
        *("www.", "http://a(", "@a.", "(1", "1-", "ال"),
        *("\\", "C:\\\\", "%a", "\u0e48\u0e38", "\u0f73", "合"),
    ],
)
def test_a_long_run_is_read_to_its_end(unit):
    # A quadratic pattern would take minutes.
    assert "88412" in terms(unit * (200_000 // len(unit)) + "@,;88412")
