"""The notation that the grammar is written in.

A rule matches a run of tokens and fills in the fields of one or more points in time. Wherever a
rule is expected, a string stands for words: "to|until" is either one, "the day after" all three.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any


class Rule:
    """`first` holds the kinds of token that can start it; an `optional` one can match nothing."""

    first: frozenset[str] = frozenset()
    optional = True
    items: tuple["Rule", ...] = ()


class Terminal(Rule):
    """One token of any of the given kinds, whose value fills `fields`."""

    optional = False

    def __init__(self, kinds: Iterable[str], fields: tuple[str, ...] = ()) -> None:
        self.first = frozenset(kinds)
        self.fields = fields


class Series(Rule):
    def __init__(self, items: Iterable[Rule]) -> None:
        self.items = tuple(items)
        for item in self.items:
            self.first |= item.first
            if not item.optional:
                self.optional = False
                break


class Choice(Rule):
    def __init__(self, items: Iterable[Rule]) -> None:
        self.items = tuple(items)
        self.first = frozenset().union(*(item.first for item in self.items))
        self.optional = any(item.optional for item in self.items)


class Repeat(Rule):
    def __init__(self, item: Rule) -> None:
        self.items = (item,)
        self.first = item.first


class Spacing(Rule):
    """Demands that the next token touch the last one, or that it does not."""

    def __init__(self, kind: str) -> None:
        self.kind = kind


class Constants(Rule):
    def __init__(self, fields: Mapping[str, Any]) -> None:
        self.fields = fields


class Condition(Rule):
    def __init__(self, holds: Callable[[Any], bool]) -> None:
        self.holds = holds


class Joint(Rule):
    """Ends one point and starts the next."""


GLUED = Spacing("<glued>")
SPACED = Spacing("<spaced>")
RANGE_TO = Joint()
LIST_NEXT = Joint()


def _rule(item: Rule | str) -> Rule:
    if isinstance(item, Rule):
        return item
    words = [Terminal(word.split("|")) for word in item.split()]
    return words[0] if len(words) == 1 else Series(words)


def token(kind: str, *fields: str) -> Rule:
    """A token of a kind that `tokens` defines. Numbers taken into the same field add up."""
    return Terminal([f"<{kind}>"], fields)


PIPE = Terminal(["|"])  # In a string, this mark would separate alternatives.


def seq(*items: Rule | str) -> Rule:
    """Each item in turn, with or without space between."""
    return _rule(items[0]) if len(items) == 1 else Series(map(_rule, items))


def tight(first: Rule | str, *rest: Rule | str) -> Rule:
    """Each item in turn, with no space between."""
    return seq(first, *(part for item in rest for part in (GLUED, item)))


def either(*items: Rule | str) -> Rule:
    """Any one item. The longest match wins, then the earliest item."""
    return Choice(map(_rule, items))


def opt(*items: Rule | str) -> Rule:
    return Choice([seq(*items), Series([])])


def many(*items: Rule | str) -> Rule:
    """The items, any number of times, or not at all."""
    return Repeat(seq(*items))


def means(**fields: Any) -> Rule:
    """Match nothing, and set fields of the current point."""
    return Constants(fields)


def table(field: str, phrases: Mapping[str, Any]) -> Rule:
    """Any one of the phrases, which sets `field` to its value."""
    return either(*(seq(phrase, Constants({field: value})) for phrase, value in phrases.items()))


def only_if(holds: Callable[[Any], bool]) -> Rule:
    """Match nothing, and let the text around the whole mention decide whether it counts."""
    return Condition(holds)


def terminals(root: Rule) -> Iterator[Terminal]:
    seen, todo = {root}, [root]
    while todo:
        rule = todo.pop()
        if isinstance(rule, Terminal):
            yield rule
        todo += [item for item in rule.items if item not in seen]
        seen.update(rule.items)
