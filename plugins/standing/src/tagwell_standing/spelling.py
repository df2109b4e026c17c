"""One spelling for each word, so that a rule need not know "dont", "don't" and "do not"."""

import re

_WORD = re.compile(r"[a-z0-9]+(?:'[a-z]+)?")
_NEGATED = "do does did is are was were have has had would should could need must"
_SPELLINGS = {
    "i am": "i'm im",
    "i have": "i've ive",
    "i would": "i'd",
    "i will": "i'll",
    "we are": "we're",
    "we have": "we've weve",
    "we would": "we'd",
    "we will": "we'll",
    "you are": "you're youre",
    "they are": "they're theyre",
    "it is": "it's its",
    "that is": "that's thats",
    "what is": "what's whats wats",
    "let us": "let's lets",
    "can not": "can't cant cannot",
    "will not": "won't wont",
    "am not": "ain't aint",
    "you": "u ya",
    "your": "ur",
    "are": "r",
    "and": "n",
    "with": "w",
    "what": "wat wot",
    "have": "hav",
    "love": "luv",
    "really": "rly",
    "never": "nvr",
    "please": "pls plz",
    "because": "cos coz cuz bc",
    "though": "tho",
    "thanks": "thx ty ta cheers thank thanx",
    "ok": "okay k kk",
    "never mind": "nvm nevermind",
    "favourite": "favorite fave fav favourites favorites",
    "want to": "wanna",
    "going to": "gonna",
    **{f"{verb} not": f"{verb}n't {verb}nt" for verb in _NEGATED.split()},
}
_PLAIN = {each: plain for plain, spellings in _SPELLINGS.items() for each in spellings.split()}


def plain(text: str) -> str:
    """The words in lower case and in full, with a space on both sides of each."""
    found = _WORD.findall(text.lower().replace("’", "'"))
    return f" {' '.join(map(_PLAIN.get, found, found))} ".replace(" any more ", " anymore ")


def any_of(words: str) -> str:
    """A pattern for any of these words, which are separated by spaces. `_` joins a phrase."""
    return f"(?:{'|'.join(words.split()).replace('_', ' ')})"
