"""Give each word of a text its role, by rewriting a string with one class letter for each word.

    N noun       P name        A adjective   V verb         _ ignored
    Z plural     U rare noun   T time        d determiner   r preposition   t to   l up, out
    b be         h have        x do, will    ! not          c and, or       s who, which
    i I, we      m my, our     j me, us      k he, she      p they, there   o him, them
    . ends a sentence          ; ends a clause              , comma

These have several readings, which the rules choose among:

    n v  "support", "plan": noun or verb, `n` more often a noun and `v` a verb
    z y  the same with -s          G g  the same with -ing
    e    a past form               a    adjective or verb
    u    you, it                   w    that, this          H her          q 's
"""

import re
import unicodedata

from tagwell_links.lexicon import Lexicon, Word

TOKEN = re.compile(
    r"""https?://\S*[\w/]
      | \w+(?:[-&.@]\w+)*[+#]{0,2}
      | (?<=\w)'(?:s|m|re|ve|ll|d)\b
      | [.!?;,:()\[\]{}&|…–—-]""",
    re.VERBOSE,
)
# A line break ends a sentence, unless the next line goes on in lower case.
LINE_END = re.compile(r"\n(?![ \t]{0,8}[a-z])")

NOUN = "[NZUPnvzyG]"
FINITE = "[bhxeV!]"
RULES = [
    # Grammar words.
    ("(?<=[uwpks;])q|q(?=[dmgtrl!e])", "b"),  # it's, Acme's signing
    ("q", "d"),  # Acme's contract
    (f"(?<=[NZUPnz])w(?={FINITE}|[vy])", "s"),  # a plan that works
    (f"[wH](?=[AaT]|{NOUN})(?![vyP])", "d"),  # that plan, her idea
    (f"[uw](?={FINITE}|[vy])|(?<=[.;x])u", "p"),  # it failed, did you
    ("[uH]", "o"),
    ("w", ";"),  # said that
    ("[dA](?=[dA]?T)", "_"),  # this week, a few days
    # Verbs, by the word before.
    ("(?<=[ikpxs!])[nvzyaG]", "V"),  # we support, will ship
    ("(?<=t)[va]|(?<=t)n(?=[dmojPAlZzN])", "V"),  # to plan, to ship the order
    ("(?<=b)G", "V"),  # is painting
    # Nouns and adjectives, by the word before.
    (f"(?<=[dmr])[eV](?={NOUN})|(?<=[dm])g(?={NOUN})", "A"),  # the signed contract
    ("(?<=[dm])a(?![ANZUPnvzyG])|(?<=[dm])[egV]", "N"),  # a saw
    ("(?<=[dmArbV])[nvzy]|(?<=[dmA])G|(?<=[dm]A)g|(?<=[dm]a)[nvzyG]", "N"),  # the plan, for help
    ("[nvzyG](?=[bhx])|(?<=[.;])[nvzy](?=[ey])", "N"),  # plans are
    # Verbs, by the word after and by agreement.
    ("[nvzyG](?=[dmoj])|(?<=[.;c])a(?=[dmoj])", "V"),  # ships the order
    (f"(?<=[.;])[nvN](?=P+(?:{FINITE}|[yz]))", "P"),  # Mark Chen signed
    ("(?<=[.;])n(?=P)", "V"),  # Email Priya
    ("(?<=P)z(?=[ANZUPnzrt])|(?<=[Zz])n(?=[rt])", "V"),  # Acme ships parts, orders ship on
    ("(?<=[NUn])v(?![rtlP])", "N"),  # code review
    (f"(?<=[Ve])e(?={NOUN})", "A"),  # loves baked goods
    # What is left takes its likelier reading.
    ("[vyeg]", "V"),
    ("[nzGZU]", "N"),
    ("a", "A"),
]
COMPILED_RULES = [(re.compile(context), role) for context, role in RULES]


def read(text: str, lexicon: Lexicon) -> tuple[list[Word], str]:
    """Return the words that matter, between two full stops, and a role letter for each."""
    text = unicodedata.normalize("NFKC", text.lower() if text.isupper() else text)
    text = LINE_END.sub(" . ", text.replace("’", "'").replace("n't", " not"))
    words = []
    kind = "."
    for token in TOKEN.findall(f". {text} ."):
        word = lexicon.word(token, kind == ".")
        kind = word.kind
        if kind != "_":
            words.append(word)
    roles = "".join([word.kind for word in words])
    for context, role in COMPILED_RULES:
        roles = context.sub(role, roles)
    return words, roles
