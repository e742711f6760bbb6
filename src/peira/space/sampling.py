"""Uniform draws from the part of the unit cube that the constraints leave, however small."""

from collections.abc import Callable

import numpy as np

from peira.space.arrays import Floats

_POPULATION = 4096
_SURVIVING = 0.2  # each round of the search shrinks the region to this share
_ROUNDS = 40
_REJECT_DOWN_TO = 0.02  # below this share of the cube, walking is cheaper than rejecting


class Region:
    """The positions in the unit cube where `violation` is zero.

    A roomy region is sampled by rejection. A tight one is found by subset simulation: keep the
    draws that violate least, let them wander, and tighten the bound until it reaches zero.
    """

    def __init__(self, dimensions: int, violation: Callable[[Floats], Floats]) -> None:
        self._dimensions = dimensions
        self._violation = violation
        rng = np.random.default_rng(0)  # the region is the same for every study
        population = rng.random((_POPULATION, dimensions))
        misses = violation(population)
        self._share = float(np.mean(misses == 0))
        for _ in range(_ROUNDS if self._share < _REJECT_DOWN_TO else 0):
            bound = float(np.quantile(misses, _SURVIVING, method="lower"))
            if bound > 0 and bound == misses.max() > misses.min():
                bound = float(misses[misses < bound].max())
            survivors = population[misses <= bound]
            population = self._wander(rng.choice(survivors, _POPULATION), bound, rng)
            misses = violation(population)
            if bound == 0:
                break
        self._inside = population[misses == 0]

    @property
    def empty(self) -> bool:
        """Whether the search found no position at all."""
        return len(self._inside) == 0

    def sample(self, n: int, rng: np.random.Generator) -> Floats:
        """`n` positions in the region."""
        if self._share < _REJECT_DOWN_TO:
            return self._wander(rng.choice(self._inside, n), 0.0, rng)
        found = [np.empty((0, self._dimensions))]
        while (missing := n - sum(map(len, found))) > 0:
            draws = rng.random(
                (min(int(1.1 * missing / self._share) + 8, 50_000), self._dimensions)
            )
            found.append(draws[self._violation(draws) == 0])
        return np.concatenate(found)[:n]

    def _wander(self, positions: Floats, bound: float, rng: np.random.Generator) -> Floats:
        """Metropolis steps, which keep a uniform spread over the places within the bound."""
        positions = positions.copy()
        n, d = positions.shape
        for turn in range(16):
            size = 10 ** rng.uniform(-1.5, 0, (n, 1))
            if turn % 2 and n > 8:  # along the difference of two walkers: follows a thin region
                step = rng.permutation(positions) - rng.permutation(positions)
            else:  # along a few axes: frees walkers that share a start
                step = rng.normal(0, 0.5, (n, d)) * size * (rng.random((n, d)) < 2 / d)
            moved = positions + size * step
            allowed = ((moved >= 0) & (moved <= 1)).all(axis=1) & (self._violation(moved) <= bound)
            positions[allowed] = moved[allowed]
        return positions
