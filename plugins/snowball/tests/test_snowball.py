import unicodedata
from datetime import UTC, datetime

import pytest

import tagwell
import tagwell.testing
from tagwell_snowball import Snowball


class TestConformance(tagwell.testing.Conformance):
    plugin = "snowball"


@pytest.fixture
def open_with(tmp_path):
    def opened(languages):
        profile = tmp_path / "profile.yaml"
        snowball = f"{{name: snowball, settings: {{languages: {languages}}}}}"
        profile.write_text(f"plugins: [wordnet, literal, {snowball}]")
        return tagwell.open(tmp_path / "memory.db", profile=profile)

    return opened


@pytest.mark.parametrize(
    ("languages", "asked", "written"),
    [
        ("[german, russian]", "Vertrag", "Die Verträge laufen aus."),
        ("[german, russian]", "книга", "Мы купили книги."),
        ("[german, russian]", "КНИГАМИ", "Это книга."),
        ("[de]", "Verträgen", unicodedata.normalize("NFD", "zwei Verträge")),
        ("[French, german]", "cheval", "Les chevaux courent."),
        ("[spanish]", "canción", "Tres canciones."),
        ("[turkish]", "istanbul", "İstanbulda yaşıyor."),
        ("[hindi]", "किताब", "ये किताबें हैं।"),
        ("[arabic]", "كتاب", "قرأت الكتاب"),
    ],
)
def test_one_form_of_a_word_finds_another(open_with, languages, asked, written):
    with open_with(languages) as memory:
        memory.add("Nichts von Bedeutung.")
        record = memory.add(written)
        assert [hit.record.id for hit in memory.search(asked)] == [record.id]
        made = {tag.term for tag in memory.tags(record.id) if tag.plugin == "snowball"}
        plugin = Snowball(Snowball.Settings(languages.strip("[]").split(", ")))
        assert plugin.read_query(asked, datetime.now(UTC))[0].term in made


def test_a_query_counts_a_word_once_whatever_the_number_of_languages():
    plugin = Snowball(Snowball.Settings(["german", "russian"]))
    terms = plugin.read_query("книги", datetime.now(UTC))
    assert [(tag.term, tag.weight) for tag in terms] == [("книг", 1), ("книги", 0.8)]


def test_repeats_of_a_stem_add_up():
    record = tagwell.Record(content="Vertrag, Verträge; 12 zu")
    assert Snowball(Snowball.Settings(["german"])).extract(record) == [tagwell.Term("vertrag", 2)]


@pytest.mark.parametrize(
    ("languages", "message"),
    [
        ("[klingon]", "no stemmer for 'klingon'.*german"),
        ("[]", "at least one"),
        ("de", "languages"),
    ],
)
def test_a_wrong_setting_is_refused(open_with, languages, message):
    with pytest.raises(tagwell.ProfileError, match=message):
        open_with(languages)
