"""Write the plugin's table of word classes from WordNet 3.0. The same input gives the same table.

    apt-get install wordnet-base wordnet-sense-index
    python plugins/links/scripts/build_lexicon.py /usr/share/wordnet

A line is `spelling, class, noun, verb`, joined by tabs and sorted. `noun` and `verb` are the
lemmas, empty where they equal the spelling. `tagwell_links.roles` explains the classes.
"""

import argparse
import gzip
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

TABLE = Path(__file__).parents[1] / "src/tagwell_links/data/lexicon.tsv.gz"
PARTS_OF_SPEECH = {"1": "noun", "2": "verb", "3": "adj", "4": "adv", "5": "adj"}
WORD = re.compile(r"[a-z]+(-[a-z]+)?")
PHRASAL_VERB = re.compile(r"[a-z]+_(up|out|off|down|over|back|away)")
# WordNet counts lemmas, not spellings. These are rough shares of a lemma's uses for each form.
SHARE = {"singular": 0.75, "plural": 0.25, "base": 0.35, "third": 0.1, "past": 0.35, "ing": 0.15}
# What a sense that WordNet's corpus never met counts for.
UNSEEN = 0.3

Readings = dict[str, tuple[float, str]]
"""For one spelling: each form that it can be, with the weight and lemma of the likeliest."""


def sense_counts(folder: Path) -> dict[str, dict[str, float]]:
    """Count each lemma's uses by part of speech. Senses written with a capital count as names."""
    written = {}
    for part in ("noun", "adj"):
        for line in (folder / f"data.{part}").read_text().splitlines():
            if not line.startswith(" "):
                offset, _, _, size, *rest = re.sub(r"\(i?[ap]\)", "", line).split()
                written[part, offset] = rest[: 2 * int(size, 16) : 2]
    counts: dict[str, dict[str, float]] = defaultdict(lambda: defaultdict(float))
    for line in (folder / "index.sense").read_text().splitlines():
        key, offset, _, count = line.split()
        lemma, _, sense = key.partition("%")
        part = PARTS_OF_SPEECH[sense[0]]
        if lemma not in written.get((part, offset), [lemma]):
            part = "name"
        counts[part][lemma] += int(count) + UNSEEN
    return counts


def irregular_forms(path: Path) -> dict[str, list[str]]:
    forms = defaultdict(list)
    for form, *lemmas in map(str.split, path.read_text().splitlines()):
        for lemma in lemmas:
            if lemma != form:
                forms[lemma].append(form)
    return forms


def with_s(lemma: str) -> str:
    if re.search("[^aeiou]y$", lemma):
        return lemma[:-1] + "ies"
    return lemma + ("es" if re.search("(s|x|z|ch|sh)$", lemma) else "s")


def verb_forms(lemma: str, irregular: list[str]) -> Iterator[tuple[str, str]]:
    yield lemma, "base"
    yield with_s(lemma), "third"
    if lemma.endswith("o"):
        yield lemma + "es", "third"
    for form in irregular:
        yield form, "ing" if form.endswith("ing") else "third" if form.endswith("s") else "past"
    # "hopped" is listed, so "hoped" is no form of "hop"; British "travelled" leaves "traveled".
    if lemma.endswith("l") or lemma + lemma[-1] + "ing" not in irregular:
        yield re.sub("(?<=[^eoy])e$", "", lemma) + "ing", "ing"
        if not (irregular and re.search("^.e$|ee$", lemma)):  # not "bed", not "seed"
            yield re.sub("(?<=[^aeiou])y$", "i", lemma.removesuffix("e")) + "ed", "past"


def all_readings(folder: Path, counts: dict[str, dict[str, float]]) -> dict[str, Readings]:
    readings: dict[str, Readings] = defaultdict(dict)

    def add(spelling: str, form: str, lemma: str, count: float) -> None:
        if WORD.fullmatch(spelling) and len(lemma) > 1:
            reading = (count * SHARE.get(form, 1), lemma)
            readings[spelling][form] = max(reading, readings[spelling].get(form, reading))

    irregular = {part: irregular_forms(folder / f"{part}.exc") for part in ("noun", "verb", "adj")}
    for lemma, count in counts["noun"].items():
        add(lemma, "singular", lemma, count)
        for plural in (with_s(lemma), re.sub("man$", "men", lemma), *irregular["noun"][lemma]):
            if plural != lemma and (len(lemma) > 2 or plural not in counts["name"]):
                add(plural, "plural", lemma, count)
    for lemma, count in counts["verb"].items():
        for spelling, form in verb_forms(lemma, irregular["verb"][lemma]):
            add(spelling, form, lemma, count)
    for lemma, count in counts["adj"].items():
        add(lemma, "adj", lemma, count)
        for degree in irregular["adj"][lemma]:
            add(degree, "adj", lemma, count / 10)
        if count > 10 and len(lemma) < 7:
            for ending in ("er", "est"):
                add(lemma.removesuffix("e") + ending, "adj", lemma, count / 50)
    for part in ("adv", "name"):
        for lemma, count in counts[part].items():
            add(lemma, part, lemma, count)
    return readings


def word_class(readings: Readings) -> str:
    weight = Counter({form: reading[0] for form, reading in readings.items()})
    likeliest = max(sorted(weight), key=weight.__getitem__)
    noun = weight["singular"] + weight["plural"]
    if likeliest == "adv":
        return "_"
    if "ing" in weight:
        return "G" if noun > weight["ing"] / 3 else "A" if likeliest == "adj" else "g"
    if "past" in weight and (likeliest == "past" or not noun + weight["base"]):
        return "e"
    if likeliest == "adj":
        return "a" if "base" in weight else "A"
    if "base" in weight:
        return "V" if not noun else "v" if likeliest == "base" else "n"
    if "third" in weight:
        return "V" if not noun else "y" if likeliest == "third" else "z"
    # A capital on a word that WordNet's corpus hardly met as a common noun is taken for a name's.
    if likeliest == "name" or (likeliest == "singular" and noun < 1 + 3 * weight["name"]):
        return "U"
    return "Z" if likeliest == "plural" else "N"


def lemma_among(readings: Readings, forms: tuple[str, ...], spelling: str) -> str:
    _, lemma = max((readings[form] for form in forms if form in readings), default=(0, ""))
    return "" if lemma == spelling else lemma


def table(folder: Path) -> str:
    counts = sense_counts(folder)
    rows = [
        (verb.replace("_", " "), "V", "", "")
        for verb in counts["verb"]
        if PHRASAL_VERB.fullmatch(verb)
    ]
    for spelling, readings in all_readings(folder, counts).items():
        noun = lemma_among(readings, ("singular", "plural", "name"), spelling)
        verb = lemma_among(readings, ("base", "third", "past", "ing"), spelling)
        rows.append((spelling, word_class(readings), noun, verb))
    return "\n".join(sorted("\t".join(row) for row in rows))


def main() -> None:
    parser = argparse.ArgumentParser(description="Build the links plugin's table of word classes.")
    parser.add_argument("wordnet", type=Path, help="a folder with WordNet 3.0's database files")
    parser.add_argument("--output", type=Path, default=TABLE)
    arguments = parser.parse_args()
    arguments.output.write_bytes(gzip.compress(table(arguments.wordnet).encode(), mtime=0))


if __name__ == "__main__":
    main()
