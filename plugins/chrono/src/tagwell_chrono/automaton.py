"""Runs a grammar over tokens: all alternatives at once, one step a token, with no backtracking.

A step depends only on the token's shape (the kinds that it belongs to), never on its value. Steps
are kept, so after "3 March 2027" has been read, "9 June 1984" costs three look-ups.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from itertools import compress
from typing import Any, NamedTuple

from tagwell_chrono import rules
from tagwell_chrono.tokens import Shape, Token

# In tokens. It bounds the work that can start at any one token, so the time is linear.
_LONGEST_MENTION = 64
_MOST_STATES = 10_000
_CACHE_SIZE = 50_000
_END = "<end>"
_NO_TOKEN: Shape = frozenset()
_SPACINGS = frozenset([rules.GLUED.kind, rules.SPACED.kind])


class Take(NamedTuple):
    """Fill `field` from the token at `offset`, with that `item` of its value as a `kind`."""

    field: str
    offset: int
    kind: str
    item: int


class _Taken(NamedTuple):
    """A token was matched, and its value as a `kind` fills `fields`."""

    fields: tuple[str, ...] = ()
    kind: str = ""


# The rules still to match, and what was met on the way here.
_Todo = tuple[rules.Rule, ...]
_Trail = tuple[rules.Rule | _Taken, ...]
_Thread = tuple[_Todo, _Trail]
# One way past some rules. It has None to do if it got past them all without taking the token.
_Way = tuple[_Todo | None, _Trail]


class Reading:
    """One way to read `length` tokens: the recipe of each point, and the conditions to meet."""

    def __init__(self, trail: _Trail, length: int) -> None:
        self.length = length
        self.is_range = rules.RANGE_TO in trail
        self.conditions: list[Callable[[Any], bool]] = []
        self.recipes: list[tuple[dict[str, Any], list[Take]]] = [({}, [])]
        offset = 0
        for entry in trail:
            constants, takes = self.recipes[-1]
            if isinstance(entry, _Taken):
                takes += (
                    Take(field, offset, entry.kind, n) for n, field in enumerate(entry.fields)
                )
                offset += 1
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
        complete = (trail + more for todo, trail in ending for _, more in _ways(todo, _NO_TOKEN))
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
        moved = (
            (rest, trail + more)
            for todo, trail in able
            for rest, more in _ways(todo, shape)
            if rest is not None
        )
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
        self._start = _State((((self._grammar,), ()),), 0)


@lru_cache(_CACHE_SIZE)
def _next_kinds(todo: _Todo) -> frozenset[str]:
    """The kinds of token that can come next, with `_END` if none need come."""
    if not todo:
        return frozenset([_END])
    return todo[0].first | _next_kinds(todo[1:]) if todo[0].optional else todo[0].first


def _ways(todo: _Todo, shape: Shape) -> Iterator[_Way]:
    """Each way to take one token of `shape` or none, in the grammar's order of preference."""
    if not todo:
        yield None, ()
        return
    first, later = todo[0], todo[1:]
    for rest, trail in _ways_past(first, shape):
        if rest is None:
            yield from ((after, trail + more) for after, more in _ways(later, shape))
        else:
            yield rest + later, trail


def _ways_past(rule: rules.Rule, shape: Shape) -> tuple[_Way, ...]:
    if not rule.optional and shape.isdisjoint(rule.first):
        return ()
    # Many shapes are alike to one rule, so this lets them share its result.
    return _ways_through(rule, shape & rule.first | shape & _SPACINGS)


@lru_cache(_CACHE_SIZE)
def _ways_through(rule: rules.Rule, shape: Shape) -> tuple[_Way, ...]:
    if isinstance(rule, rules.Series):
        return tuple(_ways(rule.items, shape))
    if isinstance(rule, rules.Choice):
        return tuple(way for item in rule.items for way in _ways_past(item, shape))
    if isinstance(rule, rules.Terminal):
        return (((), (_Taken(rule.fields, min(shape & rule.first)) if rule.fields else _Taken(),)),)
    if isinstance(rule, rules.Repeat):
        return (*_ways((*rule.items, rule), shape), (None, ()))
    if isinstance(rule, rules.Spacing):
        return ((None, ()),) if rule.kind in shape else ()
    return ((None, (rule,)),)
