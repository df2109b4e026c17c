"""The English words by which search tells what kind of answer a question asks for."""

_UNITS = ("year", "month", "week", "day", "date")
_WHAT_YOU_DID = (
    *("said", "told", "gave", "wrote", "sent", "showed", "made", "found", "came up", "mentioned"),
    *("recommended", "suggested", "advised", "proposed", "explained", "described", "listed"),
    *("provided", "shared", "drafted", "outlined", "picked", "chose", "used", "changed", "fixed"),
)
_WHAT_YOU_GAVE = (
    *("advice", "answer", "reply", "suggestion", "suggestions", "recommendation"),
    *("recommendations", "idea", "ideas", "plan", "list", "draft", "tip", "tips"),
)

SEARCH_DEFAULTS = {
    "time_questions": (
        "when",
        "how long",
        *(f"{word} {unit}" for word in ("what", "which") for unit in _UNITS),
    ),
    "time_words": (
        *("yesterday", "today", "tonight", "tomorrow", "ago", "last", "next", "recently"),
        *("week", "weekend", "month", "year"),
        *("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"),
    ),
    "name_questions": ("where", "who", "which"),
    "present_words": (
        *("am", "is", "are", "do", "does", "has", "have", "what's", "where's", "who's"),
        *("now", "nowadays", "currently", "current", "still", "latest", "these days"),
    ),
    "past_words": ("did", "was", "were", "had", "used to", "before", "previously", "originally"),
    "earlier_words": ("before", "used to", "previously", "originally", "first", "old", "former"),
    "user_words": ("i", "im", "ive", "me", "my", "mine", "myself", "the user"),
    "assistant_words": (
        # "d you" is the end of "what'd you" and "how'd you".
        *("did you", "d you", "have you", "had you", "did u", "the assistant"),
        *(f"{you} {verb}" for you in ("you", "u") for verb in _WHAT_YOU_DID),
        *(f"your {noun}" for noun in _WHAT_YOU_GAVE),
    ),
    # As lemmas.
    "framing_words": (
        *("kind", "type", "sort", "thing", "way", "good", "best", "likely", "recently"),
        *("say", "tell", "mention", "describe", "discuss", "talk", "give", "get"),
        *("recommend", "recommendation", "suggest", "suggestion", "advice", "help"),
        *("want", "need", "like"),
    ),
}
