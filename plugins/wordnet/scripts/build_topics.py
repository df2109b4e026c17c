"""Generate the shipped topics from Princeton's WordNet 3.0 and domains.txt.

python plugins/wordnet/scripts/build_topics.py /usr/share/wordnet

A word is a sparse vector over its commonest senses: their synsets, hypernyms and relatives, the
words that name those, and the words of their glosses. Each counts by its idf, and two words are as
near as the cosine of their vectors.
"""

import argparse
import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import groupby
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

import numpy as np

from tagwell_wordnet.database import open_database
from tagwell_wordnet.lemmas import lemma
from tagwell_wordnet.stop_words import STOP_WORDS
from tagwell_wordnet.topics import DOMAINS, TOPICS_FILE

SENSES, SENSE_DECAY = 3, 0.7
HYPERNYMS, HYPERNYM_DECAY = 6, 0.75
RELATIVE, GLOSS_WORD, ADVERB = 0.6, 0.5, 0.3
# Derivation, topic domain, the three kinds of whole, pertainym, similar adjective, attribute.
RELATIONS = ("+", ";c", "#p", "#m", "#s", "\\", "&", "=")
# A word is kept if the tagged corpus and the glosses use it this often between them.
MIN_USES = 2
NEAREST, MIN_COSINE = 16, 0.12
NOUN_SENSE = re.compile(r"(\w+)\.n(\d)")

Synset = Any
Features = dict[object, float]


def is_term(word: str) -> bool:
    return bool(re.fullmatch("[a-z]{3,}", word)) and word not in STOP_WORDS and lemma(word) == word


@cache
def gloss_words(synset: Synset) -> set[str]:
    words = re.findall("[a-z]{3,}", synset.definition().lower())
    return {lemma(word) for word in words if word not in STOP_WORDS}


def strongest(weighted: Iterable[tuple[object, float]]) -> Features:
    return dict(sorted(weighted, key=lambda pair: pair[1]))


class Thesaurus:
    def __init__(self, folder: Path) -> None:
        self._wordnet = open_database(folder)
        self.uses = Counter(w for each in self._wordnet.all_synsets() for w in gloss_words(each))
        self._senses: dict[str, list[tuple[float, str, int]]] = defaultdict(list)
        for line in (folder / "index.sense").read_text().splitlines():
            key, offset, number, count = line.split()
            word, kind = key.split("%")
            part = "nvara"[int(kind[0]) - 1]
            # Where the corpus is silent, a first noun sense is the likeliest.
            likelihood = int(count) + (2 if part == "n" else 0.5) / int(number)
            self._senses[word].append((likelihood, part, int(offset)))
            self.uses[word] += int(count)
        self.words = sorted(w for w in self._senses if self.uses[w] >= MIN_USES and is_term(w))
        self._of_synset = cache(lambda synset: strongest(self._synset_features(synset)))

    def senses(self, word: str) -> list[Synset]:
        likeliest = sorted(self._senses[word], reverse=True)[:SENSES]
        return [self._wordnet.synset_from_pos_and_offset(*place) for _, *place in likeliest]

    def features(self, word: str) -> Features:
        return strongest(
            (feature, weight * SENSE_DECAY**rank * (ADVERB if sense.pos() == "r" else 1))
            for rank, sense in enumerate(self.senses(word))
            for feature, weight in self._of_synset(sense).items()
        ) | {word: 1}

    def members(self, entry: str) -> set[str]:
        """The words that an entry of domains.txt stands for."""
        if not (sense := NOUN_SENSE.fullmatch(entry)):
            return {lemma(entry)}
        root = self._wordnet.synset(f"{sense[1]}.n.{sense[2]}")
        kinds = {root, *root.closure(lambda synset: synset.hyponyms())}
        words = {word for kind in kinds for word in kind.lemma_names() if is_term(word)}
        return {word for word in words if self.senses(word)[0] in kinds}

    def _synset_features(self, synset: Synset) -> Iterator[tuple[object, float]]:
        near, level = [], [synset]
        for depth in range(HYPERNYMS + 1):
            near += [(each, HYPERNYM_DECAY**depth) for each in level]
            level = [up for each in level for up in each.hypernyms() + each.instance_hypernyms()]
        for symbol in RELATIONS:
            of_words = [other for word in synset.lemmas() for other in word._related(symbol)]
            relatives = synset._related(symbol) + [other.synset() for other in of_words]
            near += [(each, RELATIVE) for each in relatives]
        for each, weight in near:
            yield each, weight
            yield from ((word, weight) for word in each.lemma_names()[0].lower().split("_"))
        yield from ((word, GLOSS_WORD) for word in gloss_words(synset))


def nearest_lines(thesaurus: Thesaurus) -> Iterator[str]:
    words = thesaurus.words
    vectors = list(map(thesaurus.features, words))
    df = Counter(feature for vector in vectors for feature in vector)
    holders: dict[object, list[tuple[int, float]]] = defaultdict(list)
    for place, vector in enumerate(vectors):
        vector.update({f: weight * math.log(len(words) / df[f]) for f, weight in vector.items()})
        length = math.hypot(*vector.values())
        for feature in vector:
            vector[feature] /= length
            holders[feature].append((place, vector[feature]))
    columns = {f: tuple(map(np.array, zip(*held, strict=True))) for f, held in holders.items()}
    # Of words that are equally near, a common one is likelier to be in a record.
    commonness = np.log([2 + thesaurus.uses[word] for word in words])
    for place, vector in enumerate(vectors):
        cosines = np.zeros(len(words))
        for feature, weight in vector.items():
            others, weights = columns[feature]
            cosines[others] += weight * weights
        cosines[place] = 0
        near = np.flatnonzero(cosines >= MIN_COSINE)
        near = near[np.argsort(-(cosines[near] * commonness[near]).round(6), kind="stable")]
        entries = (f"{words[at]}:{min(round(100 * cosines[at]), 99)}" for at in near[:NEAREST])
        yield f"{words[place]}\t{' '.join(sorted(entries))}\n"


def domain_lines(thesaurus: Thesaurus) -> Iterator[str]:
    for line in Path(__file__).with_name("domains.txt").read_text().splitlines():
        if not line.startswith("#"):
            sides = (set().union(*map(thesaurus.members, side.split())) for side in line.split("|"))
            yield "\t".join(" ".join(sorted(side)) for side in sides) + "\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("wordnet", type=Path, help="the folder that holds data.noun")
    thesaurus = Thesaurus(parser.parse_args().wordnet)
    members = {DOMAINS: "".join(domain_lines(thesaurus))}
    for prefix, lines in groupby(nearest_lines(thesaurus), key=lambda line: line[:2]):
        members[prefix] = "".join(lines)
    with ZipFile(TOPICS_FILE, "w") as archive:
        for name, text in members.items():
            archive.writestr(ZipInfo(name), text, ZIP_DEFLATED, compresslevel=9)


if __name__ == "__main__":
    main()
