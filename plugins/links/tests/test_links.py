from pathlib import Path

import pytest

import tagwell
from tagwell_links import Links, budget, roles

LINES = Path(__file__).with_name("cases.txt").read_text("utf-8").splitlines()[2:]
CASES = [tuple(part.strip() for part in line.split("=>")) for line in LINES]


def links(content):
    tags = {}
    for link in Links().extract(tagwell.Record(content=content)):
        tags.setdefault(link.cue, []).append(link.tag)
    return "; ".join(f"{cue}: {', '.join(found)}" for cue, found in tags.items())


def wrong_cases():
    return [(text, links(text), expected) for text, expected in CASES if links(text) != expected]


def test_cases():
    assert wrong_cases() == []


def test_every_rule_decides_some_case(monkeypatch):
    rewrites = roles.REWRITES
    idle = []
    for at, rule in enumerate(roles.RULES):
        monkeypatch.setattr(roles, "REWRITES", rewrites[:at] + rewrites[at + 1 :])
        if all(links(text) == expected for text, expected in CASES):
            idle.append(rule)
    assert idle == []


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("Ann: I resigned.\nBen: I retired.\nNote: I moved.", "Ann: resign; Ben: retire"),
        ("Ann: I resigned.\r\nBen: I retired.\r\n", "Ann: resign; Ben: retire"),
        ("Ben retired.\nAnn: Hi!\n\nI resigned.", "Ben: retire; Ann: resign"),
        ("Ann:\nI resigned.", "Ann: resign"),
        ("Ann: \nBen: I retired.", "Ben: retire"),
        ("Ann signed the\nlease", "Ann: lease, sign; lease: sign"),
        ("Ann signed\nThe lease expired", "Ann: sign; lease: expire"),
        ("Ann resigned\n- budget\n- roof", "Ann: resign"),
        ("Zoe\u0308: I resigned. Rene\u0301 retired.", "Zoë: resign; René: retire"),
    ],
)
def test_lines_and_turns(content, expected):
    assert links(content) == expected


def test_a_link_is_given_once_whatever_its_case():
    assert links("Tom paid. TOM paid. Tom paid.") == "Tom: pay"
    assert links("Weiß paid. Weiss paid.") == "Weiß: pay; Weiss: pay"


def test_a_compounds_head_is_its_last_noun():
    assert links("Ann took a pottery wheel class.").startswith("Ann: wheel class, class;")


def test_a_word_has_at_most_forty_characters():
    assert links(f"{'X' * 41} and {'Y' * 40} paid.") == f"{'Y' * 40}: pay"


FILLER = "It was so. "


def test_a_record_of_600_characters_is_read_whole():
    assert links("```\nThe roof sagged.\n```".ljust(600)) == "roof: sag"
    assert links("```\nThe roof sagged.\n```".ljust(601)) == ""


def test_a_long_record_gives_its_opening_and_the_sentences_with_new_names():
    middle = "The boiler failed. Dr. Shah paid 3.5 for the\nlease. Gardens need water. Shah left. "
    content = f"The roof sagged. {FILLER * 200}{middle}{FILLER * 200}\nAnn: I resigned. I retired."
    assert links(content) == "roof: sag; Shah: lease, pay; lease: pay; Ann: resign"


def test_the_opening_is_read_however_many_names_follow():
    names = "".join(f"Zorb{a}{b} paid. " for a in "abcdefghij" for b in "abcdefghij")
    assert budget.excerpts([([], f"It sagged. {names}")])[0][1].startswith("It sagged.")


def test_prose_is_read_on_both_sides_of_code():
    content = f"The roof sagged.```{'Tom paid. ' * 100}```The boiler failed"
    assert links(content) == "roof: sag; boiler: fail"


@pytest.mark.parametrize(("length", "read"), [(663, 60), (664, 61), (4000, 66), (40_000, 101)])
def test_what_is_read_grows_slowly_with_the_length(monkeypatch, length, read):
    monkeypatch.setattr(budget, "MOST_READ", 1001)
    [(_, text)] = budget.excerpts([([], ("It was so!" * 4000)[:length])])
    assert text.count("so!") == read


@pytest.mark.parametrize(("length", "kept"), [(1999, 20), (2000, 21), (4000, 22), (10**7, 1000)])
def test_the_links_kept_grow_slowly_with_the_length(length, kept):
    found = [(f"cue {n}", "t") for n in range(1001)]
    assert budget.best(found, length) == found[:kept]


def test_every_cue_keeps_a_link_before_any_keeps_two_and_names_go_first(monkeypatch):
    for most, expected in [
        (1, "Tom: lease"),
        (3, "roof: sag; Tom: lease; lease: sign"),
        (4, "roof: sag; Tom: lease, sign; lease: sign"),
        (5, "roof: sag, collapse; Tom: lease, sign; lease: sign"),
    ]:
        monkeypatch.setattr(budget, "LINKS", most)
        assert (
            links("The roof sagged. The roof collapsed. Tom signed the lease. Tom left.")
            == expected
        )


@pytest.mark.parametrize(
    "forms",
    [
        "be is was been being",
        "get gets got gotten getting",
        "have has had having",
        "do does did done doing",
        "go goes went gone going",
        "make makes made making",
        "take takes took taken taking",
        "thing things stuff",
    ],
)
def test_a_vague_word_is_never_a_tag(forms):
    frames = ["Tom {} a dog", "Tom likes the {}", "Tom did not {}", "{} with Tom", "A dog {} up"]
    for form in forms.split():
        for word in (form, form.title(), form.upper()):
            for frame in frames:
                found = Links().extract(tagwell.Record(content=frame.format(word)))
                assert not {link.tag.removeprefix("not ") for link in found} & {*forms.split()}
