"""Notes that are not Markdown."""

import json

from support.files import read

ORG = """:PROPERTIES:
:ID: 77aa
:ROAM_ALIASES: "Odd jobs" Chores
:END:
#+setupfile: ./hugo.org
#+title: Tasks
* TODO Fix the gate :garden:@home:
:PROPERTIES:
:ID: 1234
:SUPPLIER: Acme
:END:
:LOGBOOK:
CLOCK: [2026-03-04 Wed 10:00]--[2026-03-04 Wed 11:00] =>  1:00
- The post is rotten
:END:
See [[id:abcd][Gate
hinges]], [[file:paint.org][Paint]] and [[https://a.test][the shop]].
#+begin_src sh
[[ -f x ]]
:END:
#+end_src
** Later
Oil it.
"""


def test_org_gives_links_tags_and_properties_without_its_bookkeeping():
    [note] = read("tasks.org", ORG).drafts
    assert set(note.properties) == {
        *("title:Tasks", "aliases:Odd jobs", "aliases:Chores", "tags:garden", "tags:@home"),
        *("supplier:Acme", "link:Gate hinges", "link:Paint"),
    }
    assert note.content.startswith(
        "#+title: Tasks\n* TODO Fix the gate :garden:@home:\n- The post is rotten\nSee Gate\nhinges"
    )
    assert "[[ -f x ]]\n:END:" in note.content


def test_org_is_split_at_its_headings():
    last = read("tasks.org", ORG, split=True).drafts[-1]
    assert (last.content, last.properties[-1]) == ("** Later\nOil it.", "section:Later")


def test_a_canvas_is_a_note_of_its_cards_and_arrows():
    nodes = [
        {"type": "file", "file": "Garden/Shed.md", "y": 9},
        {"type": "text", "text": "Order the pergola #todo", "y": -3},
        {"type": "group", "label": "Spring", "y": -5},
    ]
    canvas = json.dumps({"nodes": nodes, "edges": [{"label": "depends on"}, {}]})
    [note] = read("Board.canvas", canvas).drafts
    assert note.content == "Spring\n\nOrder the pergola #todo\n\n[[Garden/Shed]]\n\ndepends on"
    assert note.properties == ["title:Board", "tags:todo", "link:Shed"]
    assert "damaged" in read("Board.canvas", canvas[:-9]).refusals[0]


def test_a_terminal_s_colour_codes_stay_out_of_properties():
    [note] = read("a.md", "\x1b[31m#red\x1b[0m and #bell\a [[\x1b[1mBold\x1b[0m]]").drafts
    assert note.properties == ["title:a", "tags:red", "tags:bell", "link:Bold"]


def test_the_tags_for_an_export_are_tags():
    [draft] = read("a.org", "#+hugo_tags: robots rl\nText").drafts
    assert {"tags:robots", "tags:rl"} <= set(draft.properties)


def test_a_colour_code_does_not_spoil_front_matter():
    [draft] = read("a.md", "---\ntags: [\x1b[31mred\x1b[0m]\n---\nText").drafts
    assert (draft.content, draft.properties[-1]) == ("Text", "tags:red")
