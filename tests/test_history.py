"""History is compressed, and reads back whole."""

import io
import random

from support.stores import all_rows, quiet, sql


def drafts(count, words):
    """Each differs from the one before in two words, far apart."""
    chance = random.Random(0)
    text = [f"w{chance.randrange(5000)}" for _ in range(words)]
    for number in range(count):
        for place in chance.sample(range(words), 2):
            text[place] = f"édit{number}"
        yield " ".join(text)


def test_small_edits_of_a_long_note_take_little_room(location, new_location):
    texts = list(drafts(120, 3000))
    with quiet(location, profile={"plugins": []}) as memory:
        for text in texts:
            memory.add(text, id="note", data={"length": len(text)})
        history = memory.history("note")
        assert [(v.content, v.data["length"]) for v in history] == [(t, len(t)) for t in texts]
        assert memory.get("note", as_of=history[57].changed_at).content == texts[57]
        archive = io.BytesIO()
        memory.export(archive)
    sizes = [
        sql(location, f"SELECT length(body) FROM tw_{table}") for table in ("history", "bases")
    ]
    assert len(sizes[1]) > 1
    assert sum(size for rows in sizes for (size,) in rows) < sum(map(len, texts)) / 15
    with quiet(new_location(), profile={"plugins": []}) as peer:
        peer.restore(io.BytesIO(archive.getvalue()))
        assert peer.history("note") == history


def test_a_purge_takes_the_bases_too(memory, location):
    for text in drafts(3, 300):
        memory.add(text, id="note")
    memory.delete("note", purge=True)
    rows = all_rows(location)
    assert rows["tw_history"] == rows["tw_bases"] == []
