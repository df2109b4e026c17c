"""Fit the weights of the ranking on every kind of data at once, and with each kind left out.

python benchmarks/fit.py --locomo PATH --beam PATH --prefeval PATH --chats FILE... [--ablate]

Each weight is nudged once, to see how the logarithm of every candidate's score follows it. That is
exactly linear for a boost, and nearly so for the rest. On this linear model, the weights then move
from a neutral start to maximise a smooth recall@10, held back by their distance from that start.
"""

import argparse
import math
import tempfile
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np
from chats import Question, add_set_options
from measuring import print_table
from numpy.typing import NDArray
from recall import TOP, all_sets, quality, searching, stored

import tagwell
from tagwell.contracts.ranking import Ranking
from tagwell.contracts.times import now
from tagwell_engine.search.corpus import Corpus
from tagwell_engine.search.engine import rank
from tagwell_engine.search.scoring import scorers_for

CANDIDATES = 100
NUDGE = 0.2
# How sharply a higher score wins in the smooth rank, and how hard the start pulls.
SHARPNESS, PULL = 8, 0.001
STEPS, STEP_SIZE = 150, 0.04
# A kind counts by the square root of its questions, so that none decides alone.
KIND_EXPONENT = 0.5

# By how each is put on a scale with no bounds. Gains and losses start at 0, and scales at these.
GAINS = (
    "first_property",
    "near_date",
    "time_answer",
    "name_answer",
    "role",
    "first_person",
    "opening",
    "replying",
)
LOSSES = ("coverage", "nearby", "assistant", "asking")
SCALES = {"turn_length": 150, "topic": 1, "rare": 0.3, "reply": 0.3, "question": 0.3}
SCALES |= {"before": 0.3, "after": 0.3}
NAMES = (*GAINS, *LOSSES, *SCALES)
ABLATED = (*(name for name in NAMES if name != "turn_length"), "thread_rarity", "framing_words")

Array = NDArray[Any]


class Case(NamedTuple):
    kind: str
    memory: tagwell.Memory
    question: Question


def to_point(ranking: Ranking) -> Array:
    return np.log(
        [1 + getattr(ranking, name) for name in GAINS]
        + [1 - getattr(ranking, name) for name in LOSSES]
        + [np.mean(getattr(ranking, name)) for name in SCALES]
    )


def at_point(ranking: Ranking, point: Array) -> Ranking:
    values: dict[str, Any] = {}
    for name, value in zip(NAMES, np.exp(point).tolist(), strict=True):
        own = getattr(ranking, name)
        if isinstance(own, tuple):
            values[name] = tuple(share * value / fmean(own) for share in own)
        else:
            values[name] = value - 1 if name in GAINS else 1 - value if name in LOSSES else value
    return replace(ranking, **values)


def linearised(case: Case, ranking: Ranking) -> tuple[Array, Array, Array]:
    """For the best candidates: log scores, their slope by each weight, and which are evidence."""
    pipeline, point = case.memory._pipeline, to_point(ranking)
    query = pipeline.parser.query(case.question.text, now())
    scores, slopes = np.full(CANDIDATES, -99.0), np.zeros((CANDIDATES, len(NAMES)))
    evidence = np.zeros(CANDIDATES, bool)
    with case.memory._searching() as (tables, view):
        [found] = rank([(tables, view)], pipeline, query, [view.live], CANDIDATES)
        docs = found.docs[found.keyword_scores > 0][:CANDIDATES]
        own = slice(len(docs))
        scores[own] = np.log(found.scorer.score(docs).scores)
        for column, nudged in enumerate(point + NUDGE * np.eye(len(point))):
            corpus = Corpus([(tables, view)], at_point(ranking, nudged))
            [scorer] = scorers_for(corpus, pipeline.parser, query)
            slopes[own, column] = (np.log(scorer.score(docs).scores) - scores[own]) / NUDGE
        wanted = [live.doc for live in tables.records.by_id(case.question.evidence).values()]
        evidence[own] = np.isin(docs, wanted)
    return scores, slopes, evidence


class Model:
    """A row for each piece of evidence, and a column for each of its rivals."""

    def __init__(self, cases: list[Case], ranking: Ranking) -> None:
        self._shipped = to_point(ranking)
        sizes = Counter(case.kind for case in cases)
        margins, slopes, weights, kinds = [], [], [], []
        for case in cases:
            scores, by_weight, evidence = linearised(case, ranking)
            for at in np.flatnonzero(evidence):
                margins.append(scores - scores[at])
                slopes.append(by_weight - by_weight[at])
                weights.append(
                    sizes[case.kind] ** (KIND_EXPONENT - 1) / len(case.question.evidence)
                )
                kinds.append(case.kind)
        self._margins, self._slopes = np.array(margins), np.array(slopes, np.float32)
        self._weights, self._kinds = np.array(weights), np.array(kinds)

    def fit(self, without: tuple[str, ...] = ()) -> Array:
        weights = self._weights * ~np.isin(self._kinds, without)
        weights /= weights.sum()
        start = np.log([1] * len(GAINS + LOSSES) + [*SCALES.values()])
        point, momentum, spread = start.copy(), 0 * start, 0 * start
        for step in range(1, STEPS + 1):  # Adam.
            gradient = self._gradient(point, weights) - 2 * PULL * (point - start)
            momentum, spread = 0.9 * momentum + 0.1 * gradient, 0.99 * spread + 0.01 * gradient**2
            scale = np.sqrt(spread / (1 - 0.99**step)) + 1e-9
            point += STEP_SIZE * momentum / (1 - 0.9**step) / scale
        return point

    def _gradient(self, point: Array, weights: Array) -> Array:
        """Of the mean of 0.7 / (1 + (rank / 10)²) + 0.3 / log2(1 + rank)."""
        margins = self._margins + self._slopes @ (point - self._shipped).astype(np.float32)
        beaten = 0.5 + 0.5 * np.tanh(SHARPNESS * margins / 2)
        ranks = beaten.sum(axis=1) + 0.5
        by_rank = -1.4 * ranks / TOP**2 / (1 + (ranks / TOP) ** 2) ** 2
        by_rank -= 0.3 / (np.log2(1 + ranks) ** 2 * (1 + ranks) * math.log(2))
        by_margin = (weights * by_rank)[:, None] * SHARPNESS * beaten * (1 - beaten)
        return np.tensordot(by_margin.astype(np.float32), self._slopes, 2)


def measured(cases: list[Case], ranking: Ranking) -> dict[str, float]:
    """By real searches."""
    results: dict[str, list[float]] = {}
    for kind, memory, question in cases:
        memory._pipeline.ranking = ranking
        found = searching(memory)(question.text)
        results.setdefault(kind, []).append(quality(kind, question.evidence, found))
    return {kind: fmean(each) for kind, each in results.items()}


def ablations(cases: list[Case], ranking: Ranking) -> Iterator[list[object]]:
    for name in ABLATED:
        off: dict[str, Any] = {name: () if isinstance(getattr(ranking, name), tuple) else 0}
        yield [f"`{name}`", *measured(cases, replace(ranking, **off)).values()]


def report(cases: list[Case], *, ablate: bool) -> None:
    ranking = cases[0].memory._pipeline.ranking
    model = Model(cases, ranking)
    fitted = at_point(ranking, model.fit())
    rows = ([name, getattr(ranking, name), np.round(getattr(fitted, name), 2)] for name in NAMES)
    print_table("Weights", ["", "shipped", "fitted"], rows)
    shipped = measured(cases, ranking)
    left_out = [
        # The mixed namespace holds some of every kind's questions.
        measured(
            [c for c in cases if c.kind == kind], at_point(ranking, model.fit((kind, "mixed")))
        )[kind]
        for kind in shipped
    ]
    print_table(
        "Recall@10, or nDCG@10 for notes and docstrings, %",
        ["", *shipped],
        [
            ["As shipped", *shipped.values()],
            ["Fitted on all", *measured(cases, fitted).values()],
            ["Fitted without this kind", *left_out],
        ],
    )
    if ablate:
        print_table("With one signal off", ["", *shipped], ablations(cases, ranking))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_set_options(parser)
    parser.add_argument("--keep", type=Path, help="keep the stores here, to tag them only once")
    parser.add_argument("--ablate", action="store_true", help="also switch off each signal in turn")
    options = parser.parse_args()
    with ExitStack() as stack:
        folder = options.keep or Path(stack.enter_context(tempfile.TemporaryDirectory()))
        cases = []
        for kind, chats in all_sets(options).items():
            for chat in chats:
                memory = stack.enter_context(stored(chat, "agent", folder))
                cases += [Case(kind, memory, each) for each in chat.questions if each.evidence]
        report(cases, ablate=options.ablate)


if __name__ == "__main__":
    main()
