"""What punctuation and capitals say of a turn in a conversation."""

import re

# Only a turn's worth of a long record is read.
_TURN_LENGTH = 2000
_CAPITAL_IN_MID_SENTENCE = re.compile(" [A-Z][a-z](?<=[a-z]...)")


def turn_features(content: str) -> dict[str, float]:
    """The share of the text that is in sentences ending with "?", and whether it has a name."""
    turn, features = content[-_TURN_LENGTH:], {}
    if "?" in turn or "？" in turn:
        questions = turn.replace("？", "?").split("?")[:-1]
        asked = sum(len(part) - max(map(part.rfind, ".!\n。")) for part in questions)
        features["question"] = asked / len(turn)
    if _CAPITAL_IN_MID_SENTENCE.search(turn):
        features["name"] = 1
    return features
