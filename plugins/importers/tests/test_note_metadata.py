"""What a note says about itself: its title, time, links, tags and fields."""

import os
from datetime import UTC, datetime

import pytest
from support.files import read, read_path, write_all


def note(text, name="Plan.md", **options):
    result = read(name, text, **options)
    assert result.refusals == []
    [draft] = result.drafts
    return draft


def front(*lines, body="Text."):
    return "\n".join(["---", *lines, "---", body])


def values(draft, label):
    return [each.partition(":")[2] for each in draft.properties if each.startswith(f"{label}:")]


def utc(text):
    return datetime.fromisoformat(text).replace(tzinfo=UTC)


@pytest.mark.parametrize(
    ("name", "text", "title", "aliases"),
    [
        ("Trip to Oslo.md", "Text", "Trip to Oslo", []),
        ("Shopping.txt", "Text", "Shopping", []),
        ("Cafe\u0301.md", "Text", "Café", []),
        (f"Roadmap {'0a' * 16}.md", "# Roadmap", "Roadmap", []),
        ("202603041200.md", "# Spaced repetition\nText", "202603041200", ["Spaced repetition"]),
        ("index.md", front("Title: Home"), "Home", []),
        ("q3-budget.md", front("title: Money"), "Money", ["q3-budget"]),
        (
            "ML.md",
            front("aliases: AI, Machine learning"),
            "ML",
            ["AI", "Machine learning", "AI, Machine learning"],
        ),
        ("ML.md", front("alias:", "  - Smith, John"), "ML", ["Smith, John"]),
        ("ML.md", front("aliases:", "tags: null"), "ML", []),
        ("x.md", "title:: Real\nalias:: [[a, b]], c\n\n- Text", "Real", ["a, b", "c"]),
        ("Books.md", "- Dune\n  title:: Dune", "Books", []),
        ("x.org", "#+TITLE: Real\n* Text", "Real", []),
    ],
)
def test_title_and_aliases(name, text, title, aliases):
    draft = note(text, name)
    assert (values(draft, "title"), values(draft, "aliases")) == ([title], aliases)


@pytest.mark.parametrize(
    "text",
    [
        front("created_at: 2026-03-04T14:30:00Z"),
        front("Date Created: Wednesday, March 4th 2026, 2:30:00 pm"),
        front("date created: Wednesday, 4. March 2026, 14:30"),
        front("published: 2020-01-01", "createdAt: 2026-03-04 14:30"),
        front("date: 2026-03-04 9:30:00 -5"),
        front("date: 2026-03-04t09:30:00.00-5:00"),
        front("date: 2026-03-04 20:00:00 +0530"),
        front("date: soon", "created: 2026-03-04 14:30"),
        front("created:", "  - 2026-03-04 14:30"),
        front("", "date: 2026-03-04 14:30"),
        front("# a comment", "date: 2026-03-04 14:30"),
        "\n \n" + front("date: 2026-03-04 14:30"),
        "+++\ndate = 2026-03-04T15:30:00+01:00\n+++\nText.",
        "+++\n\ncreated = '2026-03-04 14:30'\n[extra]\na = 1\n+++\nText.",
    ],
)
def test_the_time_in_front_matter_comes_before_the_one_in_the_name(text):
    draft = note(text, "2020-01-01.md")
    assert (draft.written_at, draft.content) == (utc("2026-03-04 14:30"), "Text.")


@pytest.mark.parametrize(
    ("name", "time"),
    [
        ("2026-03-04.md", "2026-03-04"),
        ("2026_03_04.md", "2026-03-04"),
        ("Standup 2026.03.04 with Ann.txt", "2026-03-04"),
        ("2026-03-04-99-problems.md", "2026-03-04"),
        ("202603041430 An idea.md", "2026-03-04 14:30"),
        ("2026-03-04 1430.md", "2026-03-04 14:30"),
        ("March 4th, 2026.md", "2026-03-04"),
        ("Call 24-03-2026.md", "2026-03-24"),
        ("Call 04-03-2026.md", None),
        ("2026-02-30.md", None),
        ("Order 120260304.md", None),
        ("1984.md", None),
    ],
)
def test_a_date_in_the_name(name, time):
    assert note("Text", name).written_at == (time and utc(time))


def test_without_a_date_the_time_is_the_files(tmp_path):
    write_all(tmp_path, {"Plan.md": "Text", "2026/03/04.md": "Text"})
    os.utime(tmp_path / "Plan.md", (0, utc("2019-05-06 07:08").timestamp()))
    times = [draft.written_at for draft in read_path(tmp_path).drafts]
    assert times == [utc("2019-05-06 07:08"), utc("2026-03-04")]


@pytest.mark.parametrize(
    ("start", "end", "period"),
    [
        ("2026-03-04", "2026-03-09", ["2026-03-04/2026-03-09"]),
        ("'[[2026-03-04]]'", "March 9, 2026", ["2026-03-04/2026-03-09"]),
        ("2026-03-04 09:00", "2026-03-04 10:00", ["2026-03-04T00:00:00Z/2026-03-04T01:00:00Z"]),
        ("March 2026", "May 2026", ["2026-03-01/2026-05-31"]),
        ("2026", "2027", ["2026-01-01/2027-12-31"]),
        ("2026-03-09", "2026-03-04", []),
        ("Oslo", "Bergen", []),
        ("2026-03-04", "", []),
    ],
)
def test_start_and_end_make_a_period(start, end, period):
    draft = note(front(f"start: {start}", f"end: {end}"), timezone="Asia/Tokyo")
    assert values(draft, "period") == period


@pytest.mark.parametrize(
    "text",
    [
        "Intro\n\nstart:: 2026-03-04\nend:: [[2026-03-09]]",
        "- Fair [start:: 2026-03-04] [end:: 2026-03-09]",
        front("date: 2026-03-04", "endDate: 2026-03-09"),
        front("date: 2020-01-01", "start: 2026-03-04", "end: 2026-03-09"),
    ],
)
def test_a_period_may_come_from_fields_or_begin_at_the_date(text):
    assert values(note(text), "period") == ["2026-03-04/2026-03-09"]


def test_fields_under_the_heading_date_the_note_and_stay_properties():
    draft = note("# Plan\n\ncreated:: 2026-03-04\nthread:: cotton\n\nText\ndate:: 2020-01-01")
    assert (draft.written_at, draft.thread) == (utc("2026-03-04"), None)
    assert draft.properties[1:] == ["created:2026-03-04", "thread:cotton", "date:2020-01-01"]


def test_org_gives_its_time_tags_and_links():
    text = "#+DATE: <2026-03-04 Wed 14:30>\n#+filetags: :a:b:\n* [[Oslo]] [[https://a.example/b]]"
    draft = note(text, "x.org")
    assert (draft.written_at, values(draft, "tags")) == (utc("2026-03-04 14:30"), ["a", "b"])
    assert values(draft, "link") == ["Oslo"]


def test_an_excalidraw_note_keeps_its_words_and_not_its_drawing():
    body = "## Text Elements\nFloor plan\n%%\n## Drawing\n```compressed-json\nN4KAkARA\n```\n%%"
    draft = note(front("excalidraw-plugin: parsed", body=body))
    assert draft.content == "## Text Elements\nFloor plan"
    assert note(body).content == body


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ('owner: "[[Ann Lee]]"', ["owner:Ann Lee", "owner:[[Ann Lee]]", "link:Ann Lee"]),
        ('see: "ask [[A/Cy]]"', ["see:ask Cy", "see:ask [[A/Cy]]", "link:Cy"]),
        ("tags: a b", ["tags:a b", "tags:a", "tags:b"]),
        ("aliases: Lee, Ann", ["aliases:Lee", "aliases:Ann", "aliases:Lee, Ann"]),
        ('tags: ["Oslo, Norway", "a;b"]', ["tags:Oslo, Norway", "tags:a;b"]),
    ],
)
def test_a_value_in_front_matter_is_also_kept_as_typed(line, expected):
    assert note(front(line)).properties[1:] == expected


@pytest.mark.parametrize(
    "text",
    [
        "#plan and #work/q3.",
        front("tags: [plan, work/q3]"),
        front("tags: [#plan, #work/q3]"),
        front("tags: #plan #work/q3"),
        front("tag: plan, '#work/q3'".replace("'", "")),
        front("Tags:", "  - '#plan'", "  - #work/q3"),
        front("tags:", "\t- plan", "\t- work/q3"),
        front("tags: plan", body="#plan #work/q3"),
        "+++\n[taxonomies]\ntags = ['plan', 'work/q3']\n+++\nText",
        "tags:: [[plan]], #[[work/q3]]\n- Text",
    ],
)
def test_a_tag_is_the_same_however_it_is_written(text):
    assert values(note(text), "tags") == ["plan", "work/q3", "work"]


def test_what_only_looks_like_markup_gives_no_property():
    text = (
        "# Plan\nIssue #1984, C#, https://a.example/#top, [x](#anchor), &#39;, colour #1a2b3c,\n"
        '<b style="color: #fff">std::vector</b> `#code [[code]]` ![[photo.png]] [[#Heading]]\n\n'
        "- ```c\n  #include [[x]]\n  key:: value\n  ```\n\nCode:\n\n    #define X\n"
    )
    assert note(text).properties == ["title:Plan"]


def test_links_name_the_linked_note():
    text = front(
        'author: "[[People/Ann Lee|Ann]]"',
        "with: [[Bo]], [[Cy: a life]]",
        "places:",
        "  - [[Oslo, Norway]]",
        body="[[One#Part|it]] ![[Two#^block]] | [[Three\\|3]] | [four](sub/Four%20More.md) #日本語",
    )
    draft = note(text)
    people = ["Ann Lee", "Bo", "Cy: a life", "Oslo, Norway"]
    assert values(draft, "link") == [*people, "One", "Two", "Three", "Four More"]
    named = [*values(draft, "author"), *values(draft, "with"), *values(draft, "places")]
    assert [name for name in named if "[[" not in name] == people
    assert values(draft, "tags") == ["日本語"]


def test_a_links_label_and_a_singular_key_are_not_lost():
    draft = note(front('by: "[[p17|Ann Lee]]"', "tag: a"))
    assert {"by:p17", "by:Ann Lee", "tags:a", "tag:a", "link:p17"} <= set(draft.properties)


@pytest.mark.parametrize(("value", "time"), [("true", None), ("1965", None), ("2026-03-04",) * 2])
def test_published_counts_only_with_a_whole_date(value, time):
    result = read("a.md", front(f"published: {value}"))
    assert (result.drafts[0].written_at, result.warnings) == (time and utc(time), [])


def test_fields_in_the_text_become_properties():
    text = "Intro\n- status:: open\n**Owner**:: [[Ann]]\n"
    text += "It is [due:: 2026-03-04] (mood:: calm)\nid:: 7"
    draft = note(text)
    expected = ["status:open", "Owner:Ann", "due:2026-03-04", "mood:calm", "link:Ann"]
    assert (draft.properties[1:], draft.content, draft.id) == (expected, text, "Plan.md")


@pytest.mark.parametrize(
    ("line", "kept"),
    [
        ("date: someday", "date:someday"),
        ("created: {{date:YYYY}}", "created:{{date:YYYY}}"),
        ("id: [1]", "id:1"),
        ("thread: " + "x" * 600, "thread:" + "x" * 600),
        ("properties: bare", "properties:bare"),
        ("summary: Plan: the sequel", "summary:Plan: the sequel"),
        ('quote: "never closed', 'quote:"never closed'),
        ("mood:calm", "mood:calm"),
        ("by: @ann", "by:@ann"),
        ("long: " + "x" * 9000, "long:" + "x" * 8187),
        ('nul: "\\0"', "status:open"),
    ],
    ids=lambda text: text[:20],
)
def test_one_bad_value_costs_only_a_warning(line, kept):
    result = read("Plan.md", front("status: open", line, "tags:", "  - a"))
    [draft], [warning] = result.drafts, result.warnings
    assert {"status:open", "tags:a", kept} <= set(draft.properties)
    assert (draft.content, repr(line.partition(":")[0]) in warning) == ("Text.", True)


def test_a_note_with_too_many_links_keeps_the_first():
    result = read("Index.md", " ".join(f"[[Note {n}]]" for n in range(1500)), split=True)
    assert {len(draft.properties) for draft in result.drafts} == {999}
    assert "only its first 999 properties" in result.warnings[0]


def test_a_note_that_is_only_front_matter_has_its_title_as_content():
    draft = note(front("rating: 7", body="\n"), "Kyoto.md")
    assert (draft.content, draft.properties) == ("Kyoto", ["title:Kyoto", "rating:7"])


def test_an_obsidian_vault_follows_its_settings(tmp_path):
    files = {
        ".obsidian/templates.json": '{"folder": "Meta/Templates/"}',
        ".obsidian/daily-notes.json": '{"format": "YYYY/MMMM/DD-MM-YYYY [log] ddd",'
        ' "template": "Meta/Day"}',
        "Meta/Day.md": "{{date}}",
        "Meta/Templates/Day.md": "{{date}}",
        "Daily/2026/March/04-03-2026 log Wed.md": "Text",
        "Trips.base": "views: []",
    }
    write_all(tmp_path, files)
    for path in tmp_path, tmp_path / "Daily":
        assert [draft.written_at for draft in read_path(path).drafts] == [utc("2026-03-04")]


def test_a_logseq_graph_follows_its_settings(tmp_path):
    page = "Done_At:: today\ncreated-at:: 1772634600000\n\n- See [[lang/C#]]\n  collapsed:: true\n"
    files = {
        "logseq/config.edn": '{;; :hidden ["/pages"]\n :hidden ["/old"]\n'
        ' :journal/file-name-format "dd_MM_yyyy"}',
        "logseq/bak/pages/a.md": "Text",
        "old/a.md": "Text",
        "journals/05_03_2026.md": "-\n",
        "journals/04_03_2026.md": "- Met #[[Ann Lee]]\n  id:: 60a7\n  :LOGBOOK:\n  :END:\n- Bye",
        "pages/work___Why%3F.md": page,
    }
    write_all(tmp_path, files)
    journal, why = read_path(tmp_path).drafts
    assert (journal.written_at, journal.content) == (utc("2026-03-04"), "- Met #[[Ann Lee]]\n- Bye")
    assert values(journal, "tags") == ["Ann Lee"]
    assert values(journal, "aliases") == ["Mar 4th, 2026"]
    assert why.written_at == utc("2026-03-04 14:30")
    assert {"title:work/Why?", "done-at:today", "link:lang/C#"} <= set(why.properties)
    assert "collapsed" not in why.content


@pytest.mark.parametrize(
    ("pattern", "alias"),
    [("EEEE, dd.MM.yyyy", "Sunday, 22.03.2026"), ("E do MMMM", "Sun 22nd March")],
)
def test_a_logseq_journal_has_the_name_that_links_give_it(tmp_path, pattern, alias):
    config = f'{{:journal/page-title-format "{pattern}"}}'
    write_all(tmp_path, {"logseq/config.edn": config, "journals/2026_03_22.md": "- Text"})
    [journal] = read_path(tmp_path, timezone="Asia/Tokyo").drafts
    assert values(journal, "aliases") == [alias]
