from pathlib import Path

import pytest

import tagwell
from tagwell_links import Links, roles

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


def test_a_word_has_at_most_forty_characters():
    assert links(f"{'X' * 41} and {'Y' * 40} paid.") == f"{'Y' * 40}: pay"


def test_a_sentence_is_not_cut_where_a_passage_ends():
    content = " " * 49_995 + "Tom signed the lease. Priya paid."
    assert links(content) == "Tom: lease, sign; lease: sign; Priya: pay"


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
