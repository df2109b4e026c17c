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
_THIS_TEXT = rf"this[ ](?:\w++[ ])?{_TEXT}"
# After one of these, the rest of the text is someone else's or is not meant.
_HANDOVER = re.compile(
    rf"""\b(?:
      (?:{_EDIT}|(?:this|the|a|an|his|her|their)[ ](?:\w++[ ])?{_TEXT})\b
      [^.!?:\n]{{0,60}}+(?::|\n\n)
    | (?:{_EDIT}[ ]this|wh?at(?:'?s|[ ]does)[ ]this[ ]mean|{_THIS_TEXT})\b
      [^.!?:\n]{{0,40}}+(?:\?|\.?[ ]*\r?\n)
    | (?:got|received|found|saw|sent(?:[ ]me)?)[ ](?:this[ ]from\b|{_THIS_TEXT}\b)
    | (?:said|says|sent(?:[ ]me)?(?:[ ]this)?|asked|replied|reads):
    | (?:fwd?|tl;?dr)\b | (?:from|by)[ ](?:my[ ]|our[ ]|the[ ])?\w++:[ ]
    | (?<!\bi[ ])(?:wrote|writes)[ :,]
    | (?:song|line|quote|saying|one)[ ](?:that|which)[ ]goes\b
    | pretend\b | role[- ]?play | act[ ]as\b | (?:let'?s|lets)[ ](?:say|imagine|suppose)
    | (?<!\bi[ ])(?<!can[ ])(?<!t[ ])(?:imagine|suppose)[ ](?:that[ ])?(?:i|im|we|you|u|ur)\b
    ) | (?<![^\n])(?:(?:from|subject):[ ] | dear[ ]) | forwarded[ ]message
    | \n(?:hi|hello)\b[^\n]{{0,30}},[ ]*\r?\n | \A(?:hi|hello|hey)[ ](?:team|all|everyone|folks)\b
    """,
    re.VERBOSE,
)
# A last line that asks about a text shows that the lines above it are that text.
_AFTERWORD = re.compile(
    rf"""\b(?:(?:this|that)[ ](?:\w++[ ])?{_TEXT} | the[ ]above | {_EDIT}[ ](?:this|that)
    | (?:is|does)[ ](?:this|that)[ ](?:\w++[ ])?(?:scam|spam|phishing|legit|real|genuine|mean)
    | (?:reply|respond)[ ]to[ ](?:this|that) | (?:make|think)[ ]of[ ](?:this|that))\b""",
    re.VERBOSE,
)
# In a transcript, several lines open with a name and go on in the first person.
_SPEAKER = re.compile(r"^(?:\[[^]\n]{1,30}\] )?[a-z]+(?: [a-z]+)?: (?:i|im|we)\b", re.MULTILINE)
_JOKE = re.compile(r"\b(?:jk|(?:just|only) (?:kidding|joking))\b")


def without_quotations(text: str) -> str:
    """With `_` over quotations, code and markup, so that every offset stays the same."""
    return _QUOTED.sub(lambda quoted: "_" * len(quoted[0]), text)


def own_length(text: str) -> int:
    """How much of a text in lower case comes before anything pasted or made up."""
    if _JOKE.search(text):
        return 0
    handover = _HANDOVER.search(text)
    end = handover.start() if handover else len(text)
    above, _, last_line = text.rstrip().rpartition("\n")
    if above and end >= len(above) and _AFTERWORD.search(last_line):
        return 0
    speakers = [each.start() for each in _SPEAKER.finditer(text)]
    return min(end, speakers[0]) if len(speakers) > 1 else end
