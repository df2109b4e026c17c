"""Princeton's full database, read through nltk. Slow to load, so never on the default path."""

import io
import warnings
from pathlib import Path
from typing import IO, Any

import nltk
from nltk.corpus.reader.wordnet import WordNetCorpusReader

_LEXICOGRAPHER_FILES = 45


class _FolderReader(WordNetCorpusReader):  # type: ignore[misc]
    """Reads a plain WordNet folder, such as Debian's, with nothing from `nltk.download`."""

    def open(self, file: str) -> IO[str]:
        if file == "lexnames":  # Debian leaves it out, and nothing here asks for those names.
            return io.StringIO("".join(f"{n} file{n} 0\n" for n in range(_LEXICOGRAPHER_FILES)))
        stream: IO[str] = super().open(file)
        return stream

    def map_wn(self, version: str = "wordnet") -> None:
        """Skip the mapping to nltk's own download, which only other languages need."""


def open_database(folder: Path) -> Any:
    """Return nltk's reader for the WordNet files in `folder`."""
    root = str(folder.resolve())
    if root not in nltk.data.path:  # nltk reads only from folders on this list.
        nltk.data.path.append(root)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The multilingual functions")
        return _FolderReader(root, None)
