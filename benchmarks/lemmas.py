"""Lemma accuracy and speed of the wordnet plugin, beside nltk and simplemma.

python benchmarks/lemmas.py en_ewt-ud-dev.conllu

The file is a split of UD English EWT (github.com/UniversalDependencies/UD_English-EWT).
"""

import argparse
import multiprocessing
import re
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from pathlib import Path
from typing import Any

import tagwell
from tagwell_wordnet import WordNet
from tagwell_wordnet.stop_words import STOP_WORDS

CONTENT_PARTS = {"NOUN", "VERB", "ADJ", "ADV", "PROPN"}
PASSES = 20
WORD = re.compile(r"[^\W\d_]{3,}")

Tagger = Callable[[tagwell.Record], list[Any]]


def read_treebank(path: Path) -> tuple[list[str], list[tuple[str, str]]]:
    """Return the sentences, and (word, lemma) for each word that is scored."""
    sentences, scored = [], []
    for line in path.read_text(encoding="utf-8").splitlines():
        fields = line.split("\t")
        if line.startswith("# text = "):
            sentences.append(line.removeprefix("# text = "))
        elif len(fields) == 10 and fields[0].isdigit():
            _, word, lemma, part, _, features, *_ = fields
            is_sound = "Typo=Yes" not in features and "Abbr=Yes" not in features
            is_content = part in CONTENT_PARTS and word.lower() not in STOP_WORDS
            if is_sound and is_content and WORD.fullmatch(word):
                scored.append((word, lemma.lower()))
    return sentences, scored


def around(lemmatise: Callable[[str], str]) -> Tagger:
    """Give a peer the same job: find the words, pass over stop words, lemmatise the rest."""
    return lambda record: [
        lemmatise(word) for word in WORD.findall(record.content) if word.lower() not in STOP_WORDS
    ]


def nltk_lemmatiser(folder: Path) -> Callable[..., str]:
    import nltk.corpus
    from nltk.stem import WordNetLemmatizer

    from tagwell_wordnet.database import open_database

    nltk.corpus.wordnet = open_database(folder)  # In place of nltk's own download.
    lemmatize: Callable[..., str] = WordNetLemmatizer().lemmatize
    return lemmatize


def load_nltk(folder: Path) -> Tagger:
    lemmatise = nltk_lemmatiser(folder)
    return around(lambda word: lemmatise(word.lower()))


def load_plain_nltk(folder: Path) -> Tagger:
    lemmatise = nltk_lemmatiser(folder)
    return lambda record: [lemmatise(word) for word in record.content.lower().split()]


def load_tuned_nltk(folder: Path) -> Tagger:
    lemmatise = nltk_lemmatiser(folder)

    @cache
    def verb_else_noun(word: str) -> str:
        word = word.lower()
        verb = lemmatise(word, "v")
        return verb if verb != word else lemmatise(word, "n")

    return around(verb_else_noun)


def load_simplemma(folder: Path) -> Tagger:
    import simplemma

    lemmatise = simplemma.Lemmatizer().lemmatize
    return around(lambda word: lemmatise(word, "en").lower())


def load_wordnet(folder: Path) -> Tagger:
    return WordNet().extract


TAGGERS = {
    "Tagwell `wordnet`": load_wordnet,
    "nltk, on every word": load_plain_nltk,
    "nltk, on content words": load_nltk,
    "nltk, on content words, verb else noun, cached": load_tuned_nltk,
    "simplemma": load_simplemma,
}


def measure(name: str, treebank: Path, folder: Path) -> str:
    sentences, scored = read_treebank(treebank)
    records = [tagwell.Record(content=sentence) for sentence in sentences]
    words = sum(len(sentence.split()) for sentence in sentences)

    start = time.process_time()
    tag = TAGGERS[name](folder)
    tag(tagwell.Record(content="renewals"))
    ready = time.process_time() - start

    rates = []
    for _ in range(PASSES):
        start = time.process_time()
        for record in records:
            tag(record)
        rates.append(words / (time.process_time() - start))

    right = 0
    for word, lemma in scored:
        first = tag(tagwell.Record(content=word))[:1]
        right += [getattr(found, "term", found) for found in first] == [lemma]
    return (
        f"| {name} | {right / len(scored):.2%} | {max(rates[1:]):,.0f} | {rates[0]:,.0f} "
        f"| {ready:.2f} s |"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description="Measure lemma accuracy and speed.")
    parser.add_argument("treebank", type=Path, help="a CoNLL-U file")
    parser.add_argument("--wordnet-folder", type=Path, default=Path("/usr/share/wordnet"))
    arguments = parser.parse_args()
    for needed in (arguments.treebank, arguments.wordnet_folder / "data.noun"):
        if not needed.is_file():
            parser.error(f"{needed} is not a file")
    sentences, scored = read_treebank(arguments.treebank)
    if not (sentences and scored):
        parser.error(f"{arguments.treebank} holds no CoNLL-U sentences")
    print(f"{len(scored):,} words scored in {len(sentences):,} sentences. Times are CPU time.\n")
    print("| Lemmatiser | Accuracy | Words/s, warm | Words/s, first pass | Ready in |")
    print("|---|--:|--:|--:|--:|")
    for name in TAGGERS:  # A new process for each, so that every import and cache starts cold.
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
            row = process.submit(measure, name, arguments.treebank, arguments.wordnet_folder)
            print(row.result(), flush=True)


if __name__ == "__main__":
    main()
