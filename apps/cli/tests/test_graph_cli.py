"""`tagwell graph ...` and `tagwell migrate`."""

import json
import re

import pytest
from support.commands import rows, run
from support.graphs import DUMPS, linking_profile, load_format_1
from support.stores import ids, quiet, sql

import tagwell

RENEWAL = "36181050e60674cd"
NO_LINKS = "the graph is empty; links need a profile that makes them, such as 'graph'\n"


@pytest.fixture
def database():
    return "sqlite"


@pytest.fixture
def store(location, monkeypatch):
    monkeypatch.setenv("TAGWELL_STORE", location)
    return location


@pytest.fixture
def memory(store, tmp_path, distributions):
    with quiet(store, profile=linking_profile(tmp_path, distributions)) as opened:
        opened.add_many(
            {"id": key, "content": content, "written_at": "2027-03-01"}
            for key, content in [
                ("a", "Acme>renewal; Bolt>renewal"),
                ("b", "Acme>renewal"),
                ("c", "Acme>price"),
                ("d", "Bolt>move"),
            ]
        )
        yield opened


def lines(*arguments):
    ran = run(*arguments)
    assert (ran.status, ran.err) == (0, "")
    return ran.out.splitlines()


def test_each_operator_prints_for_people(memory):
    assert lines("graph", "tags", "acme") == [
        "records  tag      id",
        f"      2  renewal  {RENEWAL}",
        f"      1  price    {memory.graph.tag('price').id}",
    ]
    heading, content = lines("graph", "contents", "acme", "price")
    assert (heading.split()[0], content.strip()) == ("c", "Acme>price")
    assert lines("graph", "links", "d") == ["cue   tag   made by", "Bolt  move  pairs 1.0"]
    assert lines("graph", "tag", RENEWAL) == [
        f"renewal  {RENEWAL}  2 records",
        "records  cue",
        "      2  Acme",
        "      1  Bolt",
    ]


@pytest.mark.parametrize(
    ("command", "keys"),
    [
        ("tags Acme", {"id": RENEWAL, "tag": "renewal", "records": 2}),
        (f"contents Acme {RENEWAL}", {"id": "b", "content": "Acme>renewal", "version": 1}),
        ("links a", {"kind": "link", "cue": "Acme", "tag": "renewal", "plugin": "pairs"}),
        (
            "tag renewal",
            {
                "id": RENEWAL,
                "tag": "renewal",
                "records": 2,
                "cues": [{"cue": "Acme", "records": 2}],
            },
        ),
    ],
)
def test_each_operator_prints_pages_of_json(memory, command, keys):
    arguments = ["graph", *command.split(), "--limit", 1, "--json"]
    first = run(*arguments)
    assert [row | keys for row in first.rows] == first.rows != []
    cursor = re.fullmatch(r"1 of 2 shown; for the next page, add --cursor (\S+)\n", first.err)[1]
    second = run(*arguments, "--cursor", cursor)
    assert (len(second.rows), second.err) == (1, "1 of 2 shown\n")
    assert second.rows != first.rows


def test_a_page_past_a_tags_last_cue_says_so(memory):
    cursor = memory.graph.tag("renewal", limit=1).cues.next_cursor
    memory.update("a", "Acme>renewal")
    assert run("graph", "tag", "renewal", "--cursor", cursor).err == "no more cues\n"


@pytest.mark.parametrize(
    ("command", "note"),
    [
        ("tags nobody", "no record has that cue"),
        ("contents Bolt price", "no record joins that cue to that tag"),
        ("links bare", "the record has no links"),
        ("walk nobody", "no record has any of those cues"),
    ],
)
def test_an_empty_answer_says_why(memory, store, command, note):
    memory.add("nothing linked", id="bare")
    assert run("graph", *command.split()) == (0, "", f"{note}\n")
    with quiet(store, profile="default", adopt=False) as other:
        other.retag(switch=True)
    assert run("graph", *command.split()) == (0, "", NO_LINKS)


def test_what_does_not_exist_is_an_error(memory):
    for command in ("links", "tag"):
        ran = run("graph", command, "nothing")
        assert (ran.status, ran.out, "'nothing'" in ran.err) == (1, "", True)


def test_a_walk_prints_as_a_tree_a_diagram_or_json(memory):
    arguments = "graph", "walk", "Bolt", "--question", "any move?", "--depth", 3
    assert lines(*arguments) == [
        "Bolt",
        "├─ [move]",
        "│  └─ d: Bolt>move",
        "└─ [renewal]",
        "   └─ a: Acme>renewal; Bolt>renewal",
        "      └─ Acme",
        "         ├─ [renewal]",
        "         │  └─ b: Acme>renewal",
        "         └─ [price]",
        "            └─ c: Acme>price",
    ]
    assert lines(*arguments, "--mermaid")[:2] == ["flowchart LR", '    n0(["Bolt"])']
    walked = memory.graph.walk("Bolt", question="any move?")
    assert rows(*arguments) == [reached.to_json() for reached in walked.reached]


@pytest.mark.parametrize(
    ("arguments", "reached", "cut"),
    [
        ("Acme --depth 1", "bac", "1 cue"),
        ("Acme Bolt --cues-per-hop 1", "bac", "1 cue"),
        ("Acme --tags-per-cue 1 --records-per-tag 1", "b", "1 tag, 1 record"),
        ("Acme --limit 1", "b", "2 records"),
    ],
)
def test_a_walk_tells_what_its_bounds_cut(memory, arguments, reached, cut):
    ran = run("graph", "walk", *arguments.split(), "--json")
    assert ([row["id"] for row in ran.rows], ran.err) == (list(reached), f"not followed: {cut}\n")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--question", " "], "give a cue, or --question"),
        (["Acme", "--mermaid", "--json"], "give --mermaid or --json, not both"),
    ],
)
def test_a_walk_refuses_wrong_usage(arguments, message):
    ran = run("graph", "walk", *arguments)
    assert ran.status == 2
    assert re.search(rf"\s{message}\s", ran.err)


def test_terminal_escapes_print_as_text(memory):
    memory.add("\x1bc>\x1b7", id="e")
    for command in ("tags \x1bc", "tag \x1b7", "links e", "walk \x1bc"):
        printed = "\n".join(lines("graph", *command.split()))
        assert "\\x1b7" in printed
        assert "\x1b" not in printed


def test_migrate_prints_every_tables_counts_once(store):
    load_format_1(store)
    counts = json.loads((DUMPS / "counts.json").read_text())
    ran = run("migrate")
    heading, *printed = map(str.split, ran.out.splitlines())
    assert (ran.status, heading) == (0, ["table", "before", "after"])
    assert ["tw_records", *[str(counts["tw_records"])] * 2] in printed
    assert ran.err == "migrated the store from format 1 to 4\n"
    assert run("migrate") == (0, "", "the store already has format 4\n")


def test_migrate_prints_json_and_takes_a_profile(store):
    load_format_1(store)
    assert {"table": "tw_links", "before": None, "after": 0} in rows(
        "migrate", "--profile", "graph"
    )
    with quiet(store, read_only=True) as memory:
        assert memory.status().plugins[-1].name == "links"


@pytest.mark.parametrize("command", [["graph", "tags", "Acme"], ["status"]])
def test_any_command_migrates_and_says_so(store, command):
    load_format_1(store)
    ran = run(*command)
    assert ran.err.startswith("migrated the store from format 1 to 4\n")


def test_migrate_makes_no_store(store):
    assert run("migrate").status == 1


@pytest.mark.parametrize("command", ["migrate", "status"])
def test_the_graph_answers_once_any_command_has_rebuilt_an_older_index(memory, store, command):
    sql(store, "UPDATE tw_meta SET value = '1' WHERE name = 'index'")
    with pytest.raises(tagwell.StoreError, match="has an older index and is open read-only"):
        quiet(store, read_only=True)
    assert run(command).status == 0
    with quiet(store, read_only=True) as reader:
        assert ids(reader.graph.contents("acme", "price")) == ["c"]
