"""Text and Markdown: front matter, and splitting."""

from datetime import UTC, datetime

import pytest
from support.files import read

from tagwell import limits

FRONT_MATTER = """\
---
id: 007
title: Plan
draft: no
date: 2026-03-04
tags: [a, b]
---

The text.
"""
SECTIONS = """\
Before any heading.

# One
## One and a half ##

First.

Second.

````md
```
# not a heading

```
````

Two in C#
=========
#hashtag
"""


@pytest.mark.parametrize("text", [FRONT_MATTER, "\ufeff" + FRONT_MATTER.replace("\n", "\r\n")])
def test_front_matter_gives_fields_and_properties(text):
    [draft] = read("a.md", text).drafts
    assert (draft.id, draft.content) == ("007", "The text.")
    assert draft.written_at == datetime(2026, 3, 4, tzinfo=UTC)
    assert draft.properties == ["tags:a", "tags:b", "title:Plan", "draft:no"]


def test_front_matter_follows_the_options():
    [draft] = read("a.md", FRONT_MATTER, keep=["date"], extra="ignore").drafts
    assert (draft.written_at, draft.properties) == (None, ["date:2026-03-04"])


@pytest.mark.parametrize(
    ("text", "warnings"),
    [("---\nA rule above\n---\nand text", 0), ("---\ntitle: a: b\n---\nText", 1), ("---\na: b", 0)],
)
def test_what_is_not_front_matter_stays_in_the_text(text, warnings):
    result = read("a.md", text)
    assert (result.contents, len(result.warnings)) == ([text], warnings)


def test_aliases_in_front_matter_cannot_multiply():
    levels = [f"l{n}: &l{n} [{', '.join([f'*l{n - 1}'] * 9)}]" for n in range(1, 12)]
    result = read("a.md", "\n".join(["---", "l0: &l0 x", *levels, "---", "Text"]))
    assert "counting aliases" in result.warnings[0]


def test_a_split_follows_headings_but_not_those_in_code():
    drafts = read("a.md", SECTIONS, split=True, part_size=2000).drafts
    assert [(draft.content[:9], draft.properties[2:]) for draft in drafts] == [
        ("Before an", []),
        ("# One\n## ", ["section:One and a half"]),
        ("Two in C#", ["section:Two in C#"]),
    ]


def test_a_long_section_is_cut_between_paragraphs_and_then_at_sentences():
    text = "One two.\n\nThree.\n\nFour five six seven. Eight nine ten eleven."
    assert read("a.txt", text, split=True, part_size=25).contents == [
        "One two.\n\nThree.",
        "Four five six seven.",
        "Eight nine ten eleven.",
    ]


def test_a_document_past_the_limit_needs_a_split():
    text = "word " * (limits.CONTENT_BYTES // 5 + 1)
    assert "--split" in read("a.txt", text).refusals[0]
    assert len(read("a.txt", text, split=True, part_size=1_000_000).drafts) == 17


@pytest.mark.parametrize("item", ["- ```sh", "1. Run:\n   ```sh", "> ```sh"])
def test_a_code_fence_in_a_list_item_hides_no_heading_and_makes_none(item):
    indent = "> " if item[0] == ">" else " " * (item.index(" ") + 1)
    text = f"# One\n\n{item}\n{indent}# a comment\n{indent}```\n\n# Two\n\nText."
    sections = [draft.properties[-1] for draft in read("One.md", text, split=True).drafts]
    assert sections == ["section:One", "section:Two"]
