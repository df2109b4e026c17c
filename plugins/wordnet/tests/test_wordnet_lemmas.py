import pytest

CASES = {
    "regular": "renewals:renewal contracts:contract retries:retry boxes:box heroes:hero "
    "painted:paint copied:copy arriving:arrive larger:large happiest:happy firemen:fireman",
    "irregular": "went:go children:child mice:mouse criteria:criterion indices:index "
    "analyses:analysis bought:buy best:good worst:bad deeper:deep lying:lie",
    "doubling": "rated:rate hoping:hope hopping:hop stared:stare starred:star "
    "routing:route blogged:blog putted:putt",
    "-es only after a hiss": "doses:dose cares:care planes:plane uses:use passes:pass",
    "plurals that WordNet lists": "eggs:egg words:word services:service States:state "
    "Sundays:sunday",
    "only look inflected": "boss discuss pass data news species series physics status bias lens "
    "seed need thing spring evening number corner inner cola stamina gas",
    "words of their own": "clothes thanks building meeting interesting pleased",
    "names": "James Wales Paris Texas Angeles Mercedes Muhammed Kubernetes Reuters Siemens "
    "Emacs Ramos Marcos Nikos Campos Philips Dawkins Hendricks",
    "compounds": "webhooks:webhook chatbots:chatbot microservices:microservice "
    "datasets:dataset resubmitted:resubmit",
    "clippings": "repos:repo configs:config params:param args:arg",
    "coinages": "dockerized:dockerize influencers:influencer iterables:iterable",
    "acronyms": "APIs:api apis:api URLs:url LLMs:llm CMS SaaS IDs:id PRs:pr AWS DNS IEEE",
    "stretched": "cooool:cool loooong:long",
}


@pytest.mark.parametrize("kind", CASES)
def test_lemmas(terms, kind):
    pairs = [case.partition(":")[::2] for case in CASES[kind].split()]
    assert {word: terms(word) for word, _ in pairs} == {
        word: [lemma or word.lower()] for word, lemma in pairs
    }


@pytest.mark.parametrize("word", ["renewals", "united", "configs", "jenkins", "meetings"])
def test_case_does_not_change_a_lemma(terms, word):
    assert terms(word) == terms(word.title()) == terms(word.upper()) != []
