"""Which sentences of a text are its writer's own, and not quoted, pasted or make-believe."""

import re

from tagwell_standing.spelling import any_of

# In characters. What lies further into a turn was nearly always pasted.
MAX_LENGTH = 2000

_QUOTED = re.compile(
    r"""```.*?(?:```|\Z) | \"\"\".*?(?:\"\"\"|\Z) | "(?<!\d")[^"]*+" | “[^“”]*+” | «[^«»]*+»
    | '(?<![\w']')(?:[^'\n]|(?<=\w)'(?=\w))++'(?!\w) | ‘(?:[^‘’\n]|’(?=\w))++’
    | >(?<![^\n]>)[^\n]*+ | <(\w++)[^<>]*+>.*?(?:</\1>|\Z)""",
    re.VERBOSE | re.DOTALL,
)
_TEXT = any_of(
    """e-?mail mail message text letter review post comment article essay paragraph sentence
    passage note document page transcript story poem lyrics reply draft bio thread following"""
)
_EDIT = any_of(
    """translate summari[sz]e rewrite rephrase reword paraphrase proofread simplify correct edit
    fix improve shorten analy[sz]e classify continue read check"""
)
# After one of these, the rest of the text is someone else's or is not meant.
_HANDOVER = re.compile(
    rf"""\b(?:
      (?:{_EDIT}|(?:this|the|a|an|his|her|their)[ ](?:\w++[ ])?{_TEXT})\b
      [^.!?:\n]{{0,60}}+(?::|\n\n)
    | (?:{_EDIT}[ ]this|wh?at(?:'?s|[ ]does)[ ]this[ ]mean)\b[^.!?:\n]{{0,40}}+[?\n]
    | (?:said|says|sent(?:[ ]me)?(?:[ ]this)?|asked|replied|reads):
    | (?<!\bi[ ])(?:wrote|writes)[ :,]
    | (?:song|line|quote|saying|one)[ ](?:that|which)[ ]goes\b
    | pretend\b | role[- ]?play | act[ ]as\b | (?:let'?s|lets)[ ](?:say|imagine|suppose)
    | (?<!\bi[ ])(?<!can[ ])(?<!t[ ])(?:imagine|suppose)[ ](?:that[ ])?(?:i|im|we|you|u|ur)\b
    ) | \n(?:from|subject):[ ] | \n(?:dear|hi|hello)\b[^\n]{{0,30}},[ ]*\r?\n | forwarded[ ]message
    """,
    re.VERBOSE,
)
_JOKE = re.compile(r"\b(?:jk|(?:just|only) (?:kidding|joking))\b")


def without_quotations(text: str) -> str:
    """With `_` over quotations, code and markup, so that every offset stays the same."""
    return _QUOTED.sub(lambda quoted: "_" * len(quoted[0]), text)


def own_length(text: str) -> int:
    """How much of a text in lower case comes before anything pasted or made up."""
    if _JOKE.search(text):
        return 0
    handover = _HANDOVER.search(text)
    return handover.start() if handover else len(text)
