import pytest

import tagwell
import tagwell.testing
from tagwell_money import MoneyPlugin


class TestConformance(tagwell.testing.Conformance):
    plugin = "money"
    samples = ("The roof cost $1.2m, not EUR 950,000.",)


def exact_amounts(text, **settings):
    tags = MoneyPlugin(MoneyPlugin.Settings(**settings)).extract(tagwell.Record(content=text))
    return [tag.term for tag in tags if tag.kind == "term" and not tag.term.startswith("~")]


@pytest.mark.parametrize(
    "text", ["$1.2m", "US$1,200,000.00", "USD 1200k", "1.2 million dollars", "(1,200,000 usd)."]
)
def test_every_spelling_gives_one_term(text):
    assert exact_amounts(text) == ["1200000 USD"]


def test_each_amount_keeps_its_own_currency():
    assert exact_amounts("£5 more, 7.50€ or 3 euros") == ["5 GBP", "7.5 EUR", "3 EUR"]


@pytest.mark.parametrize("text", ["1200000", "5m of cable", "$HOME", "€1.200,50", "2 Europeans"])
def test_what_is_not_clearly_an_amount_gets_no_tag(text):
    assert exact_amounts(text) == []


def test_a_setting_says_which_dollar_is_meant():
    assert exact_amounts("$5 or US$4", dollar="CAD") == ["5 CAD", "4 USD"]


def test_an_amount_is_a_field_with_its_span():
    tags = MoneyPlugin().extract(tagwell.Record(content="It cost $1.2m."))
    assert tagwell.Field("amount", 1_200_000, "USD", 8, 13) in tags


def test_search_finds_the_amount_and_then_those_near_it(tmp_path):
    pytest.importorskip("tagwell_engine", reason="a store needs the whole of Tagwell")
    profile = tmp_path / "profile.yaml"
    profile.write_text("plugins: [money]")
    with tagwell.open(tmp_path / "memory.db", profile=profile) as memory:
        memory.add("The first bid was USD 1,190,000.", id="near")
        memory.add("We settled on $1.2m.", id="exact")
        memory.add("The deposit is $120k.", id="far")
        assert [hit.record.id for hit in memory.search("1,200,000 dollars")] == ["exact", "near"]
