"""The grammar of a standing statement. Each rule reads one clause, in `plain` spelling.

English marks what lasts by aspect: the simple present ("I avoid", "I don't drive") tells of a
habit or a state, and the progressive and the past tell of one occasion. The rules ask for that,
and for the first person or the imperative.
"""

import re
from typing import NamedTuple

from tagwell_standing.spelling import any_of
from tagwell_standing.word_classes import CLASSES


class Rule(NamedTuple):
    kind: str
    confidence: float
    pattern: re.Pattern[str]


def _rule(kind: str, confidence: float, *alternatives: str) -> Rule:
    """`{name}` is a word of a class, `~` any adverbs, `…` up to four words, `»` the start."""
    source = "|".join(alternatives).replace("~", "(?:{adverb} ){0,3}")
    source = source.replace("…", r"(?:\S+ ){0,4}?").replace("»", "(?<=^ )(?:{lead} ){0,4}")
    source = re.sub(r"\{([A-Za-z_]+)\}", lambda name: any_of(CLASSES[name[1]]), source)
    return Rule(kind, confidence, re.compile(f" (?:{source}) "))


# The first rule that matches a clause decides its kind.
RULES = (
    _rule(
        "withdrawal",
        0.9,
        "(?:forget|ignore|disregard|scrap|scratch) (?:what|everything|all) i (?:said|told)",
        "(?:forget|ignore|drop|scrap|lift|remove) …(?:rule|restriction|ban|preference)",
        "{I} (?:take (?:it |that )?back|(?:have )?changed (?:my|our) minds? (?:about|on))",
        r"{I} (?:am |are )?no longer (?!{past} )\S+",
        r"{I} (?:am|are|do) not (?!know |understand |see )(?:\S+ ){1,6}anymore",
        r"(?:you (?:need|do) not|no need) (?:\S+ ){1,8}(?:anymore|now)",
        "you can (?:stop|go back to|start)",
        "(?:is|are) ~(?:fine|ok|allowed|welcome) (?:again|from now)",
        "are ~(?:fine|ok|allowed|welcome) now",
        "(?:is|are) back on the (?:menu|table)",
        r"{I} (?:can|(?:have )?started|am|are) (?:eat|drink|driv|hav|us)\w* …again",
        "{I} can (?:eat|drink|have) …now",
        "{I} (?:eat|drink|like) …(?:again|now)",
    ),
    _rule(
        "constraint",
        1.0,
        "{I} (?:am|are|have been|went|keep|eat|became) (?!not ){few}{condition}",
        "(?:as an?|being(?: an?)?) {few}{condition}",
        "{I} ~(?:have|get|carry|suffer from|use|live with|developed) …{ailment}",
        "(?:my|our) {few}{ailment}",
        "»(?:allergic|intolerant) to",
        r"{I} ~(?:can|must) not ~{bear} (?!{this} |the |to |a look )\S+",
        "{I} ~can not ~(?:stand|tolerate|bear|abide|stomach)",
        "{I} (?:am|are) (?:not allowed|unable) to {bear}",
        r"(?:{I} ~|me to )(?:follow|adhere to|stick to|maintain|have|eat|am on|am committed to) "
        r"an? (?:\S+ ){1,6}(?:diet|lifestyle)",
        "{I} ~(?:have to|need to|must) (?:limit|watch|stay off|cut out) (?!{this} |the )\\S+",
        "(?:makes?|gives?|gets?|leaves?|drives?) (?:me|us) (?:feel )?~{unwell}",
        "(?:brings? me out in|puts? me in (?:the )?hospital|keeps? me (?:up|awake))",
        "(?:do|does) not (?:agree|sit well) with (?:me|my)",
        "(?:wrecks?|upsets?|hurts?|irritates?|messes with|mess with|ruins?) my {body}",
        "my {few}{body} (?:can|will|does|do) not (?:cope|manage|handle|take|tolerate)",
        "{I} ~get ~{unwell}",
    ),
    _rule(
        "instruction",
        0.9,
        r"»(?:always|never) (?!{past} |{no_verb} )\S+",
        "»{serve} (?:always|never)",
        "(?:do not ever|never (?:{serve}) (?:me|us|any))",
        "{hereafter}",
        "(?:anything|everything|whatever) (?:you|we) (?:ever|{serve} (?:for )?(?:me|us)|suggest)",
        "any …you (?:suggest|recommend|write|give)",
        r"»(?:stop|quit|knock off|cut out|enough) (?:with the|(?:giving|using|calling|adding"
        r"|saying|telling|asking|sending|suggesting|recommending|putting|being|apologi[sz]ing))",
        "»(?:call|address|refer to) me (?!at |on |back |when |if |later |tomorrow |a )\\S+",
        "»(?:keep|make) (?:all )?(?:your |my )?{output}(?<=s)",
        "»(?:whenever|every time|any ?time|each time) (?:i ask|you)",
        "(?:every time|always) (?:give|show|tell|send|ask|find) (?:me|us)",
        "(?:remember|keep in mind|bear in mind|bearing in mind) (?:that )?{I}",
    ),
    _rule(
        "preference",
        0.8,
        r"{I} (?:am|have) (?:\S+ ){1,6}and ~(?:avoid|prefer|dislike|hate)",
        r"{I} ~(?:(?:do not|tend to|try to|have to|need to|always|never) ~)?{attitude} "
        r"(?!{this} )\S+",
        "{I} ~prefer",
        "{I} (?:am|are|have (?:always|never) ~been) ~(?:not )?~(?:much of )?{disposed}"
        "(?! (?:of )?{this} )",
        "{I} (?:am|are) ~(?:not )?~(?:more of |much of )?an? …(?:person|household|family|type)",
        "{I} (?:am|are) (?:only|not) ~(?:interested in|comfortable|willing)",
        "{I} ~have (?:an?|no|zero|little) {few}{leaning}",
        "{I} have (?:always|never) ~(?:liked|loved|hated|preferred|enjoyed|got on|cared|trusted)",
        r"{I} have not (?:eaten|had|touched|drunk|smoked|driven) …(?:since|(?:in|for) \S+ years)",
        "{I} (?:will only|would never|will never|will not ~(?:eat|use|buy|wear|fly|touch|go))",
        r"{I} (?:gave up|have given up|swore off|quit) (?:\w+ing|meat|alcohol|sugar|caffeine)",
        r"{I} ~(?:learn|work|focus|study|sleep) (?:best|better|only)",
        r"{I} ~find (?!(?:this|that|them|your) )(?:\S+ ){1,8}{feeling}",
        "{I} ~find it ~(?:hard|difficult)",
        "{I} (?:make (?:it )?a point|do not want any|(?:firmly|strongly) believe)",
        "(?:my|our) (?:least |all time )?(?:favourite|preferred|preference|go to|pet peeve)",
        "(?:not|never) ~(?:been )?(?:my|our) (?:thing|style|scene|cup of tea|jam|bag)",
        "(?:is|are) ~(?:not|no use|no good) ~(?:for|to) (?:me|us)",
        "(?:a (?:hard no|no go|deal ?breaker)|off limits|out of the question|non negotiable)",
        "(?<!which )(?:is|are) ~(?:important|essential|a must|a priority) (?:to|for) (?:me|us)",
        "(?<!this )(?<!that )(?<!it )(?<!what ){upset} me",
        "(?:freak|stress|creep|gross)e?s? me out",
        "(?:means? nothing to|(?<!that )suits? |matters? (?:a lot )?to) ?me",
        "»(?:hate|can not stand|not a (?:big |huge )?fan of) (?!{this} )\\S+",
    ),
    # A habit may be a preference or only a fact, and a bare prohibition may be meant for one task.
    _rule(
        "preference",
        0.5,
        r"{I} ~{habitually} (?:ever )?(?!{past} |{momentary} )\S+",
        r"{I} ~do not ~(?!{momentary} |{adverb} )\S+(?! {this} )",
        "{I} do not (?:have|own) (?:a|an) (?!clue |idea |lot |good |clear )\\S+",
        "{I} (?:would ~(?:rather|prefer)|am always|are always)",
        r"{I} stick (?:to|with) (?!{this} |the )\S+",
        "(?:is|are) ~(?:a struggle|hard|difficult|impossible|too much) (?:for me|with my)",
        "(?:not something|nothing) i (?:can|enjoy|like)",
        "{I} try to (?:keep|stay|limit|eat|buy|shop|support|live|reduce|minimi[sz]e)",
        "and i do not (?:get along|mix|agree)",
    ),
    _rule(
        "instruction",
        0.5,
        "»do not {serve} (?:me|us|any|anything)",
        "»{serve} nothing",
        "no more …please",
        r"»(?:we )?use \S+ (?:\S+ )?(?:not|instead of|rather than|never)",
        "in (?:this|all|every|any) (?:my )?(?:repo|project|codebase)s? (?:we|use|always|never)",
    ),
    # A feeling that the speaker has in the present tense, however it is put.
    _rule(
        "preference",
        0.3,
        "(?:{I} (?:am|are|feel|get)|my \\S+ (?:is|are)) (?!\\w+ing )…{feeling}",
        "{I} ~(?:struggle|have (?:trouble|a hard time|difficulty)) (?!{this} )\\S+",
        "(?<!was )(?<!were ){feeling} (?:to|for) me",
        "(?:is|are) my {few}{feeling}",
        r"(?:my \S+|i) (?:never|(?:do|does) not (?:allow|permit|let))(?! {past} | {momentary} )",
        "(?:is|are|do|does) ~not (?:\\S+ ){1,3}(?:for|to|with) me",
        "{I} ~(?:need|require) (?!to |help |a |an |some |{this} )…to be",
    ),
)
