"""The graph's three operators."""

import pytest
from support.graphs import linking_profile, summary, unpack
from support.stores import ids, quiet, sql, write_profile

import tagwell
from tagwell.contracts.pages import to_cursor
from tagwell_engine.graph import operators
from tagwell_engine.store.databases import sqlite
from tagwell_engine.store.records import current

FUSSY = """
import tagwell

class Fussy(tagwell.Plugin):
    @tagwell.hookimpl
    def extract(self, record):
        if record.content == "errors":
            raise ValueError("too short")
        if record.content == "exits":
            raise SystemExit
        terms = {"nyc": ["new", "york"], "mp3": ["mp"], "mp4": ["mp"]}.get(record.content, [])
        if record.content == "today":
            terms = [str(record.written_at.year)]
        return [tagwell.Link("not", "a term"), *map(tagwell.Term, terms)]
"""


@pytest.fixture
def profile(tmp_path, distributions):
    return linking_profile(tmp_path, distributions)


@pytest.fixture
def memory(location, profile):
    with quiet(location, profile=profile) as opened:
        opened.add("Acme>Renewal; contracts>renewal; contract>renewal", id="a")
        opened.add("acme>renewal; Acme>price rise", id="b")
        opened.add("ACME's>renewal; Bolt>renewal", id="c")
        yield opened


def all_pages(fetch):
    pages = [fetch(None)]
    while pages[-1].next_cursor:
        assert len(pages) < 20
        pages.append(fetch(pages[-1].next_cursor))
    return pages


def test_a_cue_gives_its_tags_commonest_first(memory):
    tags = memory.graph.tags("Acme")
    assert summary(tags) == [("Renewal", 3), ("price rise", 1)]
    assert (tags.total, tags.next_cursor) == (2, None)
    assert tags[0].to_json() == {"id": tags[0].id, "tag": "Renewal", "records": 3}


@pytest.mark.parametrize("cue", ["contract", "CONTRACTS", " contract's ", "Contracts!"])
def test_a_cue_matches_in_any_case_or_form_and_a_record_counts_once(memory, cue):
    assert summary(memory.graph.tags(cue)) == [("renewal", 1)]
    assert ids(memory.graph.contents(cue, "renewal")) == ["a"]


def test_cues_that_differ_stay_apart(memory):
    cues = [
        "PROJ-2021",
        "PROJ-2022",
        "C",
        "C++",
        "C#",
        "the",
        "a",
        "東京",
        "京都",
        "?",
        "!",
        "a b",
        "ab",
    ]
    memory.add("; ".join(f"{cue}>tag {n}" for n, cue in enumerate(cues)))
    assert [summary(memory.graph.tags(cue)) for cue in cues] == [
        [(f"tag {n}", 1)] for n in range(len(cues))
    ]


def test_contents_takes_a_tag_its_id_or_its_label(memory):
    tag = memory.graph.tags("Acme")[0]
    for name in (tag, tag.id, f" {tag.id.upper()} ", " RENEWAL "):
        page = memory.graph.contents("acme", name)
        assert (ids(page), page.total, page.next_cursor) == (["c", "b", "a"], 3, None)


def test_what_is_not_in_the_graph_is_empty_or_not_found(memory):
    for page in (
        memory.graph.tags("nobody\0\ud800"),
        memory.graph.contents("Bolt", "price rise"),
        memory.graph.contents("nobody", "f" * 16),
    ):
        assert (page, page.total) == ([], 0)
    with pytest.raises(tagwell.NotFoundError, match="associative tag 'nothing'"):
        memory.graph.tag("nothing")
    with pytest.raises(tagwell.NotFoundError, match="'z'"):
        memory.graph.links("z")


def test_a_record_gives_its_links_with_their_maker(memory):
    links = memory.graph.links("b")
    assert [link.to_json() for link in links] == [
        {"kind": "link", "cue": cue, "tag": tag, "plugin": "pairs", "plugin_version": "1.0"}
        for cue, tag in [("Acme", "price rise"), ("acme", "renewal")]
    ]
    assert (links.total, links.next_cursor) == (2, None)


def test_a_tag_is_a_node_with_the_same_id_in_every_store(memory, tmp_path, profile):
    node = memory.graph.tag("renewal")
    assert (node.records, node.cues.total) == (3, 3)
    assert node.to_json()["cues"][0] == {"cue": "Acme", "records": 3}
    assert memory.graph.tag(node.id) == node
    with quiet(tmp_path / "other.db", profile=profile) as other:
        other.add("Cogs>RENEWAL")
        assert other.graph.tag("renewal").id == node.id
    # Agents keep ids, so they must never change.
    assert node.id == "36181050e60674cd"


@pytest.mark.parametrize("limit", [1, 2, 3, 7])
def test_every_operator_pages_without_gaps_or_repeats(memory, limit):
    memory.add_many(f"hub>tag {n % 6}; cue {n}>shared" for n in range(15))
    busy = memory.add("; ".join(f"cue {n}>other" for n in range(6))).id
    graph = memory.graph
    for total, fetch in [
        (6, lambda **page: graph.tags("hub", **page)),
        (3, lambda **page: graph.contents("hub", "tag 0", **page)),
        (6, lambda **page: graph.links(busy, **page)),
        (15, lambda **page: graph.contents("", "shared", **page)),
        (15, lambda **page: graph.tag("shared", **page).cues),
    ]:
        pages = all_pages(lambda cursor, fetch=fetch: fetch(limit=limit, cursor=cursor))
        assert [item for page in pages for item in page] == fetch(limit=100)
        assert [len(page) for page in pages] == [min(limit, n) for n in range(total, 0, -limit)]
        assert {page.total for page in pages} == {total}


def test_namespaces_have_their_own_graphs(memory, location):
    with quiet(location, namespace="other") as other:
        assert (other.graph.tags("Acme"), other.graph.is_empty()) == ([], True)
        other.add("Acme>renewal", id="z")
        assert ids(other.graph.contents("Acme", "renewal")) == ["z"]
    assert summary(memory.graph.tags("Acme"))[0] == ("Renewal", 3)


def test_the_default_pages_hold_twenty_or_fifty_links(memory):
    busy = memory.add("; ".join(f"hub>tag {n}; cue {n}>shared" for n in range(26))).id
    memory.add_many(["hub>tag 0"] * 21)
    graph = memory.graph
    pages = graph.tags("hub"), graph.contents("hub", "tag 0"), graph.tag("shared").cues
    assert (list(map(len, pages)), len(graph.links(busy))) == ([20, 20, 20], 50)


def test_a_page_of_large_records_ends_early(memory, monkeypatch):
    monkeypatch.setattr(current, "BATCH_CHARACTERS", 1)
    pages = all_pages(lambda cursor: memory.graph.contents("Acme", "renewal", cursor=cursor))
    assert list(map(ids, pages)) == [["c"], ["b"], ["a"]]


def test_a_page_is_not_shifted_by_a_later_record(memory):
    first = memory.graph.contents("Acme", "renewal", limit=1)
    memory.add("Acme>renewal")
    assert ids(memory.graph.contents("Acme", "renewal", cursor=first.next_cursor)) == ["b", "a"]


def test_the_spelling_shown_is_the_earliest_records_least(memory):
    memory.add("zeds>up; zed>up", id="z")
    memory.update("z", "zeds>up; zed>up; Zeds>Up")
    memory.add("ZED>UP")
    node = memory.graph.tag("up")
    assert (node.tag, node.cues[0].cue) == ("Up", "Zeds")


def test_text_too_long_to_store_whole_is_found_by_the_whole(memory):
    long = "words " * 50
    memory.add(f"{long}>{long}", id="long")
    assert ids(memory.graph.contents(long, long)) == ["long"]


def test_only_a_tags_own_id_names_it(memory):
    number = int(memory.graph.tag("renewal").id, 16)
    for other in (number + 2**63, memory._storage.cues.number("Acme")):
        with pytest.raises(tagwell.NotFoundError):
            memory.graph.tag(f"{other:016x}")
    memory.add("commit>0123456789abcdef")
    assert memory.graph.tag("0123456789abcdef").records == 1


def test_stored_numbers_never_change(memory, location):
    memory.add("Lake Sunrises>a  Fine view", id="lake")
    cue, tag, pair = 6466525881333067203, 4250667703486864074, 7251427464129254655
    assert sql(location, f"SELECT other FROM tw_pairs WHERE node = {cue}") == [(tag,)]
    assert sql(location, f"SELECT doc FROM tw_links WHERE node = {pair}") == [(3,)]


@pytest.mark.parametrize("database", ["sqlite"])
def test_a_word_takes_its_form_from_the_first_plugin_that_reads_it(
    location, tmp_path, distributions, profile
):
    unpack(distributions, "fussy", FUSSY, "Fussy")
    with quiet(location, profile=write_profile(tmp_path, "plugins: [fussy, wordnet, pairs]")) as m:
        m.add("nyc>a; errors>b; exits>c; mp3>d; today>e")
        cues = "New York", "error", "exit", "mp4", "1970"
        found = [summary(m.graph.tags(cue)) for cue in cues]
    assert found == [[("a", 1)], [("b", 1)], [("c", 1)], [], [("e", 1)]]


@pytest.mark.parametrize("database", ["sqlite"])
def test_bad_arguments_are_refused_by_name(memory):
    graph = memory.graph
    for call, message in [
        (lambda: graph.tags(3), "the cue must be text"),
        (lambda: graph.contents(3, "renewal"), "the cue must be text"),
        (lambda: graph.contents("Acme", 3), "the tag must be text"),
        (lambda: graph.links(""), "id is empty"),
        (lambda: graph.tags("Acme", limit=0), "limit must be"),
        (lambda: graph.contents("Acme", "renewal", limit=0), "limit must be"),
        (lambda: graph.links("a", limit=0), "limit must be"),
        (lambda: graph.tags("Acme", cursor="nonsense"), "the cursor is not"),
        (lambda: graph.links("a", cursor=to_cursor([-1])), "the cursor's position must"),
    ]:
        with pytest.raises(tagwell.InputError, match=f"^{message}"):
            call()


def test_a_busy_cue_takes_sqlite_no_more_steps_than_a_quiet_one(tmp_path, profile, monkeypatch):
    steps, connect = [], sqlite.Connection

    def counting(*arguments, **options):
        connection = connect(*arguments, **options)
        connection.set_progress_handler(lambda: steps.append(1), 1)
        return connection

    def cost(graph, cue):
        steps.clear()
        for page in (
            lambda **more: graph.tags(cue, **more),
            lambda **more: graph.contents(cue, cue, **more),
            lambda **more: graph.tag(cue, **more).cues,
        ):
            page(limit=2, cursor=page(limit=2).next_cursor)
        graph.links(f"{cue}0")
        return len(steps)

    with quiet(tmp_path / "busy.db", profile=profile) as memory:
        memory.add("; ".join(f"a{n}>a" for n in range(200)) + "; busy>busy")
        memory.add_many(
            {"id": f"{cue}{n}", "content": f"{cue}>{cue}; {cue}>{n}; {n}>{cue}"}
            for cue, records in [("quiet", 10), ("busy", 200)]
            for n in range(records)
        )
    monkeypatch.setattr(sqlite, "Connection", counting)
    monkeypatch.setattr(operators, "MOST_COUNTED", 9)
    with quiet(tmp_path / "busy.db") as memory:
        assert 0 < cost(memory.graph, "busy") < 1.1 * cost(memory.graph, "quiet")


def test_wikilinks_tags_and_titles_are_cues_under_any_profile(new_location):
    with quiet(new_location()) as memory:
        graph = memory.graph
        memory.add("Flights.", id="trip", properties=["link:Oslo Office", "Tags:travel", "org:X"])
        memory.add("Third floor.", id="office", properties=["title:Oslo office"])
        links = [(link.cue, link.tag, link.plugin) for link in graph.links("trip")]
        assert links == [("Oslo Office", "link", "properties"), ("travel", "tags", "properties")]
        assert ids(graph.walk("travel").reached) == ["trip", "office"]
        assert ids(graph.contents("#travel", "tags")) == ["trip"]
        memory.update("trip", properties=["link:Bergen"])
        assert summary(graph.tags("oslo office")) == [("title", 1)]
        assert memory.check().problems == []
        memory.delete(["trip", "office"])
        assert graph.is_empty()


def test_a_speaker_is_a_cue_of_what_they_speak_of(memory):
    graph, ben = memory.graph, ["org:X", "title:Pets", "Speaker: Ben  Carter"]
    memory.add("Ben>adopt; puppy>adopt; Ben Carter>Walk; a>b; c>d", id="dog", properties=ben)
    memory.add("Thanks!", properties=["speaker:Ben Carter", "tag:chat"])
    topics = ["speaker", "adopt", "puppy", "walk", "a", "b", "c"]
    given = [(link.cue, link.tag) for link in graph.links("dog") if link.plugin == "properties"]
    assert given == [*(("Ben Carter", tag) for tag in topics), ("Pets", "title")]
    assert graph.links("dog")[0].plugin_version == ""
    assert (
        ids(graph.contents("", "speaker")) == ids(graph.contents("Ben Carter", "puppy")) == ["dog"]
    )
    assert ids(graph.walk("ben carter", depth=1).reached) == ["dog"]
    memory.update("dog", properties=["speaker:Ann"])
    assert (graph.contents("Ben Carter", "puppy"), graph.tags("Ann").total) == ([], 7)
    memory.update("dog", properties=["speaker:User"])
    assert summary(graph.tags("user")) == [("speaker", 1)]
    assert memory.check().problems == []


def test_a_tags_records_are_listed_under_every_cue(memory):
    page = memory.graph.contents("", "renewal")
    assert (ids(page), page.total) == (["c", "b", "a"], memory.graph.tag("renewal").records)


def test_an_id_names_its_tag_before_a_label_does(memory):
    renewal = memory.graph.tag("renewal").id
    memory.add(f"Acme>{renewal}")
    assert ids(memory.graph.contents("Acme", renewal)) == ["c", "b", "a"]
    assert memory.graph.tag(renewal).tag == "Renewal"


@pytest.mark.parametrize(("most_counted", "total"), [(4, 3), (3, 4)])
def test_a_total_counts_what_is_listed_unless_the_list_is_long(
    memory, monkeypatch, most_counted, total
):
    monkeypatch.setattr(operators, "MOST_COUNTED", most_counted)
    memory.add("Acme>renewal", supersedes=["a"])
    assert memory.graph.contents("Acme", "renewal", limit=1).total == total
    assert memory.graph.contents("Acme", "renewal", limit=1, include_past=True).total == 4


def test_each_speaker_is_a_cue_and_a_value_may_hold_a_colon(memory):
    memory.add("x>y", id="both", properties=["speaker:Ann", "speaker:Ben", "title:Dune: Part 2"])
    cues = [link.cue for link in memory.graph.links("both")]
    assert list(dict.fromkeys(cues)) == ["Ann", "Ben", "Dune: Part 2", "x"]


def test_a_graph_says_whether_it_has_links_and_whether_it_makes_them(memory, new_location):
    with quiet(new_location()) as plain:
        assert (plain.graph.makes_links, plain.graph.is_empty()) == (False, True)
    assert (memory.graph.makes_links, memory.graph.is_empty()) == (True, False)
