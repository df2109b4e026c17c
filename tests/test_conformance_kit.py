"""Each check of the kit is proved by a really installed plugin that fails it."""

import textwrap

import pytest

from tagwell.testing import Conformance

CHECKS = [name.removeprefix("test_") for name in vars(Conformance) if name.startswith("test_")]

# A sound plugin. Each case below is the body of a subclass of it.
HASHTAGS = """
import datetime, os, random, re, time, uuid
import pydantic, tagwell
from tagwell import Field, Link, Term, hookimpl

IMPORTED_IN = datetime.date.today().year

class Hashtags(tagwell.Plugin):
    @hookimpl
    def extract(self, record):
        return self.tags(record)

    def tags(self, record):
        return [Term(word[1:]) for word in record.content.split() if word.startswith("#")]

class Tried(Hashtags):
"""


def tagging(expression):
    return f"def tags(self, record): return {expression}\n"


def batching(expression):
    return f"@hookimpl\ndef extract_batch(self, records): return {expression}\n"


def embedding(arguments):
    return "kinds = (tagwell.Vector,)\n" + tagging(f"[tagwell.Vector({arguments})]")


def spanning(text, pattern):
    return tagging(f"[Field('org', 'Acme', '', *m.span()) for m in re.finditer({pattern}, {text})]")


def reranking(expression):
    return f"@hookimpl\ndef rerank(self, hits): return {expression}\n"


SHARED_BUFFER = """
def tags(self, record):
    self.found = []
    for word in record.content.split():
        time.sleep(0)
        self.found.append(Term(word))
    return self.found
"""
ONLY_NEW_WORDS = """
def __init__(self):
    super().__init__()
    self.seen = set()
def tags(self, record):
    new = set(record.content.split()) - self.seen
    self.seen |= new
    return map(Term, new)
"""
CACHED_BY_ID = """
def tags(self, record):
    return vars(self).setdefault(record.id, [Term(record.content)])
"""
DROPS_SETTINGS = """
class Settings(pydantic.BaseModel):
    prefix: str = "#"
def __init__(self, settings):
    self.settings, self.prefix = None, settings.prefix
"""
TAKES_ANY_SETTING = 'class Settings(pydantic.BaseModel, extra="allow"): ...'
RANDOM = tagging("[Term(str(random.random()))]")
WRITTEN_YEAR = tagging("[Term(str(record.written_at.year))]")
READS_WRITTEN_AT = "reads_written_at = True\n"
NOT_DETERMINISTIC = "deterministic = False\n"

# For each check: faulty plugins, and what the author of each is told.
FAULTS = {
    "entry_point_loads_with_an_ordered_version": [
        ("def extract(self, record): return []", "mark it with @tagwell.hookimpl"),
        ("@hookimpl\ndef extract_all(self, records): ...", "unknown hook 'extract_all'"),
    ],
    "version_is_the_same_in_every_process": [
        ("def fingerprint(self): return str(hash('data'))", "differs between processes"),
        (NOT_DETERMINISTIC + "def fingerprint(self): return uuid.uuid4().hex", "differs"),
    ],
    "settings_are_kept": [(DROPS_SETTINGS, "self.settings is not")],
    "unknown_settings_are_refused": [(TAKES_ANY_SETTING, "misspelt setting was accepted")],
    "tags_are_valid": [
        (tagging("record.content.split()"), "not one of the plugin's kinds"),
        (tagging("None"), "expected a list of tags"),
        ("kinds = (Link,)", "not one of the plugin's kinds: Link"),
        (tagging("[]"), "set `samples`"),
        (tagging("[Field('size', 1, end=len(record.content) + 1)]"), "runs past the content"),
        (tagging("[Field('size', 1, start=2, end=2)]"), "span holds no text"),
        (tagging("[Field('name', ' ')]"), "value is blank"),
        (tagging("[Field('size', float('nan'))]"), "must be finite"),
    ],
    "fields_of_a_label_have_one_type": [
        (tagging("[Field('size', len(record.content)), Field('size', 'large')]"), "two types"),
    ],
    "spans_count_characters": [
        (spanning("record.content.casefold()", "'acme'"), "count characters"),
        (spanning("record.content.encode()", "b'Acme'"), "count characters"),
    ],
    "records_are_left_unchanged": [(tagging("record.properties.sort() or []"), "changed a record")],
    "same_tags_across_calls": [
        (RANDOM, "on a second call"),
        (ONLY_NEW_WORDS, "on a second call"),
        (CACHED_BY_ID, "with the order of the records"),
    ],
    "same_tags_across_threads": [(SHARED_BUFFER, "when threads shared the plugin")],
    "same_tags_across_processes": [
        (tagging("[Term(str(hash(record.content)))]"), "in a process with"),
        (tagging("[Term(str(datetime.datetime(2027, 3, 1).timestamp()))]"), "in a process with"),
    ],
    "tags_ignore_the_clock": [
        (tagging("[Term(str(datetime.datetime.now().year))]"), "its clock at 1987"),
        (tagging("[Term(str(IMPORTED_IN))]"), "its clock at 1987"),
        (READS_WRITTEN_AT + tagging("[Term(str(time.time() > 3e9))]"), "its clock at 2093"),
    ],
    "tags_ignore_id_properties_thread_and_version": [
        (tagging("[Term(record.id)]"), "record's id"),
        (tagging("map(Term, record.properties)"), "record's properties"),
        (tagging("[Term(str(record.thread))]"), "record's thread"),
        (READS_WRITTEN_AT + tagging("[Term('x', record.version)]"), "record's version"),
    ],
    "tags_ignore_written_at": [(WRITTEN_YEAR, "record's written_at")],
    "batch_equals_single": [
        (batching("[self.tags(record) for record in records[::-1]]"), "in a batch"),
        (batching("[self.tags(record) for record in records if record.content]"), "results for"),
        (batching("[OSError('no model')] * len(records)"), "no model"),
        (NOT_DETERMINISTIC + batching("[['word']] * len(records)"), "not one of the plugin's"),
    ],
    "empty_input": [(tagging("[Term(record.content.split()[0])]"), "The content was ''")],
    "odd_unicode": [
        (tagging("[Term(record.content.encode('latin-1', 'strict').hex())]"), "latin-1"),
        (tagging("[Term(str(int(c))) for c in record.content if c.isdigit()]"), "'²'"),
    ],
    "huge_input": [
        (tagging("[Term(str(int(n))) for n in re.findall('[0-9]+', record.content)]"), "digits"),
    ],
    "any_text_can_be_a_query": [
        ("@hookimpl\ndef read_query(self, text): return [text]", "not one of the plugin's kinds"),
        ("@hookimpl\ndef read_when(self, text): return int(text)", "invalid literal"),
    ],
    "vectors_can_be_compared": [
        (embedding("[1] * len(record.content)"), "different models or sizes"),
        (embedding("[1], end=10**6"), "within the content"),
        (embedding("[1]") + "@hookimpl\ndef read_query(self): return []", "no query got a vector"),
    ],
    "rerank_gives_each_hit_a_score": [
        (reranking("[1.0]"), "rerank gave 1 results"),
        (reranking("[float('nan')] * len(hits)"), "not a finite number"),
        (reranking("[random.random() for _ in hits]"), "changed on a second call"),
        (reranking("[hit.record.properties.append('a') or 1 for hit in hits]"), "changed the hits"),
    ],
}
IN_NEW_PROCESSES = {
    "version_is_the_same_in_every_process",
    "same_tags_across_processes",
    "tags_ignore_the_clock",
    "huge_input",
}
OF_MEANING = {"vectors_can_be_compared", "rerank_gives_each_hit_a_score"}


@pytest.fixture
def kit_for(distributions):
    def install(body, **options):
        distributions.install("tried", HASHTAGS + textwrap.indent(body, "    "))
        return type("Kit", (Conformance,), {"plugin": "tried", **options})()

    return install


def run(kit, check):
    getattr(kit, f"test_{check}")()


def skipped_checks(kit):
    """Run every check. One that fails, fails the test. Vectors and reranking are optional."""
    skipped = set()
    for check in CHECKS:
        try:
            run(kit, check)
        except pytest.skip.Exception:
            skipped.add(check)
    return skipped - OF_MEANING


def test_every_check_has_a_plugin_that_fails_it():
    assert list(FAULTS) == CHECKS


@pytest.mark.parametrize(
    ("check", "body", "complaint"),
    [
        pytest.param(
            check,
            *fault,
            id=f"{check}-{number}",
            marks=[pytest.mark.slow] if check in IN_NEW_PROCESSES else [],
        )
        for check, faults in FAULTS.items()
        for number, fault in enumerate(faults)
    ],
)
def test_a_faulty_plugin_fails(kit_for, check, body, complaint):
    kit = kit_for(body)
    with pytest.raises((pytest.fail.Exception, Exception), match=complaint):
        run(kit, check)


@pytest.mark.slow
def test_a_quadratic_plugin_is_stopped(kit_for):
    kit = kit_for(tagging(r"map(Term, re.findall(r'\w+@\w+', record.content))"), timeout=2)
    with pytest.raises(pytest.fail.Exception, match="did not finish in 2 s"):
        kit.test_huge_input()


def test_a_version_that_cannot_be_ordered_fails(kit_for, distributions):
    kit = kit_for("pass")
    # Installers now refuse such a version, but older ones did not.
    (metadata,) = distributions.site.glob("*.dist-info/METADATA")
    metadata.write_text(metadata.read_text().replace("Version: 1.0", "Version: latest"))
    with pytest.raises(pytest.fail.Exception, match="'latest' is not PEP 440"):
        kit.test_entry_point_loads_with_an_ordered_version()


@pytest.mark.slow
def test_the_smallest_plugin_passes_every_check(kit_for):
    assert skipped_checks(kit_for("pass")) == set()


@pytest.mark.slow
def test_the_order_of_tags_and_the_way_they_are_counted_do_not_matter(kit_for):
    twice = tagging("[Term(word, 2) for word in set(record.content.split())]")
    one_by_one = batching("[[Term(w) for w in sorted({*r.content.split()})] * 2 for r in records]")
    kit = kit_for(twice + one_by_one)
    kit.test_same_tags_across_processes()
    kit.test_batch_equals_single()


def test_a_plugin_is_given_the_tags_of_those_that_it_needs(kit_for):
    body = "needs = ['literal']\n@hookimpl\ndef extract(self, tags): return tags"
    kit = kit_for(body)
    kit.test_tags_are_valid()
    kit.test_spans_count_characters()
    kit.test_batch_equals_single()


def test_vectors_may_differ_by_rounding_and_no_more(kit_for):
    kit_for(embedding("[1, random.random() / 1000]")).test_same_tags_across_calls()
    with pytest.raises(pytest.fail.Exception, match="on a second call"):
        kit_for(embedding("[random.random() for _ in range(50)]")).test_same_tags_across_calls()


@pytest.mark.slow
def test_reading_written_at_excuses_one_check(kit_for):
    assert skipped_checks(kit_for(READS_WRITTEN_AT + WRITTEN_YEAR)) == {"tags_ignore_written_at"}


@pytest.mark.slow
def test_not_being_deterministic_excuses_only_comparisons_of_tags(kit_for):
    assert skipped_checks(kit_for(NOT_DETERMINISTIC + RANDOM)) == {
        "spans_count_characters",
        "same_tags_across_calls",
        "same_tags_across_processes",
        "tags_ignore_the_clock",
        "tags_ignore_id_properties_thread_and_version",
        "tags_ignore_written_at",
    }


@pytest.mark.slow
def test_settings_and_samples_reach_the_plugin_in_every_process(kit_for):
    body = "class Settings(pydantic.BaseModel):\n    word: str\n" + tagging(
        "[Term('hit')] * record.content.count(self.settings.word)"
    )
    kit = kit_for(body, settings={"word": "quokka"}, samples=["a quokka"])
    kit.test_tags_are_valid()
    kit.test_same_tags_across_processes()


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        ({}, "set `plugin`"),
        ({"plugin": "absent"}, "no plugin named 'absent' is installed"),
        ({"plugin": "literal", "samples": "one text"}, "must be a list"),
    ],
)
def test_a_kit_that_is_set_up_wrongly_says_how(options, complaint):
    with pytest.raises(pytest.fail.Exception, match=complaint):
        type("Kit", (Conformance,), options)().test_tags_are_valid()
