"""Rebuild the list of words that `context` counts as one token. It needs the `semantic` extra.

python scripts/build_token_words.py
"""

import gzip
import re
from pathlib import Path

from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer

# Two byte-level vocabularies and a WordPiece one. All are smaller than those of today's models.
MODELS = (
    "openai-community/gpt2",
    "HuggingFaceTB/SmolLM2-135M-Instruct",
    "google-bert/bert-base-uncased",
)
TARGET = Path(__file__).parents[1] / "engine/src/tagwell_engine/context/one_token_words.txt.gz"


def main() -> None:
    tokenizers = [
        Tokenizer.from_file(hf_hub_download(model, "tokenizer.json")).compile() for model in MODELS
    ]
    # GPT-2 writes a leading space as Ġ.
    candidates = [t[1:] for t in tokenizers[0].get_vocab() if re.fullmatch("Ġ[A-Z]?[a-z]{2,}", t)]
    words = [
        word
        for word in sorted(candidates)
        if all(len(each.encode(f" {word}", add_special_tokens=False)) == 1 for each in tokenizers)
    ]
    TARGET.write_bytes(gzip.compress("\n".join(words).encode(), mtime=0))
    print(f"{len(words):,} words")


if __name__ == "__main__":
    main()
