"""The `boundary` strategy."""

import numpy as np
from scipy.spatial.distance import cdist

from peira.models.features import Features
from peira.models.learner import FAILURE, Foresighted, Outlook
from peira.models.protocol import FittedModel
from peira.models.threads import one_thread
from peira.space import Evidence, Points, Space, fingerprints
from peira.strategies.boundary.lookahead import Lookahead, best_runs
from peira.strategies.boundary.remote import remote_count, remote_rows
from peira.strategies.boundary.scouts import scouts
from peira.strategies.boundary.shortlist import by_stake, outposts, witnesses
from peira.strategies.boundary.stakes import Stakes, promise
from peira.strategies.space_filling import SpaceFilling

_FIRST_DESIGN = 6
_SURVEY = 3_000
_FULL_UNTIL = 200  # runs; past this the survey shrinks, as each prediction costs more
_MOST_PLANNED = 100  # of one batch; any more are drawn by their stakes alone
_MOST_PENDING = 200
_MOST_VIEWS = 8
_SPARES = 200


class Boundary:
    """Runs where they are expected to remove the most error, given the runs that are pending.

    That is along the boundary between verdicts or classes and, for a number with no limit,
    where its surface is least sure.
    """

    def choose(
        self, space: Space, evidence: Evidence, model: FittedModel, n: int, rng: np.random.Generator
    ) -> Points:
        if not n or not _has_a_lead(evidence):
            return SpaceFilling().choose(space, evidence, model, n, rng)
        listed = space.listed is not None
        # Listed points cannot be moved toward the boundary, so more of them are looked at.
        size = int(_SURVEY * (2 if listed else 1) * np.clip(_FULL_UNTIL / len(evidence), 0.4, 1))
        unused = space.candidates(max(size // 3 if listed else 0, 4 * n), rng, evidence.taken)
        if len(unused) <= n:
            return unused
        with one_thread():
            survey = space.sample(size, rng)
            stakes, totals = Stakes.surveyed(space, model, survey)
            count = min(n, _MOST_PLANNED)
            sent = scouts(space, survey, totals, evidence.taken, count)
            if space.pool is not None and space.goal != "surface":
                due = remote_count(stakes.error, len(evidence), count - len(sent), rng)
                remote = remote_rows(space, unused, evidence.awaiting(sent).taken, due)
                sent = np.vstack([sent, remote])
            unused = by_stake(stakes, unused, rng)
            others = (
                [unused[:_SPARES]]
                if listed
                else [unused[:_SPARES], outposts(stakes, size // 2, rng)]
            )
            drawn = witnesses(stakes, survey, totals, rng)
            rest = _plan(
                stakes, drawn, np.vstack(others), evidence.awaiting(sent), count - len(sent)
            )
        planned = np.vstack([rest, sent])
        unused = unused[~np.isin(fingerprints(unused), fingerprints(planned))]
        return np.vstack([planned, unused])[:n]


def _has_a_lead(evidence: Evidence) -> bool:
    """Whether enough runs of the present system are in, and some two of them differ."""
    current = evidence.subset(evidence.weights > 0)
    done = current.subset(~current.failed)
    outcomes = (current.failed, *done.numbers.values(), *done.labels.values())
    return len(current) >= _FIRST_DESIGN and any((each != each[:1]).any() for each in outcomes)


def _plan(stakes: Stakes, drawn: Points, others: Points, evidence: Evidence, n: int) -> Points:
    """The best `n` runs among the witnesses and the other points."""
    pending = evidence.pending[-_MOST_PENDING:]
    points = np.vstack([drawn, others, pending])
    prediction = stakes.model.predict(points)
    shares = {name: share[: len(drawn)] for name, share in stakes.shares(prediction).items()}
    names = sorted(shares, key=lambda name: -shares[name].sum())[:_MOST_VIEWS]
    views = []
    for name in names:
        if shares[name].sum() >= 0.02 * shares[names[0]].sum():
            usable = np.sqrt(1 - prediction.p_failure) if name == FAILURE else promise(prediction)
            views.append(Lookahead(_outlook(stakes, name, points), shares[name], usable))
            for index in range(len(points) - len(pending), len(points)):
                views[-1].plan(index)
    digests, free = fingerprints(points), np.zeros(len(points), dtype=bool)
    free[np.unique(digests, return_index=True)[1]] = True
    free &= ~np.isin(digests, fingerprints(evidence.taken))
    return points[best_runs(views, free, n)]


def _outlook(stakes: Stakes, name: str, points: Points) -> Outlook:
    """The model's own outlook if it has one. Otherwise a run is taken to teach its neighbours."""
    fit = getattr(stakes.model, "fits", {}).get(name)
    if isinstance(fit, Foresighted) and (outlook := fit.outlook(points)) is not None:
        return outlook
    columns = Features.of(stakes.space)(points)
    squares = cdist(columns, columns, "sqeuclidean")
    reach = np.quantile(squares, 0.1) + 1e-6
    return Outlook(np.exp(-squares / reach), np.full(len(points), 0.5))
