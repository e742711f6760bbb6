"""From accounts of a response to its forecast, and to what further runs would teach."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr

from peira.models.blend import mixture
from peira.models.gp.classification import Classifier
from peira.models.gp.posterior import Posterior
from peira.models.gp.regression import Regressor, tail
from peira.models.gp.search import Findings
from peira.models.learner import Outlook
from peira.models.protocol import Memory, NumberForecast
from peira.space import Floats, Number, Points

# A class's chance is this much by Student's law and the rest by the normal. With the normal alone,
# too many mistakes fall where the model is sure.
_HEAVY = 0.4
# Each class is learned alone and keeps some doubt of its own, so many together are too timid.
_BOLDNESS = 0.2
_MOST_SHIFT = 50.0  # of the log odds


@dataclass(frozen=True)
class NumberProcess:
    """A number, learned."""

    findings: Findings[Regressor]
    response: Number
    memory: Memory

    def forecast(self, points: Points) -> NumberForecast:
        views = [self._view(account, points) for account in self.findings.accounts]
        return mixture(views, self.findings.shares)

    def outlook(self, points: Points) -> Outlook:
        account = self.findings.accounts[0]
        roles = np.ones((1, len(points)))
        if len(account.modes) > 1:
            ends = []
            for mode in account.modes:
                mean, deviation = mode.moments(points)
                reach = np.outer([-2, 2], deviation) * account.guess.side
                ends.append(mode.warp.undo(mean + reach) * account.guess.side)
            lows, highs = np.swapaxes(ends, 0, 1)
            roles = np.maximum(highs - lows.max(axis=0), 0) ** 2
        correlation = _blend(account.posteriors, roles, points)
        return Outlook(correlation, np.maximum(1 - correlation.diagonal(), 0))

    def _view(self, account: Regressor, points: Points) -> NumberForecast:
        """By one account. The response falls short of a limit when every mode does."""
        side, bands, short = account.guess.side, [], np.ones((2, len(points)))
        for mode in account.modes:
            mean, deviation = mode.moments(points)
            bands.append(side * mode.warp.undo(mean + side * np.outer([-1, 0, 1], deviation)))
            limits = np.array([[mode.warp(limit)] for limit in self.response.bounds])
            short *= tail(side * (mean - limits) / deviation)
        low, centre, high = np.max(bands, axis=0)
        return NumberForecast(side * centre, (high - low) / 2, np.abs(short[1] - short[0]))


@dataclass(frozen=True)
class LabelProcess:
    """A label, learned as each class against the rest. Of two classes, one is enough."""

    findings: Mapping[int, Findings[Classifier]]
    rest: int | None  # the class that takes what the other leaves
    frequencies: Floats  # of every class; they stand in for those too rare to learn
    memory: Memory

    def probabilities(self, points: Points) -> Floats:
        chances = np.tile(self.frequencies, (len(points), 1))
        for code, found in self.findings.items():
            chances[:, code] = chance_inside(found, points)
        if self.rest is None:
            return reconciled(chances, 1 + _BOLDNESS * np.log(len(self.findings) / 2))
        (other,) = self.findings
        chances[:, self.rest] = 1 - chances[:, other]
        return chances

    def outlook(self, points: Points) -> Outlook:
        posteriors: list[Posterior] = []
        roles = []
        for found in self.findings.values():
            below = _below(found.accounts[0], points)
            posteriors += found.accounts[0].posteriors
            roles += list(below.prod(axis=0) * (1 - below))
        correlation = _blend(posteriors, np.array(roles), points)
        # A class tells 2/π of what a number would, and less where it is expected anyway.
        surest = self.probabilities(points).max(axis=1)
        told = 2 / np.pi * (4 * surest * (1 - surest) + 1e-9) ** 0.62
        return Outlook(correlation, 1 / told - correlation.diagonal())


def reconciled(chances: Floats, power: float) -> Floats:
    """Chances against the rest, with their odds raised to a power and scaled to a total of 1.

    Dividing by the sum would let the faint claims of many classes swamp one that is sure.
    """
    odds, shift = (chances / (1 - chances)) ** power, np.zeros((len(chances), 1))
    for step in _MOST_SHIFT / 2 ** np.arange(1, 21):
        chances = odds / (odds + np.exp(shift))
        shift += step * np.sign(chances.sum(axis=1, keepdims=True) - 1)
    return np.asarray(chances / chances.sum(axis=1, keepdims=True))


def _below(account: Classifier, points: Points) -> Floats:
    """Modes × points: the chance that the latent is below zero."""
    moments = [posterior.moments(points) for posterior in account.posteriors]
    heights = np.array([mean / np.sqrt(variance) for mean, variance in moments])
    return np.asarray((1 - _HEAVY) * ndtr(-heights) + _HEAVY * tail(heights))


def chance_inside(found: Findings[Classifier], points: Points) -> Floats:
    """The chance of the class that the findings are about."""
    chances = []
    for account in found.accounts:
        all_below = _below(account, points).prod(axis=0)
        chances.append(1 - all_below if account.guess.side > 0 else all_below)
    return np.asarray(np.clip(found.shares @ np.array(chances), 1e-9, 1 - 1e-9))


def _blend(posteriors: Sequence[Posterior], roles: Floats, points: Points) -> Floats:
    """The correlation of independent latents, mixed by the role each has at each point."""
    if len(posteriors) == 1:
        return posteriors[0].correlation(points)
    roles = roles + 1e-300
    mix, blend = np.sqrt(roles / roles.sum(axis=0)), np.zeros((len(points), len(points)))
    for posterior, part in zip(posteriors, mix, strict=True):
        if len(rows := np.flatnonzero(part > 0.1)):
            own = posterior.correlation(points[rows]) * np.outer(part[rows], part[rows])
            blend[np.ix_(rows, rows)] += own
    return blend
