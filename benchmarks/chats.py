"""The sets on which recall is measured, each as records and questions with their evidence.

BEAM: Tavakoli et al., arXiv 2510.27246; github.com/mohammadtavakoli78/BEAM.
PrefEval: Zhao et al., ICLR 2025; github.com/amazon-science/PrefEval.
"""

import argparse
import json
import random
import re
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any, NamedTuple

from locomo import read_locomo

# The other two kinds of question ask for a whole chat, so no ten turns answer them.
BEAM_SKIPPED = ("event_ordering", "summarization")
BEAM_ANSWERS = ("answer", "ideal_answer", "instruction_being_tested", "preference_being_tested")
BEAM_MARKER = re.compile(r"\s*->->.*")
PREFEVAL_USERS, PREFERENCES_PER_USER = 20, 5


class Question(NamedTuple):
    text: str
    evidence: frozenset[str]
    """Empty if the chat holds no answer."""
    category: str = ""
    answer: str = ""
    stale: frozenset[str] = frozenset()
    """The records that give an outdated answer."""


class Chat(NamedTuple):
    """One namespace."""

    name: str
    records: list[dict[str, Any]]
    questions: list[Question]
    standing: frozenset[str] = frozenset()
    """The turns that state or withdraw a lasting preference, if the set labels them."""


def add_set_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--locomo", type=Path, help="locomo10.json, or a folder of conversations")
    parser.add_argument("--beam", type=Path, help="a clone of BEAM")
    parser.add_argument("--prefeval", type=Path, help="a clone of PrefEval")
    parser.add_argument(
        "--chats",
        type=Path,
        nargs="+",
        default=[],
        help="files KIND-N.records.jsonl, each beside its KIND-N.questions.jsonl",
    )


def read_sets(options: argparse.Namespace) -> dict[str, list[Chat]]:
    """The sets that `add_set_options` named, by their kind."""
    sets: dict[str, list[Chat]] = {}
    if options.locomo:
        sets["LoCoMo"] = [
            Chat(each.name, each.records, [Question(*question) for question in each.questions])
            for each in read_locomo(options.locomo)
        ]
    if options.beam:
        sets["BEAM"] = read_beam(options.beam)
    if options.prefeval:
        sets["PrefEval"] = read_prefeval(options.prefeval)
    for chat in map(read_chat, options.chats):
        sets.setdefault(chat.name.rpartition("-")[0], []).append(chat)
    return sets


def read_chat(records: Path) -> Chat:
    name = records.name.removesuffix(".records.jsonl")
    questions = [
        Question(
            each["question"],
            frozenset(each["evidence"]),
            each.get("category", ""),
            each.get("answer", ""),
            frozenset(each.get("stale", ())),
        )
        for each in _rows(records.with_name(f"{name}.questions.jsonl"))
    ]
    labels = records.with_name(f"{name}.standing.json")
    standing = json.loads(labels.read_bytes()) if labels.exists() else ()
    return Chat(name, _rows(records), questions, frozenset(standing))


def read_beam(clone: Path) -> list[Chat]:
    """Its chats of 100,000 tokens. A batch is a thread, and its turns are a minute apart."""
    files = sorted(clone.glob("chats/100K/*/chat.json"), key=lambda file: int(file.parent.name))
    if not files:
        raise SystemExit(f"{clone} has no chats/100K/*/chat.json")
    return [
        Chat(
            f"beam-{file.parent.name}",
            list(_beam_turns(json.loads(file.read_bytes()))),
            list(_beam_questions(file.parent / "probing_questions" / "probing_questions.json")),
        )
        for file in files
    ]


def _beam_turns(batches: list[dict[str, Any]]) -> Iterator[dict[str, Any]]:
    moment = datetime(2024, 1, 1, 9, tzinfo=UTC)
    for batch in batches:
        for turn in (turn for group in batch["turns"] for turn in group):
            if anchor := turn.get("time_anchor"):
                moment = datetime.strptime(anchor, "%B-%d-%Y").replace(hour=9, tzinfo=UTC)
            text, thread = BEAM_MARKER.sub("", turn["content"]), f"chat-{batch['batch_number']}"
            yield _turn(turn["id"], turn["role"], text, thread, moment)
            moment += timedelta(minutes=1)


def _beam_questions(file: Path) -> Iterator[Question]:
    for category, questions in json.loads(file.read_bytes()).items():
        for each in () if category in BEAM_SKIPPED else questions:
            sources = each.get("source_chat_ids") or []
            stale = sources.pop("original_info", []) if isinstance(sources, dict) else []
            answer = next((each[key] for key in BEAM_ANSWERS if key in each), "")
            yield Question(each["question"], _ids(sources), category, answer, _ids(stale))


def _ids(numbers: int | list[Any] | dict[str, Any]) -> frozenset[str]:
    if isinstance(numbers, int):
        return frozenset([f"m{numbers}"])
    parts = numbers.values() if isinstance(numbers, dict) else numbers
    return frozenset().union(*map(_ids, parts))


def read_prefeval(clone: Path) -> list[Chat]:
    """Each user states five preferences, on different topics, at the ends of unrelated chats."""
    files = sorted(clone.glob("benchmark_dataset/explicit_preference/*.json"))
    if not files:
        raise SystemExit(f"{clone} has no benchmark_dataset/explicit_preference")
    topics = [json.loads(file.read_bytes()) for file in files]
    unrelated, chance, users = _unrelated_chats(clone), random.Random(0), []
    for user in range(PREFEVAL_USERS):
        places = chance.sample(range(len(unrelated)), PREFERENCES_PER_USER)
        chosen = map(chance.choice, chance.sample(topics, PREFERENCES_PER_USER))
        rows = ({**each, "turn": each["preference"], "reply": "Noted."} for each in chosen)
        users.append(_user(f"prefeval-{user}", unrelated, dict(zip(places, rows, strict=True))))
    return users


def read_passing(file: Path, clone: Path) -> list[Chat]:
    """Preferences that are said in passing, five to a user, among PrefEval's unrelated chats."""
    unrelated, chance, rows = _unrelated_chats(clone), random.Random(0), _rows(file)
    users: list[Chat] = []
    for start in range(0, len(rows), PREFERENCES_PER_USER):
        places = chance.sample(range(len(unrelated)), PREFERENCES_PER_USER)
        stated = dict(zip(places, rows[start:], strict=False))
        users.append(_user(f"{file.stem}-{len(users)}", unrelated, stated))
    return users


def _unrelated_chats(clone: Path) -> list[list[tuple[str, str]]]:
    chats = json.loads((clone / "benchmark_dataset/filtered_inter_turns.json").read_bytes())
    return [[(each["role"], each["content"]) for each in chat["conversation"]] for chat in chats]


def _user(
    name: str, unrelated: list[list[tuple[str, str]]], stated: dict[int, dict[str, str]]
) -> Chat:
    """A chat a day. `stated` has the preferences, by the day whose chat they end."""
    chat = Chat(name, [], [])
    for day, turns in enumerate(map(list, unrelated)):
        if row := stated.get(day):
            evidence = frozenset([f"m{len(chat.records) + len(turns)}"])
            question = Question(row["question"], evidence, "preference", row["preference"])
            chat.questions.append(question)
            turns += [("user", row["turn"]), ("assistant", row["reply"])]
        for minute, (role, text) in enumerate(turns):
            moment = datetime(2025, 1, 1, 9, tzinfo=UTC) + timedelta(day, minutes=minute)
            chat.records.append(_turn(len(chat.records), role, text, f"chat-{day}", moment))
    chat.records[:] = [record for record in chat.records if record["content"].strip()]
    return chat


def _turn(number: int, role: str, text: str, thread: str, moment: datetime) -> dict[str, Any]:
    return {
        "id": f"m{number}",
        "content": text,
        "properties": [f"speaker:{role}"],
        "thread": thread,
        "written_at": moment.isoformat(),
    }


def _rows(file: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in file.read_bytes().splitlines()]
