"""The search for the best accounts of a response, taken up again from memory at each fit.

One account of each kind is kept: a plain process on each basis, one with ridges, and one with
several modes. Whenever the runs have grown by a few percent, each is tuned and newcomers challenge
them. In between, the leading ones only take in the new runs.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Generic, NamedTuple

import numpy as np

from peira.models.gp.accounts import STEPS_A_ROUND, A, Account, Guess, Runs
from peira.models.gp.proposals import with_modes, with_ridges
from peira.models.protocol import Memory
from peira.space import Floats

_PLAIN, _RIDGES, _MODES = ("own", "log"), "ridges", "modes"
_GROWTH = 1.06
_MANY = 250  # runs; from here on, tuning is half as frequent
_FULL_EFFORT_UNTIL = 110  # runs; past this, effort falls as the cost of a step rises
_WARM_STEPS, _FRESH_STEPS, _MODE_STEPS = 24, 48, 32
_TEMPER = 0.35
_HEARD = 0.1  # an account with less than this share of the leader's belief has no say
_DORMANT = 15.0  # an account this far behind the leader is only woken now and then


@dataclass(frozen=True)
class Findings(Generic[A]):
    """The accounts worth hearing, best first, and the share of belief in each."""

    accounts: Sequence[A]
    shares: Floats
    memory: Memory


class _Kept(NamedTuple):
    guess: Guess
    behind: float  # the leader's merit less its own


def search(runs: Runs[A], memory: Memory, rng: np.random.Generator, care: float) -> Findings[A]:
    """Explain the runs. A `care` under 1 spends less on it."""
    count = len(runs.points)
    kept, tuned_at = _recall(runs, memory)
    growth = (
        min(int(np.log(count / tuned_at) / np.log(_GROWTH if count < _MANY else _GROWTH**2)), 3)
        if tuned_at
        else 3
    )
    effort = care * min(1.0, (_FULL_EFFORT_UNTIL / count) ** 2)
    steps = max(round(_WARM_STEPS * effort), STEPS_A_ROUND) if growth else 0
    found = {
        kind: runs.explain(guess, steps if tuned_at else _WARM_STEPS)
        for kind, (guess, behind) in kept.items()
        if behind < _DORMANT or not tuned_at or (growth and rng.random() < effort)
    }
    if growth:
        _challenge(runs, found, kept, growth, effort, rng)
    best = max(map(runs.merit, found.values()))
    kept |= {kind: _Kept(each.guess, best - runs.merit(each)) for kind, each in found.items()}
    accounts = sorted(found.values(), key=runs.merit, reverse=True)
    beliefs = np.exp([_TEMPER * (runs.merit(each) - best) for each in accounts])
    beliefs = beliefs[beliefs > _HEARD]
    memory = _memorise(runs, kept, count if growth else tuned_at)
    heard = [runs.finish(each) for each in accounts[: len(beliefs)]]
    return Findings(heard, beliefs / beliefs.sum(), memory)


def _challenge(
    runs: Runs[A],
    found: dict[str, A],
    kept: dict[str, _Kept],
    growth: int,
    effort: float,
    rng: np.random.Generator,
) -> None:
    """Try newcomers, each of which replaces the account of its kind if it is better."""

    def offer(kind: str, guess: Guess | None, steps: int) -> None:
        if guess is not None:
            account = runs.explain(guess, steps)
            if kind not in found or runs.merit(account) > runs.merit(found[kind]):
                found[kind] = account

    prior, kinds = runs.prior(), _PLAIN[: len(runs.bases)]
    moves = [kind for kind in kinds if kind in kept] + [_RIDGES] + [_MODES] * growth
    for basis, kind in enumerate(kinds):
        if kind not in kept:
            offer(kind, Guess(basis, 1, prior.start()[None]), _FRESH_STEPS)
    for move in rng.permutation(moves)[: int(len(moves) * effort + rng.random())].tolist():
        if move in kinds:
            offer(move, Guess(kinds.index(move), 1, prior.start(rng)[None]), _FRESH_STEPS)
            continue
        if found.keys().isdisjoint(kinds):
            nearest = min(kinds, key=lambda kind: kept[kind].behind)
            offer(nearest, kept[nearest].guess, STEPS_A_ROUND)
        plains = sorted((found[kind] for kind in kinds if kind in found), key=runs.merit)
        if move == _RIDGES:
            base = plains[0] if rng.random() < 0.3 else plains[-1]
            offer(move, with_ridges(runs, base, rng), _FRESH_STEPS)
        else:
            close = _MODES in found and runs.merit(found[_MODES]) > runs.merit(plains[-1]) - 3
            contender = found[_MODES].guess if close else None
            offer(move, with_modes(runs, plains[-1], contender, rng), _MODE_STEPS)


def _memorise(runs: Runs[Account], kept: dict[str, _Kept], tuned_at: int) -> Memory:
    count = len(runs.points)
    memory = {"runs": np.array([tuned_at, count, runs.digest(count)]), "shape": _shape(runs)}
    for kind, (guess, behind) in kept.items():
        memory[f"{kind}.behind"] = np.array(behind)
        memory |= {f"{kind}.{name}": np.asarray(part) for name, part in guess._asdict().items()}
    return memory


def _recall(runs: Runs[Account], memory: Memory) -> tuple[dict[str, _Kept], int]:
    """The accounts of the last fit, and how many runs they were tuned on: 0 if on other runs."""
    if not np.array_equal(memory.get("shape", ()), _shape(runs)):
        return {}, 0
    tuned_at, count, digest = memory["runs"].tolist()
    same = digest == runs.digest(count)
    kept = {}
    for kind in (*_PLAIN, _RIDGES, _MODES):
        if f"{kind}.behind" in memory:
            basis, side, thetas, notes = (memory[f"{kind}.{name}"] for name in Guess._fields)
            guess = Guess(int(basis), int(side), thetas, notes if same else np.empty(0))
            if same or len(thetas) == 1:
                kept[kind] = _Kept(guess, float(memory[f"{kind}.behind"]))
    return kept, tuned_at if same else 0


def _shape(runs: Runs[Account]) -> Floats:
    return np.array([len(runs.space.factors), len(runs.bases), runs.inputs[0].columns.shape[1]])
