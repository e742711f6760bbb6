"""More runs than an exact process can take: tune on a fair sample, then add the most telling."""

from collections.abc import Callable

import numpy as np

from peira.models.gp.accounts import A, Runs
from peira.models.gp.search import Findings, search
from peira.models.learner import Training
from peira.space import Floats, Ints, Points, fingerprints

_MOST_TUNED = 600
_MOST_LEARNED = 1_200
_MOST_WEIGHED = 20_000
_NEWEST = 100  # always learned, so that the next runs are not chosen in the same place again
_EXTREMES = 20  # of the outcomes, at each end: a rare class must be in the sample
_GROWTH = 1.2  # the sample stays as it is until the runs have grown by this much


def learn(
    training: Training,
    outcomes: Floats,
    runs_of: Callable[[Ints], Runs[A]],
    need: Callable[[Findings[A], Points], Floats],
    care: float = 1.0,
) -> Findings[A]:
    """Explain any number of runs. `need` is how much some findings want a run at each point."""
    count, rng = len(outcomes), training.rng
    if count <= _MOST_TUNED:
        return search(runs_of(np.arange(count)), training.memory, rng, care)
    sample = _sample(training, outcomes)
    found = search(runs_of(sample), training.memory, rng, care)
    rest = np.setdiff1d(np.arange(count), sample)
    older, newest = rest[:-_NEWEST], rest[-_NEWEST:]
    room = _MOST_LEARNED - len(sample) - len(newest)
    if len(older) > room:
        # Chosen by where they are and never by their outcomes, so the posterior stays unbiased.
        older = rng.permutation(older)[:_MOST_WEIGHED]
        wanted = need(found, training.points[older]) * training.weights[older]
        older = older[np.argsort(rng.exponential(size=len(older)) / (wanted + 1e-12))[:room]]
    runs = runs_of(np.concatenate([sample, older, newest]))
    account = runs.finish(runs.explain(found.accounts[0].guess, 0))
    return Findings([account], np.ones(1), found.memory)


def _sample(training: Training, outcomes: Floats) -> Ints:
    stage = int(np.log(len(outcomes) / _MOST_TUNED) / np.log(_GROWTH))
    first = int(_MOST_TUNED * _GROWTH**stage)
    if np.ptp(outcomes[:first]) == 0:
        first = len(outcomes)
    lots = fingerprints(np.arange(first, dtype=float)[:, None]) / training.weights[:first]
    ranked = np.lexsort((lots, outcomes[:first]))
    lots[ranked[:_EXTREMES]] = lots[ranked[-_EXTREMES:]] = -1
    return np.sort(np.argsort(lots, kind="stable")[:_MOST_TUNED])
