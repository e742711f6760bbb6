"""Putting models to the test: readings of their error, and forecasts of the runs they await."""

import zlib
from bisect import bisect_left
from dataclasses import replace
from typing import Any

import numpy as np

from peira.explain.assessment import FEWEST_RUNS
from peira.explain.reading import LAG, Reading, Survey
from peira.explain.scores import forecasts
from peira.models.protocol import FittedModel
from peira.space import Evidence, Floats, Points, Space
from peira.study.planning.fits import Fits, pack, unpack
from peira.study.planning.ledger import Books, Ledger, Workings, place
from peira.study.runs import Run

_GROWTH = 1.1  # a reading is stored whenever the runs have grown by this factor
_LAGS = (0.5, 0.8)  # a stored map will do for churn when its share of the runs is between these
_RECENT = 0.4  # runs before this share of the study say too little to be worth a hindcast
_BLOCK = 1.35  # one model of the past forecasts the runs up to this many times its own
_MANY_IMPORTS = 200
_NEAR = 0.05  # an audit that was set within this share of each range still counts as one


class Monitor:
    """Does the work that the books need a model for."""

    def __init__(self, space: Space, ledger: Ledger, fits: Fits, seed: int) -> None:
        self._space, self._ledger, self._fits = space, ledger, fits
        self._survey = Survey(space, seed)

    def hindcast(self, books: Books, evidence: Evidence) -> bool:
        """Store a forecast for the recent results that had none. True if there were any."""
        return self._keep(*self._replay(books, evidence))

    def read(self, books: Books, evidence: Evidence) -> bool:
        """Store a reading of today's model. False, and nothing is done, if none is due."""
        if books.readings:
            last = books.readings[-1]
            # Churn that was put off after an import is stored once, or every assessment would pay.
            owed = books.scores and last.shares and last.churn is None and last.runs > _MANY_IMPORTS
            if not owed and len(evidence) - books.stale <= _GROWTH * last.runs:
                return False
        maps: dict[int, Floats] = {}
        return self._keep(self.present(books, evidence, maps), maps)

    def review(self, books: Books, evidence: Evidence) -> Workings:
        """All that the stored workings lack for today's model. Nothing is stored."""
        workings, maps = self._replay(books, evidence)
        books = self._ledger.informed(books, workings)
        return workings | self.present(books, evidence, maps)

    def present(self, books: Books, evidence: Evidence, maps: dict[int, Floats]) -> Workings:
        """The reading of today's model, after any earlier one that its churn called for.

        Their maps join `maps`.
        """
        reading = self._read(self._fits.warm(evidence), books, evidence, maps)
        # After a large import, churn would cost a second fit long before there can be a figure.
        imported = not books.scores and reading.runs > _MANY_IMPORTS
        if not reading.shares or reading.runs < FEWEST_RUNS or imported:
            return Workings([reading])
        readings, earlier = [], self._earlier_map(books, reading.runs, maps)
        if earlier is None:
            past = evidence.subset(slice(books.stale + round(LAG * reading.runs)))
            readings.append(self._read(self._fits.cold(past), books, past, maps))
            earlier = maps[readings[0].after]
        churn = self._survey.churn(earlier, maps[reading.after])
        return Workings([*readings, replace(reading, churn=churn)])

    def forecasts(
        self, model: FittedModel, points: Points, reading: Reading, books: Books, learned: int
    ) -> list[dict[str, Any]]:
        """What a model of the first `learned` runs says of some points, as the store keeps it."""
        basis = {
            "goal": self._ledger.goal,
            "after": place(books.finished[learned - 1]),
            "runs": learned - books.stale,
        }
        return [basis | each for each in forecasts(self._space, model.predict(points), reading)]

    def _keep(self, workings: Workings, maps: dict[int, Floats]) -> bool:
        if not maps:
            return False
        ledger = self._ledger
        with ledger.store.writing():
            for after, drawn in maps.items():
                ledger.store.put_blob(self._key(after), zlib.compress(pack({"map": drawn}), 1))
            ledger.keep("asked", ledger.workings("asked") | workings)
        return True

    def _read(
        self, model: FittedModel, books: Books, evidence: Evidence, maps: dict[int, Floats]
    ) -> Reading:
        after = place(books.finished[len(evidence) - 1])
        reading, maps[after] = self._survey.read(model, evidence, after)
        return reading

    def _earlier_map(self, books: Books, runs: int, maps: dict[int, Floats]) -> Floats | None:
        suited = [each for each in books.readings if _LAGS[0] <= each.runs / runs <= _LAGS[1]]
        if not suited:
            return None
        after = min(suited, key=lambda each: abs(each.runs - LAG * runs)).after
        if after in maps:
            return maps[after]
        stored = self._ledger.store.blob(self._key(after))
        drawn = unpack(stored and zlib.decompress(stored)).get("map")
        # A pool may have grown since.
        return drawn if drawn is not None and len(drawn) == len(self._survey.points) else None

    def _replay(self, books: Books, evidence: Evidence) -> tuple[Workings, dict[int, Floats]]:
        """Forecast the unscored runs with models of the runs before them, a block at a time."""
        stale = books.stale
        first = stale + max(FEWEST_RUNS // 2, int(_RECENT * (len(evidence) - stale)))
        if first >= len(evidence):
            return Workings(), {}
        recent = books.unscored[
            bisect_left(books.unscored, place(books.finished[first]), key=place) :
        ]
        rows = np.array([bisect_left(books.finished, place(run), key=place) for run in recent], int)
        rows = rows[self._space.allows(evidence.points[rows])] if len(rows) else rows
        readings, hindcasts = [], {}
        maps: dict[int, Floats] = {}
        while len(rows):
            learned = int(rows[0])
            block, rows = np.split(
                rows, [np.searchsorted(rows, stale + _BLOCK * (learned - stale))]
            )
            past = evidence.subset(slice(learned))
            model = self._fits.cold(past)
            reading = self._read(model, books, past, maps)
            if reading.after not in {each.after for each in books.workings.readings}:
                readings.append(reading)
            said = self.forecasts(model, evidence.points[block], reading, books, learned)
            for row, forecast in zip(block, said, strict=True):
                run = books.finished[row]
                hindcasts[str(run.id)] = forecast | self._standing(run, evidence.points[row])
        return Workings(readings, hindcasts), maps

    def _standing(self, run: Run, point: Points) -> dict[str, Any]:
        """How far a hindcast of this run may be trusted, given how the run came about."""
        standing: dict[str, Any] = {"inputs": run.asked and run.inputs}
        drawn = run.forecast or {}
        if run.origin not in ("chosen", "audit") or "check" in drawn:
            return standing | {"aside": True}
        if drawn.get("layout") != self._ledger.layout:
            return standing
        if run.asked is not None:
            asked = self._space.to_unit(self._space.encode(run.asked))
            if (np.abs(asked - self._space.to_unit(point)) > _NEAR).any():
                return standing | {"aside": True}
        if drawn.get("uniform") or drawn.get("goal") == self._ledger.goal:
            return standing | {"weight": drawn["weight"]}
        return standing

    def _key(self, after: int) -> str:
        return f"map {self._ledger.goal} {after}"
