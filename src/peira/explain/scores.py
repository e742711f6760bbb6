"""What the model said of a run before it learned the result, and how that turned out."""

from collections.abc import Mapping
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from peira.explain.reading import Reading
from peira.models.doubt import doubt
from peira.models.protocol import LabelForecast, Prediction
from peira.space import Label, Response, Space

# Plain JSON, as the store keeps it. `forecasts` makes the model's part. A run that was drawn at
# random adds "weight", and one that checks for drift adds "check".
Forecast: TypeAlias = Mapping[str, Any]
Result: TypeAlias = Mapping[str, Any] | None  # a run's responses; None when the solver failed

_SLIGHT = 0.005  # a miss of this share of a number's spread is no shock, however sure the model
_MOST_LOSS = 1e6
_LIKELIEST = 4  # how many of a label's classes a forecast names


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
    outcomes: Mapping[str, tuple[bool, float]]  # verdicts or classes: did it come, and its chance
    misses: Mapping[str, float]  # how far off each number was
    shock: float  # the largest miss, in about the forecast's standard deviations
    check: tuple[bool, float] | None  # did an earlier result fail to repeat, and how likely is that


def forecasts(space: Space, prediction: Prediction, reading: Reading) -> list[dict[str, Any]]:
    """A forecast for each point. The reading gives the scale of the numbers."""
    count = len(prediction.p_failure)
    numbers = {
        name: np.nan_to_num([each.mean, each.std + _SLIGHT * reading.spreads[name]]).T
        for name, each in prediction.numbers.items()
    }
    columns: dict[str, Any] = {"doubt": doubt(space, prediction).tolist()}
    if space.goal == "verdict":
        columns["p_pass"] = prediction.p_pass.tolist()
    elif space.goal == "classes":
        labels = prediction.labels.items()
        columns["labels"] = [{n: _likeliest(f, row) for n, f in labels} for row in range(count)]
    else:  # `doubt` takes the variance from the points at hand, which are too few
        shares = [f.std**2 / reading.variances[name] for name, f in prediction.numbers.items()]
        columns["doubt"] = np.nan_to_num(np.mean(shares, axis=0), nan=1, posinf=1).tolist()
        columns["variances"] = [reading.variances] * count
    return [
        {
            "expected": reading.expected,
            "numbers": {name: pairs[row].tolist() for name, pairs in numbers.items()},
            **{key: column[row] for key, column in columns.items()},
        }
        for row in range(count)
    ]


def _likeliest(label: LabelForecast, row: int) -> list[list[Any]]:
    chances = label.probabilities[row]
    order = np.argsort(-chances, kind="stable")[:_LIKELIEST]
    return [[label.classes[index], float(chances[index])] for index in order]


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
    """A result's score. A failure has none, unless the goal is a verdict or the run a check."""
    if result is None and "p_pass" not in forecast and "check" not in forecast:
        return None
    said = forecast["numbers"] if result else {}
    misses = {name: abs(result[name] - mean) for name, (mean, _) in said.items() if result}
    shocks = [miss / max(said[name][1], 1e-300) for name, miss in misses.items()]
    loss, outcomes = 0.0, {}
    if "p_pass" in forecast:
        passed, chance = passes(responses, result), forecast["p_pass"]
        loss = float(passed != (chance > 0.5))
        outcomes = {"pass": (passed, chance), "fail": (not passed, 1 - chance)}
    elif result and "labels" in forecast:
        for name, likeliest in forecast["labels"].items():
            seen = responses[name].read(result[name])
            loss = max(loss, float(not likeliest or likeliest[0][0] != seen))
            outcomes |= {f"{name}={each}": (each == seen, chance) for each, chance in likeliest}
    elif result:
        variances = forecast["variances"]
        loss = min(_MOST_LOSS, sum(m * m / variances[n] for n, m in misses.items()) / len(misses))
    terms = forecast.get("check")
    return Score(
        finished=finished,
        after=forecast["after"],
        runs=forecast["runs"],
        expected=forecast["expected"],
        doubt=forecast["doubt"],
        loss=loss,
        weight=forecast.get("weight"),
        aside="aside" in forecast or terms is not None,
        outcomes=outcomes,
        misses=misses,
        shock=max(shocks, default=0.0),
        check=terms and (_contradicts(responses, terms, result), terms["chance"]),
    )


def _contradicts(
    responses: Mapping[str, Response], terms: Mapping[str, Any], result: Result
) -> bool:
    """Whether a check broke any of the terms that the run beside it set."""
    if terms["failed"] == (result is not None):
        return True
    if result is None:
        return False
    return any(
        not low <= result[name] <= high for name, (low, high) in terms["bands"].items()
    ) or any(responses[name].read(result[name]) != each for name, each in terms["labels"].items())
