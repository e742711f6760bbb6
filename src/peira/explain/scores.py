"""What the model said of a run before it learned the result, and how that turned out."""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from peira.explain.reading import Reading
from peira.models.doubt import doubt
from peira.models.protocol import Prediction
from peira.space import Label, Number, Response, Space

# Plain JSON, as the store keeps it. `forecasts` makes the model's part. A run that was drawn at
# random adds "weight", and one that checks for drift adds "check".
Forecast: TypeAlias = Mapping[str, Any]
Result: TypeAlias = Mapping[str, Any] | None  # a run's responses; None when the solver failed


class Score(NamedTuple):
    """One result, set against its forecast."""

    finished: int  # the run's place in the order of results
    after: int  # the place of the last result that the model had learned
    runs: int  # how many runs it had learned, stale ones aside
    expected: float  # its mean doubt over the space
    doubt: float  # the loss that it expected here
    loss: float  # 1 if wrong, else 0; for a surface, squared error over variance
    weight: float | None  # for a random draw, the uniform density over the one it was drawn from
    aside: bool  # peira did not choose the run for what it would teach, so it is no fair test
    lean: float  # the verdict less the chance of a pass
    misses: Mapping[str, float]  # how far off each number was
    shock: float  # the largest miss, in the forecast's standard deviations
    check: tuple[bool, float] | None  # did an earlier result fail to repeat, and how likely is that


def forecasts(space: Space, prediction: Prediction, reading: Reading) -> list[dict[str, Any]]:
    """A forecast for each point. The reading gives the scale of a surface."""
    numbers = {
        name: np.nan_to_num(np.column_stack([forecast.mean, forecast.std]))
        for name, forecast in prediction.numbers.items()
    }
    columns: dict[str, Any] = {"doubt": doubt(space, prediction).tolist()}
    count = len(prediction.p_failure)
    if space.goal == "verdict":
        columns["p_pass"] = prediction.p_pass.tolist()
    elif space.goal == "classes":
        columns["labels"] = [
            {
                name: label.classes[label.probabilities[row].argmax()] if label.classes else None
                for name, label in prediction.labels.items()
            }
            for row in range(count)
        ]
    else:
        shares = [pairs[:, 1] ** 2 / reading.variances[name] for name, pairs in numbers.items()]
        columns = {"doubt": np.mean(shares, axis=0).tolist()}
        columns["variances"] = [reading.variances] * count
    return [
        {
            "expected": reading.expected,
            "numbers": {name: pairs[row].tolist() for name, pairs in numbers.items()},
            **{key: column[row] for key, column in columns.items()},
        }
        for row in range(count)
    ]


def passes(responses: Mapping[str, Response], result: Result) -> bool:
    """Whether a result passes. A failure does not."""
    return result is not None and all(
        response.accepts(result[name])
        if isinstance(response, Label)
        else bool(response.passes(result[name]))
        for name, response in responses.items()
    )


def score_of(
    responses: Mapping[str, Response], forecast: Forecast, result: Result, finished: int
) -> Score | None:
    """A result's score. A failure has none unless the goal is a verdict, which it then misses."""
    if result is None and "p_pass" not in forecast:
        return None
    numbers = [name for name, response in responses.items() if isinstance(response, Number)]
    said = forecast["numbers"]
    misses = {name: abs(result[name] - said[name][0]) for name in numbers} if result else {}
    shocks = [miss / max(said[name][1], 1e-300) for name, miss in misses.items() if miss]
    lean = 0.0
    if "p_pass" in forecast:
        passed = passes(responses, result)
        loss, lean = float(passed != (forecast["p_pass"] > 0.5)), passed - forecast["p_pass"]
    elif "labels" in forecast:
        labels = forecast["labels"].items()
        loss = float(any(result and responses[n].read(result[n]) != label for n, label in labels))
    else:
        variances = forecast["variances"]
        loss = math.fsum(miss * miss / variances[n] for n, miss in misses.items()) / len(misses)
    check = None
    if terms := forecast.get("check"):
        bands = terms["bands"].items() if result else ()
        outside = any(result and not low <= result[name] <= high for name, (low, high) in bands)
        check = (outside or (terms["sure"] and loss > 0), terms["chance"])
    return Score(
        finished,
        forecast["after"],
        forecast["runs"],
        forecast["expected"],
        forecast["doubt"],
        loss,
        forecast.get("weight"),
        "aside" in forecast or check is not None,
        lean,
        misses,
        max(shocks, default=0.0),
        check,
    )
