"""The English words by which search tells what kind of answer a question asks for."""

_UNITS = ("year", "month", "week", "day", "date")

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
}
