"""A quick test that spares the rules most sentences of a long text."""

_NOT_LETTERS = bytes(code if chr(code).isalnum() else ord(" ") for code in range(256))

# The first person, and the words by which a statement can do without it.
_WORDS = """i im ive me my we weve us our always never ever anymore again henceforth allergic
    permanently intolerant hate dealbreaker"""
# The first word of an instruction.
_OPENINGS = """stop quit knock cut enough forget ignore drop scrap keep use please pls don dont do
    you u and also ok ugh actually in whenever every avoid skip reply respond answer speak all
    can cant cannot haven havent not prefer been only"""
_ANYWHERE, _FIRST = (frozenset(each.encode().split()) for each in (_WORDS, _OPENINGS))
# Phrases whose words are too common to tell alone.
_PHRASES = (
    *("now on", "here on", "ing forward", "in future", "future ref", "a rule", "general rule"),
    *("no exceptions", "for good", "hard no", "no go", "deal breaker", "off limits", "no need"),
    *("house rule", "only please", "only pls"),
    *("the question", "t stand", "fan of", "back on", "no more"),
)


def cue_phrases(text: str) -> list[str]:
    return [phrase for phrase in _PHRASES if phrase in text]


def has_cue(sentence: str, phrases: list[str]) -> bool:
    """`sentence` is in lower case, and `phrases` are the `cue_phrases` of its whole text."""
    words = sentence.encode("ascii", "replace").translate(_NOT_LETTERS).split()
    if not (_ANYWHERE.isdisjoint(words) and _FIRST.isdisjoint(words[:1])):
        return True
    return any(map(sentence.__contains__, phrases))
