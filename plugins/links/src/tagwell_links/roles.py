"""Give each word of a text its role, by rewriting a string that has one class letter a word.

    N noun      P name       A adjective   V verb       _ ignored     T time        D number
    Z plural    U rare noun  d the, your   r on, with   t to          l up, out     ! not
    b be        h have       x do, will    c and, or    s who, which  o him, them
    i I, we     m my, our    j me, us      k he, she    p they, there
    . ends a sentence        ; ends a clause            , comma

These have several readings, which the rules choose among:

    n v  noun or verb: `n` is more often a noun ("support"), `v` a verb ("review")
    z y  the same with -s        G g  the same with -ing
    e    a past form             a    adjective or verb
    u    you, it                 w    that, this          H her       L like       q 's
"""

import re

from tagwell_links import lexicon
from tagwell_links.lexicon import Word

TOKEN = re.compile(
    r"""https?://\S*[\w/]
      | (?:Mrs?|Ms|Dr|Prof|Inc|Ltd|Corp|St|vs|e\.g|i\.e|[A-HJ-Z](?:\.[A-Z]){0,2})\.
      | \w[\w\u0300-\u036f]* (?:[-&.@]\w[\w\u0300-\u036f]*){0,8} [+#]{0,2}
      | '(?<=\w')(?:s|m|re|ve|ll|d)\b | '(?<=s')
      | [.!?;,:()\[\]{}&|…–—-]""",
    re.VERBOSE,
)
# A line break ends a sentence, unless the next line goes on in lower case.
LINE_END = re.compile(r"\n(?![ \t]{0,8}[a-z])")
# Anything longer is a hash or a blob.
LONGEST_WORD = 40
FULL_STOP = " . "
PARAPHRASES = {"’": "'", "n't wait": " want", "n't agree more": " agree", "n't": " not"}
# "No longer" and "has no" negate the clause. "No longer than" only compares.
NEGATION = re.compile(
    r"\bno\s+longer\b(?!\s+than\b)|(?:(?<=\bha[sd] )|(?<=\bhave ))no\b", re.IGNORECASE
)

NOUN = "[NZUPnvzyG]"
NOUN_OR_VERB = "[nvzyG]"
FINITE_VERB = "[bhxeVvy!]"
OBJECT = "[dmoj]"
OPENING = "[.;]"

# In order. Each is: what comes before, the word, what comes after, and the role that it takes.
RULES = [
    # Grammar words.
    ("[uwpks;]", "q", "", "b"),  # it's
    ("", "q", "[dmgtrl!e]", "b"),  # Acme's signing
    ("", "q", "", "d"),  # Acme's contract
    (NOUN, "w", f"{FINITE_VERB}|z", "s"),  # a plan that works
    ("", "[wH]", "[AaTNZUnzG]", "d"),  # that invoice, her idea
    ("", "[uw]", FINITE_VERB, "p"),  # it failed
    ("[.;x]", "u", "", "p"),  # did you
    ("", "[uH]", "", "o"),
    ("", "w", "", ";"),  # said that
    ("", "[dDAa]", "[dDAa]?T", "_"),  # this week, a few days
    ("[ikpx!P]", "L", "[^ikp]", "V"),  # we like
    ("[.;d][Zz]", "L", "", "V"),  # customers like
    ("", "L", "", "r"),
    ("[NZUPnz]", "l", "[dmDANZUPnz]", "r"),  # tea over coffee
    (f"{NOUN}b", "l", "[.;,c]", "A"),  # the server is down
    # Verbs, by the word before.
    ("[ikpxs!]", "[nvzyaG]", "", "V"),  # we support, will ship
    ("[ikp]d", "[nve]", "", "V"),  # we both love
    ("t", "[va]", "", "V"),  # to review
    ("t", "n", "[dmojPAlZzN]", "V"),  # to ship the order
    ("b", "G", "", "V"),  # is painting
    # Nouns and adjectives, by the word before.
    ("[dmrVe]", "e", NOUN, "A"),  # the signed contract
    ("[dm]", "[ag]", f"A|{NOUN}", "A"),  # an open issue
    ("(?<![ikp])[dm]", "[aegV]", "", "N"),  # a rose
    ("[dmDArbV]", "[nvzy]", "", "N"),  # the review, for help
    ("[dmA]", "G", "", "N"),  # a painting
    ("", NOUN_OR_VERB, "[bhx]", "N"),  # reviews are
    (OPENING, "[nvzy]", "[ey]|[DPr]{1,4}[bhxe]", "N"),  # Invoice 17 is
    ("r[Nn]", "y", "[^dm]", "N"),  # by phone calls
    # Verbs, by the word after and by agreement.
    ("", NOUN_OR_VERB, OBJECT, "V"),  # ships the order
    ("[^NUnP]", "G", "[AP]", "V"),  # reading Dune
    ("[.;c]", "a", OBJECT, "V"),  # Open the box
    (OPENING, "[nvN]", "P{1,3}[bhxeVyz!]", "P"),  # Page Chen signed
    (OPENING, "A", "[bhxeVy]", "P"),  # Rusty signed
    (OPENING, "n", "[Pl]", "V"),  # Phone Priya
    ("P", "z", "[ANZUPnzrt]", "V"),  # Acme ships bolts
    ("[Zz]", "n", "[rt]", "V"),  # orders ship on
    ("[NUn]", "v", "", "N"),  # code review
    # What is left takes its likelier reading.
    ("", "[vyeg]", "", "V"),
    ("", "[nzGZU]", "", "N"),
    ("", "a", "", "A"),
    ("", "D", "", "d"),
]
# With the word first, the regex engine skips to the places where a rule can apply.
REWRITES = [
    (re.compile(f"{word}(?<={before}.)(?={after})").sub, role)
    for before, word, after, role in RULES
]


def read(text: str) -> tuple[list[Word], str]:
    """Return the words that matter, between two full stops, and a role letter for each."""
    # Where every letter is a capital, none marks a name.
    text = text.lower() if text.isupper() else text
    for written, meant in PARAPHRASES.items():
        text = text.replace(written, meant)
    text = NEGATION.sub("not", text)
    look_up = lexicon.load().word
    words = []
    kind = "."
    for token in TOKEN.findall(f". {LINE_END.sub(FULL_STOP, text)} ."):
        if len(token) > LONGEST_WORD:
            continue
        word = look_up(token, kind == ".")
        kind = word.kind
        if kind != "_":
            words.append(word)
    roles = "".join([word.kind for word in words])
    for rewrite, role in REWRITES:
        roles = rewrite(role, roles)
    return words, roles
