"""The `boundary` strategy."""

import numpy as np

from peira.models.features import Features
from peira.models.learner import Foresighted, Outlook, ResponseFits
from peira.models.protocol import FittedModel
from peira.space import Evidence, Points, Space, distinct, fingerprints
from peira.strategies.boundary.lookahead import Lookahead, best_runs
from peira.strategies.boundary.stakes import FAILURE, stakes, worths
from peira.strategies.space_filling import SpaceFilling

P = dict(first=6, survey=3000, wit=250, cand=200, rounds=2, stretch=1.5, power=1.0, crounds=3)


class Boundary:
    """Runs where they most reduce the expected error."""

    def choose(
        self, space: Space, evidence: Evidence, model: FittedModel, n: int, rng: np.random.Generator
    ) -> Points:
        done = evidence.subset(~evidence.failed)
        varied = any(len(np.unique(v)) > 1 for v in (*done.numbers.values(), *done.labels.values()))
        if len(done) < P["first"] or not varied:
            return SpaceFilling().choose(space, evidence, model, n, rng)
        survey = space.sample(P["survey"], rng)
        typical = stakes(space, model.predict(survey))
        worth = worths(space, typical)

        def total(parts):
            return sum(worth[k] * v for k, v in parts.items()) + 1e-30

        def stake(points):
            return total(stakes(space, model.predict(points)))

        def walk(points, values, rounds, greedy):
            for _ in range(rounds):
                unit = space.to_unit(points)
                step = rng.normal(size=unit.shape) * 10 ** rng.uniform(-2, -0.5, (len(unit), 1))
                moved = unit + step
                if not greedy:
                    moved = 1 - np.abs(1 - np.abs(moved))
                moved = space.from_unit(moved)
                new = stake(moved) * space.allows(moved)
                take = new > values * (1 if greedy else rng.random(len(new)))
                points, values = np.where(take[:, None], moved, points), np.where(take, new, values)
            return points

        def resample(values, size):
            edges = np.cumsum(values)
            return np.searchsorted(edges, (np.arange(size) + rng.random()) / size * edges[-1])

        values = total(typical)
        rows = resample(values ** P["power"], P["wit"])
        witnesses, extra = survey[rows], survey[:0]
        if space.listed is None:
            witnesses = walk(witnesses, values[rows], P["rounds"], False)
            wide = space.to_unit(space.sample(P["survey"] // 2, rng))
            wide = space.from_unit(
                0.5 + (wide - 0.5) * rng.uniform(1, 2 * P["stretch"] - 1, (len(wide), 1))
            )
            wide = wide[space.allows(wide)]
            if len(wide):
                values = stake(wide)
                rows = resample(values, P["cand"])
                extra = walk(wide[rows], values[rows], P["crounds"], True)
        extra = np.vstack([extra, space.candidates(n + 8, rng, evidence.taken)])
        pending = evidence.pending[-200:]
        points = np.vstack([witnesses, extra, pending])
        digests = fingerprints(points)
        open_ = np.zeros(len(points), dtype=bool)
        open_[np.unique(digests, return_index=True)[1]] = True
        open_ &= ~np.isin(digests, fingerprints(evidence.taken))
        prediction = model.predict(points)
        parts = stakes(space, prediction)
        whole = total(parts)[: len(witnesses)] ** P["power"]
        fits = {}
        if isinstance(model, ResponseFits):
            fits = {**model.numbers, **model.labels, FAILURE: model.failure}
        views = []
        shares = {k: worth[k] * v[: len(witnesses)] / whole for k, v in parts.items()}
        most = max(v.sum() for v in shares.values())
        for name, share in shares.items():
            if share.sum() < 0.02 * most:
                continue
            fit = fits.get(name)
            if isinstance(fit, Foresighted):
                outlook = fit.outlook(points)
            else:
                x = Features.of(space)(points)
                squares = (x**2).sum(1)[:, None] + (x**2).sum(1) - 2 * x @ x.T
                near = np.exp(-squares / (np.quantile(squares, 0.1) + 1e-9))
                outlook = Outlook(near, np.full(len(points), 0.5))
            usable = np.ones(len(points)) if name == FAILURE else 1 - prediction.p_failure
            views.append(Lookahead(outlook, share, usable))
            for index in range(len(points) - len(pending), len(points)):
                views[-1].plan(index)
        return distinct(points[best_runs(views, open_, n)])
