"""Generate the shipped lexicon from Princeton's WordNet 3.0. The same input gives the same text.

python plugins/wordnet/scripts/build_lexicon.py /usr/share/wordnet
"""

import argparse
import gzip
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import permutations
from pathlib import Path
from typing import Any

from tagwell_wordnet.database import open_database
from tagwell_wordnet.lexicon import ADJECTIVE, ADVERB, KEPT, LEXICON_FILE, NAME, NOUN, PROPER, VERB
from tagwell_wordnet.related import PARTICLES

ADDITIONS = Path(__file__).with_name("additions.txt")
UNINFLECTED, RESPELLED, SHORTENED, WRITTEN_APART = "=", "~", ">", "+"
ADDED_COUNT = 2  # Enough to outweigh a rare name: "apis" is seldom the genus of bees.
EXCEPTION_FILES = {NOUN: "noun.exc", VERB: "verb.exc", ADJECTIVE: "adj.exc", ADVERB: "adv.exc"}
SHARED_LETTERS = 3
EMOTION_VERB_KEY = "%2:37:"
SOMETHING_MOVES_SOMEBODY = 10  # The number of WordNet's frame "Something ----s somebody".
# A British spelling, and the American one that replaces it.
SPELLING_RULES = [
    (re.compile(british), american)
    for british, american in (
        (r"(?<=\w\w)our", "or"),  # colour
        (r"(?<=[iy])s(?=e|ing|at|abl)", "z"),  # analyse
        (r"(?<=[bcghtv])re(?=$|[^aeiou])", "er"),  # centre
        (r"(?<=[en]n)ce", "se"),  # defence
        (r"(?<=og)ue$", ""),  # catalogue
        (r"[ao]e(?=\w\w)", "e"),  # anaemia
        (r"(?<=[aeo]l)l(?=[aeiou])", ""),  # traveller
        (r"(?<=[aeiou]l)(?=$|ment|ful)", "l"),  # enrol
        (r"(?<=[gkvz])e(?=ment|abl|ing)", ""),  # judgement
        (r"(?<=m)me$|(?<=t)te$", ""),  # programme
        (r"oul", "ol"),  # mould
        (r"grey", "gray"),
        (r"sulph", "sulf"),
        (r"plough", "plow"),
        (r"scept", "skept"),
    )
]


def spelling_pairs(words: list[str]) -> Iterator[tuple[str, str]]:
    """Yield (British, American) for each two of `words` that differ only so."""
    for first, second in permutations(words, 2):
        is_close = len(first) > 3 and (first[0] == second[0] or first[1:] == second)
        if is_close and any(rule.sub(other, first) == second for rule, other in SPELLING_RULES):
            yield first, second


def is_word(spelling: str) -> bool:
    return spelling.isascii() and spelling.isalpha()


def inflected_in_name(name: str) -> list[str]:
    """Return what looks inflected in a name of several words: "United", "Los", "Angeles"."""
    words = name.split("_")
    if len(words) == 1 or not all(word.istitle() and is_word(word) for word in words):
        return []
    return [word.lower() for word in words if word.endswith(("s", "ed"))]


def read_sense_counts(folder: Path) -> dict[str, int]:
    """How often each sense was tagged. nltk's `Lemma.count` searches a file for every call."""
    rows = (line.split() for line in (folder / "index.sense").read_text("ascii").splitlines())
    return {key: int(count) for key, _offset, _number, count in rows}


def read_senses(
    database: Any, sense_counts: dict[str, int]
) -> tuple[dict[str, Counter[str]], dict[str, set[str]]]:
    """Return each word's counts by part of speech, and the words derived from it or it from."""
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    derived: dict[str, set[str]] = defaultdict(set)
    for synset in database.all_synsets():
        for sense in synset.lemmas():
            for word in inflected_in_name(sense.name()):
                counts[word][PROPER] += sense_counts.get(sense.key(), 0)
            if not is_word(sense.name()):
                continue
            word = sense.name().lower()
            part = synset.pos().replace("s", ADJECTIVE)
            if part == NOUN and not sense.name().islower():
                part = PROPER if synset.instance_hypernyms() else NAME
            counts[word][part] += sense_counts.get(sense.key(), 0)
            for other in sense.derivationally_related_forms() + sense.pertainyms():
                form = other.name().lower()
                # Pointers also join words of different stems, such as "dental" and "tooth".
                stem = min(SHARED_LETTERS, len(word) - 1, len(form) - 1)
                if is_word(form) and form != word and form[:stem] == word[:stem]:
                    derived[word].add(form)
                    derived[form].add(word)
    return counts, derived


def read_spellings(database: Any) -> tuple[list[tuple[str, str]], dict[str, list[str]]]:
    """Return the pairs of British and American spellings, and the parts of each compound."""
    pairs: list[tuple[str, str]] = []
    parts = {}
    for synset in database.all_synsets():
        names = [name for name in synset.lemma_names() if name.islower()]
        pairs += spelling_pairs([name for name in names if is_word(name)])
        for name in names:
            words = re.split("[_-]", name)
            is_apart = "_" in name or words[-1] in PARTICLES
            if len(words) == 2 and is_apart and "".join(words) in names:
                parts["".join(words)] = words
    return pairs, parts


def participles_of_feeling(database: Any) -> list[str]:
    """Return "pleased", "amazing" and their like, which are seldom verbs."""
    participles = []
    for word in database.all_lemma_names(ADJECTIVE):
        verb = is_word(word) and word.endswith(("ed", "ing")) and database.morphy(word, VERB)
        if verb:
            commonest = database.lemmas(verb, VERB)[0]
            frames = commonest.frame_ids()
            if EMOTION_VERB_KEY in commonest.key() and SOMETHING_MOVES_SOMEBODY in frames:
                participles.append(word)
    return participles


def read_irregulars(folder: Path) -> list[tuple[str, str, str]]:
    """Return (form, part of speech, base) for each irregular inflection."""
    irregulars = []
    for part, name in EXCEPTION_FILES.items():
        for line in (folder / name).read_text("ascii").splitlines():
            form, *bases = line.split()
            # The adverbs' list would make "deeper" a form of "deeply".
            bases = [base for base in bases if not (part == ADVERB and base.endswith("ly"))]
            irregulars += [(form, part, base) for base in bases if is_word(form + base)]
    return irregulars


def read_additions() -> list[tuple[str, str]]:
    """Return (word, part of speech) for each word that we add to WordNet's."""
    words = []
    for line in ADDITIONS.read_text("ascii").splitlines():
        if line and not line.startswith("#"):
            parts, _, spellings = line.partition(":")
            words += [(word, part) for word in spellings.split() for part in parts]
    return words


def build(folder: Path) -> str:
    """Return the lexicon's text, in the format that `tagwell_wordnet.lexicon` describes."""
    database = open_database(folder)
    counts, derived = read_senses(database, read_sense_counts(folder))
    for word in participles_of_feeling(database):
        counts[word][KEPT] = 0
    bases: dict[str, set[str]] = defaultdict(set)
    respelled, parts = read_spellings(database)
    for word, part in read_additions():
        first, _, second = word.partition("/")
        if part == RESPELLED:
            respelled.append((first, second))
        elif part == SHORTENED:
            derived[first].add(second)
            derived[second].add(first)
        elif part == WRITTEN_APART:
            parts[first + second] = [first, second]
        elif part == UNINFLECTED:  # As WordNet's exception lists put it: its own base.
            counts[word][NOUN] += 1
            bases[word] |= {inflecting + word for inflecting in (NOUN, VERB, ADJECTIVE, NAME)}
        else:
            counts[word][part] += ADDED_COUNT
    spellings: dict[str, set[str]] = defaultdict(set)
    for first, second in respelled:
        spellings[first].add(second)
        spellings[second].add(first)
    irregulars: dict[str, set[str]] = defaultdict(set)
    for form, part, base in read_irregulars(folder):
        if form == base or part in counts.get(base, ()):
            bases[form].add(part + base)
            if form != base:
                irregulars[base].add(form)
    lines = []
    for word in sorted(counts.keys() | bases.keys() | spellings.keys()):
        uses = (f"{part}{count or ''}" for part, count in counts[word].items())
        fields = (
            uses,
            bases[word],
            derived[word],
            irregulars[word],
            spellings[word],
            parts.get(word, ()),
        )
        line = "\t".join([word, *(" ".join(sorted(field)) for field in fields)])
        lines.append(line.rstrip("\t"))
    return "\n".join(lines)


def main() -> None:
    parser = argparse.ArgumentParser(description="Generate the shipped lexicon.")
    parser.add_argument("folder", type=Path, help="the folder that holds WordNet's index.sense")
    parser.add_argument("--output", type=Path, default=LEXICON_FILE)
    arguments = parser.parse_args()
    if not (arguments.folder / "index.sense").is_file():
        parser.error(f"{arguments.folder} holds no index.sense: install wordnet-sense-index")
    arguments.output.write_bytes(gzip.compress(build(arguments.folder).encode(), mtime=0))


if __name__ == "__main__":
    main()
