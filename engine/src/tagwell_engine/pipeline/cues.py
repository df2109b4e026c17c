"""Reading cues through the profile's term plugins, so that case and word form do not matter."""

import re
from contextlib import suppress
from functools import lru_cache

from tagwell.contracts import limits
from tagwell.contracts.graph import CueNaming, node_number
from tagwell.contracts.records import Record
from tagwell.contracts.tags import Term
from tagwell.contracts.text import fold
from tagwell.contracts.times import EPOCH
from tagwell.pipeline.host import LoadedPlugin
from tagwell_engine.pipeline.query_parser import QueryParser

# Any run without spaces or punctuation; + and # stay, as they tell C++ from C# and C.
WORD = re.compile(r"[^\s!\"$-*,-/:-@\[-`{-~\u2010-\u2027]+")
POSSESSIVE = re.compile(r"(?<=\w)['’]s\b", re.IGNORECASE)
HASHTAG_SIGN = re.compile(r"^\s*#(?=[^\W\d])")
CACHED = 100_000


def cue_words(text: str) -> list[str]:
    return WORD.findall(POSSESSIVE.sub("", text))


def cue_naming(parser: QueryParser) -> CueNaming:
    plugins = parser.term_plugins

    @lru_cache(CACHED)
    def form(word: str) -> str:
        readings = (_terms(plugin, word) for plugin in plugins if word.isalpha())
        return next(filter(None, readings), word)

    @lru_cache(CACHED)
    def number(cue: str) -> int:
        words = cue_words(HASHTAG_SIGN.sub("", fold(cue))) or [cue.strip()]
        return node_number(f"cue {' '.join(map(form, words))}")

    # Cut as a stored cue was. That also keeps whole questions out of the cache.
    return CueNaming(
        repr([plugin.version.output for plugin in plugins]),
        lambda cue: number(cue[: limits.TAG_LENGTH]),
    )


def _terms(plugin: LoadedPlugin, word: str) -> str:
    # A plugin that cannot read a bare word leaves it to the next one.
    with suppress(Exception):
        tags = plugin.extract(Record(content=word, written_at=EPOCH))
        return " ".join(tag.term for tag in tags if isinstance(tag, Term))
    return ""
