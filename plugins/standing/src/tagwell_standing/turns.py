"""What a turn does in a conversation: thank, correct, report a change, or point back."""

import re

from tagwell_standing.spelling import any_of, plain
from tagwell_standing.values import kinds_of_value
from tagwell_standing.voice import own_length

# In characters. Corrections and news come at the start of a turn.
OPENING = 400
LONGEST_PLEASANTRY = 160

# A pleasantry has a courtesy, and otherwise only words that name nothing.
_COURTESY = re.compile(
    " (?:(?<=^ )(?:all )?(?:saved|noted|updated|understood|corrected|fixed|done)|"
    + any_of(
        """thanks ok alright sure great good perfect lovely nice cool awesome brilliant excellent
        wonderful amazing got_it will_do welcome no_worries no_problem glad happy hi hello hey bye
        goodbye lol haha wow appreciate helpful helps makes_sense of_course any_?time congrats
        congratulations take_care fair_enough"""
    )
    + ")(?= )"
)
_EMPTY_WORDS = """i you it that this we me my your the a an so very much really lot lots for to of
    and is are am was do will be have all sounds looks like help advice tips tip plan idea ideas
    suggestion suggestions info try stick keep in mind with give go let know if need anything else
    more again oh ah well just there see later soon morning night luck could can hear these those
    telling letting sharing"""
_EMPTY = frozenset(_EMPTY_WORDS.split())

_CORRECTION = re.compile(
    r"^ (?:(?:oh|ah|hm+|um+|ugh|no|ok) )*(?:"
    + any_of(
        """wait sorry(?!_(?:to|for|about|that|you)) oops whoops actually correction typo my_bad
        my_mistake hang_on hold_on scratch_that
        scrap_that strike_that never_mind make_that make_it no_(?:it|that)_is"""
    )
    + r") | (?:i meant|no wait|wait no|scratch that|should have said|i misspoke|got that wrong) "
)
# Verbs whose past tense says that one state has given way to another.
_CHANGED = re.compile(
    " "
    + any_of(
        """moved? moving relocated switched switching swapped changed replaced traded upgraded
        updated pushed bumped postponed delayed deferred rescheduled brought_forward cancell?ed
        extended shortened increased raised upped doubled halved lowered reduced dropped cut
        started starting joined hired promoted transferred became bought got picked_up signed
        adopted married engaged quit left retired resigned fired sacked sold scrapped stopped ended
        finished_with done_with broke_up split died gave_up handed gone changing cutting raising
        pushing dropping"""
    )
    + " "
)
# Words that set the present against the past.
_CONTRAST = re.compile(
    " "
    + any_of(
        """now(?<!right_now) new anymore no_longer no_more instead these_days as_of official(?:ly)?
        again (?:up|down)_to from_(?:this|next|today|tomorrow|\\w+day) first_day"""
    )
    + " "
)
# The speaker as the subject or the owner in a clause that neither asks nor asks for something.
_ABOUT_ONESELF = re.compile(
    r" (?:(?=i |we |my |our )(?<! do )(?<! did )(?<! can )(?<! could )(?<! should )(?<! would )"
    r"(?<! will )(?<! am )(?<! if )(?:(?:i|we) (?!need |want |would |will |can |should |think "
    r"|am (?:trying|wondering|looking) )"
    r"|(?:my|our) (?:\S+ ){1,3}(?:is|are|has|was|\w+ed) )|(?<=^ )(?:my|our|got|had|just) )"
)
# Words that make more of it than one occasion.
_LASTING = re.compile(
    " "
    + any_of(
        """always never ever forever only every each any anything anywhere nothing nobody whenever
        usually years since these_days life"""
    )
    + " "
)
_CODE = re.compile(r"[{}=_\\]|\w\(")
_POINTING_BACK = re.compile(r"^ (?:\S+ ){0,6}?(?:it|she|he|they|them|shes|hes|s?he's|same) ")
_OTHER_LETTER = re.compile(r"[^\W\0-\x7f]")
_CORRECTED_WORD = re.compile(r"\*\w[^*]{0,30}|[^*]{0,30}\w\*")


def turn_features(content: str) -> dict[str, float]:
    opening = plain(content[:OPENING])
    if len(content) <= LONGEST_PLEASANTRY and not _OTHER_LETTER.search(content):
        rest, courtesies = _COURTESY.subn("", opening)
        if courtesies and _EMPTY.issuperset(rest.split()):
            return {"pleasantry": 1}
    features = {
        "correction": bool(_CORRECTION.search(opening) or _CORRECTED_WORD.fullmatch(content)),
        "change": 0.6 * bool(_CHANGED.search(opening)) + 0.4 * bool(_CONTRAST.search(opening)),
        "disclosure": _disclosure(content[:OPENING], opening),
        "anaphora": bool(_POINTING_BACK.match(opening)),
    }
    if len(content) <= OPENING:
        features |= dict.fromkeys(sorted(kinds_of_value(content)), True)
    return {name: float(value) for name, value in features.items() if value}


def _disclosure(text: str, words: str) -> float:
    """More if the speaker goes on about themself, and of what lasts. `words` is `text`, plain."""
    if not (clauses := len(_ABOUT_ONESELF.findall(words))):
        return 0
    if _CODE.search(text) or own_length(text.lower()) < len(text) // 2:
        return 0.1
    return 0.3 + 0.3 * (clauses > 1) + 0.4 * bool(_LASTING.search(words))
