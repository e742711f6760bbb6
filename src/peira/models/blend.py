"""Several fits of one response, heard as one."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

import numpy as np

from peira.models.learner import Foresighted, LabelFit, NumberFit, Outlook
from peira.models.protocol import Memory, NumberForecast
from peira.space import Floats, Points

F = TypeVar("F")


def mixture(forecasts: Sequence[NumberForecast], shares: Floats) -> NumberForecast:
    """The forecast of someone who believes each of these with its share."""
    if len(forecasts) == 1:
        return forecasts[0]
    means = np.array([forecast.mean for forecast in forecasts])
    mean = means[0] + shares @ (means - means[0])
    spreads = np.hypot([forecast.std for forecast in forecasts], means - mean)
    chance = shares @ np.array([forecast.p_within for forecast in forecasts])
    std = np.hypot.reduce(np.sqrt(shares)[:, None] * spreads)
    return NumberForecast(mean, std, np.clip(chance, 0, 1))


@dataclass(frozen=True)
class _Blend(Generic[F]):
    fits: Mapping[str, F]
    shares: Mapping[str, float]
    memory: Memory

    @property
    def name(self) -> str:
        if len(self.shares) == 1:
            return next(iter(self.shares))
        return " + ".join(f"{share:.0%} {name}" for name, share in self.shares.items())

    def outlook(self, points: Points) -> Outlook | None:
        guides = [fit for fit in self.fits.values() if isinstance(fit, Foresighted)]
        return guides[0].outlook(points) if guides else None


class NumberBlend(_Blend[NumberFit]):
    """A number, by several learners."""

    def forecast(self, points: Points) -> NumberForecast:
        forecasts = [self.fits[name].forecast(points) for name in self.shares]
        return mixture(forecasts, np.array([*self.shares.values()]))


class LabelBlend(_Blend[LabelFit]):
    """A label, by several learners."""

    def probabilities(self, points: Points) -> Floats:
        parts = (share * self.fits[n].probabilities(points) for n, share in self.shares.items())
        return np.asarray(sum(parts))
