"""LoCoMo (Maharana et al., ACL 2024; github.com/snap-research/locomo) as records and questions."""

import json
import re
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple

# Category 5 asks about things that were never said, so it has nothing to retrieve.
CATEGORIES = {1: "multi-hop", 2: "temporal", 3: "open-domain", 4: "single-hop"}
# Evidence is mostly "D8:6", but also "D8:6; D9:17", "D:11:26" or "D30:05".
TURN_ID = re.compile(r"D:?(\d+):(\d+)")


class Question(NamedTuple):
    text: str
    evidence: frozenset[str]
    category: str


class Conversation(NamedTuple):
    name: str
    records: list[dict[str, Any]]
    questions: list[Question]


def read_locomo(path: Path) -> list[Conversation]:
    """Read locomo10.json, or a folder with it or with a file for each conversation."""
    files = sorted(path.glob("*.json")) if path.is_dir() else [path]
    conversations = []
    for file in files:
        try:
            document = json.loads(file.read_bytes())
            for sample in document if isinstance(document, list) else [document]:
                conversations.append(_conversation(sample, file.stem))
        except (OSError, ValueError, KeyError, AttributeError) as error:
            raise SystemExit(f"cannot read {file} as LoCoMo: {error!r}") from None
    if not conversations:
        raise SystemExit(f"{path} holds no LoCoMo conversations")
    return conversations


def _conversation(sample: dict[str, Any], name: str) -> Conversation:
    sessions = sample.get("conversation", sample)
    numbers = sorted(int(key[8:]) for key in sessions if re.fullmatch(r"session_\d+", key))
    records = [
        _record(turn, number, sessions[f"session_{number}_date_time"])
        for number in numbers
        for turn in sessions[f"session_{number}"]
    ]
    ids, questions = {record["id"] for record in records}, []
    for asked in sample["qa"]:
        cited = TURN_ID.findall(" ".join(asked["evidence"]))
        evidence = frozenset(f"D{int(session)}:{int(turn)}" for session, turn in cited) & ids
        if evidence and asked["category"] in CATEGORIES:
            questions.append(Question(asked["question"], evidence, CATEGORIES[asked["category"]]))
    return Conversation(sample.get("sample_id", name), records, questions)


def _record(turn: dict[str, Any], session: int, when: str) -> dict[str, Any]:
    image = f" [image: {turn['blip_caption']}]" if turn.get("blip_caption") else ""
    written_at = datetime.strptime(when, "%I:%M %p on %d %B, %Y").replace(tzinfo=UTC)
    return {
        "id": turn["dia_id"],
        "content": f"{turn['speaker']}: {turn['text'].strip()}{image}",
        "properties": [f"speaker:{turn['speaker']}"],
        "thread": f"chat-{session}",
        "written_at": written_at.isoformat(),
    }
