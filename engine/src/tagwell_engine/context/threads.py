"""The turns of a thread that a turn cannot be read without."""

from collections.abc import Iterable

import numpy as np

from tagwell_engine.context.source import Source

# How many turns after one may correct it, and may say that "it" has changed.
CORRECTING_TURNS, POINTING_TURNS = 2, 4
# Enough for a correction of a correction, or for the steps of an agent's answer.
TURNS_READ = 6
# In characters. A longer turn that opens with "Actually" or "It" has its own subject.
LONGEST_AMENDMENT = 160


def neighbours(source: Source, docs: Iterable[int]) -> dict[int, list[int]]:
    """By doc, the turns before and after it, or -1 where there is none that may be shown."""
    own = np.fromiter(docs, np.int64)
    around = source.view.threads.around(own, (-1, 1))
    allowed = np.where(source.allowed[around], around, -1)
    return dict(zip(own.tolist(), allowed.T.tolist(), strict=True))


def questions(source: Source, docs: Iterable[int]) -> dict[int, int]:
    """For those docs that are an assistant's, the turn that they answer. An agent takes several."""
    own = np.fromiter(docs, np.int64)
    own = own[source.is_assistant[own]]
    earlier = source.view.threads.around(own, range(-1, -TURNS_READ - 1, -1))
    asks = (earlier >= 0) & ~source.is_assistant[earlier]
    asked = earlier[asks.argmax(axis=0), np.arange(len(own))]
    shown = asks.any(axis=0) & source.allowed[asked]
    return dict(zip(own[shown].tolist(), asked[shown].tolist(), strict=True))


def reports(source: Source, docs: Iterable[int]) -> dict[int, int]:
    """For those docs that an agent's steps follow, the last of these, which sums them up."""
    own = np.fromiter(docs, np.int64)
    later = source.view.threads.around(own, range(1, TURNS_READ + 1))
    steps = np.logical_and.accumulate((later >= 0) & source.is_assistant[later]).sum(axis=0)
    last = later[steps - 1, np.arange(len(own))]
    # A lone reply to the user is no report of steps.
    shown = (steps + source.is_assistant[own] > 1) & source.allowed[last]
    return dict(zip(own[shown].tolist(), last[shown].tolist(), strict=True))


def amendments(source: Source, docs: Iterable[int]) -> dict[int, list[int]]:
    """For those docs that have any, the next turns that correct them or change "it", in order."""
    own = np.fromiter(docs, np.int64)
    later = source.view.threads.around(own, range(1, TURNS_READ + 1))
    # An assistant can correct only itself.
    counts = (later >= 0) & source.allowed[later]
    counts &= source.is_assistant[own] | ~source.is_assistant[later]
    counts &= source.view.columns.length[later] <= LONGEST_AMENDMENT
    corrects = counts & (source.feature("correction", later) > 0)
    points_back = counts & (source.feature("anaphora", later) > 0)
    # People talk of much else, so they must say plainly that it changed.
    points_back &= source.feature("change", later) > np.where(source.is_user[later], 0, 0.5)
    found: dict[int, list[int]] = {}
    last_correction: dict[int, int] = {}
    for step, place in np.argwhere(corrects | points_back).tolist():
        reach = CORRECTING_TURNS if corrects[step, place] else POINTING_TURNS
        if step - last_correction.get(place, -1) <= reach:
            found.setdefault(int(own[place]), []).append(int(later[step, place]))
            last_correction[place] = step
    return found


def corrected(source: Source, docs: Iterable[int]) -> dict[int, int]:
    """For those docs that are corrections, the turn that they correct."""
    own = np.fromiter(docs, np.int64)
    own = own[source.feature("correction", own) > 0]
    before, further = source.view.threads.around(own, (-1, -2))
    earlier = np.where(source.is_assistant[before] & ~source.is_assistant[own], further, before)
    shown = (earlier >= 0) & source.allowed[earlier]
    return dict(zip(own[shown].tolist(), earlier[shown].tolist(), strict=True))
