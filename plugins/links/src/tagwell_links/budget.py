"""What is read of a long record, and which of its links are kept.

A chat's long replies repeat every noun. Linked whole, they would make the graph ten times the size
of the text, and bury each cue's telling records.
"""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain, groupby
from operator import itemgetter

from tagwell_links import lexicon
from tagwell_links.phrases import Phrase
from tagwell_links.roles import FULL_STOP

Turn = tuple[list[Phrase], str]

# A record of this many characters is read whole. Of the rest of a longer one, a share is read.
READ_WHOLE, READ_ONE_IN, MOST_READ = 600, 64, 50_000
# Any record may have this many links, and a long one another for each so many characters.
LINKS, CHARACTERS_PER_LINK, MOST_LINKS = 20, 2000, 1000

SENTENCE = re.compile(
    r"""\S [^.!?\n]{0,400}
        (?: (?: \.(?=\S) | (?<=\b[A-Z])\. | (?<=\b[DMS][rst])\.   # 3.5, J. Smith, Dr. Shah
              | \n(?=[a-z]) )                                     # a wrapped line
            [^.!?\n]{0,400} ){0,8}
        [.!?]?""",
    re.VERBOSE,
)
CAPITALISED = re.compile(r"[A-ZÀ-Þ][^\W\d_]{1,30}")
CODE_FENCE = "```"


def excerpts(turns: list[Turn]) -> list[Turn]:
    """All of a short record. Of a long one, the opening and the sentences that bring a new name."""
    length = sum(len(text) for _, text in turns)
    if length <= READ_WHOLE:
        return [(speaker, text) for speaker, text in turns if text]
    room = min(READ_WHOLE + (length - READ_WHOLE) // READ_ONE_IN, MOST_READ)
    sentences = [
        (speaker, sentence)
        for speaker, text in turns
        for prose in text.split(CODE_FENCE)[::2]
        for sentence in SENTENCE.findall(prose)
    ]
    chosen: dict[int, Turn] = {}
    for at in chain(_leading(sentences), range(len(sentences))):
        if at not in chosen:
            chosen[at] = sentences[at]
            room -= len(sentences[at][1])
        if room <= 0:
            break
    runs = groupby((chosen[at] for at in sorted(chosen)), itemgetter(0))
    return [(speaker, FULL_STOP.join(text for _, text in run)) for speaker, run in runs]


def _leading(sentences: list[Turn]) -> Iterator[int]:
    """The places of the first sentence, and of each that has a new name or a new speaker."""
    look_up = lexicon.load().word
    seen: set[object] = set()
    for at, (speaker, sentence) in enumerate(sentences):
        new = set(CAPITALISED.findall(sentence)) - seen
        # Read as if it opened a sentence, a common word in a heading's capitals is no name.
        if tuple(speaker) not in seen or any(look_up(word, True).kind == "P" for word in new):
            yield at
        seen.update(new, [tuple(speaker)])


def best(links: list[tuple[str, str]], length: int) -> list[tuple[str, str]]:
    """As many (cue, tag) pairs as a record of `length` may have, in their order.

    Every cue's first link goes before any cue's second, and a name's before a noun's.
    """
    most = min(LINKS + length // CHARACTERS_PER_LINK, MOST_LINKS)
    if not links[most:]:
        return links
    met: Counter[str] = Counter()
    ranks = {}
    for cue, tag in links:
        ranks[cue, tag] = met[cue], cue == cue.lower()
        met[cue] += 1
    kept = set(sorted(links, key=ranks.__getitem__)[:most])
    return [link for link in links if link in kept]
