"""Every deliberate break with a release. Any other difference in a program's answers is a fault."""

from collections.abc import Callable
from datetime import UTC, datetime
from typing import NamedTuple

MANUAL = "the examples in the release's manual"


class Break(NamedTuple):
    step: str
    """Words of its upgrade step, which CHANGELOG.md must hold."""
    path: str
    """A pattern for the places in a program's answers where it shows, or MANUAL."""
    adapt: Callable
    """Given the release's value and today's, returns today's without this change. For MANUAL, it
    is given an example's code, and returns that after the upgrade step."""


def with_keys(*keys):
    return lambda old, new: new | {key: old[key] for key in keys if key in old}


def without_topic_hits(old, new):
    found = {hit["id"] for hit in old}
    return [hit for hit in new if hit.get("matched", True) or hit["id"] in found]


BREAKS = [
    Break("by topic", r"/\d+ search/results", without_topic_hits),
    Break(
        "by topic",
        r"/similar\b.*/snippet/marks",
        lambda old, new: [mark for mark in new if mark in old],
    ),
    Break(
        "estimate",
        r"/.*\bcontext\b.*/tokens",
        lambda old, new: old if abs(new - old) <= old / 10 else new,
    ),
    Break(
        "`thread_b`",
        r"/profile warnings",
        lambda old, new: [text for text in new if "no longer have any effect" not in text],
    ),
    Break(
        "`standing`",
        r"/(.*[Ss]tatus.*|variables)/plugins",
        lambda old, new: [each for each in new if each["name"] not in ("quantities", "standing")],
    ),
    Break(
        "--switch",
        r"/a smaller profile",
        lambda old, new: new.replace("kept links", "dropped links"),
    ),
    Break(
        "`memory.store.namespaces()`",
        r"/python/(Async)?Memory",
        with_keys("namespaces", "migrated"),
    ),
    Break(
        "`tagwell_literal`", MANUAL, lambda code: code.replace("tagwell.literal", "tagwell_literal")
    ),
    Break("TZ=UTC", r"/in Tokyo, .*", lambda old, new: new + 9 * 3600),
    Break(
        "UTC offset",
        r"/(row|get row|timeline --namespace notes)/(rows/\d/)?written_at",
        lambda old, new: f"{datetime.fromisoformat(new).astimezone(UTC):%FT%TZ}",
    ),
    # The program purges an id that two records have had. Each now has a marker of its own.
    Break(
        "purge in an archive",
        r"/(export|the attributes of Exported)/versions",
        lambda old, new: new - 1,
    ),
    Break(
        "given twice",
        r"/counts -n 1 --limit 1",
        lambda old, new: old if new == {"status": 2, "rows": []} else new,
    ),
    Break("`create_namespaces`", r"/.*/import/post", with_keys("create_namespaces")),
]
