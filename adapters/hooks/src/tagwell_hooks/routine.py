"""Telling a prompt that has a subject from one that any conversation has."""

import re

# The stems of words that any request to a coding agent can have, which show no common subject.
GENERIC = frozenset(
    """
    add again agree ahead all also amend answer ask back branch bug carry chang check code commit
    continu cool creat decid delet discuss do done earlier error everyth explain fail failure file
    find fine fix function get git giv go good great hello help hi issue just keep know last left
    let lgtm like lint linter look made main mak master merg modul need new next nice no not now ok
    okay one open pass perfect please pr problem proceed project pull push put question rebas
    remember remind remov request rerun retry revert run said say see ship show someth sound still
    stop sure tak tell test thank thing think time told try undo updat us want way work writ wrote
    yeah yep yes
    """.split()  # noqa: SIM905
)
ENDINGS = ("", "e", "s", "es", "ed", "ted", "ing", "n", "ning", "ting")
FUNCTION_WORDS = frozenset(
    """
    a an and are be but can could for i if in is it its me my of on or s so that the them then these
    this those to up we with you
    """.split()  # noqa: SIM905
)


def is_generic(word: str) -> bool:
    return any(word.removesuffix(ending) in GENERIC for ending in ENDINGS)


def is_routine(prompt: str) -> bool:
    """Whether it is like "yes, go ahead" or "commit this and push"."""
    words = (word[0].casefold() for word in re.finditer(r"\w+", prompt))
    return all(word in FUNCTION_WORDS or is_generic(word) for word in words)
