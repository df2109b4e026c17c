"""The two questions put to the model about a record, and what counts as an answer to each."""

import json
import re
import tomllib
from pathlib import Path
from typing import Any

import tagwell

PROMPTS = tomllib.loads(Path(__file__).with_name("prompts.toml").read_text("utf-8"))
NEVER_CUES = frozenset(PROMPTS["never_cues"].split())
MAX_CUES = 12
# Some servers refuse a schema with maxItems, so `read_cues` applies the limit.
SCHEMAS = {
    "tag": {"type": "string"},
    "cues": {"type": "array", "items": {"type": "string"}},
}
# Servers take "<|im_end|>" or "[INST]" for the end of a message, even inside one.
CONTROL_TOKEN_START = re.compile(r"<|\[(?=/?[A-Z_]+\])")
# What models put before their JSON: their reasoning, or a Markdown fence.
WRAPPING = re.compile(r"\A\s*(?:<think>.*?</think>\s*)?(?:```(?:json)?)?|```\s*\Z", re.DOTALL)
# A small model may list cues until the limit on tokens cuts it off. The start of that will do.
_STRING = r'\s*+"(?:[^"\\]|\\.)*+"\s*+'
ENOUGH_CUES = re.compile(rf'\s*\{{\s*"cues"\s*:\s*\[{_STRING}(?:,{_STRING}){{{MAX_CUES - 1},}}')
WORD = r"[^\s\x00-\x1f\x7f-\x9f\ud800-\udfff]{1,40}"
TAG = re.compile(rf"(?=\w){WORD}( {WORD})?")
CUE = re.compile(rf"(?=.*\w){WORD}( {WORD}){{0,4}}")

Message = dict[str, str]


class ReplyError(ValueError):
    """What is wrong with a reply, in words that the model can act on."""


def quoted(text: str) -> str:
    """Write `text` as one JSON string that nothing in it can close."""
    literal = json.dumps(text, ensure_ascii=False)
    return CONTROL_TOKEN_START.sub(lambda found: f"\\u{ord(found[0]):04x}", literal)


def conversation(question: str, text: str) -> list[Message]:
    messages = [{"role": "system", "content": PROMPTS[question]["instruction"]}]
    for example, answer in PROMPTS[question]["examples"]:
        messages.append({"role": "user", "content": quoted(example)})
        messages.append({"role": "assistant", "content": answer})
    return [*messages, {"role": "user", "content": quoted(text)}]


def correction(reply: str, problem: ReplyError) -> list[Message]:
    return [
        {"role": "assistant", "content": reply},
        {"role": "user", "content": PROMPTS["correction"].format(problem=problem)},
    ]


def response_format(question: str) -> dict[str, Any]:
    schema = {
        "type": "object",
        "properties": {question: SCHEMAS[question]},
        "required": [question],
        "additionalProperties": False,
    }
    return {
        "type": "json_schema",
        "json_schema": {"name": question, "schema": schema, "strict": True},
    }


def read_tag(reply: str) -> str:
    tag = _answer(reply, "tag")
    if not isinstance(tag, str) or not TAG.fullmatch(tag := _folded(tag.replace("_", " "))):
        raise ReplyError('"tag" must be one or two words')
    return tag


def read_cues(reply: str, text: str) -> list[str]:
    """Return the cues that `text` really holds. Models invent some, and copy the examples'."""
    if enough := ENOUGH_CUES.match(WRAPPING.sub("", reply)):
        reply = enough[0] + "]}"
    cues = _answer(reply, "cues")
    if not isinstance(cues, list) or not all(isinstance(cue, str) for cue in cues):
        raise ReplyError('"cues" must be a list of strings')
    source = _folded(text)
    kept = {
        folded: " ".join(cue.split())
        for cue in cues
        if cue not in NEVER_CUES
        and CUE.fullmatch(folded := _folded(cue))
        and _starts_a_word(folded, source)
    }
    return list(kept.values())[:MAX_CUES]


def _answer(reply: str, question: str) -> object:
    try:
        return json.loads(WRAPPING.sub("", reply))[question]
    except (ValueError, LookupError, TypeError, RecursionError):
        raise ReplyError(f'it is not a JSON object with the key "{question}"') from None


def _folded(text: str) -> str:
    return " ".join(tagwell.fold(text).replace("’", "'").split())


def _starts_a_word(cue: str, source: str) -> bool:
    """The cue "art" is in "arts" but not in "party". Scripts that have no spaces match anywhere."""
    return bool(re.search(f"(?<![a-z0-9]){re.escape(cue)}", source))
