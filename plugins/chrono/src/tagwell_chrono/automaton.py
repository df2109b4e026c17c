"""Runs a grammar over tokens: all alternatives at once, one step a token, with no backtracking.

A step depends only on the token's shape (the kinds that it belongs to), never on its value. Steps
are kept, so after "3 March 2027" has been read, "9 June 1984" costs three look-ups.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import compress
from typing import Any, NamedTuple

from tagwell_chrono import rules
from tagwell_chrono.tokens import Shape, Token

# In tokens. It bounds the work that can start at any one token, so the time is linear.
_LONGEST_MENTION = 64
_MOST_STATES = 10_000
_END = "<end>"


class Take(NamedTuple):
    """Fill `field` from the token at `offset`, with that `item` of its value as a `kind`."""

    field: str
    offset: int
    kind: str
    item: int


# The rules still to match, as a linked list, and what was met on the way here.
_Todo = tuple[rules.Rule, "_Todo"] | None
_Trail = tuple[rules.Rule | Take, ...]
_Thread = tuple[_Todo, _Trail]


class Reading:
    """One way to read `length` tokens: the recipe of each point, and the conditions to meet."""

    def __init__(self, trail: _Trail, length: int) -> None:
        self.length = length
        self.is_range = rules.RANGE_TO in trail
        self.conditions: list[Callable[[Any], bool]] = []
        self.recipes: list[tuple[dict[str, Any], list[Take]]] = [({}, [])]
        for entry in trail:
            constants, takes = self.recipes[-1]
            if isinstance(entry, Take):
                takes.append(entry)
            elif isinstance(entry, rules.Constants):
                constants.update(entry.fields)
            elif isinstance(entry, rules.Condition):
                self.conditions.append(entry.holds)
            else:
                self.recipes.append(({}, []))
        self.has_year = [
            any(field.startswith("year") for field in (*constants, *(take.field for take in takes)))
            for constants, takes in self.recipes
        ]


class _State:
    """Every partial match after `length` tokens, and those of them that are complete."""

    def __init__(self, threads: tuple[_Thread, ...], length: int) -> None:
        self.threads = threads
        self.length = length
        self.takes = [_next_kinds(todo) for todo, _ in threads]
        """For each thread, the kinds of token that it could take next."""
        ending = compress(threads, (_END in kinds for kinds in self.takes))
        complete = (trail for thread in ending for _, trail in _advance(*thread, None, length))
        self.readings = [Reading(trail, length) for trail in dict.fromkeys(complete)]
        self.next: dict[Shape, _State | None] = {}


class Automaton:
    """Built as it is used. Threads may share it: at worst, two of them work out the same step."""

    def __init__(self, grammar: rules.Rule) -> None:
        self._grammar = grammar
        self._forget()

    def readings(self, tokens: Sequence[Token], at: int) -> list[Reading]:
        """Every reading of the tokens from `at` on, longest first."""
        state = self._start
        found: list[Reading] = []
        for position in range(at, len(tokens)):
            shape, _, _, continues = tokens[position]
            try:
                after = state.next[shape]
            except KeyError:
                after = self._learn(state, shape)
            if after is None or not (continues or position == at):
                break
            state = after
            if state.readings:
                found = state.readings + found
        return found

    def _learn(self, state: _State, shape: Shape) -> _State | None:
        able = compress(state.threads, map(shape.intersection, state.takes))
        moved = (new for old in able for new in _advance(*old, shape, state.length))
        threads, after = tuple(dict.fromkeys(moved)), None
        if threads and state.length < _LONGEST_MENTION:
            key = (threads, state.length + 1)
            after = self._states.get(key) or self._states.setdefault(key, _State(*key))
        state.next[shape] = after
        if len(self._states) > _MOST_STATES:
            self._forget()
        return after

    def _forget(self) -> None:
        self._states: dict[tuple[tuple[_Thread, ...], int], _State] = {}
        self._start = _State((((self._grammar, None), ()),), 0)


def _next_kinds(todo: _Todo) -> frozenset[str]:
    """The kinds of token that can come next, with `_END` if none need come."""
    firsts = []
    while todo:
        rule, todo = todo
        firsts.append(rule.first)
        if not rule.optional:
            return _union(*firsts)
    return _union(*firsts, frozenset([_END]))


@cache
def _union(*kinds: frozenset[str]) -> frozenset[str]:
    return frozenset().union(*kinds)


def _advance(todo: _Todo, trail: _Trail, shape: Shape | None, offset: int) -> Iterator[_Thread]:
    """Yield each way to take one token of `shape` or, given no shape, to finish here."""
    stack = [(todo, trail)]
    while stack:
        todo, trail = stack.pop()
        if todo is None:
            if shape is None:
                yield None, trail
            continue
        rule, rest = todo
        kinds = rule.first & shape if shape else None
        if not kinds and not rule.optional:
            continue
        if isinstance(rule, rules.Series):
            for item in reversed(rule.items):
                rest = (item, rest)
            stack.append((rest, trail))
        elif isinstance(rule, rules.Choice):
            for item in reversed(rule.items):
                if item.optional or (kinds and not kinds.isdisjoint(item.first)):
                    stack.append(((item, rest), trail))
        elif isinstance(rule, rules.Terminal) and kinds:
            takes = (Take(field, offset, min(kinds), n) for n, field in enumerate(rule.fields))
            yield rest, (*trail, *takes)
        elif isinstance(rule, rules.Repeat):
            stack += [(rest, trail), ((rule.items[0], todo), trail)]
        elif isinstance(rule, rules.Spacing):
            if shape and rule.kind in shape:
                stack.append((rest, trail))
        else:
            stack.append((rest, (*trail, rule)))
