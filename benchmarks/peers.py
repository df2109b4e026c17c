"""Other search engines, each built and asked the way its own manual suggests."""

import re
import sqlite3
from collections.abc import Callable, Iterable
from pathlib import Path

# Builds an index of texts in a folder, and gives a search for the places and texts of the top ten.
Search = Callable[[str], list[tuple[int, str]]]
Peer = Callable[[Iterable[str], Path], Search]


def query_words(question: str) -> list[str]:
    from bm25s.stopwords import STOPWORDS_EN_PLUS

    words = re.findall(r"[^\W_]{3,}", question.lower())
    return [word for word in words if word not in STOPWORDS_EN_PLUS]


def fts5(texts: Iterable[str], folder: Path) -> Search:
    connection = sqlite3.connect(folder / "fts5.db")
    connection.execute("CREATE VIRTUAL TABLE texts USING fts5(content, tokenize = 'porter')")
    with connection:
        connection.executemany("INSERT INTO texts (rowid, content) VALUES (?, ?)", enumerate(texts))

    def search(question: str) -> list[tuple[int, str]]:
        query = " OR ".join(f'"{word}"' for word in query_words(question)) or '""'
        sql = "SELECT rowid, content FROM texts WHERE texts MATCH ? ORDER BY rank LIMIT 10"
        return connection.execute(sql, [query]).fetchall()

    return search


def bm25s(texts: Iterable[str], folder: Path) -> Search:
    import bm25s
    import Stemmer

    options = {
        "stopwords": "en_plus",
        "stemmer": Stemmer.Stemmer("english"),
        "show_progress": False,
    }
    kept = list(texts)
    index = bm25s.BM25()
    index.index(bm25s.tokenize(kept, **options), show_progress=False)

    def search(question: str) -> list[tuple[int, str]]:
        places, _ = index.retrieve(bm25s.tokenize(question, **options), k=10, show_progress=False)
        return [(place, kept[place]) for place in places[0].tolist()]

    return search


def tantivy(texts: Iterable[str], folder: Path) -> Search:
    import tantivy

    schema = tantivy.SchemaBuilder()
    schema.add_text_field("content", stored=True, tokenizer_name="en_stem")
    schema.add_integer_field("place", stored=True)
    (folder / "tantivy").mkdir()
    index = tantivy.Index(schema.build(), path=str(folder / "tantivy"))
    writer = index.writer()
    for place, text in enumerate(texts):
        writer.add_document(tantivy.Document(place=place, content=text))
    writer.commit()
    writer.wait_merging_threads()
    index.reload()
    searcher = index.searcher()

    def search(question: str) -> list[tuple[int, str]]:
        query = index.parse_query(" ".join(query_words(question)) or '""', ["content"])
        hits = [
            searcher.doc(address) for _, address in searcher.search(query, 10, count=False).hits
        ]
        return [(hit["place"][0], hit["content"][0]) for hit in hits]

    return search


PEERS: dict[str, Peer] = {"FTS5": fts5, "bm25s": bm25s, "tantivy": tantivy}
