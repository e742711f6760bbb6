"""How much each property matters to a target, by neighbourhood components analysis.

An example looks to the others with chances ∝ exp(−Σ weight × difference). The weights climb the
log chance that it lands on one with its own target. Unlike a test of one property at a time, that
finds properties which matter only together.
"""

import numpy as np
from numpy.typing import NDArray

from peira.space import Floats, Mask

_STEPS = 80
_ASKING = 32  # examples in one step
_ASKED = 400  # the others that they look to
_RATE = 0.15
_PULL = 0.5  # of each log weight toward the mean of them all, as a prior would
_CLOSE = 0.4  # numeric targets this many spreads apart still mostly agree


def relevance(
    inputs: Floats, nominal: Mask, target: Floats, classes: bool, rng: np.random.Generator
) -> Floats:
    """A weight for each column of `inputs`, which hold level codes or standardised numbers."""
    rows, columns = inputs.shape
    by_column = np.ascontiguousarray(inputs.T, dtype=np.float32)
    logs: Floats
    logs, (velocity, energy) = (
        np.full(columns, np.log(min(1.0, 4 / columns))),
        np.zeros((2, columns)),
    )
    for step in range(1, _STEPS + 1):
        asked = rng.choice(rows, min(rows, _ASKED), replace=False)
        asking = asked[:_ASKING]
        differences = _differences(by_column[:, asking], by_column[:, asked], nominal)
        distances = (np.exp(logs, dtype=np.float32) @ differences).reshape(len(asking), -1)
        np.fill_diagonal(distances, np.inf)
        chances = np.exp(np.maximum(distances.min(axis=1, keepdims=True) - distances, -30))
        chances /= chances.sum(axis=1, keepdims=True)
        gaps = target[asking, None] - target[asked]
        hits = chances * (gaps == 0 if classes else np.exp(-((gaps / _CLOSE) ** 2) / 2))
        hit = hits.sum(axis=1, keepdims=True)
        pull = ((chances * hit - hits) / (hit + 0.02)).astype(np.float32).ravel()
        slope = np.exp(logs) * (differences @ pull) / len(asking)
        slope -= _PULL * (logs - logs.mean()) / rows
        # Adam, at a rate that falls to nothing.
        velocity, energy = 0.8 * velocity + 0.2 * slope, 0.95 * energy + 0.05 * slope**2
        typical = np.sqrt(energy / (1 - 0.95**step)) + 1e-4
        logs += 2 * _RATE * (1 - step / _STEPS) * velocity / typical
    return np.exp(np.minimum(logs, 4))


def _differences(
    a: NDArray[np.float32], b: NDArray[np.float32], nominal: Mask
) -> NDArray[np.float32]:
    """Columns × pairs: 1 for another level, the distance for numbers, and a half for a gap."""
    differences: NDArray[np.float32] = np.abs(a[:, :, None] - b[:, None, :]).reshape(len(a), -1)
    np.minimum(differences, np.where(nominal, 1, 4).astype(np.float32)[:, None], out=differences)
    np.copyto(differences, 0.5, where=np.isnan(differences))
    return differences
