"""How long `sync` takes over a generated vault, beside listing the same files with their times."""

import argparse
import os
import random
import string
import tempfile
from pathlib import Path

from measuring import command, print_table, timed

import tagwell

FOLDERS, WORDS_PER_NOTE, VOCABULARY = 100, 100, 5000


def write_vault(vault: Path, notes: int) -> None:
    rng = random.Random(1)
    words = ["".join(rng.choices(string.ascii_lowercase, k=6)) for _ in range(VOCABULARY)]
    for number in range(notes):
        path = vault / f"folder {number % FOLDERS}" / f"Note {number}.md"
        path.parent.mkdir(parents=True, exist_ok=True)
        text = " ".join(rng.choices(words, k=WORDS_PER_NOTE))
        path.write_text(f"---\ntags: [{rng.choice(words)}]\n---\n{text} [[Note {number // 2}]]\n")


def list_with_times(vault: Path) -> list[float]:
    return [Path(top, name).stat().st_mtime for top, _, names in os.walk(vault) for name in names]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--notes", type=int, default=10_000)
    notes = parser.parse_args().notes
    with tempfile.TemporaryDirectory() as folder:
        vault, store = Path(folder, "vault"), Path(folder, "memory.db")
        write_vault(vault, notes)
        seconds = {"Listing the files": min(timed(list_with_times, vault) for _ in range(3))}
        seconds["First `tagwell sync`"] = command("sync", vault, "--store", store).seconds
        again = (command("sync", vault, "--store", store).seconds for _ in range(3))
        seconds["`tagwell sync`, nothing changed"] = min(again)
        with tagwell.open(store, background=False) as memory:
            again = (timed(memory.sync, vault) for _ in range(3))
            seconds["`memory.sync`, nothing changed"] = min(again)
    rows = [(step, took, took / seconds["Listing the files"]) for step, took in seconds.items()]
    print_table(f"{notes:,} notes", ["", "Seconds", "× listing"], rows)


if __name__ == "__main__":
    main()
