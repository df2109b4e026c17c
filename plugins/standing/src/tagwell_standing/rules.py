"""The grammar of a standing statement. Each rule reads one clause, in `plain` spelling.

English marks what lasts by aspect: the simple present ("I avoid", "I don't drive") tells of a
habit or a state, and the progressive and the past tell of one occasion. The rules ask for that,
and for the first person or the imperative.
"""

import re
from functools import cached_property

from tagwell_standing.spelling import any_of
from tagwell_standing.word_classes import CLASSES

# An adverb of degree before a verb or an adjective changes no rule, so it is taken out first.
_DEGREE = re.compile(
    " (i|we|am|are|is|not|have|been|would|always|never|only|me|feel|get)"
    f"(?: (?!{any_of(CLASSES['habitually'])} ){any_of(CLASSES['degree'])})+(?= )"
)


class Rule:
    """In a pattern, `{name}` is a word of a class, `…` up to four words, and `»` the start."""

    def __init__(self, kind: str, confidence: float, *patterns: str) -> None:
        self.kind, self.confidence, self._source = kind, confidence, "|".join(patterns)

    @cached_property
    def pattern(self) -> re.Pattern[str]:
        source = self._source.replace("…", r"(?:\S+ ){0,4}?")
        source = source.replace("»", "(?<=^ )(?:{lead} ){0,4}")
        source = re.sub(r"\{([A-Za-z_]+)\}", lambda name: any_of(CLASSES[name[1]]), source)
        return re.compile(f" (?:{source}) ")


def without_degree(clause: str) -> str:
    return _DEGREE.sub(r" \1", clause)


# The first rule that matches a clause decides its kind.
RULES = (
    Rule(
        "withdrawal",
        0.9,
        "(?:forget|ignore|disregard|scrap|scratch) (?:what|everything|all) i (?:said|told)",
        "(?:forget|ignore|drop|scrap|scratch|lift) (?:that|the|my) …(?:rule|ban|preference|thing)",
        "(?:do|does) not (?:apply|matter|bother me) anymore",
        "{I} used to {attitude}",
        r"{I} (?:am|are) (?:over (?:my|our)|back (?:on|to \w+ing)(?! the | track ))",
        "{I} (?:am|are) not …after all",
        "{I} (?:take (?:it |that )?back|(?:have )?changed (?:my|our) minds? (?:about|on))",
        r"{I} (?:am |are )?no longer (?!{past} )\S+",
        r"{I} (?:am|are|do) not (?!know |understand |see )(?:\S+ ){1,6}anymore",
        r"(?:you (?:need|do) not|no need) (?:\S+ ){1,8}(?:anymore|now)",
        "you can (?:stop|go back to|start)",
        "(?:is|are) (?:fine|ok|allowed|welcome) (?:again|from now)",
        "are (?:fine|ok|allowed|welcome) now",
        "(?:is|are) back on the (?:menu|table)",
        r"{I} (?:can|(?:have )?started|am|are) (?:eat|drink|driv|hav|us)\w* …again",
        "{I} can (?:eat|drink|have) …now",
        "{I} (?:eat|drink|like) …(?:again|now)",
    ),
    Rule(
        "constraint",
        1.0,
        "{I} (?:am|are|have been|went|keep|eat|became) (?!not ){few}{condition}",
        "(?:as an?|being(?: an?)?|since (?:going|becoming|turning)) {few}{condition}",
        "{condition} like (?:me|us|myself)",
        "{I} (?:have|get|carry|suffer from|use|live with|developed) …{ailment}",
        "(?:my|our) {few}{ailment}",
        "»(?:allergic|intolerant) to",
        r"{I} (?:can|must) not {bear} (?!{this} |the |to |a look )\S+",
        "{I} can not (?:stand|tolerate|bear|abide|stomach|(?:drive|swim|fly)(?= $))",
        "{I} (?:am|are) (?:not allowed|not able|not supposed|unable) to {bear}",
        r"(?:{I} |{habitually} |me to )(?:follow|adhere to|stick to|maintain|have|eat"
        r"|am on|am committed to) an? (?:\S+ ){1,6}(?:diet|lifestyle)",
        "(?:{I} (?:have to|need to|must|try to|am trying to)|told me to) {abstain}",
        r"{I} (?:have (?:been|sworn|gone|cut)|am cutting|are cutting) (?:off|out|down on|back on)",
        "(?:makes?|gives?|gets?|leaves?|drives?) (?:me|us) (?:feel )?{unwell}",
        "(?:brings? me out in|puts? me in (?:the )?hospital|keeps? me (?:up|awake))",
        "(?:do|does) not (?:agree|sit well) with (?:me|my)",
        "(?:wrecks?|upsets?|hurts?|irritates?|messes with|mess with|ruins?) my {body}",
        "my {few}{body} (?:can|will|does|do) not (?:cope|manage|handle|take|tolerate)",
        "{I} (?:{habitually} )?get {unwell}",
        r"me on an? (?:\S+ ){1,4}diet",
        "{I} (?:am|are) on (?:an? {few}budget|medication)",
        r"{I} work (?:nights|weekends|(?:\w+ )?shifts)",
    ),
    Rule(
        "instruction",
        0.9,
        r"»(?:always|never) (?!{past} |{no_verb} |\w+[^su\W]s )\S+",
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
        "»(?:when|if) i (?:ask|say|send|paste|share|mention)",
        "»(?:in the future|by default|(?:always|ever)(?= $))",
        "(?:unless i (?:say|ask|tell)|i go by|my pronouns)",
        "(?:remember|keep in mind|bear in mind|bearing in mind) (?:that )?{I}",
    ),
    Rule(
        "preference",
        0.8,
        r"{I} (?:am|have) (?:\S+ ){1,6}and (?:avoid|prefer|dislike|hate)",
        r"{I} (?:{habitually} )?(?:(?:do not|try to|have to|need to) )?"
        r"(?:prefer|{attitude} (?!{this} |and (?!{attitude} ))"
        r"(?!(?:his|her|their|to (?:ask|say|bother|admit)) )\S+)",
        "{I} (?:am|are|have (?:always|never) been) (?:not )?(?:of )?{disposed}(?! (?:of )?{this} )",
        "{I} (?:am|are) (?:not )?(?:more of |of )?an? …"
        "(?:person|guy|girl|gal|household|family|type)",
        "{I} (?:am|are) (?:only|not) (?:interested in|comfortable|willing)",
        "{I} have (?:an?|no|zero|little) {few}{leaning}",
        "{I} have (?:always|never) (?:liked|loved|hated|preferred|enjoyed|got on|cared|trusted)",
        r"{I} have not (?:eaten|had|touched|drunk|smoked|driven|bought|owned|worn|flown) …"
        r"(?:since|(?:in|for) \S+ years)",
        "{I} (?:will only|would never|will never|will not (?:eat|use|buy|wear|fly|touch|go))",
        r"{I} (?:gave up|have given up|swore off|quit) (?:\w+ing|meat|alcohol|sugar|caffeine)",
        "{I} (?:have )?stopped (?:eating|drinking|buying|wearing|flying|driving|smoking)",
        r"only (?:\S+ ){1,4}i (?:can|will|{attitude})",
        r"{I} (?:learn|work|focus|study|sleep) (?:best|better|only)",
        r"{I} find (?!(?:this|that|them|your) )(?:\S+ ){1,8}{feeling}",
        "{I} find it (?:hard|difficult)",
        "{I} (?:make (?:it )?a point|do not want any|(?:firmly|strongly) believe)",
        "(?:my|our) {favoured} …(?:is|are|for)",
        "(?:is|are) (?:my|our) {favoured}",
        "(?:not|never) (?:been )?(?:my|our) (?:thing|style|scene|cup of tea|jam|bag|idea of)",
        "(?:is|are) my idea of (?:hell|heaven|fun|an?)",
        "(?:is|are) (?:not|no use|no good) (?:for|to) (?:me|us)",
        "(?:a (?:hard no|no go|deal ?breaker)|non negotiable)",
        "(?:off limits|off the cards|out of the question)",
        "(?<!which )(?:is|are) (?:important|essential|a must|a priority) (?:to|for) (?:me|us)",
        "(?<!this )(?<!that )(?<!it )(?<!what ){upset} me",
        "(?:freak|stress|creep|gross)e?s? me out",
        "(?:means? nothing to|(?<!that )suits? |matters? (?:a lot )?to) ?me",
        "»(?:hate|can not stand|not a (?:big |huge )?fan of) (?!{this} )\\S+",
    ),
    # A habit may be a preference or only a fact, and a bare prohibition may be meant for one task.
    Rule(
        "preference",
        0.5,
        r"{I} {habitually} (?:ever )?(?!{past} |{momentary} )\S+",
        r"{I} do not (?!{momentary} )\S+(?! {this} )",
        "{I} (?:can|could|would) never",
        r"{I} would (?:not be caught|(?:pick|take|choose) …over)",
        "»give me …over …any (?:day|time)",
        "{I} have never (?:learn(?:ed|t)|been able) to",
        r"{I} (?:am|are) not (?:much |of )?(?:an?|for|one to|the (?:kind|type|sort))",
        r"(?:i am (?:the (?:kind|type|sort) (?:of|who|to)|someone who)|never catch me)",
        "{I} (?:can not (?:get into|be doing)|do not have (?:the|any|much) {leaning})",
        "{I} tend (?:not )?to",
        "{I} do not (?:have|own) (?:a|an) (?!clue |idea |lot |good |clear )\\S+",
        "{I} (?:would (?:rather|sooner|prefer)|am always|are always|never want)",
        "{I} have always (?:learn(?:ed|t)|worked|slept|travell?ed|avoided)",
        r"{I} (?!{past} |{momentary} |{function} )\w+ only",
        r"{I} stick (?:to|with) (?!{this} |the )\S+",
        "(?:is|are) (?:a struggle|hard|difficult|impossible) (?:for me|with my)",
        "(?:not something|nothing) i (?:can|enjoy|like|am|do|would)",
        "{I} try to (?:keep|stay|limit|eat|buy|shop|support|live|reduce|minimi[sz]e)",
        "and i (?:do not (?:get along|mix|agree)|are not friends)",
    ),
    Rule(
        "instruction",
        0.5,
        r"»(?:do not {serve}|avoid|skip the)(?! {this} | the | worry )",
        r"»(?:(?:be|keep it|keep things) \S+ with|talk to|speak to) me",
        "»(?:reply|respond|answer|speak) in",
        r"(?:i want |»)(?:all|every) \S+ (?:should|must|in|to be)",
        "»no …(?:for me|for us)",
        "i do not want (?:to (?:see|hear) )?any(?:thing)?",
        "»{serve} nothing",
        "(?:no more …|only )please",
        r"»(?:we )?use \S+ (?:\S+ )?(?:not|instead of|rather than|never)",
        "in (?:this|all|every|any) (?:my )?(?:repo|project|codebase)s? (?:we|use|always|never)",
        "»use …in (?:this|all|every) (?:my )?(?:repo|project|codebase)s?",
    ),
    # A feeling that the speaker has in the present tense, however it is put.
    Rule(
        "preference",
        0.3,
        "(?:{I} (?:am|are|feel|get)|my \\S+ (?:is|are)) "
        "(?!\\w+ing |bored (?!by |of |with ))…{feeling}",
        "{I} (?:struggle|have (?:trouble|a hard time|difficulty)) (?!{this} )\\S+",
        "»(?:since |because |i have (?:found|noticed|reali[sz]ed) (?:that )?)?i "
        "(?!{past} |{momentary} |{function} |{biography} |{attitude} |{habitually} )"
        "[a-z]{2,} (?!{this} |an? |one )[a-z]+",
        r"(?<!it )(?<!that )(?<!this )(?<!which )(?:is|are|feels?|tastes?|beats) "
        r"(?:\S+ ){1,4}(?:to|for) me(?= $)",
        "(?:is|are) (?:my {few}(?:{feeling}|only option)|the bane)",
        r"(?:my \S+|i) (?:never|(?:do|does) not (?:allow|permit|let))(?! {past} | {momentary} )",
        "(?:is|are|do|does) not (?:\\S+ ){1,3}(?:for|to|with) me",
        "{I} (?:need|require) (?!to |help |a |an |some |{this} )…to be",
    ),
)
