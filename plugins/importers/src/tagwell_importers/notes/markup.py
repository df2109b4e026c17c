"""What Obsidian and Logseq add to Markdown: [[links]], #tags and `key:: value` fields."""

import re
from collections.abc import Iterable, Iterator
from urllib.parse import unquote

WIKILINK = re.compile(r"\[\[([^\[\]\n]{1,500})\]\]")
NOTE_LINK = re.compile(r"\]\(<?([^():<>\n]{1,500}?\.md)(?:#[^()\n]{0,200})?>?\)")
# A tag ends at a space or at punctuation, so it may hold any script, and emoji.
TAG = re.compile(
    r"(?<![^\s])#(?:\[\[([^\[\]\n]{1,500})\]\]"
    r"|([^\s\0-,.:-@\[-^`{-\x9f\u2000-\u200b\u2010-\u206f\u3000-\u303f\uff01-\uff0f\uff1a-\uff1f]+))"
)
TAG_LEVELS = 8
KEY = r"[^\W\d][\w -]{0,59}"
LINE_FIELD = re.compile(
    rf"^[ \t>]*+(?:[-*+] +)?[*_]{{0,2}}({KEY}?)[*_]{{0,2}}::[ \t]+(\S.*)", re.MULTILINE
)
INLINE_FIELD = re.compile(
    rf"[\[(]({KEY})::[ \t]*((?:\[\[[^\[\]\n]{{1,500}}\]\]|[^\[\]()\n]){{1,500}}+)[\])]"
)
# A comma inside a link does not separate.
LIST_ITEM = re.compile(r"(?:\[\[[^\[\]\n]{1,500}\]\]|[^,;|，\n])+")
ATTACHMENT = re.compile(
    r"\.(?:png|jpe?g|gif|svg|webp|bmp|avif|heic|mp[34]|m4a|wav|ogg|flac|webm|mov|mkv|base)$", re.I
)
HTML_TAG = re.compile(r"<[a-zA-Z][^<>\n]{0,1000}>")
# CSS colours that hold a digit; #facade and #decade stay tags.
COLOUR = re.compile(r"(?=.*\d)[0-9a-fA-F]{6}(?:[0-9a-fA-F]{2})?")


def links(text: str, *, namespaced: bool) -> Iterator[str]:
    """The names of the linked notes. Where names are `namespaced`, a slash is part of the name."""
    targets = [*WIKILINK.findall(text), *map(unquote, NOTE_LINK.findall(text))]
    for target in targets:
        name = _name(target, namespaced)
        if name and "://" not in target and not ATTACHMENT.search(name):
            yield name


def unlinked(value: str, *, namespaced: bool) -> str:
    """The value with each link replaced by the name of the note."""
    return WIKILINK.sub(lambda link: _name(link[1], namespaced) or link[1], value)


def link_labels(value: str) -> Iterator[str]:
    """The labels, as in `[[p17|Ann Lee]]`, that say more than their link's target."""
    for link in WIKILINK.findall(value):
        target, _, label = link.partition("|")
        if label.strip().casefold() not in target.casefold():
            yield label.strip()


def tags(text: str) -> Iterator[str]:
    for bracketed, word in TAG.findall(HTML_TAG.sub("<>", WIKILINK.sub(_hide_heading, text))):
        tag = bracketed or word.rstrip("/")
        if bracketed or not (tag.replace("-", "").isdigit() or COLOUR.fullmatch(tag)):
            yield tag


def fields(text: str) -> Iterator[tuple[str, str]]:
    if "::" in text:
        yield from LINE_FIELD.findall(text)
        yield from INLINE_FIELD.findall(text)


def items(value: str) -> list[str]:
    """The entries of a list that is typed as `a, [[b, c]]`."""
    return [item for each in LIST_ITEM.findall(value) if (item := each.strip())]


def with_parents(tags: Iterable[str]) -> list[str]:
    """A note tagged `home/kitchen` is tagged `home` too, as in Obsidian."""
    found = []
    for tag in tags:
        levels = tag.split("/", TAG_LEVELS)
        found += [tag, *("/".join(levels[:depth]) for depth in range(1, len(levels)))]
    return [tag for tag in found if tag.strip()]


def tag_list(value: str, *, is_one_item: bool) -> list[str]:
    """The tags of a field, whether typed as `a, b` or as `#a #b`."""
    given = [value] if is_one_item else items(value)
    words = (word for item in given for word in re.split(r"\s(?=#)", item))
    return [tag for word in words if (tag := unlinked(word.lstrip("#"), namespaced=True).strip())]


def _name(target: str, namespaced: bool) -> str:
    name = target.partition("|")[0].rstrip("\\")
    if not namespaced:
        name = name.partition("#")[0].rpartition("/")[2]
    return " ".join(name.removesuffix(".md").removesuffix(".canvas").split())


def _hide_heading(link: re.Match[str]) -> str:
    return link[0].replace(" #", " ")
