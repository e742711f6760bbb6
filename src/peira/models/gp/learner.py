"""The `gp` model's learner: a few Gaussian processes for each response, weighed by evidence."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr

from peira.models.features import Features
from peira.models.gp import classification, regression
from peira.models.gp.classification import Classification, Classifier, blank_sites
from peira.models.gp.kernel import Basis
from peira.models.gp.posterior import staleness
from peira.models.gp.prior import Prior
from peira.models.gp.regression import Regression, Regressor
from peira.models.gp.warps import warps_for
from peira.models.learner import Outlook, Training
from peira.models.protocol import Memory, NumberForecast
from peira.space import Floats, Ints, Number, Points, Space

P = dict(temper=0.5, steps=30, fresh=50, reach=0.4, tscale=1.0, grow=1.1, ctemper=0.7, csteps=24)


def _bases(space: Space) -> list[Basis]:
    plain, logs = Features.of(space), Features.of(space, log=True)
    options = [plain] if plain.axes == logs.axes else [plain, logs]
    return [Basis(features, len(space.factors)) for features in options]


def _weighed(accounts, temper):
    scores = np.array([a.score for a in accounts])
    shares = np.exp(temper * (scores - scores.max()))
    order = [i for i in np.argsort(-shares) if shares[i] > 0.1]
    return [accounts[i] for i in order], shares[order] / shares[order].sum()


def _t4(t: Floats) -> Floats:
    t = np.clip(t, -1e30, 1e30)
    root = np.sqrt(4 + t * t)
    tail = 2 / (root * (root + np.abs(t)))
    tail = tail**2 * (3 - 2 * tail)
    return np.where(t < 0, tail, 1 - tail)


@dataclass(frozen=True)
class NumberProcess:
    accounts: Sequence[Regressor]
    shares: Floats
    response: Number
    memory: Memory

    def forecast(self, points: Points) -> NumberForecast:
        centres, spreads, chances = [], [], []
        for account in self.accounts:
            mean, variance = account.posterior.moments(points)
            deviation = np.sqrt(variance) * account.amplitude * P["tscale"]
            warp = account.warp
            low, high = ((warp(limit) - mean) / deviation for limit in self.response.bounds)
            chances.append(np.where(low > 0, _t4(-low) - _t4(-high), _t4(high) - _t4(low)))
            centres.append(warp.undo(mean))
            spreads.append((warp.undo(mean + deviation) - warp.undo(mean - deviation)) / 2)
        centre = self.shares @ centres
        std = np.sqrt(self.shares @ (np.square(spreads) + (centres - centre) ** 2))
        return NumberForecast(centre, std, np.clip(self.shares @ chances, 0, 1))

    def outlook(self, points: Points) -> Outlook:
        correlation = self.accounts[0].posterior.correlation(points)
        return Outlook(correlation, np.maximum(1 - correlation.diagonal(), 0))


@dataclass(frozen=True)
class LabelProcess:
    classes: int
    members: dict[int, tuple[Sequence[Classifier], Floats]]
    memory: Memory

    def _chance(self, code: int, points: Points) -> Floats:
        accounts, shares = self.members[code]
        moments = [account.posterior.moments(points) for account in accounts]
        return shares @ [ndtr(mean / np.sqrt(variance)) for mean, variance in moments]

    def probabilities(self, points: Points) -> Floats:
        chances = np.zeros((len(points), self.classes))
        for code in self.members:
            chances[:, code] = np.clip(self._chance(code, points), 1e-9, 1 - 1e-9)
        if len(self.members) == 1:
            chances[:, self.memory["other"]] = 1 - chances.sum(axis=1)
        return chances / chances.sum(axis=1, keepdims=True)

    def outlook(self, points: Points) -> Outlook:
        chances = self.probabilities(points)[:, list(self.members)]
        doubts = chances * (1 - chances) + 1e-12
        mix = np.sqrt(doubts / doubts.sum(axis=1, keepdims=True))
        correlation = sum(
            accounts[0].posterior.correlation(points) * np.outer(part, part)
            for (accounts, _), part in zip(self.members.values(), mix.T, strict=True)
        )
        told = 2 / np.pi * (4 * doubts.max(axis=1)) ** 0.62
        return Outlook(correlation, 1 / told - correlation.diagonal())


class GaussianProcessLearner:
    """Learns numbers and classes with Gaussian processes."""

    name = "gp"

    def fit_number(self, training: Training, values: Floats, response: Number) -> NumberProcess:
        memory, rng = training.memory, training.rng
        prior = Prior.of(regression.BELIEFS, len(training.space.factors))
        warps = warps_for(values, response, memory.get("centres", np.empty(0)))
        accounts, kept = [], {}
        for slot, basis in enumerate(_bases(training.space)):
            problem = Regression(basis, basis(training.points), warps, staleness(training.weights))
            starts = [(prior.mean, P["fresh"])]
            if len(memory.get(f"theta{slot}", ())) == len(prior.mean):
                starts = [(memory[f"theta{slot}"], P["steps"])]
                if len(values) < 120:
                    starts.append((prior.draw(rng, P["reach"]), P["fresh"]))
            found = [problem.account(prior, problem.tuned(prior, *start)) for start in starts]
            accounts.append(max(found, key=lambda account: account.score))
            kept[f"theta{slot}"] = accounts[-1].theta
        accounts, shares = _weighed(accounts, P["temper"])
        kept["centres"] = np.array([account.warp.centre for account in accounts])
        return NumberProcess(accounts, shares, response, kept)

    def fit_label(self, training: Training, codes: Ints, classes: int) -> LabelProcess:
        memory = training.memory
        prior = Prior.of(classification.BELIEFS, len(training.space.factors))
        seen = np.unique(codes)
        members, kept = {}, {"other": np.array(seen[0])}
        for code in seen[1:] if len(seen) == 2 else seen:
            accounts = []
            for slot, basis in enumerate(_bases(training.space)):
                key = f"{code}.{slot}"
                signs = np.where(codes == code, 1.0, -1.0)
                sites = blank_sites(len(codes))
                old = memory.get(f"sites{key}", sites[:, :0])[:, : len(codes)]
                sites[:, : old.shape[1]] = old
                problem = Classification(
                    basis, basis(training.points), signs, staleness(training.weights), sites
                )
                theta = memory.get(f"theta{key}", prior.mean)
                accounts.append(problem.account(prior, problem.tuned(prior, theta, P["csteps"])))
                kept[f"theta{key}"], kept[f"sites{key}"] = accounts[-1].theta, accounts[-1].sites
            members[int(code)] = _weighed(accounts, P["ctemper"])
        return LabelProcess(classes, members, kept)
