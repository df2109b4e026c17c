"""Synonyms for queries, from the full WordNet database."""

import threading
from functools import cached_property
from pathlib import Path
from typing import Any

from tagwell_wordnet.lexicon import ADJECTIVE, ADVERB, NAME, NOUN, PROPER, VERB, look_up

_NLTK_PARTS = {NOUN: "n", NAME: "n", PROPER: "n", VERB: "v", ADJECTIVE: "a", ADVERB: "r"}


class Synonyms:
    """Opens the database at the first query, so that writing never waits for it."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._lock = threading.Lock()  # nltk's reader seeks in files that it keeps open.

    @cached_property
    def _database(self) -> Any:
        from tagwell_wordnet.database import open_database

        return open_database(self._folder)

    def of(self, lemma: str) -> list[str]:
        """Return the single words that share the commonest sense in each part of speech."""
        parts = [_NLTK_PARTS[part] for part in look_up(lemma).counts if part in _NLTK_PARTS]
        with self._lock:
            senses = [
                sense
                for part in dict.fromkeys(parts)
                for sense in self._database.lemmas(lemma, part)[:1]
            ]
            names = [name for sense in senses for name in sense.synset().lemma_names()]
        return [name.lower() for name in names if name.isalpha()]
