"""Telling a prompt that has a subject from one that any conversation has."""

import re

# Words that any request to a coding agent can have, so that sharing them shows no common subject.
GENERIC = re.compile(
    r"""
    (?: add | again | agree | ahead | all | also | amend | answer | ask | back | branch | carry
      | chang | check | code | commit | continu | cool | creat | decid | discuss | do | done
      | earlier | everyth | explain | fail | file | find | fine | fix | get | git | giv | go | good
      | great | hello | help | hi | just | keep | know | last | let | lgtm | like | lint | linter
      | look | made | main | mak | master | merg | need | new | next | nice | no | now | ok | okay
      | one | open | pass | perfect | please | pr | proceed | project | pull | push | put
      | question | rebas | remember | remind | request | rerun | retry | revert | run | said | say
      | see | ship | show | someth | sound | still | stop | sure | tak | tell | test | thank
      | thing | think | time | told | try | undo | us | want | way | work | writ | wrote | yeah
      | yep | yes
    ) (?: e | s | es | ed | ted | ing | n | ning | ting )?
    """,
    re.VERBOSE,
)
FUNCTION_WORDS = re.compile(
    r"an?|and|are|be|but|can|could|for|i|if|in|is|it|its|me|my|of|on|or|s|so|that|the|them|then"
    r"|these|this|those|to|up|we|with|you"
)


def is_routine(prompt: str) -> bool:
    """Whether it is like "yes, go ahead" or "commit this and push"."""
    words = re.findall(r"\w+", prompt[:1000].casefold())
    return all(GENERIC.fullmatch(word) or FUNCTION_WORDS.fullmatch(word) for word in words)
