"""How wrong a model expects to be, point by point."""

import numpy as np

from peira.models.protocol import NumberForecast, Prediction
from peira.space import Floats, Space

POCKET = 0.75  # over the number of runs: the share of the space that they may all have missed


def doubt(space: Space, prediction: Prediction) -> Floats:
    """The expected error at each point, on the study's goal.

    For a verdict or classes it is the chance of being wrong, so its mean is the expected error.
    For a surface it is the squared error over the response's variance among these points,
    averaged over the responses, so the root of its mean is the expected error.
    """
    if space.goal == "verdict":
        p_pass = prediction.p_pass
        return np.minimum(p_pass, 1 - p_pass)
    if space.goal == "classes":
        surest = [f.probabilities.max(axis=1, initial=0) for f in prediction.labels.values()]
        return np.asarray(1 - np.prod(surest, axis=0))
    return np.asarray(np.mean([surface_doubt(f) for f in prediction.numbers.values()], axis=0))


def surface_doubt(forecast: NumberForecast) -> Floats:
    """A number's expected squared error at each point, over its variance among the points."""
    if not len(forecast.std):
        return forecast.std
    with np.errstate(all="ignore"):
        share = forecast.std**2 / (np.var(forecast.mean) + np.mean(forecast.std**2))
    return np.nan_to_num(share, nan=1.0, posinf=1.0)
