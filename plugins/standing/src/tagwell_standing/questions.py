"""The English words by which a context tells a question about a fact from a request."""

SEARCH_DEFAULTS = {
    "fact_questions": (
        *("did", "have i", "had i", "was i", "am i", "do i have", "do i live", "do i work"),
        *("have we", "what do we", "is our", "s our", "was our", "what was"),
        *("what day", "which day", "what night", "which night", "what time", "what date"),
        # "s my" is the end of "what's my" and "who's my".
        *("is my", "s my", "whats my", "was my", "are my", "were my"),
        *("what is the", "what s the", "whats the", "where is", "where s", "wheres"),
        *("when", "whens", "who", "whos", "how many", "how much", "how long"),
    ),
    "request_words": (
        *("should", "could", "can you", "how do i", "how can i", "recommend", "suggest", "best"),
        *("way to", "way for", "are some", "a good", "help me", "ideas", "tips"),
    ),
}
