"""A walk as a tree, and as a Mermaid diagram."""

import tagwell
from tagwell.contracts.graph import Cut, Reached, Step, Walk
from tagwell_cli.drawing import as_mermaid, as_tree


def walk_of(*records):
    """Each record is (the id that it was reached from, cue, tag, id, content)."""
    paths, reached = {None: []}, []
    for parent, cue, tag, key, content in records:
        paths[key] = [*paths[parent], Step(cue, tag, key)]
        reached.append(Reached(tagwell.Record(id=key, content=content), paths[key]))
    return Walk([], reached, Cut())


WALK = walk_of(
    (None, "Ann", "work", "d", "At\n work"),
    (None, "Ann", "work", "a", "x" * 80),
    (None, "Bob", "work", "f", "Too"),
    (None, "Ann", "rest", "e", "x" * 81),
    ("a", "Acme", "move", "b", "Moved"),
)


def test_a_walk_is_drawn_as_a_tree():
    assert as_tree(WALK) == [
        "Ann",
        "├─ [work]",
        "│  ├─ d: At work",
        f"│  └─ a: {'x' * 80}",
        "│     └─ Acme",
        "│        └─ [move]",
        "│           └─ b: Moved",
        "└─ [rest]",
        f"   └─ e: {'x' * 80}…",
        "Bob",
        "└─ [work]",
        "   └─ f: Too",
    ]


def test_a_walk_is_drawn_as_a_diagram():
    diagram = as_mermaid(WALK)
    assert diagram[:4] + diagram[8:9] + diagram[10:] == [
        "flowchart LR",
        '    n0(["Ann"])',
        '    n0 --> n1{{"work"}}',
        '    n1 --> n2["d#58; At work"]',
        '    n0 --> n7{{"rest"}}',
        '    n9(["Bob"])',
        '    n9 --> n10{{"work"}}',
        '    n10 --> n11["f#58; Too"]',
    ]


def test_text_stays_text_in_a_diagram():
    assert as_mermaid(walk_of((None, 'a "<b>" #_', "1. direction TB", "`é`", "{}")))[1:] == [
        '    n0(["a #34;#60;b#62;#34; #35;#95;"])',
        '    n0 --> n1{{"1#46; direction#32;TB"}}',
        '    n1 --> n2["#96;é#96;#58; #123;#125;"]',
    ]


def test_records_that_read_alike_stay_apart():
    walk = walk_of((None, "x", "t", "a", "b: c"), (None, "x", "t", "a: b", "c"))
    assert as_tree(walk)[2:] == ["   ├─ a: b: c", "   └─ a: b: c"]


def test_a_walk_of_any_depth_can_be_drawn():
    walk = walk_of(*((f"r{n - 1}" if n else None, f"c{n}", "t", f"r{n}", "x") for n in range(400)))
    assert as_tree(walk)[-1] == "   " * 1198 + "└─ r399: x"
    assert as_mermaid(walk)[-1] == '    n1198 --> n1199["r399#58; x"]'
