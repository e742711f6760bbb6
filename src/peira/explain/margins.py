"""How near each limit a design is predicted to be, and which limit governs."""

from dataclasses import dataclass

import numpy as np

from peira.explain.survey import Survey
from peira.explain.wording import listing, setting, with_unit
from peira.models.protocol import Prediction
from peira.space import Floats, Ints, Label, Number, Response

SOLVER = "solver failure"


@dataclass(frozen=True)
class Margins:
    """Every limit at some points. The solver's giving a result counts as one, once it has not."""

    names: list[str]
    chances: Floats  # points × limits: of keeping it
    room: Floats  # points × limits: what is to spare, as a share of the limit; negative past it

    @property
    def governing(self) -> Ints:
        """The limit least likely to hold; among sure ones, that with the least to spare."""
        safety = np.round(self.chances, 2) + 1e-3 * np.arctan(self.room)
        return np.asarray(np.argmin(safety, axis=1))

    @property
    def slack(self) -> Floats:
        """The least margin or, past some limits, the sum of how far."""
        shortfall = np.minimum(self.room, 0).sum(axis=1)
        return np.asarray(np.where(shortfall < 0, shortfall, self.room.min(axis=1, initial=1e9)))


def margins(survey: Survey, prediction: Prediction) -> Margins:
    """The margins at the points of a prediction."""
    chances, room = {}, {}
    for name, response in survey.space.responses.items():
        if response.limited and isinstance(response, Number):
            forecast, (low, high) = prediction.numbers[name], response.bounds
            spare = np.minimum(forecast.mean - low, high - forecast.mean)
            chances[name] = forecast.p_within
            room[name] = spare / _yardstick(response, survey.evidence.numbers[name])
        elif response.limited:
            chances[name] = prediction.labels[name].p_within
    if survey.evidence.failed.any():
        chances[SOLVER] = 1 - prediction.p_failure
    shape = (len(chances), len(prediction.p_failure))
    rooms = [room.get(name, 2 * chance - 1) for name, chance in chances.items()]
    return Margins(
        list(chances),
        np.reshape(list(chances.values()), shape).T,
        np.nan_to_num(np.reshape(rooms, shape).T),
    )


def limit_text(response: Response) -> str:
    """What a response must be to pass, such as "≤ 235 MPa"; empty when it has no limit."""
    if isinstance(response, Label):
        return listing([setting(label) for label in response.passing or ()], "or")
    if response.min is not None and response.max is not None:
        return with_unit(f"{setting(response.min)} to {setting(response.max)}", response.unit)
    if response.max is not None:
        return f"≤ {setting(response.max, response.unit)}"
    return "" if response.min is None else f"≥ {setting(response.min, response.unit)}"


def _yardstick(response: Number, seen: Floats) -> float:
    """What a margin is a share of: the limit, half a window, or for a limit of 0 the usual size."""
    if response.min is not None and response.max is not None:
        return (response.max - response.min) / 2
    sizes = np.abs(seen[np.isfinite(seen)])
    return abs(response.min or response.max or 0) or float(len(sizes) and np.median(sizes)) or 1.0
