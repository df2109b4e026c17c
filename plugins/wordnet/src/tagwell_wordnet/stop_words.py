"""English words that only hold a sentence together."""

_BY_KIND = {
    "determiners": """a an the this that these those all any both each either every neither some
        such another other few many much more most own same""",
    "pronouns": """i me my myself we us our ours ourselves you your yours yourself yourselves he
        him his himself she her hers herself it its itself they them their theirs themselves
        anybody anyone anything everybody everyone everything nobody nothing somebody someone
        something""",
    "questions": "how what when where which who whom whose why whatever whenever wherever whoever",
    "auxiliaries": """am are be been being is was were do does did doing done had has have having
        can cannot could may might must ought shall should will would""",
    "contractions typed without an apostrophe": """arent cant couldnt didnt doesnt dont hadnt hasnt
        havent isnt ive shouldnt thats theyre wasnt werent whats wont wouldnt youre youve""",
    "prepositions": """about above across after against along among around as at before below
        between by down during for from in into of off on onto out over per since through to toward
        towards under until up upon via with within without""",
    "conjunctions": "although and because but if nor or so than though unless whether while yet",
    "adverbs": """again also else even ever here however just no not now once only then there too
        very""",
}
STOP_WORDS = frozenset(" ".join(_BY_KIND.values()).split())

# Spelled so, these stop words are names.
NAMES = frozenset({"Will", "May", "WHO", "CAN"})
