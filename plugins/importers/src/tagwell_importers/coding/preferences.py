"""What the user asks for in all projects. Each project's brief reads it from one namespace."""

import re
from typing import Any

ALL_PROJECTS = "all-projects"
LONGEST = 400

PROJECT = r"(?:project|repo(?:sitor(?:y|ie))?|codebase)s?"
SCOPE = re.compile(
    rf"""\b(?:
        (?:in|for|on|to|across|with)\ (?:all|every|any|each)\ (?:(?:of|my|our|future|other|new)\ )*
            {PROJECT} (?!\ (?:in|of|under|that|which)\b)
        | across\ {PROJECT} | (?:whatever|whichever|regardless\ of|no\ matter\ (?:which|what))
            \ (?:the\ )?{PROJECT}
        | not\ (?:just|only)\ (?:in\ |for\ )?this\ {PROJECT}
        | (?:global|general)\ (?:rule|preference) | everywhere\ I\ (?:work|code)
    )\b""",
    re.VERBOSE | re.IGNORECASE,
)
# "Bump lodash in all projects" is a task. A preference also has one of these.
LASTING = re.compile(
    r"\b(?:always|never|prefer\w*|don'?t|do not|no|stop|avoid|use|keep|write|answer|reply|remember"
    r"|rule|from now on|going forward|I (?:like|want|hate|dislike)|should|must|applies|goes)\b",
    re.IGNORECASE,
)
# "Never force-push. That goes for all my projects."
POINTS_BACK = re.compile(r"\W*(?:and )?(?:this|that|it|same)\b", re.IGNORECASE)
QUOTED = re.compile(r"```.*?(?:```|\Z)|^>[^\n]*", re.DOTALL | re.MULTILINE)
SENTENCE_END = re.compile(r"(?<=[.!?])\s+|\n+")


def for_all_projects(record: dict[str, Any], namespace: str) -> dict[str, Any] | None:
    """A record of the sentences in which the user states a preference for every project, if any.

    Args:
        record: The fields of a record of a conversation.
        namespace: Where that record is.
    """
    if "speaker:user" not in record["properties"] or not SCOPE.search(record["content"]):
        return None
    sentences = SENTENCE_END.split(QUOTED.sub("\n", record["content"]))
    kept: list[str] = []
    for before, sentence in zip(["", *sentences], sentences, strict=False):
        if SCOPE.search(sentence) and LASTING.search(sentence) and not sentence.endswith("?"):
            kept += [before, sentence] if POINTS_BACK.match(sentence) else [sentence]
    if not (content := " ".join(each for each in dict.fromkeys(kept) if 0 < len(each) <= LONGEST)):
        return None
    return record | {
        "content": content,
        # By this id the store removes the copy when its source is deleted, purged or erased.
        "id": f"{namespace}/{record['id']}",
        "properties": [*record["properties"], "standing:true"],
        "data": {"from_id": record["id"]},
    }
