"""The stored runs as models and strategies see them."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from peira.errors import PeiraError
from peira.explain.drift import weights
from peira.space import Evidence, Points, Space
from peira.study.planning.fits import Fits, Lazy
from peira.study.planning.ledger import Books, Ledger
from peira.study.runs import Run


class View(NamedTuple):
    """The study at one moment."""

    runs: Sequence[Run]
    books: Books
    evidence: Evidence
    model: Lazy


class Viewer:
    """Turns runs into arrays. Each run is encoded once."""

    def __init__(self, space: Space, ledger: Ledger, fits: Fits, seed: int) -> None:
        self._space, self._ledger, self._fits, self._seed = space, ledger, fits, seed
        self._points: dict[int, tuple[dict[str, Any], Points | None]] = {}

    def books(self, runs: Sequence[Run]) -> Books:
        """The books of the runs that the space can still express."""
        return self._ledger.books([run for run in runs if self._point(run) is not None])

    def view(self, runs: Sequence[Run] | None = None) -> View:
        """These runs, or all that are stored. In a small space, stale ones are free again."""
        runs = self._ledger.store.runs() if runs is None else runs
        books = self.books(runs)
        evidence = Evidence.of(
            self._space,
            self.stack(books.finished),
            [run.responses if run.state == "done" else None for run in books.finished],
            pending=self.stack([run for run in runs if run.state == "pending"]),
            seed=self._seed,
        )
        if stale := books.stale:
            freed = stale if self._space.listed is not None else 0
            evidence = replace(
                evidence,
                weights=weights(stale, len(evidence) - stale),
                taken=evidence.taken[freed:],
            )
        return View(runs, books, evidence, Lazy(lambda: self._fits.warm(evidence)))

    def spoken_for(self, view: View) -> Points:
        """The points that are taken, and those that were abandoned."""
        abandoned = self.stack([run for run in view.runs if run.state == "abandoned"])
        return np.vstack([view.evidence.taken, abandoned])

    def _point(self, run: Run) -> Points | None:
        """A run's point, or None when the study file no longer has one of its levels."""
        inputs, point = self._points.get(run.id, (None, None))
        if inputs is not run.inputs:
            if inputs != run.inputs:
                point = None
                with suppress(PeiraError):
                    point = self._space.encode(run.inputs)
            self._points[run.id] = run.inputs, point
        return point

    def stack(self, runs: Sequence[Run]) -> Points:
        """The runs' points."""
        points = [point for run in runs if (point := self._point(run)) is not None]
        return np.reshape(np.array(points, dtype=float), (len(points), len(self._space.factors)))
