"""How much of the expected error at each point is down to each response."""

import numpy as np

from peira.models.doubt import surface_doubt
from peira.models.protocol import Prediction
from peira.space import Floats, Space

FAILURE = ""  # stands among the responses for the simulator's failing
_ASIDE = 0.15  # the worth of the responses with no say in the goal, against those with one


def stakes(space: Space, prediction: Prediction) -> dict[str, Floats]:
    """For each response, the error at each point that knowing the response would remove."""
    works = 1 - prediction.p_failure
    forecasts = {**prediction.numbers, **prediction.labels}
    chances = {n: f.p_within for n, f in forecasts.items() if space.responses[n].limited}
    found = {}
    if chances:
        chances[FAILURE] = works
        for name, chance in chances.items():
            others = np.prod([other for key, other in chances.items() if key != name], axis=0)
            found[name] = np.minimum(chance, 1 - chance) * others
    for name, label in prediction.labels.items():
        if name not in chances:
            found[name] = (1 - label.probabilities.max(axis=1, initial=0)) * works
    for name, number in prediction.numbers.items():
        if name not in chances:
            found[name] = surface_doubt(number) * works
    return found


def worths(space: Space, typical: dict[str, Floats]) -> dict[str, float]:
    """What to multiply each response's stakes by, given its stakes over the whole space.

    Responses outside the study's goal get a fixed part of the attention, however sure they are.
    """
    aside = {
        "verdict": [name for name, response in space.responses.items() if not response.limited],
        "classes": list(space.numbers),
        "surface": [],
    }[space.goal]
    main = sum(float(part.mean()) for name, part in typical.items() if name not in aside) + 1e-30
    rest = sum(float(typical[name].mean()) for name in aside) + 1e-30
    return {name: _ASIDE / rest if name in aside else 1 / main for name in typical}
