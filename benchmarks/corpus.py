"""A corpus of any size for speed benchmarks, made of LoCoMo's sentences and asked its questions."""

import json
import random
import re
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from locomo import Conversation

WORDS = 40
THREAD_LENGTH = 20
START = datetime(2021, 1, 1, tzinfo=UTC)
SPAN = timedelta(days=5 * 365)
HALF, THOUSANDTH = "side:left", "project:p7"


class Corpus:
    def __init__(self, conversations: list[Conversation]) -> None:
        turns = [r["content"].partition(": ")[2] for each in conversations for r in each.records]
        questions = [question.text for each in conversations for question in each.questions]
        self._sentences = [s for turn in turns for s in re.split(r"(?<=[.!?])\s+", turn) if s]
        self.questions = random.Random(0).sample(questions, len(questions))

    def records(self, count: int, prefix: str = "r") -> Iterator[dict[str, Any]]:
        """Each has a code, so that the vocabulary grows, and 3 in 100 mention a date."""
        chance = random.Random(prefix)
        for number in range(count):
            parts = [f"Ref K{int(chance.paretovariate(0.1)) % 10**7}."]
            if chance.random() < 0.03:
                parts.append(f"Due on {START + chance.random() * SPAN:%d %B %Y}.")
            words = 0
            while words < WORDS - 8:
                parts.append(chance.choice(self._sentences))
                words += parts[-1].count(" ") + 1
            yield {
                "id": f"{prefix}{number}",
                "content": " ".join(reversed(parts)),
                "properties": [
                    HALF if number % 2 else "side:right",
                    f"project:p{chance.randrange(1000)}",
                ],
                "thread": f"{prefix}-thread{number // THREAD_LENGTH}",
                "written_at": (START + SPAN * (number / count)).isoformat(timespec="seconds"),
            }

    def write(self, count: int, path: Path) -> Path:
        with path.open("w", encoding="utf-8") as file:
            file.writelines(json.dumps(record) + "\n" for record in self.records(count))
        return path
